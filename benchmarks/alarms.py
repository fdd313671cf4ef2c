"""The default detector, judged by its alarms: over a shift, under noise, and on other machines.

python -m benchmarks.alarms                   all of it, in about 10 minutes on 2 cores
python -m benchmarks.alarms shift material    only these parts

The part `machines` needs the `benchmarks` extra, and further recordings in MACHSOUND_MIRROR.
"""

import contextlib
import io
import os
import sys
from pathlib import Path

import numpy as np
import scipy.io

import machsound as ms
from machsound.datasets import add_fault, workshop
from machsound.datasets.factory import MACHINES, factory

SHIFT_SEED, FACTORY_SEEDS = 9, (7, 8, 9)  # Lower seeds served to design the detector.
SHIFT_TAKES = 8 * 360


def row(*cells):
    return f"| {' | '.join(map(str, cells))} |"


def header(*cells):
    return f"\n{row(*cells)}\n{row(*['---'] * len(cells))}"


def shift():
    """Eight hours of the simulated saw as one stream, with a new take every 10 s."""
    takes = workshop.faults(healthy_takes=30 + SHIFT_TAKES, takes_per_fault=0, seed=SHIFT_SEED)
    yield header(
        "Rate", "Fitted on", "False alarms in 8 hours", "Alarms for each fault", "Delay, s"
    )
    for rate in takes.sample_rate, 16_000:
        recordings = [take.resample(rate) for take in takes.recordings]
        known, unheard = recordings[:30], recordings[30:]
        kinds, minute = ("bearing", "squeal", "leak"), ms.join(unheard[:9])
        faulty = [add_fault(minute, kind, [(15, 75)], level=-3) for kind in kinds]
        for count in 8, 12, 20, 30:
            detector = ms.SpectralDetector().fit(known[:count])
            stream = ms.Stream(detector, rate)
            for take in unheard:
                stream.feed(take.samples)
            alarms = [detector.alarms(sound) for sound in faulty]
            counts = ", ".join(str(len(each)) for each in alarms)
            delays = ", ".join(f"{each[0].raised - 15:g}" if each else "none" for each in alarms)
            yield row(f"{rate / 1000:g} kHz", f"{count} takes", len(stream.alarms), counts, delays)


def minutes(takes):
    """The factory's takes, joined by the dozen, so that the neighbours change every 5 s."""
    return [ms.join(takes[first : first + 12]) for first in range(0, len(takes), 12)]


def factory_task(fault, seed, count=10):
    """40 takes to fit on, and `count` healthy and faulty minutes."""
    data = factory(fault, healthy_takes=40 + 12 * count, faulty_takes=12 * count, seed=seed)
    healthy = data.normal.recordings
    return ms.Task(fault, healthy[:40], minutes(healthy[40:]), minutes(data.anomalous.recordings))


def noise():
    """Faults that last a minute, among the simulated factory's neighbours."""
    columns = ["faults caught", "faulty time in alarm", "healthy time in alarm"]
    yield header("Fault", *columns, "false alarms an hour")
    for fault in MACHINES:
        tables = [ms.evaluate(ms.SpectralDetector(), factory_task(fault, s)) for s in FACTORY_SEEDS]
        mean = sum(table.iloc[0] for table in tables) / len(tables)
        shares = (f"{mean[column]:.1%}" for column in columns)
        yield row(fault, *shares, f"{mean['false alarms an hour']:.0f}")


def material_tasks(old, new):
    """The first minute of one material, 20 s of the other, and a task on the rest of each."""
    there, back = (ms.load_task(f"laser-{a}-to-{b}") for a, b in ((old, new), (new, old)))
    known, added = there.train[0].excerpt(0, 60), there.normal[0].excerpt(0, 20)
    tasks = [
        ms.Task(old, known, there.train[0].excerpt(60), back.faulty),
        ms.Task(new, known, there.normal[0].excerpt(20), there.faulty),
    ]
    return known, added, tasks


def material():
    """The laser, before and after `add_normal` with 20 s of a new material."""
    yield header("Fitted on", "Tested on", "Healthy time, before", "After", "Faulty time, after")
    for old, new in ("mdf", "paper"), ("paper", "mdf"):
        known, added, tasks = material_tasks(old, new)
        detector = ms.SpectralDetector().fit(known)
        before = ms.evaluate(detector, tasks)["healthy time in alarm"]
        after = ms.evaluate(detector.add_normal(added), tasks)
        columns = before, after["healthy time in alarm"], after["faulty time in alarm"]
        for task, *shares in zip(tasks, *columns, strict=True):
            yield row(old, task.name, *(f"{share:.0%}" for share in shares))


def clips(sound, seconds=10):
    return [ms.Recording(samples, sound.sample_rate) for samples in sound.blocks(seconds)]


def other_machines(mirror):
    """Tasks on public recordings that the course does not download. Each is judged by clip."""

    def files(folder):
        return sorted((mirror / folder).glob("*.wav"))

    def phone(pattern):
        found = sorted((mirror / "phone_bearing").glob(pattern))
        samples = (scipy.io.loadmat(file)["x"].ravel().astype("f4") for file in found)
        return [ms.Recording(each, 44_100) for each in samples]

    fan, valve = files("fan/normal"), files("valve/normal")
    yield ms.Task("fan", fan[:6], fan[6:], files("fan/abnormal"))
    yield ms.Task("valve", valve[:30], valve[30:], files("valve/anomaly"))
    for way in "stethoscope", "air":
        healthy = phone(f"{way}/healthy_*")
        starts = [take.excerpt(0, take.duration / 2) for take in healthy]
        ends = [take.excerpt(take.duration / 2) for take in healthy]
        faulty = [take.excerpt(0, 10) for take in phone(f"{way}/[iob]*")]
        yield ms.Task(f"bearing, {way}", starts, ends, faulty)
    lines = (mirror / "milling/cut.txt").read_text("utf-8").splitlines()
    cut = ms.Recording(np.array([int(line) for line in lines if ":" not in line]) / 2**31, 8000)
    later = clips(cut.excerpt(25))
    kinds = ("bearing", "squeal", "leak")
    faulty = [add_fault(clip, kind, [(0, 10)], level=-12) for clip in later for kind in kinds]
    yield ms.Task("milling, simulated faults", cut.excerpt(0, 25), later, faulty)


def machines():
    """Healthy clips flagged, and faulty clips caught."""
    from benchmarks import peers

    kinds = ms.SpectralDetector, ms.OneCloudDetector, peers.PyODAutoencoder, peers.PyODEmbedding
    yield header("Machine", *(kind.__name__ for kind in kinds))
    for task in other_machines(Path(os.environ["MACHSOUND_MIRROR"])):
        cells = []
        for detector in (kind().fit(task.train) for kind in kinds):
            flags = map(detector.predict, (task.normal, task.faulty))
            cells.append(", ".join(f"{flagged.sum()} of {len(flagged)}" for flagged in flags))
        yield row(task.name, *cells)


PARTS = {part.__name__: part for part in (shift, noise, material, machines)}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"There is no part {unknown.pop()}, only {', '.join(PARTS)}.")
    for name in sys.argv[1:] or PARTS:
        with contextlib.redirect_stdout(io.StringIO()):
            lines = list(PARTS[name]())
        print(*lines, sep="\n", flush=True)
