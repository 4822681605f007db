"""Distributions on the whole numbers: the form that every forecast takes."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gibbs.numerics.arrays import Floats, as_count, as_number
from gibbs.numerics.seeds import Seed


class Interval(NamedTuple):
    lower: float
    upper: float


class Estimate(NamedTuple):
    """A parameter's value and 95% interval; the ends equal the value where it is held fixed."""

    parameter: str
    estimate: float
    lower_95: float
    upper_95: float


def as_points(value: ArrayLike) -> Floats:
    """The numbers at which a law is to be evaluated."""
    values = np.asarray(value, dtype=float)
    if np.isnan(values).any():
        raise ValueError("a law cannot be evaluated at NaN")
    return values


class Law(ABC):
    """A law on `lowest`, `lowest` + 1, ... that may leave `probability_never` at infinity."""

    lowest: int = 0
    probability_never: float = 0.0

    @abstractmethod
    def mean(self) -> float:
        """The expected value, which may be `inf`."""

    @abstractmethod
    def _cdf(self, values: Floats) -> Floats:
        """P(X ≤ x) for a vector of finite whole x ≥ `lowest`."""

    def cdf(self, value: ArrayLike) -> Floats:
        """P(X ≤ value), for a number or an array."""
        values = np.floor(as_points(value))
        inside = (values >= self.lowest) & np.isfinite(values)
        result = np.where(values == math.inf, 1.0, 0.0)
        if inside.any():
            result[inside] = self._cdf(values[inside])
        return result[()]

    def pmf(self, value: ArrayLike) -> Floats:
        """P(X = value), for a number or an array."""
        values = np.asarray(value, dtype=float)
        step = np.maximum(self.cdf(values) - self.cdf(values - 1), 0.0)
        step = np.where(values == math.inf, self.probability_never, step)
        return np.where(values == np.floor(values), step, 0.0)[()]

    def quantile(self, probability: float) -> float:
        """The smallest x with P(X ≤ x) ≥ probability; `inf` if there is none."""
        probability = as_number(probability, "a probability")
        if not 0 < probability < 1:
            raise ValueError(f"a probability must lie between 0 and 1, not {probability}")
        if probability > 1 - self.probability_never:
            return math.inf
        return self._quantile(probability)

    def _quantile(self, probability: float) -> float:
        """Bisection on the cdf; a law with a quicker way overrides it."""
        below, above = self.lowest - 1.0, float(self.lowest)
        while self.cdf(above) < probability:
            below, above = above, above + max(above - self.lowest, 1.0) * 3
        while below < (middle := np.floor((below + above) / 2)) < above:
            below, above = (middle, above) if self.cdf(middle) < probability else (below, middle)
        return float(above)

    def median(self) -> float:
        return self.quantile(0.5)

    def interval(self, level: float = 0.95) -> Interval:
        """The equal-tailed interval that holds at least `level` of the law."""
        level = as_number(level, "an interval's level")
        if not 0 < level < 1:
            raise ValueError(f"an interval's level must lie between 0 and 1, not {level}")
        return Interval(self.quantile((1 - level) / 2), self.quantile((1 + level) / 2))

    def sample(self, size: int, rng: Seed = None) -> Floats:
        """Independent draws, by inverting the cdf once for each distinct value."""
        uniforms = np.random.default_rng(rng).random(as_count(size, "the number of draws"))
        order, draws, done = np.argsort(uniforms), np.empty(len(uniforms)), 0
        ordered = uniforms[order]
        while done < len(order):
            value = self.quantile(ordered[done])
            end = max(int(ordered.searchsorted(self.cdf(value), "right")), done + 1)
            draws[order[done:end]], done = value, end
        return draws


class TabulatedLaw(Law):
    """A law given by the probabilities of `lowest`, `lowest` + 1, ..., which sum to one."""

    def __init__(self, probabilities: ArrayLike, lowest: int = 0) -> None:
        self.probabilities = np.asarray(probabilities, dtype=float)
        self.lowest = lowest
        self.support = lowest + np.arange(len(self.probabilities))
        self._cumulative = np.minimum(np.cumsum(self.probabilities), 1.0)

    def mean(self) -> float:
        return float(self.support @ self.probabilities)

    def pmf(self, value: ArrayLike) -> Floats:
        # Read from the table: differences of the cdf would lose the tails.
        index = as_points(value) - self.lowest
        inside = (index >= 0) & (index < len(self.support)) & (index == np.floor(index))
        return (self.probabilities[np.where(inside, index, 0).astype(int)] * inside)[()]

    def _cdf(self, values: Floats) -> Floats:
        return self._cumulative[np.minimum(values - self.lowest, len(self.support) - 1).astype(int)]

    def _quantile(self, probability: float) -> float:
        return float(self.lowest + np.searchsorted(self._cumulative[:-1], probability))
