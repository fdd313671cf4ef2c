"""Keeps new takes on disk. No take is ever overwritten, and no name can leave its folder."""

import itertools
import re
import tempfile
import unicodedata
import wave
from pathlib import Path

import numpy as np

from machsound.reading import SOUND_SUFFIXES, in_pieces

WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


def safe_name(typed: str, otherwise: str) -> str:
    """Typed text as one plain, visible file name that any system accepts."""
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", unicodedata.normalize("NFC", typed))
    name = name.encode(errors="ignore")[:150].decode(errors="ignore").strip(". ")
    return f"_{name}" if WINDOWS_DEVICES.match(name) else name or otherwise


def claim(folder: Path, name: str, suffix: str) -> Path:
    """Make a new, empty file. If its name is taken, a number is added."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in itertools.count(1):
        path = folder / f"{name}{f' {number}' * (number > 1)}{suffix}"
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            continue
        break
    return path


class RecordedTake:
    """A mono 24-bit WAV that is whole after every piece, so that a crash loses nothing earlier."""

    def __init__(self, folder: Path, name: str, sample_rate: int) -> None:
        self.path = claim(folder, safe_name(name, "take").removesuffix(".wav"), ".wav")
        self._file = self.path.open("wb")
        self._wav = wave.open(self._file, "wb")  # noqa: SIM115
        self._wav.setparams((1, 3, sample_rate, 0, "NONE", ""))

    def write(self, piece: bytes) -> None:
        """Add float32 samples."""
        steps = np.round(np.frombuffer(piece, "<f4") * 2**23).clip(-(2**23), 2**23 - 1)
        self._wav.writeframes(steps.astype("<i4").view(np.uint8).reshape(-1, 4)[:, :3].tobytes())
        self._file.flush()

    def finish(self) -> Path:
        self.abandon()
        if not self._wav.getnframes():
            raise ValueError("No sound arrived, so nothing was saved. Record for longer.")
        return self.path

    def abandon(self) -> None:
        """What has been recorded can't be had again, so it stays."""
        with self._file:
            self._wav.close()
        if not self._wav.getnframes():
            self.path.unlink(missing_ok=True)


class UploadedTake:
    """A copy of a file, byte for byte. It stays hidden until all of it is here."""

    def __init__(self, folder: Path, file_name: str) -> None:
        stem, dot, ending = file_name.rpartition(".")
        if dot + ending.lower() not in SOUND_SUFFIXES:
            raise ValueError(f"{file_name} is not a sound or video file, so it was not uploaded.")
        self._folder, self._name = folder, Path(f"{safe_name(stem, 'take')}.{ending}")
        folder.mkdir(parents=True, exist_ok=True)
        self._drafts = tempfile.TemporaryDirectory(prefix=".upload-", dir=folder)
        self._draft = Path(self._drafts.name) / self._name
        self._draft.touch()

    def write(self, piece: bytes) -> None:
        with self._draft.open("ab") as file:
            file.write(piece)

    def finish(self) -> Path:
        with self._drafts:
            try:
                for _ in in_pieces(self._draft):  # A damaged file would stop its whole folder.
                    pass
            except ValueError as error:
                raise ValueError(str(error).replace(str(self._draft), self._name.name)) from None
            return self._draft.replace(claim(self._folder, self._name.stem, self._name.suffix))

    def abandon(self) -> None:
        self._drafts.cleanup()
