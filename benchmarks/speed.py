"""Time the calls that users make, on short sound and on long.

python -m benchmarks.speed
"""

import subprocess
import sys
import tempfile
import time
import tracemalloc
import wave
from pathlib import Path

import numpy as np

import machsound as ms
from machsound import widgets
from machsound.datasets import workshop
from tools.lessons import empty_caches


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
        for kind in ms.SpectralDetector, ms.AutoencoderDetector, ms.FCDDDetector, ms.GANDetector:
            detector = kind()
            timed(f"{kind.__name__}.fit, 80 s", detector.fit, saw)
            timed("  timeline, 10 s", detector.timeline, short)
            if kind is not ms.GANDetector:
                timed("  timeline, 1 hour", detector.timeline, long)
        spectral = ms.SpectralDetector().fit(saw)
        tracemalloc.start()
        spectral.timeline(long)
        print(f"Peak array memory for that hour: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
        tracemalloc.stop()

    ms.plots.use_course_style()
    scores = np.random.default_rng(0).lognormal([[0], [1]], 1, (2, 10_000))
    moves = {
        "threshold": (widgets.ThresholdSlider(*scores, 1).threshold, np.linspace(2, 9, 10)),
        "block length": (widgets.BlockLengthSlider({"saw": take}).milliseconds, [1, 200] * 5),
        "spectrogram": (widgets.SpectrogramSliders(take).length, [64, 8192] * 5),
    }
    for name, (control, values) in moves.items():
        timed(f"ten moves of the {name} slider", move, control, values)
