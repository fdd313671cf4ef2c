"""Exercises on scores and thresholds, for lessons 4, 7, 8 and 9. Reading this file spoils them."""

from typing import Any

import numpy as np

from machsound import evaluation
from machsound.audio import cut
from machsound.exercises.kinds import Coding, Question


def _scores() -> list[tuple[np.ndarray, np.ndarray]]:
    rng = np.random.default_rng(0)
    sizes = [(40, 25), (15, 60), (50, 50)]
    return [(rng.normal(3, 1, normal), rng.normal(4, 1, faulty)) for normal, faulty in sizes]


def threshold_for(scores: np.ndarray, false_alarm_rate: float) -> float:
    return float(np.quantile(scores, 1 - false_alarm_rate))


def _lets_that_share_over(result: Any, _expected: Any, scores: np.ndarray, rate: float) -> bool:
    """Quantiles can be rounded in several ways, and they differ by one score at most."""
    over = int(np.sum(scores > float(result)))
    return bool(np.isfinite(result)) and abs(over - rate * len(scores)) <= 1


def _costs_no_more(result: Any, expected: float, *case: Any) -> bool:
    """Any threshold between the same two scores is as good."""
    normal, faulty, miss_cost = case
    mine, least = (evaluation.outcome(normal, faulty, float(t)) for t in (result, expected))
    return not np.isnan(float(result)) and mine.cost(miss_cost) <= least.cost(miss_cost) + 1e-9


def _priced() -> list[tuple]:
    always_alarm = np.array([2.0, 3, 4]), np.array([1.0, 5]), 10
    return [always_alarm, *((*pair, cost) for pair in _scores() for cost in (0.3, 1, 5))]


def _cheapest_score(normal: np.ndarray, anomalous: np.ndarray, miss_cost: float) -> float:
    scores = np.sort(np.concatenate([normal, anomalous]))
    return min(scores, key=lambda t: evaluation.outcome(normal, anomalous, t).cost(miss_cost))


def mahalanobis(z: np.ndarray, covariance: np.ndarray) -> float:
    return np.sqrt(z @ np.linalg.inv(covariance) @ z)


def raises_alarm(scores: np.ndarray, threshold: float, sustain: int) -> bool:
    runs = cut(scores, sustain, hop=1)  # Every run of that many scores, one in each row
    return bool((runs > threshold).all(axis=1).any())


def _timelines() -> list[tuple]:
    timelines = [
        [1, 5, 1, 5, 1],
        [1, 1, 1, 5, 5],
        [5, 5, 1, 1, 1],
        [1, 9, 2, 1, 1],
        [1, 3, 3, 1, 1],
    ]
    longer = [([5, 5, 1, 5, 5], 3), ([1, 5, 5, 5, 1], 3), ([1, 1, 5, 1, 1], 1)]
    return [(np.array(s, float), 3, n) for s, n in [*((s, 2) for s in timelines), *longer]]


EXERCISES: dict[str, Coding | Question] = {
    "held_out_threshold": Coding(
        threshold_for,
        "If 1% should lie over the threshold, 99% lie under it, and that is the 0.99 quantile.",
        lambda: [
            (np.random.default_rng(count).lognormal(size=count), rate)
            for count, rate in [(100, 0.05), (1000, 0.01), (333, 0.2)]
        ],
        {
            "That share lies under your threshold. It should lie over it.": np.quantile,
            "One odd block sets that threshold, whatever the rate.": lambda s, rate: s.max(),
            "percentile counts to 100, and quantile to 1.": lambda s, rate: np.percentile(
                s, 1 - rate
            ),
            "Scale the share of the scores, and not the largest score.": (
                lambda s, rate: (1 - rate) * s.max()
            ),
        },
        _lets_that_share_over,
        "Count how many of the scores exceed your threshold.",
    ),
    "auc": Coding(
        evaluation.auc,
        "np.mean(anomalous[:, None] > normal) compares every pair. The package gets the same "
        "from scikit-learn, as the area under the ROC curve, and counts a tie as a half.",
        _scores,
        {
            "Which of the two should have the higher score?": lambda a, b: evaluation.auc(b, a),
            "That is how many pairs. What share is it?": (
                lambda a, b: evaluation.auc(a, b) * len(a) * len(b)
            ),
            "Compare with every normal score, and not with their mean.": (
                lambda a, b: np.mean(b > a.mean())
            ),
            "Compare with every normal score, and not with the highest.": (
                lambda a, b: np.mean(b > a.max())
            ),
        },
    ),
    "cheapest_threshold": Coding(
        evaluation.cheapest_threshold,
        "The cost changes only where the threshold passes a score, so the scores are the only "
        "candidates, with one below them all. Dearer misses pull the threshold down.",
        _priced,
        {
            "Sometimes it is cheapest to raise an alarm for everything.": _cheapest_score,
            "The costs have changed places.": (
                lambda a, b, cost: evaluation.cheapest_threshold(a, b, 1 / cost)
            ),
            "That counts both mistakes alike.": lambda a, b, cost: evaluation.cheapest_threshold(
                a, b
            ),
            "That is the least cost. Which threshold gave it?": lambda a, b, cost: (
                evaluation.outcome(a, b, evaluation.cheapest_threshold(a, b, cost)).cost(cost)
            ),
        },
        _costs_no_more,
        "Count the mistakes, not their shares. A score that equals the threshold is no alarm.",
    ),
    "mahalanobis": Coding(
        mahalanobis,
        "Dividing by the covariance shrinks the directions in which normal sound varies a lot.",
        lambda: [
            (np.array([3.0, 4]), np.eye(2)),
            (np.array([1.0, -1]), np.array([[1, 0.9], [0.9, 1]])),
            (np.array([1.0, 2, 0.5]), np.array([[2, 0.5, 0], [0.5, 1, 0.3], [0, 0.3, 1]])),
        ],
        {
            "That is the distance squared.": lambda z, c: mahalanobis(z, c) ** 2,
            "That punishes the usual patterns the most.": lambda z, c: np.sqrt(z @ c @ z),
            "The inverse of a matrix is not one over each entry.": lambda z, c: np.sqrt(
                z @ (1 / c) @ z
            ),
            "That is the distance by a ruler.": lambda z, c: np.linalg.norm(z),
        },
    ),
    "vendor_flaw": Question(
        "b",
        "The AUC judges the order of the scores. On a new material it stayed high, while much of "
        "the healthy sound was in alarm. Ask for the time in alarm, at its own threshold.",
        {
            "The AUC is about pairs of seconds, and does not count alarms.": "a",
            "Guessing gives 0.5, so this ranking is good. Is a ranking enough?": "c",
            "Recall depends on the threshold, and the AUC has none.": "d",
        },
    ),
    "real_alarms": Question(
        8.3,
        "Of 10,000 seconds, 10 are faulty and 9 of those are caught, while 1% of the other 9,990 "
        "makes 100 false alarms: 9 in 109. When faults are rare, most alarms are false.",
        {
            "That is the share of faults that raise an alarm, which is the other way round.": 90,
            "1% of normal seconds is not 1% of alarms. Imagine 10,000 seconds, and count.": 99,
            "That is the share of them that are false.": 91.7,
            "Give it in per cent.": 0.083,
            "Divide by all the flagged seconds, real ones included.": 9,
        },
        within=0.04,
    ),
    "alarm_rule": Coding(
        raises_alarm,
        "Look at every run of that many windows, and ask whether all the scores of any one run "
        "are over the threshold.",
        _timelines,
        {
            "One odd window is enough for this.": lambda s, threshold, n: s.max() > threshold,
            "The windows must be next to each other.": lambda s, threshold, n: (
                np.sum(s > threshold) >= n
            ),
            "A score that equals the threshold is not over it.": (
                lambda s, threshold, n: raises_alarm(s, threshold - 1e-9, n)
            ),
            "A run at the very end is missed.": lambda s, threshold, n: raises_alarm(
                s[:-1], threshold, n
            ),
            "sustain is not always 2.": lambda s, threshold, n: raises_alarm(s, threshold, 2),
        },
    ),
    "alarm_delay": Question(
        2.5,
        "The window from 10 to 11 s is too lightly touched. The next two cross the threshold, and "
        "the second is scored when it ends, at 13 s.",
        {
            "A window can be scored only when it has ended, and two are needed.": 0.5,
            "At 12 s only one window has been over the threshold.": 1.5,
            "Windows keep to the clock, and don't start when the fault does.": 2,
            "That is the time on the clock. How long after the fault began is it?": 13,
        },
    ),
}
