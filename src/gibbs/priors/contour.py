"""One non-central generalized factorial coefficient, in a time that does not depend on its size.

With S(m, j) = C(m, j; α, -shift) / α^j, the number S(m, j) j! / m! is the coefficient of z^(m-j) in

    (1 - z)^-shift h(z)^j,    h(z) = (1 - (1 - z)^α) / (αz).

Cauchy's integral for it is taken along a path through the saddle point, where nothing cancels.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, expm1, gammaln, log1p, log_expit

from gibbs.numerics.arrays import Floats
from gibbs.numerics.special import log_rising

Complexes = NDArray[np.complex128]

# The trapezoid rule's step, which leaves a relative error near 1e-10.
_STEP = 0.09
_NODES_AT_A_TIME = 22
_POINTS_AT_A_TIME = 512


def log_scaled_coefficient(m: ArrayLike, j: ArrayLike, alpha: float, shift: float) -> Floats:
    """log [S(m, j) / m!] for vectors of whole numbers; -inf unless 0 ≤ j ≤ m."""
    m, j = np.broadcast_arrays(np.atleast_1d(m).astype(float), np.asarray(j, dtype=float))
    repeats = m - j
    logs = np.where((repeats == 0) & (j >= 0), 0.0, -np.inf)
    if shift > 0 and (none := (j == 0) & (m > 0)).any():
        logs[none] = log_multisets(shift, m[none])
    inner = np.flatnonzero((j > 0) & (repeats > 0))
    for start in range(0, len(inner), _POINTS_AT_A_TIME):
        block = inner[start : start + _POINTS_AT_A_TIME]
        logs[block] = _log_integral(repeats[block], j[block], alpha, shift)
    return logs - gammaln(np.maximum(j, 0) + 1)


def log_multisets(x: ArrayLike, m: ArrayLike) -> Floats:
    """log [(x)_m / m!], which keeps its digits whichever of x and m is the larger."""
    larger, smaller = np.maximum(x, np.add(m, 1.0)), np.minimum(x, np.add(m, 1.0))
    return log_rising(larger, smaller - 1) - gammaln(smaller)


def _log_integral(repeats: Floats, j: Floats, alpha: float, shift: float) -> Floats:
    """The path, in log z, is a hyperbola around the cut z ≥ 1, flattened to stay within ±πi."""
    saddle, variance = _saddle(repeats, j, alpha, shift)
    scale = np.minimum(np.minimum(3.2 / np.sqrt(variance), -saddle), 0.6)
    total, peak, rows = np.zeros(len(j)), np.zeros(len(j)), np.arange(len(j))
    first = 0
    while len(rows):
        t = _STEP * np.arange(first, first + _NODES_AT_A_TIME)
        width = scale[rows, None]
        height = np.tanh(width * np.sinh(t) / np.pi)
        path = saddle[rows, None] + 0.4 * width * (np.cosh(t) - 1) + 1j * np.pi * height
        velocity = width * (0.4 * np.sinh(t) + 1j * (1 - height**2) * np.cosh(t))
        logs = _log_integrand(path, repeats[rows, None], j[rows, None], alpha, shift)
        if not first:
            peak = logs[:, 0].real
        terms = np.exp(logs - peak[rows, None]) * velocity
        total[rows] += terms.imag @ np.where(t == 0, 0.5, 1.0)
        rows = rows[np.abs(terms[:, -1]) > 1e-13 * scale[rows]]
        first += _NODES_AT_A_TIME
    return peak + np.log(np.maximum(total * _STEP / np.pi, 1e-300))


def _log_integrand(
    log_z: Complexes, repeats: Floats, j: Floats, alpha: float, shift: float
) -> Complexes:
    near_one = log_z.real > -0.7
    log_rest = np.empty_like(log_z)
    log_rest[near_one] = np.log(-expm1(log_z[near_one]))
    log_rest[~near_one] = log1p(-np.exp(log_z[~near_one]))
    if alpha == 0:
        log_zh = np.log(-log_rest)
    else:
        power = alpha * log_rest
        sign = np.where(power.real > 0, -1.0, 1.0)
        log_zh = np.log(expm1(sign * power) * (-sign / alpha)) + power * (sign < 0)
    return j * (log_zh - log_z) - shift * log_rest - repeats * log_z


def _saddle(repeats: Floats, j: Floats, alpha: float, shift: float) -> tuple[Floats, Floats]:
    """log z at the saddle point and the curvature there, by Newton's method on the log odds of z.

    One is added to `shift`, to keep the path away from the cut where the singularity is weak.
    """
    target, nudge = np.log(repeats), np.array([[0.0], [1e-3]])

    def log_mean(log_odds: Floats) -> Floats:
        log_rest = log_expit(-log_odds)
        with np.errstate(over="ignore"):
            slope = alpha / np.expm1(-alpha * log_rest) if alpha else -1 / log_rest
        # The difference cancels near z = 0, where its limit takes over.
        tiny = expit(log_odds) * (1 + abs(alpha)) < 1e-7
        excess = np.where(tiny, (1 - alpha) / 2, np.maximum(slope - np.exp(-log_odds), 0.0))
        return log_odds + np.log(shift + 1 + j * excess)

    low, high = target - np.log(shift + 1 + j * (1 + abs(alpha))), target - np.log(shift + 1)
    log_odds = target - np.log(shift + 1 + j * (1 - alpha) / 2)
    for _ in range(60):
        here, beside = log_mean(log_odds + nudge)
        gap, slope = here - target, np.maximum((beside - here) * 1e3, 1e-4)
        variance = repeats * slope * (1 + np.exp(log_odds))
        found = np.abs(gap) * repeats < 0.05 * np.sqrt(variance)
        if found.all():
            break
        low, high = np.where(gap < 0, log_odds, low), np.where(gap > 0, log_odds, high)
        step = log_odds - gap / slope
        step = np.where((low <= step) & (step <= high), step, (low + high) / 2)
        log_odds = np.where(found, log_odds, step)
    return log_expit(log_odds), variance
