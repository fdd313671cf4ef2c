"""Scores from several views of a window, where each view gives a distance from normal sound."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

FORGIVEN_DB = 3  # Of a change that is the same in all bands, as when the gain is turned up


class View(NamedTuple):
    """How a view's distance, in dB, is turned into a score.

    A change much smaller than the `allowance` does not count, however steady the normal sound was.
    A `weight` under 1 is for a view that passing noise upsets easily.
    """

    allowance: float
    weight: float = 1


class ViewScale(NamedTuple):
    """Brings the distances of all views to one scale, on which normal sound scores about 1."""

    usual: np.ndarray
    allowance: np.ndarray
    weight: np.ndarray

    @classmethod
    def of(cls, held_out_distances: np.ndarray, views: Iterable[View]) -> Self:
        """The usual distance is the upper quartile, so the oddest quarter has no effect on it."""
        allowance, weight = np.transpose(list(views))
        return cls(np.quantile(held_out_distances, 0.75, axis=0), allowance, weight)

    def scores(self, distances: np.ndarray) -> np.ndarray:
        """The score of each view, for distances of shape (windows, views)."""
        ratios = np.hypot(distances, self.allowance) / np.hypot(self.usual, self.allowance)
        excess = self.weight * np.log(ratios)
        # Above 1 the score grows as a logarithm, so that one wild view cannot mimic a crash.
        return np.where(excess > 0, 1 + excess, np.exp(excess))
