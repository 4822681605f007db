"""A law whose support is too long to list, known through its log probabilities."""

from collections.abc import Callable

import numpy as np
import scipy
from numpy.typing import ArrayLike

from gibbs.numerics.arrays import Floats
from gibbs.numerics.laws import Law

# A gap between knots is split while its mass times the cube of its rise in logs exceeds this.
_TOLERANCE = 1e-10
_PIECES = 6


class SmoothLaw(Law):
    """The law on `lowest`, ..., `highest` with the given log probabilities.

    `pmf` evaluates them. The cdf and the mean sum a cubic between whole knots, which lie as close
    as the probabilities' curvature demands, and are good to about 1e-7.
    """

    def __init__(self, log_pmf: Callable[[Floats], Floats], lowest: int, highest: float) -> None:
        self.lowest, self.highest, self._log_pmf = lowest, float(highest), log_pmf
        knots, logs = self._place_knots()
        self._knots, masses = np.append(knots, 2 * self.highest + 1), np.append(np.exp(logs), 0.0)
        self._widths = np.append(np.diff(knots), 1.0)
        self._cubics = _cubics(self._knots, masses)
        self._below = np.append(0.0, np.cumsum(_sums(self._cubics, self._widths)))
        self._total = self._below[-1]
        if not abs(self._total - 1) < 1e-3:
            raise ValueError(f"a law's probabilities sum to {self._total:g}, not to 1")
        self._first_moment = _sums(_cubics(self._knots, masses * self._knots), self._widths).sum()

    def mean(self) -> float:
        return float(self._first_moment / self._total)

    def pmf(self, value: ArrayLike) -> Floats:
        values = np.asarray(value, dtype=float)
        inside = (values >= self.lowest) & (values <= self.highest) & (values == np.floor(values))
        result = np.zeros(values.shape)
        if inside.any():
            result[inside] = np.exp(self._log_pmf(values[inside]))
        return result[()]

    def _cdf(self, values: Floats) -> Floats:
        values = np.minimum(values, self.highest)
        cell = np.searchsorted(self._knots, values, side="right") - 1
        within = _sums(self._cubics[:, cell], values - self._knots[cell] + 1)
        return np.minimum((self._below[cell] + within) / self._total, 1.0)

    def _place_knots(self) -> tuple[Floats, Floats]:
        steps = np.geomspace(1, self.highest - self.lowest + 1, 128).round() - 1
        knots = np.unique(
            np.clip([self.lowest + steps, self.highest - steps], self.lowest, self.highest)
        )
        logs = self._log_pmf(knots)
        while (rough := _rough_gaps(knots, np.maximum(logs, -1e30))).any():
            cuts = np.linspace(knots[:-1][rough], knots[1:][rough], _PIECES + 1)[1:-1].round()
            added = np.setdiff1d(cuts, knots)
            knots, order = np.unique(np.append(knots, added), return_index=True)
            logs = np.append(logs, self._log_pmf(added))[order]
        return knots, logs


def _rough_gaps(knots: Floats, logs: Floats) -> np.ndarray:
    widths, rises = np.diff(knots), np.diff(logs)
    # A gap astride a peak has no rise of its own, so it takes that of its neighbours.
    nearby = np.pad(np.abs(rises) / widths, 1)
    steepness = widths * np.maximum.reduce([nearby[:-2], nearby[1:-1], nearby[2:]])
    masses = widths * np.exp(np.maximum(logs[:-1], logs[1:]))
    # A long tail counts for more in the mean than its mass suggests.
    masses *= 1 + knots[1:] * masses.sum() / (masses @ knots[1:] + 1e-300)
    summits = np.append(True, rises > 0) & np.append(rises <= 0, True) & (logs > -1e30)
    hiding = (summits[:-1] | summits[1:]) & (steepness > 1)
    rough = masses * np.minimum(steepness, 1) ** 3 > _TOLERANCE
    return (rough | hiding) & (widths > 1 + 1e-12 * knots[1:])


def _cubics(knots: Floats, values: Floats) -> Floats:
    # Its harmonic means of slopes overflow, harmlessly, where the values underflow.
    with np.errstate(over="ignore"):
        return scipy.interpolate.PchipInterpolator(knots, values).c


def _sums(cubics: Floats, count: Floats) -> Floats:
    """Each cubic summed over 0, ..., count - 1."""
    first = count * (count - 1) / 2
    cubic, square, linear, constant = cubics
    return constant * count + first * (linear + square * (2 * count - 1) / 3 + cubic * first)
