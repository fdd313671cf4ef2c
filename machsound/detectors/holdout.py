"""Holds some normal sound back from learning, to set a threshold on."""

import numpy as np

HOLD_OUT_ONE_IN = 4
TAKES_TO_HOLD_OUT_WHOLE = 5


def hold_out(takes: list[np.ndarray], odd: np.ndarray) -> np.ndarray:
    """For each window of the takes in turn, whether it is held out.

    Whole takes are the fairer test, and are held out if there are enough to spare some. An `odd`
    take is never chosen: it may be the only one of its state, and it would sway the threshold.
    With fewer takes the end of each is held out, so that every take's sound is still learned.
    """
    lengths = [len(take) for take in takes]
    if np.count_nonzero(~odd) >= TAKES_TO_HOLD_OUT_WHOLE:
        chosen = ~odd & (np.cumsum(~odd) % HOLD_OUT_ONE_IN == 2)
        held = np.repeat(chosen, lengths)
        if held.sum() >= 2 and 0.1 <= held.mean() <= 0.5:
            return held
    if sum(map(_count_held_out, lengths)) < 2:  # Mostly single windows: treat them as one take.
        lengths = [sum(lengths)]
    return np.concatenate(
        [np.arange(length, 0, -1) <= _count_held_out(length) for length in lengths]
    )


def _count_held_out(windows: int) -> int:
    return (windows + 2) // HOLD_OUT_ONE_IN


def owners(takes: list[np.ndarray]) -> np.ndarray:
    """For each window of the takes in turn, the number of its take."""
    return np.repeat(np.arange(len(takes)), [len(take) for take in takes])


def stretches(takes: list[np.ndarray], count: int) -> np.ndarray:
    """For each window, the number of its stretch, when each take is cut into `count` stretches."""
    within = np.concatenate([np.arange(len(take)) * count // len(take) for take in takes])
    return owners(takes) * count + within


def folds(groups: np.ndarray, count: int) -> list[np.ndarray]:
    """Deal whole groups of windows out like cards, into at most `count` masks.

    A detector that fits quickly can hold out each fold in turn, which is called cross-fitting.
    """
    dealt = np.unique(groups, return_inverse=True)[1] % count
    return [dealt == fold for fold in range(dealt.max() + 1)]
