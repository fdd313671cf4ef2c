"""From the scores of held-out normal sound to a threshold.

Real normal sound holds the odd sneeze or faulty take, and those have the highest scores. So the
rule rests on the middle half of the scores, which the oddest quarter does not reach.
"""

import math

import numpy as np
from scipy.special import ndtri

# Any day sounds a little unlike the recorded ones. At a false alarm rate of 1%, this spread keeps
# the threshold 25% above the typical score.
SPREAD_BETWEEN_DAYS = 0.096
SMALLEST_MEASURABLE_RATE = 0.05


def log_spread(scores: np.ndarray) -> float:
    """The standard deviation of the scores' logarithms, judged from their middle half."""
    lower, upper = np.quantile(logarithms(scores), [0.25, 0.75])
    return float((upper - lower) / (2 * ndtri(0.75)))


def least_spread(scores: np.ndarray) -> float:
    """The spread to expect of another day. A score that barely moves needs less room than most."""
    spread = log_spread(scores)
    return max(spread, min(3 * spread, SPREAD_BETWEEN_DAYS), 1e-3)


def held_out_threshold(scores: np.ndarray, false_alarm_rate: float, spread: float) -> float:
    """The score that at most a share `false_alarm_rate` of new normal windows should exceed.

    The scores' logarithms are taken to follow a bell curve, whose standard deviation is `spread`.
    A rate of 5% or more is large enough to be read from the scores themselves.
    """
    deviations = float(ndtri(1 - false_alarm_rate))  # 2.33 for 1%
    limit = math.exp(np.median(logarithms(scores)) + max(deviations, 0) * spread)
    if false_alarm_rate < SMALLEST_MEASURABLE_RATE or len(scores) * false_alarm_rate < 5:
        return limit
    return min(limit, float(np.quantile(scores, 1 - false_alarm_rate)))


def logarithms(scores: np.ndarray | float) -> np.ndarray:
    """Natural logarithms, kept finite for a score of zero."""
    return np.log(np.maximum(scores, 1e-30, dtype=float))
