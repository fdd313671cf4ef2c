"""How far a measured figure may be from the truth, given how little sound it rests on."""

import numpy as np

from machsound.evaluation.scores import PARTIAL_UP_TO, auc, outcome, partial_auc

RESAMPLES = 1000


def share_interval(share: float, groups: int) -> tuple[float, float]:
    """Wilson's 95% interval, with each group of windows counted as one observation.

    It stays wide when nothing was seen: no false alarm in 4 recordings still allows 49%.
    """
    pull = 1.96**2 / groups
    centre = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return max(0.0, min(share, centre - reach)), min(1.0, max(share, centre + reach))


def intervals(normal: list[np.ndarray], faulty: list[np.ndarray], threshold: float) -> np.ndarray:
    """95% intervals of the AUC, pAUC, false alarms and recall of groups of scores: shape (4, 2)."""
    pooled = np.concatenate(normal), np.concatenate(faulty)
    result, fewest = outcome(*pooled, threshold), min(len(normal), len(faulty))
    shares = [
        share_interval(result.false_alarm_rate, len(normal)),
        share_interval(result.recall, len(faulty)),
    ]
    # Drawing the same few groups again never shows a mistake that none of them holds.
    least = np.array([share_interval(area(*pooled), fewest) for area in (auc, partial_auc)])
    drawn = bootstrap_areas(normal, faulty)
    areas = np.c_[np.minimum(least, drawn)[:, 0], np.maximum(least, drawn)[:, 1]]
    return np.vstack([areas, shares])


def bootstrap_areas(normal: list[np.ndarray], faulty: list[np.ndarray]) -> np.ndarray:
    """The range of the AUC and the pAUC when whole groups are drawn again at random."""
    rng = np.random.default_rng(0)
    levels = np.unique(np.concatenate([*normal, *faulty]))
    places = [len(levels) - np.searchsorted(levels, np.concatenate(g)) for g in (normal, faulty)]
    owners = [np.repeat(np.arange(len(g)), [len(part) for part in g]) for g in (normal, faulty)]

    def shares_over_each_level(place: np.ndarray, owner: np.ndarray) -> np.ndarray:
        groups = owner[-1] + 1
        weights = np.bincount(rng.integers(groups, size=groups), minlength=groups)[owner]
        return np.bincount(place, weights, len(levels) + 1).cumsum() / weights.sum()

    # The ROC curves are built here from counts: scikit-learn's checks would take seconds a task.
    drawn = []
    for _ in range(RESAMPLES):
        false, caught = map(shares_over_each_level, places, owners)
        whole, partial = (_area(false, caught, up_to) for up_to in (1, PARTIAL_UP_TO))
        drawn.append((whole, partial))
    return np.percentile(drawn, [2.5, 97.5], axis=0).T


def _area(false: np.ndarray, caught: np.ndarray, up_to: float) -> float:
    """The area under a ROC curve as far as `up_to`, scaled so that chance is 0.5 and the best 1."""
    kept = false <= up_to
    x, y = np.append(false[kept], up_to), np.append(caught[kept], np.interp(up_to, false, caught))
    chance = up_to**2 / 2
    return 0.5 + 0.5 * (float(np.diff(x) @ (y[1:] + y[:-1])) / 2 - chance) / (up_to - chance)
