"""Does the default threshold hold on takes that the detector has not heard?

python -m benchmarks.new_takes
"""

import machsound as ms
from benchmarks.real_faults import DETECTORS, evaluate, report
from machsound.datasets import workshop
from tools.lessons import empty_caches


def new_saw_takes():
    """Simulated: fit on 6 healthy takes. Test on 20 more, and on 5 to 7 s of each faulty take."""
    data = workshop.faults(healthy_takes=26)
    faulty = [recording.excerpt(5, 7) for recording in data.anomalous.recordings]
    return data.normal.recordings[:6], data.normal.recordings[6:], faulty


def new_motor_speeds():
    """Real: fit on every other speed. Test on the rest, healthy and with a broken propeller."""
    data = ms.load_dataset("motors")
    known = data.table["take"].str.contains("1400|1550|1750|1950")
    new = data.where(~known)
    parts = data.where(known).normal, new.normal, new.of_class("Propeller")
    return [[recording.excerpt(0, 10) for recording in part.recordings] for part in parts]


if __name__ == "__main__":
    tasks = {"saw": new_saw_takes(), "motors": new_motor_speeds()}
    with empty_caches():
        report({
            (task, name): evaluate(kind(), *parts)
            for task, parts in tasks.items()
            for name, kind in DETECTORS.items()
        })  # fmt: skip
