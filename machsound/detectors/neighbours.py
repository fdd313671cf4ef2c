"""A memory of normal windows, in which new windows look for their nearest neighbours."""

import numpy as np

NEIGHBOURS = 10
STEADY_DB = 0.4  # A pattern that varies by less than this in normal sound is not forgiven.


def nearest(squared_distances: np.ndarray) -> np.ndarray:
    """For each row, the columns of its nearest neighbours. A small memory gives fewer of them."""
    count = np.clip(squared_distances.shape[1] // 4, 1, NEIGHBOURS)
    return np.argpartition(squared_distances, count - 1, axis=1)[:, :count]


def squared_distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """From each row to each of the others, less the row's own squared length, which ranks none."""
    return np.einsum("ij,ij->i", others, others) - 2 * (rows @ others.T)


def from_neighbours(rows: np.ndarray, memory: np.ndarray) -> np.ndarray:
    """Each row, less the mean of the rows of `memory` that are nearest to it."""
    return rows - _mean_of(memory, nearest(squared_distances(rows, memory)))


def _mean_of(memory: np.ndarray, places: np.ndarray) -> np.ndarray:
    return sum(memory[column] for column in places.T) / places.shape[1]


def forgiving(memory: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """A matrix that shrinks the patterns in which one group of normal rows differs from the rest.

    Lengths after this matrix are Mahalanobis distances. Their covariance is that of each row about
    its neighbours, and not about one centre, so the gap between two states is not forgiven.
    """
    gaps = squared_distances(memory, memory)
    if np.ptp(groups):
        gaps[groups[:, None] == groups] = np.inf
    changes = (memory - _mean_of(memory, nearest(gaps))).astype(float)
    # A blip is a very large change, and would otherwise teach the detector to forgive its pattern.
    sizes = np.square(changes).sum(axis=1, keepdims=True) + 1e-12
    changes *= np.minimum(1, np.quantile(sizes, 0.75) / sizes)
    variances, directions = np.linalg.eigh(changes.T @ changes / len(changes))
    return (directions / np.sqrt(1 + variances / STEADY_DB**2) @ directions.T).astype("f4")
