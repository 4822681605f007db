"""The prior: a mixture of Gaussian laws for the log number of species at each node of the grid.

In a long-tailed community, species per unit of log λ fall as λ^(-α), and the exponent α drifts with
log λ: it is constant for a power law, zero for Fisher's log-series, and linear for a lognormal.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from gibbs.data.sample import Sample
from gibbs.forecast.auto.grid import Grid
from gibbs.numerics.arrays import Floats

# The values of log λ between which the exponent is linear.
KNOTS = np.array([-16, -10, -6.5, -4.5, -3, -2, -1, 0, 1, 2, 3, 4.5])
DIMENSION = len(KNOTS) + 1


@dataclass(frozen=True)
class Tail:
    """A law for the exponent: a level, plus a trend in log λ, plus Ornstein-Uhlenbeck wander."""

    weight: float
    level: float
    level_sd: float
    trend: float
    trend_sd: float
    wander_sd: float


TAILS = (
    Tail(0.45, 0.05, 0.2, 0.04, 0.04, 0.15),
    Tail(0.25, 0.55, 0.25, 0.04, 0.03, 0.12),
    Tail(0.10, 0.2, 0.7, 0.25, 0.2, 0.15),
    Tail(0.03, 0.5, 0.8, 0.1, 0.1, 1.0),
)
WANDER_RANGE = 3.0

# Communities whose rarest species has one of these values of log λ.
FLOORED = Tail(0.1, 0.5, 0.6, 0.0, 0.02, 0.08)
FLOORS = np.array([-4.5, -3.5, -2.7, -2.1, -1.55, -1.05, -0.6, -0.2, 0.2, 0.7, 1.3])

# Even communities: a bell over the grid's nodes, of these standard deviations in steps.
EVEN_WEIGHT = 0.07
EVEN_WIDTHS = np.array([0.6, 1.5, 3.0])
EVEN_CENTRE, EVEN_CENTRE_SD = -5.0, 14.0


@dataclass(frozen=True)
class Shapes:
    """In shape s, the log species at the nodes are `means[s] + z @ loadings[s]`, up to a constant.

    z is standard normal; the search for its mode begins at `starts[s]`.
    """

    log_weights: Floats
    means: Floats
    loadings: Floats
    starts: Floats


def prior_shapes(sample: Sample, grid: Grid) -> Shapes:
    """The prior, scaled to the abundance at which this sample's commonest species run out."""
    log_weights, means, loadings = (part.copy() for part in _fixed_parts(grid))
    frequencies = sample.frequencies.astype(float)
    # The abundance of a random individual's species.
    typical = (frequencies * (frequencies - 1) @ sample.counts + 1) / sample.individuals
    ceiling = np.log1p(grid.abundance / (2 * typical + 1))
    long_tailed = slice(0, -len(EVEN_WIDTHS))
    means[long_tailed] -= 2.0 * ceiling
    loadings[long_tailed, -1] = 1.2 * ceiling
    starts = np.zeros((len(means), DIMENSION))
    centre = np.interp(np.log(typical), grid.log_abundance, grid.steps)
    starts[long_tailed.stop :, 0] = (centre - EVEN_CENTRE) / EVEN_CENTRE_SD
    return Shapes(log_weights, means, loadings, starts)


@cache
def _fixed_parts(grid: Grid) -> tuple[Floats, Floats, Floats]:
    shapes = [(tail.weight, *_long_tailed(tail, grid)) for tail in TAILS]
    for floor, span in zip(FLOORS, np.gradient(FLOORS), strict=True):
        mean, loadings = _long_tailed(FLOORED, grid)
        above = np.clip((grid.log_abundance - floor) / grid.widths + 0.5, 1e-300, 1)
        weight = FLOORED.weight * span / np.gradient(FLOORS).sum()
        shapes.append((weight, mean + np.log(above), loadings))
    for width in EVEN_WIDTHS:
        # Tilting a bell moves its centre.
        offset = grid.steps - EVEN_CENTRE
        loadings = np.zeros((DIMENSION, len(offset)))
        loadings[0] = offset * EVEN_CENTRE_SD / width**2
        shapes.append((EVEN_WEIGHT / len(EVEN_WIDTHS), -0.5 * (offset / width) ** 2, loadings))
    weights, means, all_loadings = (np.array(part) for part in zip(*shapes, strict=True))
    return np.log(weights), means, all_loadings


def _long_tailed(tail: Tail, grid: Grid) -> tuple[Floats, Floats]:
    covariance = (
        tail.level_sd**2
        + tail.trend_sd**2 * np.outer(_saturating(KNOTS), _saturating(KNOTS))
        + tail.wander_sd**2 * np.exp(-np.abs(KNOTS[:, None] - KNOTS) / WANDER_RANGE)
    )
    variances, directions = np.linalg.eigh(covariance)
    factor = (directions * np.sqrt(variances)).T[::-1]
    integrals = _knot_integrals(grid)
    mean = np.log(grid.widths) - (tail.level + tail.trend * KNOTS) @ integrals
    return mean, np.vstack([-factor @ integrals, np.zeros_like(mean)])


def _saturating(log_abundance: Floats) -> Floats:
    return 6 * np.tanh(log_abundance / 6)


def _knot_integrals(grid: Grid) -> Floats:
    """The integral from log λ = 0 to each node of each knot's hat function."""
    path = grid.log_abundance[:, None] * (np.arange(200) + 0.5) / 200
    hats = [np.interp(path, KNOTS, unit).mean(axis=1) for unit in np.eye(len(KNOTS))]
    return np.array(hats) * grid.log_abundance
