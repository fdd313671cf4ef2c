"""A memory of normal windows, in which new windows look for their nearest neighbours."""

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

NEIGHBOURS = 10
STEADY_DB = 0.4  # A pattern that varies by less than this in normal sound is not forgiven.


def nearest_rows(
    rows: np.ndarray, memory: np.ndarray, barred: np.ndarray | None = None
) -> np.ndarray:
    """For each row, the places of its nearest rows in `memory`, but for any `barred` pairs."""
    # The squared distances, less each row's own squared length, which would change no ranking
    gaps = np.einsum("ij,ij->i", memory, memory) - 2 * (rows @ memory.T)
    if barred is not None:
        gaps[barred] = np.inf
    count = min(NEIGHBOURS, max(1, len(memory) // 4))  # A small memory can spare fewer.
    return np.argpartition(gaps, count - 1, axis=1)[:, :count]


def mean_of(memory: np.ndarray, places: np.ndarray) -> np.ndarray:
    """For each row of `places`, the mean of those rows of `memory`."""
    return sum(memory[column] for column in places.T) / places.shape[1]


def beyond_a_shift(levels: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """The part of `levels - usual` that a resonance could not cause by moving to the next band."""
    lowest, highest = minimum_filter1d(usual, 3, axis=1), maximum_filter1d(usual, 3, axis=1)
    unexplained = levels - levels.clip(lowest, highest)
    unexplained[:, -2:] = 0  # Here a resonance can move in from above the band, unseen until then.
    return unexplained


def forgiving(memory: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """A matrix that shrinks the patterns in which one group of normal rows differs from the rest.

    Lengths after this matrix are Mahalanobis distances. Their covariance is that of each row about
    its neighbours, and not about one centre, so the gap between two states is not forgiven.
    """
    same_group = groups[:, None] == groups if np.ptp(groups) else None
    changes = (memory - mean_of(memory, nearest_rows(memory, memory, same_group))).astype(float)
    # A blip is a very large change, and would otherwise teach the detector to forgive its pattern.
    sizes = np.square(changes).sum(axis=1, keepdims=True) + 1e-12
    changes *= np.minimum(1, np.quantile(sizes, 0.75) / sizes)
    variances, directions = np.linalg.eigh(changes.T @ changes / len(changes))
    return (directions / np.sqrt(1 + variances / STEADY_DB**2) @ directions.T).astype("f4")
