"""The Pitman-Yor process and its Dirichlet case."""

import math
from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from gibbs.data.sample import Sample
from gibbs.numerics.arrays import Floats
from gibbs.numerics.special import log_rising
from gibbs.priors.base import GibbsPrior, require_informative
from gibbs.priors.pitman_yor_fit import best_parameters, best_theta
from gibbs.priors.search import Range, require_within


def pitman_yor_log_weight(alpha: ArrayLike, theta: ArrayLike, n: ArrayLike, k: ArrayLike) -> Floats:
    """log V(n, k) of (2.10) for α ≥ 0, in the form (6.1) that allows θ = 0. All four broadcast."""
    alpha, theta, n, k = (np.asarray(x, dtype=float) for x in (alpha, theta, n, k))
    first = theta + alpha
    # Below this, α changes no digit of the product.
    step = np.maximum(alpha, first * 1e-40)
    return (k - 1) * np.log(step) + log_rising(first / step, k - 1) - log_rising(theta + 1, n - 1)


@dataclass(frozen=True)
class PitmanYor(GibbsPrior):
    """0 ≤ α < 1 and θ > -α; or α < 0 and θ = M|α|, for a population of M species."""

    alpha: float
    theta: float
    ranges: ClassVar = {"alpha": Range(0, 1), "theta": Range(0, math.inf)}

    def __post_init__(self) -> None:
        require_within("alpha", self.alpha, Range(-math.inf, 1))
        require_within("theta", self.theta, Range(min(-self.alpha, 0) + 0.0, math.inf))
        if self.alpha < 0 and not math.isclose(self.total_species * -self.alpha, self.theta):
            raise ValueError(f"with alpha < 0, theta must be a multiple of {-self.alpha:g}")

    @property
    def total_species(self) -> float:
        return round(self.theta / -self.alpha) if self.alpha < 0 else math.inf

    def _log_weight(self, n: Floats, k: Floats) -> Floats:
        if self.alpha >= 0:
            return pitman_yor_log_weight(self.alpha, self.theta, n, k)
        unseen = self.total_species - k
        product = (k - 1) * math.log(-self.alpha) + log_rising(np.maximum(unseen, 0) + 1, k - 1)
        return np.where(unseen >= 0, product - log_rising(self.theta + 1, n - 1), -np.inf)

    def _new_probability(self, n: Floats, k: Floats) -> Floats:
        return self._new_weight(k) / (self.theta + n)

    def _repeat_weight(self, n: Floats, k: Floats) -> Floats:
        return 1 / (self.theta + n)

    def _new_weight(self, k: Floats) -> Floats:
        """θ + kα, which must be exactly 0 once a finite population is exhausted."""
        if self.alpha < 0:
            return -self.alpha * np.maximum(self.total_species - k, 0)
        return self.theta + k * self.alpha

    @classmethod
    def fit(cls, sample: Sample, **fixed: float) -> Self:
        """The maximum (4.10) over 0 ≤ α < 1, which may lie at α = 0."""
        if fixed:
            return super().fit(sample, **fixed)
        require_informative(sample)
        return cls(*best_parameters(sample))


@dataclass(frozen=True)
class Dirichlet(PitmanYor):
    """The Dirichlet process of total mass θ > 0."""

    alpha: float = field(default=0.0, init=False, repr=False)
    ranges: ClassVar = {"theta": Range(0, math.inf)}

    @classmethod
    def fit(cls, sample: Sample, **fixed: float) -> Self:
        """The θ at which E[K_n] is the number of species seen."""
        if fixed:
            return super().fit(sample, **fixed)
        require_informative(sample)
        return cls(best_theta(0.0, sample.individuals, sample.species))
