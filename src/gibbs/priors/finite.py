"""Priors with α < 0: symmetric Dirichlet shares among a random, finite number of species."""

from dataclasses import dataclass, field
from typing import ClassVar

from scipy.special import gammaln

from gibbs.numerics.arrays import Floats
from gibbs.numerics.special import log_rising
from gibbs.priors.base import GibbsPrior
from gibbs.priors.search import Range, require_within


@dataclass(frozen=True)
class Gnedin(GibbsPrior):
    """Gnedin's (2010) model: α = -1, and M species with probability γ (1 - γ)_(M-1) / M!."""

    gamma: float
    alpha: float = field(default=-1.0, init=False, repr=False)
    ranges: ClassVar = {"gamma": Range(0, 1)}

    def __post_init__(self) -> None:
        require_within("gamma", self.gamma, Range(0, 1))

    def _log_weight(self, n: Floats, k: Floats) -> Floats:
        above = gammaln(k) + log_rising(1 - self.gamma, k - 1) + log_rising(self.gamma, n - k)
        return above - gammaln(n) - log_rising(1 + self.gamma, n - 1)

    def _new_probability(self, n: Floats, k: Floats) -> Floats:
        return k * (k - self.gamma) / (n * (n + self.gamma))

    def _repeat_weight(self, n: Floats, k: Floats) -> Floats:
        return (n - k + self.gamma) / (n * (n + self.gamma))
