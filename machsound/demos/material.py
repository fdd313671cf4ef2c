"""What the demos show. It is worked out once and stored, so that a lecture never waits."""

import contextlib
import functools
import json
from collections.abc import Callable, Sequence

import numpy as np

import machsound as ms
from machsound import cache, evaluation, features
from machsound.audio import Recording
from machsound.cache import Arrays
from machsound.datasets import workshop
from machsound.datasets.simulated import load_workshop
from machsound.detectors.saving import as_bytes
from machsound.evaluation.scored import Scored
from machsound.paths import copies_of, data_folder
from machsound.reading import Sound

RATE = 44_100
SAW_DETECTOR = "demos/saw_detector.safetensors"
DETECTORS = {
    "spectral": "SpectralDetector",
    "one cloud": "OneCloudDetector",
    "autoencoder": "AutoencoderDetector",
    "FCDD": "FCDDDetector",
    "loudness": "LoudnessDetector",
}
SIMULATED_TASKS = ("factory-bearing", "saw-new-takes")
REAL_TASKS = ("laser-later", "motor-new-speed")


def _stored(make: Callable[[], Arrays]) -> Callable[[], Arrays]:
    """Read what `make` gave before, or else run it and store that."""

    @functools.wraps(make)
    def read_or_make() -> Arrays:
        if not (arrays := cache.read(name := f"demos/{make.__name__}")):
            print(
                "This demo is not prepared, so that is done now: machsound prepare does it ahead."
            )
            cache.keep(name, arrays := make())
        return arrays

    return read_or_make


def prepare(folders: Sequence[str] = ()) -> None:
    """Work out everything afresh. The threshold demo also gets each of your own `folders`."""
    own = [evaluation.own_task(ms.load_dataset(folder)) for folder in folders]
    (data_folder() / SAW_DETECTOR).unlink(missing_ok=True)
    for part in machines, knock, replay, search:
        cache.write(f"demos/{part.__name__}", part.__wrapped__())  # type: ignore[attr-defined]
    cache.write("demos/scores", _score_tasks(own))


@_stored
def machines() -> Arrays:
    data = workshop.machines(takes=1, seconds=1)
    return {
        f"{name} (simulated)": data.of_class(name)[0].samples
        for name in ("band_saw", "drill_600", "mill")
    }


def saw_detector() -> "ms.FCDDDetector":
    for file in copies_of(SAW_DETECTOR):
        with contextlib.suppress(OSError, ValueError):
            return ms.load_detector(file)  # type: ignore[return-value]
    detector = ms.FCDDDetector().fit(load_workshop("faults"))
    with contextlib.suppress(OSError):  # The demo can go on without it.
        detector.save(data_folder() / SAW_DETECTOR)
    return detector


@functools.cache
def _new_healthy_take() -> Recording:
    return workshop.faults(healthy_takes=9, takes_per_fault=0)[-1]


@_stored
def knock() -> Arrays:
    takes, detector = load_workshop("faults").of_class("knock"), saw_detector()
    return {
        "samples": takes[-1].samples,
        "heat": detector.heatmap(takes[-1]),
        "faults": np.array(takes.table["faults"].iloc[-1]),
        "threshold": np.quantile(detector.heatmap(_new_healthy_take()), 0.999),
    }


@_stored
def replay() -> Arrays:
    healthy = _new_healthy_take()
    faulty = ms.datasets.add_fault(healthy, "squeal", [(2, 7)], level=-3)
    return {"samples": np.concatenate([healthy.excerpt(5).samples, faulty.samples])}


@_stored
def search() -> Arrays:
    data = workshop.milling(microphones=1)
    detector = ms.GANDetector().fit(data)
    target, imitations = detector.imitations(data.anomalous[-1].excerpt(0, 1))
    band = np.array(features.full_band(data.sample_rate))
    return {"target": target, "imitations": imitations, "band": band}


@_stored
def scores() -> Arrays:
    return _score_tasks([])


def cases() -> dict[str, dict[str, Scored]]:
    """For each set of data and each detector, what the threshold demo shows."""
    arrays = scores()
    prepared = [name for name in DETECTORS if f"0/{name}/numbers" in arrays]
    return {
        task: {name: _unpack(arrays, f"{place}/{name}/") for name in prepared}
        for place, task in enumerate(json.loads(arrays["tasks"].tobytes()))
    }


def _unpack(arrays: Arrays, start: str) -> Scored:
    training_max, held_out, rate = arrays[start + "numbers"].tolist()
    sounds = (Recording(samples, int(rate)) for samples in arrays[start + "sounds"])
    return Scored(
        arrays[start + "normal"], arrays[start + "faulty"], training_max, held_out, *sounds
    )


def _two_states() -> evaluation.Task:
    """A saw whose air jet is off or on. The fault, a half-blocked jet, lies between the two."""

    def with_jet(takes: list[Recording], level: float, seed: int) -> list[Recording]:
        return [ms.datasets.add_fault(t, "leak", [(0, 10)], level=level, seed=seed) for t in takes]

    takes = [take.resample(16_000) for take in load_workshop("faults").normal.recordings]
    known, new = takes[:6], takes[6:]
    train, normal = known + with_jet(known, -9, seed=1), new + with_jet(new, -9, seed=2)
    return evaluation.Task("saw-two-states (simulated)", train, normal, with_jet(new, -14, seed=3))


def _score_tasks(own: list[evaluation.Task]) -> Arrays:
    tasks = [*own, *map(ms.load_task, SIMULATED_TASKS), _two_states()]
    try:
        tasks += [ms.load_task(name) for name in REAL_TASKS]
    except ConnectionError:
        print("The real recordings cannot be fetched, so the demo will have simulated sound only.")
    arrays = {"tasks": as_bytes([task.name for task in tasks])}
    for place, task in enumerate(tasks):
        for name, kind in DETECTORS.items():
            scored = _score(getattr(ms, kind), task)
            arrays |= {f"{place}/{name}/{key}": value for key, value in scored.items()}
    return arrays


def _score(kind: type[ms.Detector], task: evaluation.Task) -> Arrays:
    takes = task.training_takes()
    detector = kind().fit(takes)
    by_the_paper = kind(threshold="training_max").fit(takes)  # The cache has its weights.

    def seconds(sounds: list[Sound]) -> np.ndarray:
        return np.concatenate([batch for sound in sounds for batch in detector.windows(sound)])

    windows = seconds(task.normal), seconds(task.faulty)
    normal, faulty = map(detector.score_windows, windows)
    return {
        "normal": normal,
        "faulty": faulty,
        "numbers": np.array([by_the_paper.threshold_, detector.threshold_, detector.sample_rate_]),
        "sounds": np.stack([windows[0][normal.argmax()], windows[1][faulty.argmin()]]),
    }
