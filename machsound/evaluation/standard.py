"""The tasks that the course reports on."""

import functools
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from machsound.audio import Recording
from machsound.datasets import Dataset, load_dataset, workshop
from machsound.datasets.factory import MACHINES, factory
from machsound.datasets.public import PUBLIC_SETS, load_public
from machsound.evaluation.tasks import Task, own_task

# Training, then test. The laser's stretches are (material, start, end) in seconds, and its test
# takes the same stretches in and out of focus.
MDF, PAPER = ("mdf", 0, 103), ("paper", 0, 113)
LASER = {
    "laser-later": ([("mdf", 0, 61), ("paper", 0, 67)], [("mdf", 72, 103), ("paper", 79, 113)]),
    "laser-mdf-to-paper": ([MDF], [PAPER]),
    "laser-paper-to-mdf": ([PAPER], [MDF]),
    "laser-earlier": ([("mdf", 45, 103), ("paper", 45, 113)], [("mdf", 0, 35), ("paper", 0, 35)]),
    "laser-20-seconds": ([("mdf", 20, 40)], [("mdf", 45, 103)]),
}
# Patterns for the healthy training files, the healthy test files, and the faulty ones.
SPEEDS, OTHER_SPEEDS = "1400|1550|1750|1950", "1450|1650|1850|2000"
SLOW, FAST = "/1[456]", "/1[789]|2000"
MOTORS = {
    "motor-new-speed": (SPEEDS, OTHER_SPEEDS, f"Propeller.*(?:{OTHER_SPEEDS})"),
    "motor-new-unit": ("M[13]", "M2", "Propeller/M2"),
    "motor-other-unit": ("M[23]", "M1", "Propeller/M1"),
    "motor-from-one-unit": ("M1", "M2", "Propeller/M2"),
    "motor-faster": (SLOW, FAST, f"Propeller.*(?:{FAST})"),
    "motor-slower": (FAST, SLOW, f"Propeller.*(?:{SLOW})"),
    "motor-bearing": (SPEEDS, OTHER_SPEEDS, "Bearing"),
}

REAL_TASKS = (*list(LASER)[:3], *list(MOTORS)[:2])
NEW_SPLITS = (*list(LASER)[3:], *list(MOTORS)[2:])
NOISY_TASKS = tuple(f"factory-{fault}" for fault in MACHINES)
NAMES = (*REAL_TASKS, *NEW_SPLITS, *NOISY_TASKS, "saw-new-takes", "mill-new-speed")

LESSON_TASKS = {
    "laser": ("laser-later", "laser-mdf-to-paper"),
    "motors": ("motor-new-speed", "motor-from-one-unit"),
    "workshop": ("saw-new-takes", "mill-new-speed"),
}
RESULTS = Path(__file__).with_name("results.csv")

_public = functools.cache(load_public)


def load_task(name: str, *, seed: int = 0) -> Task:
    """One of `NAMES`. Those of the factory, the saw and the mill are simulated, from `seed`."""
    if name in LASER:
        train, test = LASER[name]
        normal, faulty = _cutting("in_focus", test), _cutting("not_in_focus", test)
        return Task(name, _cutting("in_focus", train), normal, faulty)
    if name in MOTORS:
        data = _public("motors")
        sources = zip([data.normal, data.normal, data.anomalous], MOTORS[name], strict=True)
        train_takes, normal, faulty = (_matching(*source) for source in sources)
        return Task(name, train_takes, normal, faulty)
    if name in NOISY_TASKS:
        data = factory(name.removeprefix("factory-"), seed=seed)
        healthy = data.normal.recordings
        return Task(f"{name} (simulated)", healthy[:40], healthy[40:], data.anomalous)
    if name == "saw-new-takes":
        data = workshop.faults(healthy_takes=26, seed=seed)
        healthy = data.normal.recordings
        during_the_fault = [take.excerpt(5, 7) for take in data.anomalous.recordings]
        return Task(f"{name} (simulated)", healthy[:6], healthy[6:], during_the_fault)
    if name == "mill-new-speed":
        data = workshop.milling(microphones=1, seconds=10, seed=seed)
        slow, fast = (data.where(data.table["rpm"] == rpm) for rpm in workshop.SPEEDS[:2])
        return Task(
            f"{name} (simulated)", slow.normal, fast.normal, fast.where(fast.table["wear"] == 2)
        )
    raise ValueError(f"There is no task {name!r}, only {', '.join(NAMES)}.")


def lesson_tasks(source: str, normal: str | Sequence[str] | None = None) -> tuple[Task, Task]:
    """For a lesson's `DATA`: a task under steady conditions, and one in which they change."""
    if source in PUBLIC_SETS:
        try:
            _public(source)
        except ConnectionError:
            print(f'"{source}" cannot be fetched, so this runs on the simulated workshop instead.')
            source = "workshop"
        else:
            print(PUBLIC_SETS[source].credit)
    if source in LESSON_TASKS:
        steady, shifted = LESSON_TASKS[source]
        return load_task(steady), load_task(shifted)
    task = own_task(load_dataset(source, normal=normal))
    print("The section on changed conditions runs on the simulated workshop.")
    return task, load_task("mill-new-speed")


def benchmark_results() -> pd.DataFrame:
    """What `python -m benchmarks.detectors` measured: `evaluate`'s rows, each with its seed."""
    return pd.read_csv(RESULTS)


def _cutting(focus: str, stretches: Sequence[tuple[str, int, int]]) -> list[Recording]:
    takes = _public("laser").of_class(f"cutting_{focus}")
    return [
        takes.where(takes.table["take"].str.contains(material))[0].excerpt(start, end)
        for material, start, end in stretches
    ]


def _matching(data: Dataset, pattern: str) -> list[Recording]:
    takes = data.where(data.table["take"].str.contains(pattern))
    return [take.excerpt(0, 10) for take in takes.recordings]
