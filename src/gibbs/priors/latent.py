"""Priors whose weights are a sum or an integral over one latent quantity."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np

from gibbs.numerics.arrays import Floats
from gibbs.priors.base import GibbsPrior
from gibbs.priors.quadrature import log_sum

# Blocks of this many (n, k) keep the quadrature's arrays in the processor's cache.
_BLOCK = 256


class LatentPrior(GibbsPrior):
    """Ratios of weights are posterior means over the latent quantity, so they keep their digits."""

    @abstractmethod
    def _terms(self, n: Floats, k: Floats) -> tuple[Floats, Floats]:
        """For columns n and k: rows of latent values, and of log terms that sum to V(n, k)."""

    @abstractmethod
    def _new_given(self, latent: Floats, n: Floats, k: Floats) -> Floats:
        """The factor by which a term of V(n, k) becomes one of V(n+1, k+1)."""

    @abstractmethod
    def _repeat_given(self, latent: Floats, n: Floats, k: Floats) -> Floats:
        """The factor by which a term of V(n, k) becomes one of V(n+1, k)."""

    def latent_posterior(self, n: int, k: int) -> tuple[Floats, Floats]:
        """Quadrature nodes for the latent quantity after k species in n draws, and their masses."""
        latent, log_terms = self._terms(np.full((1, 1), float(n)), np.full((1, 1), float(k)))
        return latent[0], _shares(log_terms)[0]

    def _log_weight(self, n: Floats, k: Floats) -> Floats:
        return _in_blocks(lambda n, k: log_sum(self._terms(n, k)[1]), n, k)

    def _new_probability(self, n: Floats, k: Floats) -> Floats:
        return np.minimum(self._posterior_mean(self._new_given, n, k), 1.0)

    def _repeat_weight(self, n: Floats, k: Floats) -> Floats:
        return self._posterior_mean(self._repeat_given, n, k)

    def _posterior_mean(
        self, function: Callable[[Floats, Floats, Floats], Floats], n: Floats, k: Floats
    ) -> Floats:
        def mean(n: Floats, k: Floats) -> Floats:
            latent, log_terms = self._terms(n, k)
            return (_shares(log_terms) * function(latent, n, k)).sum(axis=1)

        return _in_blocks(mean, n, k)


def _shares(log_terms: Floats) -> Floats:
    """Each row scaled to sum to one, or left at zero if all of its terms are."""
    terms = np.exp(log_terms - np.maximum(log_terms.max(axis=1, keepdims=True), -1e300))
    return terms / np.maximum(terms.sum(axis=1, keepdims=True), 1.0)


def _in_blocks(function: Callable[[Floats, Floats], Floats], n: Floats, k: Floats) -> Floats:
    blocks = (slice(start, start + _BLOCK) for start in range(0, len(n), _BLOCK))
    return np.concatenate([function(n[block, None], k[block, None]) for block in blocks])
