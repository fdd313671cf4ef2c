"""The simulated workshop: three seeded datasets that need no download."""

import itertools
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from tqdm import tqdm

from machsound.audio import Recording
from machsound.cores import THREADS
from machsound.datasets.dataset import Dataset, Span
from machsound.datasets.faults import FAULTS, add_fault
from machsound.datasets.machines import BAND_SAW, CNC_LATHE, DRILL, LATHE, MILL, run
from machsound.datasets.physics import Acoustics, mix

Row = tuple[Recording, dict[str, Any]]

NAME = "simulated workshop"
CREDIT = "Simulated sound: no real machine was recorded."

# Paper 1's nine classes, in the order of its Table 1.
CLASSES = {
    "drill_600": (DRILL, 600),
    "drill_1700": (DRILL, 1700),
    "cnc_500": (CNC_LATHE, 500),
    "cnc_1000": (CNC_LATHE, 1000),
    "cnc_1500": (CNC_LATHE, 1500),
    "cnc_2000": (CNC_LATHE, 2000),
    "band_saw": (BAND_SAW, 20),
    "mill": (MILL, 1000),
    "lathe": (LATHE, 700),
}

# Paper 2's speeds in rpm and feeds in mm/min. Its worn tools all had 2 mm of flank wear.
SPEEDS = (804, 1215, 1406)
FEEDS = (176, 264, 308)
WEAR = (0, 0, 0, 0, 0.25, 0.5, 1.0, 2.0)
HEADROOM = 0.4  # The milling microphones' gain: the heaviest worn cut must not clip.


def machines(*, takes: int = 5, seconds: float = 10, seed: int = 0) -> Dataset:
    """Paper 1's nine classes at 44.1 kHz. As in the paper, the band saw counts as normal.

    Each take is a new job, recorded from a new place on a new day.
    """

    def record(name: str, take: int) -> list[Row]:
        machine, rpm = CLASSES[name]
        rng = np.random.default_rng([seed, 1, list(CLASSES).index(name), take])
        acoustics = Acoustics(seconds, 44_100, rng)
        sound = run(machine, rpm, acoustics, load=rng.uniform(0.6, 1.4))
        heard = acoustics.record(sound, rng.uniform(0.5, 1.5), rng.uniform(0.4, 0.8))
        row = {"class": name, "take": f"{name}/{take}", "normal": name == "band_saw", "rpm": rpm}
        return [(Recording(heard + _background(acoustics), 44_100), row)]

    return simulate(record, list(itertools.product(CLASSES, range(takes))))


def faults(*, healthy_takes: int = 8, takes_per_fault: int = 2, seed: int = 0) -> Dataset:
    """A band saw and a fixed microphone: healthy 10 s takes, then takes with a timed fault."""

    def record(take: int, kind: str) -> list[Row]:
        rng = np.random.default_rng([seed, 2, take])
        acoustics, place = Acoustics(10, 44_100, rng), fixed_place(10, 44_100, [seed, 2, 0, 1])
        sound = run(*CLASSES["band_saw"], acoustics, load=rng.uniform(0.8, 1.2))
        recording = Recording(place.record(sound, 0.7, 0.6) + _background(acoustics), 44_100)
        if spans := _fault_spans(kind, rng):
            level = 6 if kind == "knock" else -3
            recording = add_fault(recording, kind, spans, level=level, seed=seed + take)
        row = {"class": kind, "take": f"{kind}/{take}", "normal": not spans, "faults": spans}
        return [(recording, row)]

    kinds = ["healthy"] * healthy_takes + [kind for kind in FAULTS for _ in range(takes_per_fault)]
    return simulate(record, list(enumerate(kinds)))


def milling(*, microphones: int = 4, seconds: float = 4, seed: int = 0) -> Dataset:
    """Paper 2's cuts at 48 kHz: every speed and feed, with four new tools and four worn ones.

    A take is one cut, heard by all the microphones. They stay in place from cut to cut.
    """

    def record(take: int, wear: float, rpm: int, feed: int) -> Iterator[Row]:
        acoustics = Acoustics(seconds, 48_000, np.random.default_rng([seed, 3, take]))
        feed_per_turn = feed / rpm
        sound = run(MILL, rpm, acoustics, load=feed_per_turn / (264 / 1215), wear=wear)
        background = _background(acoustics)
        cut: dict[str, Any] = {"class": "worn" if wear else "new", "take": f"cut/{take}"}
        cut |= {"normal": not wear, "rpm": rpm, "feed": feed, "teeth": MILL.teeth, "wear": wear}
        for microphone in range(microphones):
            place = fixed_place(seconds, 48_000, [seed, 3, microphone, 1])
            heard = HEADROOM * (place.record(sound, 0.8, 0.6) + background)
            yield Recording(heard, 48_000), cut | {"microphone": microphone}

    cuts = itertools.product(WEAR, SPEEDS, FEEDS)
    return simulate(record, [(take, *cut) for take, cut in enumerate(cuts)])


def fixed_place(seconds: float, sample_rate: int, seed: list[int]) -> Acoustics:
    """A microphone on a stand: the same seed gives the same echoes and direction each time."""
    return Acoustics(seconds, sample_rate, np.random.default_rng(seed))


def _background(acoustics: Acoustics) -> np.ndarray:
    """Ventilation and distant work, louder on some days, and the microphone's own hiss."""
    rumble = (acoustics.rng.uniform(-52, -40), acoustics.noise(60, 400))
    return mix(rumble, (-72, acoustics.noise()))


def _fault_spans(kind: str, rng: np.random.Generator) -> list[Span]:
    if kind == "healthy":
        return []
    start = round(rng.uniform(3.5, 4.5), 2)
    if kind == "knock":
        return [
            (round(at, 3), round(at + 0.008, 3)) for at in (start + 0.25 * np.arange(14)).tolist()
        ]
    return [(start, round(start + 3.5, 2))]


def simulate(record: Callable[..., Iterable[Row]], takes: Sequence[tuple]) -> Dataset:
    """The rows that `record` gives for each tuple of arguments in `takes`."""
    # Each take has its own seed, so threads cannot change the result.
    with ThreadPoolExecutor(THREADS) as threads:
        recorded = threads.map(lambda take: list(record(*take)), takes)
        progress = tqdm(recorded, "Simulating", len(takes), unit="take", file=sys.stdout)
        return Dataset.from_rows(NAME, itertools.chain.from_iterable(progress), CREDIT)
