"""Writes a handout of unlabelled simulated clips, and its key."""

import io
import shutil
from pathlib import Path

import numpy as np
from scipy.io import wavfile

from machsound.audio import Recording
from machsound.datasets.factory import factory
from machsound.paths import PathLike

TRAINING_TAKES = 20
FEWEST_CLIPS = 6
PEAK = 30_000  # Of 32,767
README = """\
This sound is simulated: a band saw, heard by a fixed microphone in a noisy factory.

normal/   {takes} takes of the healthy machine, to learn from.
test/     {clips} clips in random order. In some the machine is healthy, and in some faulty.

Give every test clip a score: any number, and higher if a fault is more likely.
Fill in scores.csv, save it as CSV (UTF-8) under your own name, and hand in that one file.
It is marked by AUC and pAUC, so only the order of your scores counts.
"""


def write(folder: PathLike, key: PathLike, *, seed: int, clips: int = 60) -> None:
    """Write a handout of simulated sound to a new or empty `folder`, and its answers to `key`.

    Whoever knows `seed` can make the key, so choose a large private one: `secrets.randbits(64)`.
    """
    folder, key = (Path(path).expanduser().resolve() for path in (folder, key))
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise ValueError(f"seed is a whole number, such as secrets.randbits(64), not {seed!r}.")
    if not isinstance(clips, int | np.integer) or clips < FEWEST_CLIPS:
        raise ValueError(f"clips is a whole number, {FEWEST_CLIPS} or more, not {clips!r}.")
    if key.is_relative_to(folder):
        raise ValueError(f"Students would get the key {key}. Put it outside {folder}.")
    if key.exists():
        raise FileExistsError(f"{key} exists already. Choose a new name for the key.")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise FileExistsError(f"{folder} is in use. Choose a new or empty folder.")

    training, test, faulty = _simulate(int(seed), int(clips))
    names = [f"clip_{number:03}.wav" for number in range(1, clips + 1)]
    paths = [f"normal/take_{number:02}.wav" for number in range(1, len(training) + 1)]
    paths += [f"test/{name}" for name in names]
    handout = dict(zip(paths, _wav_files(training + test), strict=True))
    handout["README.txt"] = README.format(takes=len(training), clips=clips).encode()
    handout["scores.csv"] = "".join(["clip,score\n", *(f"{name},\n" for name in names)]).encode()
    labels = np.where(faulty, "faulty", "healthy")
    answers = "".join(f"{name},{label}\n" for name, label in zip(names, labels, strict=True))
    _save(folder, handout, key, f"clip,label\n{answers}".encode())


def _simulate(seed: int, clips: int) -> tuple[list[Recording], list[Recording], np.ndarray]:
    """The training takes, the shuffled test clips, and which of those are faulty."""
    rng = np.random.default_rng(seed)
    faults = int(rng.integers(clips // 3, clips // 2, endpoint=True))
    healthy = TRAINING_TAKES + clips - faults
    takes = factory("bearing", healthy_takes=healthy, faulty_takes=faults, seed=seed).recordings
    order = TRAINING_TAKES + rng.permutation(clips)
    return list(takes[:TRAINING_TAKES]), [takes[i] for i in order], order >= healthy


def _wav_files(recordings: list[Recording]) -> list[bytes]:
    # One gain for all: a gain for each file would turn a fault's peaks into a change of level.
    gain = PEAK / max(np.abs(recording.samples).max() for recording in recordings)
    files = [io.BytesIO() for _ in recordings]
    for file, sound in zip(files, recordings, strict=True):
        wavfile.write(file, sound.sample_rate, np.round(gain * sound.samples).astype(np.int16))
    return [file.getvalue() for file in files]


def _save(folder: Path, handout: dict[str, bytes], key: Path, answers: bytes) -> None:
    """The key goes first, so that even a killed program leaves no handout without one."""
    key.parent.mkdir(parents=True, exist_ok=True)
    key.touch(exist_ok=False)
    try:
        key.write_bytes(answers)
        for name, content in handout.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    except BaseException:
        for part in {folder / Path(name).parts[0] for name in handout}:
            if part.is_dir():
                shutil.rmtree(part)
            elif part.exists():
                part.unlink()
        key.unlink()
        raise
