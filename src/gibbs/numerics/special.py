"""Rising factorials in logs, accurate where differences of log-gammas lose their digits."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln

from gibbs.numerics.arrays import Floats

# From here up, five terms of Stirling's series are exact to double precision.
_STIRLING_FROM = 16


def _stirling_remainder(x: Floats) -> Floats:
    """log Γ(x) - (x - 1/2) log x + x - log(2π)/2."""
    y = (1 / x) ** 2
    return (1 / 12 - y * (1 / 360 - y * (1 / 1260 - y * (1 / 1680 - y / 1188)))) / x


def _remainder_change(x: Floats, shift: Floats) -> Floats:
    """The remainder at x + `shift` less that at x; by its slope where the two would cancel."""
    y = (1 / (x + shift / 2)) ** 2
    slope = -y * (1 / 12 - y * (1 / 120 - y * (1 / 252 - y / 240)))
    difference = _stirling_remainder(x + shift) - _stirling_remainder(x)
    return np.where(np.abs(shift) < 1e-5 * x, slope * shift, difference)


def log_rising(start: ArrayLike, length: ArrayLike) -> Floats:
    """log (a)_n = log Γ(a + n) - log Γ(a), for a > 0 and a + n > 0; n need not be whole."""
    a, n = np.asarray(start, dtype=float), np.asarray(length, dtype=float)
    large = np.minimum(a, a + n) >= _STIRLING_FROM
    x, d = np.where(large, a, _STIRLING_FROM), np.where(large, n, 0.0)
    series = (x - 0.5) * np.log1p(d / x) + d * (np.log(x + d) - 1)
    series += _stirling_remainder(x + d) - _stirling_remainder(x)
    return np.where(large, series, gammaln(a + n) - gammaln(a))


def log_rising_ratio(start: ArrayLike, shift: ArrayLike, length: ArrayLike) -> Floats:
    """log [(a + d)_n / (a)_n], for a > 0, a + d > 0 and n ≥ 0, also where it is near zero."""
    a, d, n = (np.asarray(value, dtype=float) for value in (start, shift, length))
    head = 0.0
    if np.any(np.minimum(a, a + d) < _STIRLING_FROM):
        steps = a[..., None] + np.arange(_STIRLING_FROM)
        head = _log_cross_ratio(steps, d[..., None], n[..., None]).sum(axis=-1)
        a = a + _STIRLING_FROM
    return (
        d * np.log1p(n / (a + d))
        + n * np.log1p(d / (a + n))
        - (a - 0.5) * _log_cross_ratio(a, d, n)
        + (_remainder_change(a + n, d) - _remainder_change(a, d))
        + head
    )


def rising_growth(start: ArrayLike, shift: ArrayLike, length: ArrayLike) -> Floats:
    """[(a + d)_n / (a)_n - 1] / d, which at d = 0 is the sum of 1 / (a + i) over i < n."""
    # A shift this small changes no digit of the limit.
    shift = np.where(np.abs(shift) < 1e-100, 1e-100, shift)
    return np.expm1(log_rising_ratio(start, shift, length)) / shift


def _log_cross_ratio(a: Floats, d: Floats, n: Floats) -> Floats:
    """log [(a + d)(a + n) / (a (a + d + n))]."""
    return np.log1p(d / a * (n / (a + d + n)))
