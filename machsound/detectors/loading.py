"""Brings a saved detector back, whichever release saved it."""

import importlib
import json
from typing import Any

import numpy as np

from machsound.audio import count_samples
from machsound.cache import Arrays
from machsound.detectors import thresholds
from machsound.detectors.base import Detector
from machsound.detectors.guards import LevelLimits
from machsound.detectors.saving import KINDS, as_bytes, read
from machsound.detectors.summary import FitRecord
from machsound.paths import PathLike, locate

# For each kind in format 1: the class and the further settings that give the same scores today
FORMAT_1: dict[str, tuple[str, dict[str, Any]]] = {
    "SpectralDetector": ("OneCloudDetector", {}),
    "AutoencoderDetector": ("AutoencoderDetector", {"by_band": False}),
    "FCDDDetector": ("FCDDDetector", {}),
    "GANDetector": ("GANDetector", {"by_band": False}),
}


def load_detector(path: PathLike) -> Detector:
    """The detector that `detector.save(path)` wrote, ready to score."""
    metadata, state = read(locate(path))
    kind, settings = metadata["kind"], json.loads(metadata["settings"])
    if metadata["version"] == "1":
        kind, further = FORMAT_1[kind]
        settings, state = (
            settings | further,
            state | _missing_in_format_1(state, settings["window"]),
        )
    module = importlib.import_module(KINDS[kind])  # Only now, since most of them load torch.
    detector = getattr(module, kind)(**settings)
    detector._restore(state)
    return detector


def _missing_in_format_1(state: Arrays, window: float) -> Arrays:
    """Format 1 has no names of takes, and no usual peak by which to know a crash."""
    rate, scores = state["sample_rate"].item(), state["held_out_scores"]
    names = [f"Take {number + 1}" for number in range(state["takes"].item())]
    notes = [f"{names[take]} sounds unlike all the others." for take in state.get("lone_takes", [])]
    seconds = state["windows"].item() * count_samples(window, rate) / rate
    return {
        "record": as_bytes(
            FitRecord(names, seconds, notes, [], state["threshold"].item())._asdict()
        ),
        "limits": np.array(LevelLimits(state["quietest"].item(), crash=np.inf)),
        "spread": np.array(thresholds.least_spread(scores)),
    }
