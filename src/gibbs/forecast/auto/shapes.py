"""The prior: a mixture of smooth shapes for the number of species at each node of the grid.

In a long-tailed community, species per unit of log λ fall as λ^(-α), and the exponent α drifts with
log λ: it is constant for a power law, zero for Fisher's log-series, and linear for a lognormal.
Some such tails end abruptly at a rarest species. Lognormal shapes run down to a uniform community.

docs/methods/forecast.md says how the constants were chosen. The weights are relative.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from gibbs.data.sample import Sample
from gibbs.forecast.auto.grid import Grid
from gibbs.numerics.arrays import Floats, Ints

# The values of log λ between which the exponent is linear.
KNOTS = np.array([-16, -10, -6.5, -4.5, -3, -2, -1, 0, 1, 2, 3, 4.5])
# A shape's coordinates: its two ends, its rise, then the exponent's main principal components.
_COMPONENTS = 10
DIMENSION = 3 + _COMPONENTS


class Tail(NamedTuple):
    """A Gaussian law for the exponent: a level, a trend in log λ, and Ornstein-Uhlenbeck wander.

    The level falls by `depth` as the sample grows e-fold against the community's common species.
    Among those, the exponent has further independent noise of `common_sd`, and it climbs by about
    `rise` where they run out.
    """

    weight: float
    level: float
    level_sd: float
    depth: float
    trend: float
    trend_sd: float
    wander_sd: float
    common_sd: float
    rise: float


OPEN_TAILS = (
    # Near a log-series, like most plant and animal counts.
    Tail(0.4, 0.18, 0.16, 0.03, 0.05, 0.03, 0.1, 0.1, 4.5),
    # A power law that flattens, like microbes and words; and one that does not.
    Tail(0.1, 0.52, 0.28, 0.0, 0.045, 0.03, 0.2, 0.4, 3.5),
    Tail(0.07, 0.8, 0.28, 0.0, 0.0, 0.02, 0.08, 0.2, 0.3),
    # Irregular among the common species; and irregular throughout.
    Tail(0.008, 0.4, 0.4, 0.0, 0.02, 0.03, 0.2, 4.0, 2.0),
    Tail(0.007, 0.5, 0.8, 0.0, 0.1, 0.1, 1.0, 0.1, 2.0),
)
# The geometric series ends abruptly at both its rarest and its commonest species.
GEOMETRIC = Tail(0.19, 0.05, 0.12, 0.02, 0.0, 0.02, 0.06, 0.1, 0.0)
# Zipf's law over finitely many species ends abruptly at the rarest.
FINITE_ZIPF = Tail(0.19, 1.05, 0.3, 0.0, 0.0, 0.02, 0.06, 0.1, 0.3)
WANDER_RANGE = 2.5
# Below this log λ every tail thins out, so that communities are finite whatever the grid's bounds.
THINNING_FROM = -18.0
# An abrupt end is half a bell, and its place is normal; all of these are in steps of the grid.
FLOORS, END_SD, END_WIDTH = np.array([-27.0, -22.0, -18.0, -14.0, -9.0]), 2.2, 0.6
_NO_END = -1e4

# Lognormal communities: the standard deviation of log λ, and its weight.
LOGNORMALS = {0.0: 0.07, 0.25: 0.006, 0.5: 0.007, 1.0: 0.007, 1.5: 0.025, 2.2: 0.025}


@dataclass(frozen=True)
class Shapes:
    """Each shape maps a standard normal point to the log species at the nodes, up to a constant."""

    log_weights: Floats
    means: Floats
    loadings: Floats
    # How far each node lies beyond the mean place of each of a shape's two ends, in END_WIDTHs.
    overhangs: Floats

    def log_species(self, shape: int, points: Floats) -> Floats:
        """At many points of one shape."""
        result = points @ self.loadings[shape]
        result += self.means[shape]
        for end, overhang in enumerate(self.overhangs[shape]):
            if overhang[0] != _NO_END:
                result -= 0.5 * _beyond(overhang, points[:, end]) ** 2
        return result

    def linearised(self, shapes: Ints, points: Floats) -> tuple[Floats, Floats]:
        """At one point in each of `shapes`: the log species, and their slopes by coordinate."""
        slopes, beyond = self.loadings[shapes], _beyond(self.overhangs[shapes], points[:, :2])
        result = self.means[shapes] + (points[:, None] @ slopes)[:, 0]
        slopes[:, :2] = -END_SD / END_WIDTH * beyond
        return result - 0.5 * (beyond**2).sum(axis=1), slopes


def _beyond(overhangs: Floats, shifts: Floats) -> Floats:
    return np.maximum(overhangs + END_SD / END_WIDTH * shifts[..., None], 0.0)


def prior_shapes(sample: Sample, grid: Grid) -> Shapes:
    """The prior, on the scale that the sample's common species set."""
    fixed, depths, rises = _unscaled_shapes(grid)
    means, loadings, overhangs = fixed.means.copy(), fixed.loadings.copy(), fixed.overhangs.copy()
    frequencies, u = sample.frequencies.astype(float), grid.log_abundance
    # The abundance of a random individual's species.
    typical = (frequencies * (frequencies - 1) @ sample.counts + 1) / sample.individuals
    tails = len(depths)
    beyond = np.log1p(grid.abundance / (2 * typical + 1))
    depth = np.log1p(typical) - 3
    means[:tails] += np.outer(depths * _saturating(depth), u)
    means[:tails] -= np.outer(rises, beyond)
    loadings[:tails, 2] = np.outer(0.4 * rises + 0.2, beyond)
    cap = grid.step_at(np.log(1.7 * typical))
    geometric, log_weights = slice(len(FLOORS)), fixed.log_weights.copy()
    overhangs[geometric, 1] = (grid.steps - cap) / END_WIDTH
    # The deeper the sample, the likelier that the rarest species is within reach.
    log_weights[geometric] += 0.4 * np.clip(depth, 0, 3)

    # A lognormal's typical abundance is e^(1.5 σ²) times its median. No bell can be narrower than
    # the grid. One coordinate tilts it, which moves its centre, and another changes its width.
    width = np.interp(np.log(typical), u, grid.widths)
    spreads = np.array(list(LOGNORMALS))[:, None] ** 2
    variances = spreads + (0.45 * width) ** 2
    offsets = u - np.log(typical)
    means[tails:] = np.log(grid.widths) - 0.5 * (offsets + 1.5 * spreads) ** 2 / variances
    # With few repeats, the sample says little about the typical abundance.
    centre_sd = np.hypot(1.5 * width, min(6 / (typical * sample.individuals), 2))
    loadings[tails:, 2] = offsets * np.hypot(0.25, centre_sd / variances)
    loadings[tails:, 3] = 0.12 * offsets**2 * spreads / variances**2
    return Shapes(log_weights, means, loadings, overhangs)


@cache
def _unscaled_shapes(grid: Grid) -> tuple[Shapes, Floats, Floats]:
    """What no sample changes, with the lognormals left blank; and the tails' depths and rises."""
    floored = [tail._replace(weight=tail.weight / len(FLOORS)) for tail in (GEOMETRIC, FINITE_ZIPF)]
    tails = [tail for tail in floored for _ in FLOORS] + list(OPEN_TAILS)
    size = len(tails) + len(LOGNORMALS)
    means = np.zeros((size, len(grid.steps)))
    loadings = np.zeros((size, DIMENSION, len(grid.steps)))
    overhangs = np.full((size, 2, len(grid.steps)), _NO_END)
    floors = np.tile(FLOORS, len(floored))
    overhangs[: len(floors), 0] = (floors[:, None] - grid.steps) / END_WIDTH
    integrals = _knot_integrals(grid)
    thinning = np.maximum(THINNING_FROM - grid.log_abundance, 0) ** 2 / 4
    for row, tail in enumerate(tails):
        exponents = tail.level + tail.trend * _saturating(KNOTS)
        means[row] = np.log(grid.widths) - exponents @ integrals - thinning
        loadings[row, 3:] = -_principal_components(tail) @ integrals
    log_weights = np.log([*(tail.weight for tail in tails), *LOGNORMALS.values()])
    depths, rises = np.array([(tail.depth, tail.rise) for tail in tails]).T
    return Shapes(log_weights, means, loadings, overhangs), depths, rises


def _principal_components(tail: Tail) -> Floats:
    """Rows whose standard normal sum is the exponent's departure from its mean, largest first."""
    variances, directions = np.linalg.eigh(
        tail.level_sd**2
        + tail.trend_sd**2 * np.outer(_saturating(KNOTS), _saturating(KNOTS))
        + tail.wander_sd**2 * np.exp(-np.abs(KNOTS[:, None] - KNOTS) / WANDER_RANGE)
        + np.diag((tail.common_sd * np.clip(KNOTS / 2, 0, 1) ** 2) ** 2)
    )
    # Linear algebra libraries differ in the signs that they choose.
    return (directions * np.sign(directions[0]) * np.sqrt(variances)).T[::-1][:_COMPONENTS]


def _saturating(log_abundance: Floats) -> Floats:
    """No trend is followed for more than six e-folds."""
    return 6 * np.tanh(log_abundance / 6)


def _knot_integrals(grid: Grid) -> Floats:
    """The integral from log λ = 0 to each node of each knot's hat function."""
    path = grid.log_abundance[:, None] * (np.arange(200) + 0.5) / 200
    hats = [np.interp(path, KNOTS, unit).mean(axis=1) for unit in np.eye(len(KNOTS))]
    return np.array(hats) * grid.log_abundance
