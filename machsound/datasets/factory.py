"""Simulated: one machine with a quiet, steady fault, among neighbours that change every take."""

import numpy as np

from machsound.audio import Recording
from machsound.datasets.dataset import Dataset
from machsound.datasets.faults import add_fault
from machsound.datasets.machines import run
from machsound.datasets.physics import Acoustics, mix, unit
from machsound.datasets.workshop import CLASSES, Row, fixed_place, simulate

RATE = 16_000
SECONDS = 5
MACHINES = {"bearing": "band_saw", "squeal": "lathe", "leak": "cnc_1000", "wear": "mill"}
FAULT_DB = -6  # Against the machine, and so 0 to 12 dB under its neighbours
WEAR_MM = 1


def factory(
    fault: str, *, healthy_takes: int = 70, faulty_takes: int = 30, seed: int = 0
) -> Dataset:
    """Takes of 5 s at 16 kHz by a fixed microphone. `fault` lasts through each faulty take.

    The neighbours are, together, from 6 dB quieter than the machine to 6 dB louder.
    """
    if fault not in MACHINES:
        raise ValueError(f"There is no fault {fault!r}, only {list(MACHINES)}.")
    name, case = MACHINES[fault], list(MACHINES).index(fault)

    def record(take: int, faulty: bool) -> list[Row]:
        rng = np.random.default_rng([seed, 4, case, take])
        acoustics, place = (
            Acoustics(SECONDS, RATE, rng),
            fixed_place(SECONDS, RATE, [seed, 4, case]),
        )
        wear = WEAR_MM if faulty and fault == "wear" else 0
        sound = run(*CLASSES[name], acoustics, load=rng.uniform(0.8, 1.2), wear=wear)
        heard = Recording(place.record(sound, 0.7, 0.6), RATE)
        level = 20 * np.log10(heard.samples.std())
        if faulty and not wear:
            heard = add_fault(heard, fault, [(0, SECONDS)], level=FAULT_DB, seed=seed + take)
        noise = mix(
            (level + rng.uniform(-6, 6), _neighbours(acoustics, name, seed)),
            (-72, acoustics.noise()),
        )
        kind = fault if faulty else "healthy"
        row = {"class": kind, "take": f"{kind}/{take}", "normal": not faulty}
        return [(Recording(heard.samples + noise, RATE), row)]

    return simulate(record, list(enumerate([False] * healthy_takes + [True] * faulty_takes)))


def _neighbours(acoustics: Acoustics, besides: str, seed: int) -> np.ndarray:
    """Three other machines, each in its own place, ventilation, and now and then a clatter."""
    rng = acoustics.rng
    others = [name for name in CLASSES if CLASSES[name][0] is not CLASSES[besides][0]]
    sources = []
    for name in rng.choice(others, 3, replace=False):
        sound = run(*CLASSES[name], acoustics, load=rng.uniform(0.6, 1.4))
        place = fixed_place(SECONDS, RATE, [seed, 5, list(CLASSES).index(name)])
        heard = unit(place.record(sound, 5, 0.8))
        sources.append((rng.uniform(-6, 0), heard * (1 + 0.5 * acoustics.wander(0.5))))
    blows = np.zeros(acoustics.length)
    blows[rng.integers(acoustics.length, size=rng.poisson(1))] = 1
    clatter = acoustics.ring(blows, [(rng.uniform(500, 5000), 30) for _ in range(3)])
    ventilation = acoustics.noise(60, rng.uniform(200, 1000))
    return unit(mix(*sources, (-12, clatter), (rng.uniform(-6, 3), ventilation)))
