"""The short blocks that paper 1's networks hear, cut from a detector's longer windows."""

import numpy as np

from machsound.audio import cut


def random_blocks(windows: np.ndarray, length: int, count: int, seed: int) -> np.ndarray:
    """`count` blocks from random places, so that a network can't memorise a few fixed cuts."""
    every_block = cut(windows, length, hop=1)
    count = min(count, every_block.shape[0] * every_block.shape[1])
    places = np.random.default_rng(seed).choice(
        np.prod(every_block.shape[:2]), count, replace=False
    )
    return every_block[np.unravel_index(places, every_block.shape[:2])]


def block_starts(samples: int, length: int) -> np.ndarray:
    """Blocks end to end, with the last moved back to fit, so that no sample goes unheard."""
    return np.minimum(np.arange(0, samples, length), samples - length)


def covering_blocks(windows: np.ndarray, length: int) -> np.ndarray:
    """The blocks of each window in turn: shape (windows × blocks in a window, length)."""
    starts = block_starts(windows.shape[-1], length)
    return cut(windows, length, hop=1)[:, starts].reshape(-1, length)
