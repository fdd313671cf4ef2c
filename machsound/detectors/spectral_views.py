"""The seven ways in which the spectral detector looks at a window. Every value is in dB."""

from typing import NamedTuple

import numpy as np
from scipy import fft

from machsound.detectors.bands import band_filters, running_median
from machsound.features import decibels, frame_length, full_band, stft_power

CODEC_SAFE_HZ = 15_000  # Phones often drop what lies above this when they compress sound.
RHYTHMS_HZ = (3, 120)


class Views(NamedTuple):
    """Arrays with a row for each window."""

    spectrum: np.ndarray  # The level at every frequency
    floor: np.ndarray  # The level between the tones, in 64 bands
    balance: np.ndarray  # The whole level in 64 bands
    tones: np.ndarray  # How far each frequency stands above its neighbours
    flutter: np.ndarray  # How much each band jumps from one moment to the next
    rhythm: np.ndarray  # How strongly the sound pulses, at 3 to 120 beats a second
    level: np.ndarray  # How loud it is. No other view changes with the volume.

    def rows(self, chosen: np.ndarray) -> "Views":
        """The views of the chosen windows."""
        return Views(*(view[chosen] for view in self))


def describe(windows: np.ndarray, sample_rate: int) -> Views:
    """The views of windows (windows, samples)."""
    windows = windows - windows.mean(axis=1, keepdims=True)
    length = frame_length(windows.shape[1], sample_rate)
    filters = band_filters(sample_rate, length, top_of_the_bands(sample_rate))
    rows = filters.shape[1]
    all_rows = band_filters(sample_rate, length, full_band(sample_rate)[1]).shape[1]

    power = stft_power(windows, length)[:, :all_rows]  # (windows, frequencies, frames)
    spectrum = decibels(power.mean(axis=-1))
    floor = running_median(spectrum, 15)
    bands = decibels(filters @ power[:, :rows])  # (windows, bands, frames)
    return Views(
        spectrum=without_level(spectrum[:, :rows]),
        floor=without_level(floor[:, :rows] @ filters.T / filters.sum(axis=1).clip(1e-6)),
        balance=without_level(bands.mean(axis=-1)),
        tones=spectrum - floor,
        flutter=np.abs(np.diff(bands)).mean(axis=-1),
        rhythm=rhythm(windows, sample_rate),
        level=spectrum[:, :rows].mean(axis=1, keepdims=True),
    )


def top_of_the_bands(sample_rate: int) -> float:
    """In Hz. Only the tones are heard above this."""
    return min(full_band(sample_rate)[1], CODEC_SAFE_HZ)


def without_level(levels: np.ndarray) -> np.ndarray:
    """Each row less its mean, so that turning the volume up changes nothing."""
    return levels - levels.mean(axis=1, keepdims=True)


def rhythm(windows: np.ndarray, sample_rate: int) -> np.ndarray:
    """The spectrum of the sound's envelope, which shows clicks that come at a steady rate."""
    length = max(4, 2 ** round(np.log2(0.004 * sample_rate)))  # About 4 ms
    rows = max(2, int(top_of_the_bands(sample_rate) / sample_rate * length) + 1)
    power = stft_power(windows, length, hop=length)[:, :rows]
    # Eight wide bands have an equal say, so that loud rumble does not hide quiet, high clicks.
    first_rows = np.arange(8) * rows // 8
    envelopes = np.sqrt(np.add.reduceat(power, first_rows, axis=1)) + 1e-12
    pulses = envelopes / envelopes.mean(axis=-1, keepdims=True) - 1
    frames = pulses.shape[-1]
    strengths = np.square(np.abs(fft.rfft(pulses * np.hanning(frames).astype("f4")))).mean(axis=1)
    hertz = fft.rfftfreq(frames, length / sample_rate)
    return decibels(strengths[:, (hertz >= RHYTHMS_HZ[0]) & (hertz < RHYTHMS_HZ[1])])
