"""Says in words what a detector was fitted on, and how far its threshold can be trusted."""

from typing import NamedTuple

import numpy as np

ENOUGH_TAKES = 10


class FitRecord(NamedTuple):
    """What is remembered of a fit, for its summary.

    `held_out_takes` has the place in `names` of each held-out score's take. `threshold` is the
    one that the fit gave, which may have been replaced since.
    """

    names: list[str]
    seconds: float
    notes: list[str]
    held_out_takes: list[int]
    threshold: float

    def sound(self) -> str:
        takes = len(self.names)
        return f"{self.seconds:.0f} s of normal sound in {takes} take{'s' * (takes > 1)}"

    def as_an_addition(self) -> list[str]:
        """The lines for sound that `add_normal` was given."""
        names = ", ".join(self.names[:5]) + ", and more" * (len(self.names) > 5)
        return [f"Added later: {self.sound()} ({names}).", *self.notes]

    def evidence(self, scores: np.ndarray, threshold: float, window: float) -> list[str]:
        """How the held-out `scores` lie against `threshold`, and the notes on single takes."""
        over = scores > threshold
        lines = [
            f"Held-out sound: {len(scores)} windows ({len(scores) * window:.0f} s), "
            f"of which {np.count_nonzero(over)} exceed it."
        ]
        if len(self.names) < ENOUGH_TAKES:
            lines.append(
                f"With under {ENOUGH_TAKES} takes, the threshold is an estimate, and a new take "
                "may raise more false alarms."
            )
        return lines + self.notes + self._takes_with_odd_sound(over)

    def _takes_with_odd_sound(self, over: np.ndarray) -> list[str]:
        if not self.held_out_takes:  # Format 1 did not store them.
            return []
        held, odd = np.bincount(self.held_out_takes), np.bincount(self.held_out_takes, over)
        return [
            f"{self.names[take]} holds odd sound: {odd[take]:.0f} of its {held[take]} held-out "
            "windows exceed the threshold. Listen to it."
            for take in np.flatnonzero((odd >= 2) & (odd >= held / 10))
        ]
