"""Reads sound and video files, whole or in pieces."""

import contextlib
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.container import InputContainer

from machsound.audio import Recording
from machsound.paths import PathLike, locate

Sound = Recording | PathLike

LONGEST_HOURS = 4  # For `load`: 2.8 GB of samples at 48 kHz
PIECE_SAMPLES = 2**19
CANCELLING_DB = 6
# Before version 19, which Python 3.11 can't have, PyAV refuses a file whose tags are not UTF-8.
ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__[:2]) < 19 else {}
SOUND_SUFFIXES = frozenset({
    ".3g2", ".3ga", ".3gp", ".3gpp", ".aac", ".ac3", ".aif", ".aifc", ".aiff", ".amr", ".au",
    ".avi", ".bwf", ".caf", ".flac", ".m2ts", ".m4a", ".m4v", ".mka", ".mkv", ".mov", ".mp2",
    ".mp3", ".mp4", ".mpeg", ".mpg", ".mts", ".oga", ".ogg", ".ogv", ".opus", ".qta", ".rf64",
    ".w64", ".wav", ".wave", ".weba", ".webm", ".wma", ".wmv", ".wv",
})  # fmt: skip


class Piece(NamedTuple):
    """Some seconds of sound, with its `channels` (samples, channels) still apart."""

    channels: np.ndarray
    sample_rate: int
    codec: str = ""
    cancelling: bool = False

    def mean(self) -> Recording:
        """The mean of the channels."""
        count = self.channels.shape[1]
        if count == 1:
            return Recording(self.channels[:, 0], self.sample_rate)
        return Recording(self.channels @ np.full(count, 1 / count, np.float32), self.sample_rate)

    def mono(self) -> Recording:
        """The mean of the channels or, if they cancel each other, the first channel."""
        if self.cancelling:
            return Recording(np.ascontiguousarray(self.channels[:, 0]), self.sample_rate)
        return self.mean()


def load(path: PathLike, channel: int | None = None) -> Recording:
    """Read a sound or video file of up to 4 hours, at its own rate and level.

    Gives the mean of the channels, or one `channel`, counted from 0. If the channels are in
    opposite phase, their mean would be nearly silent, and the first one is given.
    """
    with _opened(path) as container:
        if _longer_than(container, 3600 * LONGEST_HOURS):
            raise _too_long()
    samples = bytearray()  # Grows in place, where joining a list would need twice the memory.
    with _opened(path) as container:
        for piece in _decode(container, channel):
            samples += piece.mono().samples.data
            if len(samples) / 4 / piece.sample_rate > 3600 * LONGEST_HOURS:  # The header lied.
                raise _too_long()
    return Recording(np.frombuffer(samples, np.float32), piece.sample_rate)


def as_recording(sound: Sound, channel: int | None = None) -> Recording:
    """A recording as it is, or a file loaded."""
    return sound if isinstance(sound, Recording) else load(sound, channel)


def in_pieces(sound: Sound, channel: int | None = None) -> Iterator[Piece]:
    """A recording or a file of any length, some seconds at a time."""
    if isinstance(sound, Recording):
        for start in range(0, len(sound.samples), PIECE_SAMPLES):
            yield Piece(sound.samples[start : start + PIECE_SAMPLES, None], sound.sample_rate)
    else:
        with _opened(sound) as container:
            yield from _decode(container, channel)


def sound_files(folder: Path) -> list[Path]:
    """The sound files in and below `folder`, in name order. Hidden files are left out."""
    found = []
    # Not rglob, which passes over linked and unreadable folders in silence.
    for path in sorted(folder.iterdir(), key=lambda path: path.name):  # Alike on every system
        if path.name.startswith((".", "$RECYCLE")):
            continue
        if path.is_dir():
            links_back = path.is_symlink() and folder.resolve().is_relative_to(path.resolve())
            found += [] if links_back else sound_files(path)
        elif path.suffix.lower() in SOUND_SUFFIXES:
            found.append(path)
    return found


@contextlib.contextmanager
def _opened(path: PathLike) -> Iterator[InputContainer]:
    """The open file. Whatever goes wrong while it is read is reported with its name."""
    path = locate(path)
    if not path.exists():
        raise FileNotFoundError(f"Cannot read {path}: there is no such file.")
    if path.is_dir():
        raise IsADirectoryError(f"Cannot read {path}: it is a folder. Use load_folder for that.")
    if path.stat().st_size == 0:
        raise ValueError(f"Cannot read {path}: the file is empty.")
    try:
        # FFmpeg would search a WAV for hidden surround sound, which takes longer than decoding it.
        options = {"max_probe_packets": "1"} if path.suffix.lower() == ".wav" else {}
        # An absolute path, or FFmpeg would take the start of "12:30.wav" for a protocol.
        with av.open(str(path.absolute()), container_options=options, **ANY_TAGS) as container:
            if not container.streams.audio:
                raise ValueError("it has no sound track.")
            yield container
    except PermissionError:
        raise
    except av.FFmpegError as error:
        cause = f"it is not a sound file, or it is damaged ({error.strerror})"
        raise ValueError(f"Cannot read {path}: {cause}.") from None
    except ValueError as error:
        raise ValueError(f"Cannot read {path}: {error}") from None


def _decode(container: InputContainer, channel: int | None) -> Iterator[Piece]:
    codec = container.streams.audio[0].codec_context
    if codec is None:
        raise ValueError("its sound is in a codec that FFmpeg lacks. Export it as WAV.")
    to_float = av.AudioResampler(format="flt", frame_size=PIECE_SAMPLES)
    found_sound = cancelling = False
    # The closing None makes the resampler give up what it still holds.
    for frame in itertools.chain(container.decode(audio=0), [None]):
        for piece in to_float.resample(frame):
            channels = piece.to_ndarray().reshape(piece.samples, -1)
            if channel is not None:
                channels = _one_channel(channels, channel)
            if not np.isfinite(channels).all():
                raise ValueError("its samples hold NaN or infinity. Export it again.")
            found_sound = True
            cancelling = cancelling or _cancel(channels)  # The wiring stays as it is.
            yield Piece(channels, piece.sample_rate, codec.codec.canonical_name, cancelling)
    if not found_sound:
        raise ValueError("its sound track is empty.")


def _cancel(channels: np.ndarray) -> bool:
    """Whether the channels' mean is far quieter than it would be if they were unrelated."""
    count = channels.shape[1]
    if count == 1 or len(channels) < 1024:
        return False
    sample = np.ascontiguousarray(channels[:: 1 + len(channels) // 4099].T)
    unrelated = sample[0].var() / count**2  # The least that the first channel leaves in the mean
    return bool(sample.mean(axis=0).var() < unrelated / 10 ** (CANCELLING_DB / 10))


def _one_channel(channels: np.ndarray, channel: int) -> np.ndarray:
    if channel not in range(count := channels.shape[1]):
        raise ValueError(f"it has no channel {channel!r}. Counted from 0, its last is {count - 1}.")
    return channels[:, [channel]]


def _longer_than(container: InputContainer, seconds: float) -> bool:
    """Decided without decoding, which would take minutes and gigabytes."""
    if container.duration:
        return container.duration / av.time_base > seconds
    # A browser's WebM states no length, but its packets carry their times.
    times = (float(p.pts * p.time_base) for p in container.demux(audio=0) if p.pts is not None)
    start = next(times, 0)
    return any(time - start > seconds for time in times)


def _too_long() -> ValueError:
    return ValueError(
        f"it is longer than {LONGEST_HOURS} hours, the most that load holds in memory. "
        "A detector's timeline and alarms take the path of a file of any length."
    )
