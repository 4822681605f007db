"""A grid of discovery curves, and what one site's counts say about each of them.

A curve M(n) = (1 + n/θ)^(α - 1) is the chance that individual n + 1 is new to its site. It is the
mean curve of a Pitman-Yor process, read here as that of a fixed population, so that sites with
one curve differ by sampling noise alone. With α < 0 the population has θ/|α| species.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit, exprel

from gibbs.numerics.arrays import Floats

# The decay 1 - α runs from a very heavy tail to a nearly even, finite population.
DECAYS = np.geomspace(0.1, 3.0, 8)
DECAY_PRIOR_MEDIAN, DECAY_PRIOR_LOG_SD = 0.6, 0.7
LOGIT_STEP, HIGHEST_LOGIT = 0.25, 3.0
# No real site follows a curve exactly. This relative error in the expected counts makes large
# samples speak for themselves: the estimate then tends to Good and Turing's.
MISFIT = 0.03
# Keeps the normal approximation proper where a count is all but certain.
LEAST_VARIANCE = 0.3


class Curves(NamedTuple):
    """One entry a curve."""

    decay: Floats
    theta: Floats
    prior: Floats

    def missing(self, individuals: float) -> Floats:
        """M(n)."""
        return np.exp(-self.decay * np.log1p(individuals / self.theta))

    def gain(self, individuals: float, more: float) -> Floats:
        """The integral of M from n to n + `more`."""
        scale = self.theta + individuals
        growth = np.log1p(more / scale)
        return self.missing(individuals) * scale * growth * exprel((1 - self.decay) * growth)

    def new_species(self, individuals: float, more: float) -> Floats:
        """M(n) + ... + M(n + `more` - 1), with all terms but the first by the midpoint rule."""
        first = min(more, 1)
        return first * self.missing(individuals) + self.gain(individuals + 0.5, more - first)

    def rarest(self, individuals: float) -> tuple[Floats, Floats]:
        """The expected numbers of singletons and doubletons, n M(n) and -n² M′(n)/2."""
        singletons = individuals * self.missing(individuals)
        return singletons, singletons * self.decay * individuals / (self.theta + individuals) / 2


@lru_cache
def curve_grid(depth: int) -> Curves:
    """Curves evenly spaced in log(1 - α) and logit M(`depth`), with Jeffreys's prior on M."""
    logits = np.arange(HIGHEST_LOGIT, -np.log(depth) - 1.5, -LOGIT_STEP)
    level, decay = (values.ravel() for values in np.meshgrid(expit(logits), DECAYS))
    deviation = np.log(decay / DECAY_PRIOR_MEDIAN) / DECAY_PRIOR_LOG_SD
    prior = np.sqrt(level * (1 - level)) * np.exp(-(deviation**2) / 2)
    return Curves(decay, depth / np.expm1(-np.log(level) / decay), prior / prior.sum())


class _Expectation(NamedTuple):
    """The normal law of (species, singletons) on each curve, at one sample size."""

    species: Floats
    singletons: Floats
    precision: tuple[Floats, Floats, Floats]  # of species, of both, of singletons
    log_determinant: Floats
    misfit_covariance: tuple[Floats, Floats]  # of the missing mass's relative error with each


@lru_cache(maxsize=1024)
def _expectation(depth: int, n: int) -> _Expectation:
    """Moments under Poisson sampling, less their regression on the sample size, which is known."""
    curves = curve_grid(depth)
    species, singletons = curves.new_species(0, n), n * curves.missing(n - 1)
    (ones, twos), (later_ones, later_twos) = curves.rarest(n), curves.rarest(2 * n)
    slope = ones - 2 * twos
    with_species, with_singletons = MISFIT**2 * species / 2, MISFIT**2 * singletons
    of_species = curves.gain(n, n) - ones**2 / n + (MISFIT * species) ** 2 + LEAST_VARIANCE
    of_singletons = ones - later_twos / 2 - slope**2 / n + with_singletons * singletons
    of_singletons += LEAST_VARIANCE
    of_both = later_ones / 2 - ones * slope / n + with_species * singletons
    determinant = of_species * of_singletons - of_both**2
    precision = (of_singletons / determinant, -of_both / determinant, of_species / determinant)
    return _Expectation(
        species, singletons, precision, np.log(determinant), (with_species, with_singletons)
    )


@lru_cache(maxsize=1024)
def _outlook(depth: int, individuals: int, batch: float) -> tuple[Floats, Floats]:
    curves = curve_grid(depth)
    return curves.missing(individuals), curves.new_species(individuals, batch) / batch


@lru_cache(maxsize=1024)
def site_evidence(
    depth: int, individuals: int, species: int, singletons: int, batch: float
) -> Floats:
    """Four rows over `curve_grid(depth)`, for one site.

    They are the likelihood of its counts; M(n); the mean of M over the next batch; and that mean
    corrected for the site's departure from the curve.
    """
    missing, rate = _outlook(depth, individuals, batch)
    if not individuals:
        return np.array([np.ones_like(rate), missing, rate, rate])
    expected = _expectation(depth, individuals)
    species_gap, singleton_gap = species - expected.species, singletons - expected.singletons
    of_species, of_both, of_singletons = expected.precision
    species_pull = of_species * species_gap + of_both * singleton_gap
    singleton_pull = of_both * species_gap + of_singletons * singleton_gap
    deviance = species_gap * species_pull + singleton_gap * singleton_pull
    deviance += expected.log_determinant
    with_species, with_singletons = expected.misfit_covariance
    correction = 1 + with_species * species_pull + with_singletons * singleton_pull
    corrected = np.minimum(rate * np.maximum(correction, 0), 1)
    return np.array([np.exp((deviance.min() - deviance) / 2), missing, rate, corrected])
