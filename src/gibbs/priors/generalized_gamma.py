"""The normalized generalized gamma process, with its stable and inverse-Gaussian cases."""

import math
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy.special import gammaln

from gibbs.numerics.arrays import Floats
from gibbs.priors.latent import LatentPrior
from gibbs.priors.quadrature import integrate_peak
from gibbs.priors.search import Range, require_within


@dataclass(frozen=True)
class NormalizedGeneralizedGamma(LatentPrior):
    """0 < α < 1 and β ≥ 0.

    The alternating sum (2.11) cancels, so the weights come from the positive integral
    V(n, k) = α^(k-1) / Γ(n) ∫ t^(k-1) (1 - (β/t)^(1/α))^(n-1) e^(β-t) dt over t > β.
    The latent quantity is t - β.
    """

    alpha: float
    beta: float
    ranges: ClassVar = {"alpha": Range(0, 1), "beta": Range(0, math.inf)}

    def __post_init__(self) -> None:
        require_within("alpha", self.alpha, Range(0, 1))
        if self.beta != 0:
            require_within("beta", self.beta, Range(0, math.inf))

    @classmethod
    def stable(cls, alpha: float) -> Self:
        """The normalized α-stable process, which is also Pitman-Yor with θ = 0."""
        return cls(alpha, 0.0)

    @classmethod
    def inverse_gaussian(cls, beta: float) -> Self:
        """The normalized inverse-Gaussian process."""
        return cls(0.5, beta)

    def _terms(self, n: Floats, k: Floats) -> tuple[Floats, Floats]:
        log_scale = math.log(self.beta) if self.beta else 0.0

        def log_integrand(log_excess: Floats) -> Floats:
            excess = np.exp(log_excess)
            log_t = np.log1p(excess / self.beta) if self.beta else log_excess
            return log_excess - excess + (k - 1) * log_t + (n - 1) * self._log_bracket(excess)

        lowest = np.full(len(n), -45.0)
        nodes, log_terms = integrate_peak(log_integrand, lowest, np.log(4 * n[:, 0] + 100))
        return np.exp(nodes), log_terms + (
            (k - 1) * (math.log(self.alpha) + log_scale) - gammaln(n)
        )

    def _log_bracket(self, excess: Floats) -> Floats:
        """log(1 - (β/t)^(1/α)), accurate at both ends."""
        if not self.beta:
            return np.zeros_like(excess)
        return -np.log1p(1 / np.expm1(np.minimum(np.log1p(excess / self.beta) / self.alpha, 700)))

    def _new_given(self, latent: Floats, n: Floats, k: Floats) -> Floats:
        return self.alpha * (self.beta + latent) * self._repeat_given(latent, n, k)

    def _repeat_given(self, latent: Floats, n: Floats, k: Floats) -> Floats:
        return np.exp(self._log_bracket(latent)) / n
