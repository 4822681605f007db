"""The chance that a later draw repeats a species, by how often that species was seen by then."""

import numpy as np
from scipy.special import gammaln

from gibbs.data.sample import Sample
from gibbs.forecast.auto.grid import Grid
from gibbs.numerics.arrays import Floats
from gibbs.numerics.special import log_rising, log_rising_ratio

# A species seen more often than this is judged by its own count alone.
_SHRUNK_UP_TO = 20


def repeat_probability(
    sample: Sample, grid: Grid, species: Floats, coverage: float, after: int, frequency: int
) -> float:
    """P(draw n + after + 1 is of a sampled species whose count has reached `frequency`).

    A species' share is beta, with the mean and spread that its count and the community's `species`
    at each node imply. The shares sum to `coverage`. Its further draws are then beta-binomial.
    """
    means = sample.frequencies.astype(float)
    shapes = means.copy()
    rare = sample.frequencies <= _SHRUNK_UP_TO
    weights = grid.poisson(sample.frequencies[rare]) * species
    weights /= weights.sum(axis=1, keepdims=True)
    means[rare] = weights @ grid.abundance
    spreads = (weights * (grid.abundance / means[rare, None] - 1) ** 2).sum(axis=1)
    shapes[rare] = 1 / (spreads + 1e-6)
    shares = means * coverage / (means @ sample.counts)

    further = frequency - sample.frequencies
    reached = (further >= 0) & (further <= after)
    hits, shares, a = further[reached], shares[reached], shapes[reached] + 1
    # Size-biased by the last draw: Beta(a, b) with a one more than the share's own.
    b, misses = np.maximum((a - 1) * (1 / shares - 1), 1e-12), after - hits
    log_chance = (
        log_rising(misses + 1, hits)
        - gammaln(hits + 1)
        + log_rising(a, hits)
        - log_rising(a + b + misses, hits)
        - log_rising_ratio(b, a, misses)
    )
    return float((sample.counts[reached] * shares) @ np.exp(np.minimum(log_chance, 0)))
