"""The spectral detector's memory of normal windows, and the distance of new windows from it."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from machsound.detectors.holdout import folds
from machsound.detectors.neighbours import beyond_a_shift, forgiving, mean_of, nearest_rows
from machsound.detectors.spectral_views import Views
from machsound.detectors.views import FORGIVEN_DB

RARE_WINDOWS = 250
FOLDS = 9  # An odd number, so that the first and the second halves of takes are mixed
FEWEST_TAKES_TO_COMPARE, MANY_TAKES = 3, 5
ANOTHER_STATE = 2  # Sound that lies this many times as far away belongs to another state.
SPECTRUM, FLOOR = Views._fields.index("spectrum"), Views._fields.index("floor")


class Memory(NamedTuple):
    """The views of normal windows, and the matrix that forgives their usual changes of balance."""

    views: Views
    forgive: np.ndarray

    @classmethod
    def of(cls, views: Views, groups: np.ndarray) -> Self:
        """`groups` says which windows come from one take, or from one half of a take."""
        return cls(views, forgiving(views.balance, groups))

    def differences(self, views: Views) -> Views:
        """In each view, how each window differs from the mean of its nearest normal windows."""
        searched, memory = (
            v._replace(balance=v.balance @ self.forgive) for v in (views, self.views)
        )
        usual = Views(*map(mean_of, self.views, map(nearest_rows, searched, memory)))
        return Views(*map(np.subtract, views, usual))._replace(
            floor=beyond_a_shift(views.floor, usual.floor),
            balance=beyond_a_shift(views.balance, usual.balance) @ self.forgive,
        )

    def distances(self, views: Views) -> np.ndarray:
        """Shape (windows, views), in dB."""
        change = self.differences(views)
        sizes = Views(
            # The median hears a change in most frequencies, and ignores a few moved tones.
            spectrum=np.median(np.abs(change.spectrum), axis=1),
            floor=_rms(change.floor),
            balance=_rms(change.balance),
            tones=_rises(change.tones),
            flutter=np.abs(change.flutter).mean(axis=1),
            rhythm=_rises(change.rhythm),
            level=(np.abs(change.level[:, 0]) - FORGIVEN_DB).clip(0),
        )
        return np.stack(sizes, axis=1, dtype=float)


def _rms(changes: np.ndarray) -> np.ndarray:
    return np.sqrt(np.square(changes).mean(axis=1))


def _rises(changes: np.ndarray) -> np.ndarray:
    """Only what rises counts, and one strong peak counts for more than many weak ones."""
    return np.sqrt(_rms(np.square(changes.clip(0))))


def rare_windows(floors: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """The windows of short states, of which an even sample of hours of sound holds too few."""
    if len(usual) == len(floors):
        return usual
    batches, memory = np.array_split(floors, 1 + len(floors) // 1000), floors[usual]
    gaps = np.concatenate([_rms(b - mean_of(memory, nearest_rows(b, memory))) for b in batches])
    lasting = pd.Series(gaps).rolling(9, min_periods=1, center=True).median()  # A blip is shorter.
    return lasting.nlargest(RARE_WINDOWS).index.to_numpy()


def held_out_distances(
    views: Views, takes: np.ndarray, halves: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    """How far each normal window lies from sound that is not its own: shape (windows, views).

    Tomorrow's sound is a new take, so the fair test leaves a window's whole take out. But a take
    may be the only one of its state. Its distance from the others is then the gap between two
    states, and a threshold that forgave that gap would forgive most faults too. So we leave out
    as much as the window's state can spare: its take, its half of the take, or only its moment.
    """

    def leaving_out(parts: np.ndarray) -> np.ndarray:
        distances = np.empty((len(parts), len(views)))
        for held in folds(parts, FOLDS):
            memory = Memory.of(views.rows(~held), groups[~held])
            distances[held] = memory.distances(views.rows(held))
        return distances

    without_moment, without_half = leaving_out(np.arange(len(takes)) // 2 % 3), leaving_out(halves)
    only_in_this_half = without_half[:, FLOOR] > ANOTHER_STATE * without_moment[:, FLOOR]
    within_take = np.where(only_in_this_half[:, None], without_moment, without_half)
    if len(np.unique(takes)) < FEWEST_TAKES_TO_COMPARE:
        return within_take

    without_take = leaving_out(takes)
    alone = _takes_alone(without_take[:, SPECTRUM], within_take[:, SPECTRUM], takes)
    if np.count_nonzero(~alone) < FEWEST_TAKES_TO_COMPARE:
        return within_take
    return np.where(alone[takes].to_numpy()[:, None], within_take, without_take)


def _takes_alone(between: np.ndarray, within: np.ndarray, takes: np.ndarray) -> pd.Series:
    """For each take, whether it lies much farther from the other takes than from itself."""
    medians = pd.DataFrame({"between": between, "within": within}).groupby(takes).median() + 1e-6
    ratios = medians["between"] / medians["within"]
    if len(ratios) >= MANY_TAKES:  # If many takes all differ that much, the next one will too.
        return ratios > max(ANOTHER_STATE, 1.3 * ratios.median())
    return ratios > ANOTHER_STATE
