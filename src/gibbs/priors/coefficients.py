"""Generalized factorial coefficients, scaled so that they are positive for every α < 1.

S(n, k) = C(n, k; α, -shift) / α^k obeys S(n+1, k) = S(n, k-1) + (shift + n - kα) S(n, k) from
S(0, 0) = 1. A shift of 0 gives the central coefficients, and α = 0 the unsigned Stirling numbers.
The alternating sum (2.13) cancels in floating point, so it is never formed.
"""

import math

import numpy as np

from gibbs.numerics.arrays import Floats, as_count
from gibbs.numerics.special import log_rising, log_rising_ratio
from gibbs.priors.contour import log_scaled_coefficient

MAX_CELLS = 2 * 10**9
_TINY = 1e-200


def log_coefficients(n: int, alpha: float, shift: float = 0.0, most: int | None = None) -> Floats:
    """log S(n, k) for k = 0, ..., min(n, most).

    After a sample of n₀ individuals and k₀ species, with `shift` = n₀ - k₀α, the chance of k new
    species in n more draws is S(n, k) V(n₀ + n, k₀ + k) / V(n₀, k₀).
    """
    n, most = _checked(n, alpha, shift, most)
    if n == 0:
        return np.zeros(1)
    if shift == 0:
        rest = log_coefficients(n - 1, alpha, 1 - alpha, most - 1) if most else np.zeros(0)
        return np.concatenate([[-np.inf], rest])
    # The recursion runs on ratios of neighbours, S(i, k-1) / S(i, k), which cannot overflow.
    offsets = shift - alpha * np.arange(most + 1)
    ratios, growth = np.zeros(most + 1), np.empty(most + 1)
    for i in range(n):
        width = min(i, most) + 1
        row = np.add(offsets[:width], i, out=growth[:width])
        row += ratios[:width]
        inner = ratios[1:width]
        inner *= row[:-1]
        inner /= row[1:]
        if width <= most:
            ratios[width] = row[-1]
    logs = np.log(np.maximum(ratios, _TINY))
    # Ratios underflow for α far below 0, and only where one term of (2.13) is the whole sum.
    k = 1 + np.flatnonzero(ratios[1:] < _TINY)
    logs[k] = np.log(-alpha * k) - log_rising_ratio(offsets[k - 1], -alpha, n)
    return log_rising(shift, n) - _running_sum(logs[1:])


def log_coefficient(n: int, k: Floats, alpha: float) -> Floats:
    """The central log S(n, k) for a vector of 1 ≤ k ≤ n, in a time that does not grow with n."""
    # Setting the first draw aside strengthens the integrand's singularity, so less cancels.
    return log_scaled_coefficient(n - 1, k - 1, alpha, 1 - alpha) + math.lgamma(n)


def _checked(n: int, alpha: float, shift: float, most: int | None) -> tuple[int, int]:
    n = as_count(n, "the number of draws")
    most = n if most is None else min(n, as_count(most, "the highest number of species"))
    if not (-np.inf < alpha < 1 and 0 <= shift < np.inf):
        raise ValueError(f"coefficients need alpha < 1 and shift ≥ 0, not {alpha} and {shift}")
    # A row costs as much as a thousand cells, however short it is.
    if n * max(most, 1000) > MAX_CELLS:
        raise ValueError(f"{n} rows of {most} coefficients are more than the recursion can take")
    return n, most


def _running_sum(terms: Floats) -> Floats:
    """0 and the cumulative sums. Leading bits add exactly, so rounding does not build up."""
    terms = np.concatenate([[0.0], terms])
    leading = np.round(terms * 1024) / 1024
    return np.cumsum(leading) + np.cumsum(terms - leading)
