"""Time the calls that users make, on short sound and on long. Needs Linux.

python -m benchmarks.speed
"""

import subprocess
import sys
import tempfile
import time
import wave
from pathlib import Path

import numpy as np

import machsound as ms
from machsound import widgets
from machsound.datasets import workshop
from tools.lessons import empty_caches

# In a process of its own, so that its peak memory is its own.
TIMELINE = """
import sys, time, machsound as ms
detector = ms.load_detector(sys.argv[1])
def peak():
    return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1000
before, start = peak(), time.perf_counter()
count = len(detector.timeline(sys.argv[2]))
print(f"  timeline, {count} s: {time.perf_counter() - start:.1f} s, {peak() - before:.0f} MB more")
"""


def timed(name, call, *arguments):
    start = time.perf_counter()
    call(*arguments)
    print(f"{name:48} {time.perf_counter() - start:8.3f} s", flush=True)


def write_stereo(path, recording, repeats):
    frames = np.repeat(recording.samples * 32767, 2).astype("<i2").tobytes()
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 2, recording.sample_rate, 0, "NONE", ""))
        for _ in range(repeats):
            file.writeframes(frames)
    return path


def move(control, values):
    for value in values:
        control.value = value


if __name__ == "__main__":
    timed(
        "start Python and import machsound",
        subprocess.call,
        [sys.executable, "-c", "import machsound"],
    )
    saw = workshop.faults(takes_per_fault=0, seed=7)
    take = saw[0].resample(48_000)
    with tempfile.TemporaryDirectory() as folder, empty_caches():
        short = write_stereo(Path(folder, "short.wav"), take, 1)
        long = write_stereo(Path(folder, "long.wav"), take, 360)
        timed("load, 10 s", ms.load, short)
        timed("load, 1 hour", ms.load, long)
        timed("check_recording, 10 s", ms.check_recording, short)
        timed("check_recording, 1 hour", ms.check_recording, long)
        minutes = write_stereo(Path(folder, "minutes.wav"), take, 36)
        for kind in ms.SpectralDetector, ms.AutoencoderDetector, ms.FCDDDetector, ms.GANDetector:
            detector = kind()
            timed(f"{kind.__name__}.fit, 80 s", detector.fit, saw)
            timed("  timeline, 10 s", detector.timeline, short)
            timed("  save", detector.save, saved := Path(folder, "saved"))
            timed("  load_detector", ms.load_detector, saved)
            for file in [minutes] if kind is ms.GANDetector else [minutes, long]:
                subprocess.run([sys.executable, "-c", TIMELINE, saved, file], check=True)

    ms.plots.use_course_style()
    scores = np.random.default_rng(0).lognormal([[0], [1]], 1, (2, 10_000))
    moves = {
        "threshold": (widgets.ThresholdSlider(*scores, 1).threshold, np.linspace(2, 9, 10)),
        "block length": (widgets.BlockLengthSlider({"saw": take}).milliseconds, [1, 200] * 5),
        "spectrogram": (widgets.SpectrogramSliders(take).length, [64, 8192] * 5),
    }
    for name, (control, values) in moves.items():
        timed(f"ten moves of the {name} slider", move, control, values)
