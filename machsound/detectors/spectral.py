"""The default detector. It remembers normal windows, and has no neural network."""

import math

import numpy as np

from machsound.cache import Arrays
from machsound.cores import without_blas_threads
from machsound.datasets.dataset import evenly_spaced
from machsound.detectors.bands import BANDS, BandDetector, band_edges, band_filters, describe_all
from machsound.detectors.base import HeldOut
from machsound.detectors.holdout import owners, stretches
from machsound.detectors.memory import MANY_TAKES, Memory, held_out_distances, rare_windows
from machsound.detectors.normal_sound import NormalSound
from machsound.detectors.spectral_views import Views, describe, top_of_the_bands
from machsound.detectors.thresholds import SPREAD_BETWEEN_DAYS
from machsound.detectors.views import View, ViewScale
from machsound.features import frame_length

USUAL_WINDOWS = 750  # The memory holds at most this even sample, and some rare windows.


def view_settings(takes: int) -> list[View]:
    """The allowance and the weight of each view.

    Each allowance has a part for the small changes of any day, and a part that shrinks as the
    takes grow in number, because few takes show little of how days differ.
    """
    unseen = 1 / math.sqrt(takes)
    settings = {
        "spectrum": View(math.hypot(0.5, 1.5 * unseen), weight=0.75),
        "floor": View(math.hypot(0.6, 0.3 * unseen), weight=0.7),
        # Its covariance needs many takes before it can be trusted, and then it is the keenest.
        "balance": View(math.hypot(0.6, 14 / takes), weight=2),
        "tones": View(math.hypot(0.5, 0.8 * unseen), weight=0.4),
        "flutter": View(0.18, weight=1.2),
        "rhythm": View(math.hypot(0.2, 0.7 * unseen), weight=0.6),
        "level": View(2),
    }
    return [settings[name] for name in Views._fields]


class SpectralDetector(BandDetector):
    """Scores a window by how far it lies from the nearest normal windows, in the oddest of 7 views.

    Normal sound scores about 1. Each state of the machine is a neighbourhood of its own, so the
    space between two states is not normal. See `Detector` for the options.
    """

    views = Views._fields

    @without_blas_threads
    def _learn_and_hold_out(self, sound: NormalSound) -> HeldOut:
        views = self._describe(np.concatenate(sound.takes))
        takes, halves = owners(sound.takes), stretches(sound.takes, 2)
        groups = takes if len(sound.takes) >= MANY_TAKES else halves
        usual = evenly_spaced(np.arange(len(takes)), USUAL_WINDOWS)
        kept = np.union1d(usual, rare_windows(views.floor, usual))
        self._memory = Memory.of(views.rows(kept), groups[kept])

        distances = held_out_distances(
            views.rows(usual), takes[usual], halves[usual], groups[usual]
        )
        self._scale = ViewScale.of(distances, view_settings(len(sound.takes)))
        return HeldOut(usual, self._scale.scores(distances).max(axis=1), np.arange(len(takes)))

    def _least_spread(self, learned: np.ndarray) -> float:
        return SPREAD_BETWEEN_DAYS

    def _view_scores(self, windows: np.ndarray) -> np.ndarray:
        return self._scale.scores(self._memory.distances(self._describe(windows)))

    def _surprise(self, windows: np.ndarray) -> list[np.ndarray]:
        change = self._memory.differences(self._describe(windows))
        rate, top = self.sample_rate_, self._highest_frequency()
        filters = band_filters(rate, frame_length(self.window_length_, rate), top)
        # The bands of the views may end lower than those that the blame is shared among.
        centres, view_centres = (band_edges(hertz)[1:-1] for hertz in (top, top_of_the_bands(rate)))
        moved = np.array([np.interp(view_centres, centres, row) for row in np.eye(BANDS)]).T
        everywhere = np.ones((len(windows), BANDS))
        return list(
            Views(
                spectrum=np.square(change.spectrum) @ filters[:, : change.spectrum.shape[1]].T,
                floor=np.square(change.floor) @ moved,
                balance=np.square(change.balance) @ moved,
                tones=change.tones.clip(0) ** 4 @ filters.T,
                flutter=np.square(change.flutter) @ moved,
                rhythm=everywhere,
                level=everywhere,
            )
        )

    def _describe(self, windows: np.ndarray) -> Views:
        return Views(*describe_all(describe, windows, self.sample_rate_))

    def _state(self) -> Arrays:
        state = {f"memory.{name}": rows for name, rows in self._memory.views._asdict().items()}
        state |= {"forgive": self._memory.forgive, "scale": np.array(self._scale)}
        return super()._state() | state

    def _restore(self, state: Arrays) -> None:
        super()._restore(state)
        views = Views(*(state[f"memory.{name}"] for name in Views._fields))
        self._memory, self._scale = Memory(views, state["forgive"]), ViewScale(*state["scale"])
