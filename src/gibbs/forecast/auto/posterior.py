"""The posterior over communities: Laplace's method in each shape, then importance sampling.

The species in the bins are independent Poisson counts. Their total fixes the community's size and
their proportions its shape, so the two are drawn separately.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import gammaincinv, ndtri

from gibbs.data.sample import Sample
from gibbs.forecast.auto.grid import GRID, Grid, bin_edges, bin_kernel, binned_counts
from gibbs.forecast.auto.shapes import DIMENSION, Shapes, prior_shapes
from gibbs.numerics.arrays import Floats

PROPOSALS = 1024
COMMUNITIES = 256
# No shape is trusted to match the bin of frequency r to better than r times this, relatively.
_MISFIT = 0.001
_MAX_STEPS = 40
_TINY = 1e-250


@dataclass(frozen=True)
class Modes:
    """Each shape's posterior mode, the precision there, and its log prior weight times evidence."""

    points: Floats
    precisions: Floats
    log_evidence: Floats


class Posterior:
    """The communities that could have given a sample's counts from `lowest_frequency` up."""

    def __init__(self, sample: Sample, lowest_frequency: int = 1, grid: Grid = GRID) -> None:
        self.sample, self.lowest_frequency, self.grid = sample, lowest_frequency, grid
        self.kernel = bin_kernel(grid, lowest_frequency)
        self.counts = binned_counts(sample, lowest_frequency)
        self.trust = 1 / (1 + self.counts * (_MISFIT * bin_edges(lowest_frequency)[:-1]) ** 2)
        self.trusted = self.trust * self.counts
        self.shapes: Shapes = prior_shapes(sample, grid)
        self.modes = self._find_modes()

    def _fit(self, log_species: Floats) -> tuple[Floats, Floats, Floats]:
        """Species at the nodes and in the bins, at their best scale, and the log-likelihood."""
        species = np.exp(np.maximum(log_species - log_species.max(axis=1, keepdims=True), -200))
        expected = species @ self.kernel.T + _TINY
        scale = 1 / (expected @ self.trust)[:, None]
        expected *= scale
        return species * scale, expected, np.log(expected) @ self.trusted

    def _find_modes(self) -> Modes:
        """Fisher scoring in all shapes at once; a step that does not climb is retried shorter."""
        shapes, total = self.shapes, self.trusted.sum()
        transposed, identity = shapes.loadings.transpose(0, 2, 1), np.eye(DIMENSION)

        def evaluate(points: Floats) -> tuple[Floats, Floats, Floats]:
            log_species = shapes.means + (points[:, None] @ shapes.loadings)[:, 0]
            species, expected, log_likelihood = self._fit(log_species)
            return species, expected, log_likelihood - 0.5 * (points**2).sum(axis=1)

        points = shapes.starts.copy()
        species, expected, height = evaluate(points)
        lengths = np.ones(len(points))
        for _ in range(_MAX_STEPS):
            slopes = (self.kernel * species[:, None]) @ transposed / expected[:, :, None]
            shares = expected * self.trust
            slopes -= shares[:, None] @ slopes
            gradients = self.trusted @ slopes - points
            # Where a count exceeds its mean, Fisher's weight alone would overshoot.
            weights = np.maximum(total * shares, (total * shares + self.trusted) / 2)
            precisions = (slopes.transpose(0, 2, 1) * weights[:, None]) @ slopes + identity
            steps = np.linalg.solve(precisions, gradients[:, :, None])[:, :, 0]
            gains = lengths * (steps * gradients).sum(axis=1)
            if not ((gains > 0.02) & (height + 10 * gains > height.max() - 12)).any():
                break
            trial = points + lengths[:, None] * steps
            trial_species, trial_expected, trial_height = evaluate(trial)
            better = trial_height > height
            points[better], height[better] = trial[better], trial_height[better]
            species[better], expected[better] = trial_species[better], trial_expected[better]
            lengths = np.where(better, np.minimum(2 * lengths, 1), lengths / 4)
        log_evidence = shapes.log_weights + height - 0.5 * np.linalg.slogdet(precisions)[1]
        return Modes(points, precisions, log_evidence)

    def communities(self) -> Floats:
        """Equally likely communities: the expected species at each node, one row each."""
        species, weights = self._proposals()
        species *= self._sizes()[:, None]
        # Given n, what matters is each species' share of the community's individuals.
        modelled = np.arange(1, self.lowest_frequency + 2)
        rest = self.sample.frequencies > modelled[-1]
        individuals = species @ (modelled @ self.grid.poisson(modelled))
        individuals += self.sample.frequencies[rest] @ self.sample.counts[rest]
        species *= (self.sample.individuals / individuals)[:, None]
        # Resampling in the order of a forecast keeps that forecast's quantiles.
        abundance = self.grid.abundance
        order = np.argsort(species @ (np.exp(-abundance) * -np.expm1(-5 * abundance)))
        cumulative = np.cumsum(weights[order])
        targets = (np.arange(COMMUNITIES) + 0.5) / COMMUNITIES * cumulative[-1]
        return species[order[np.searchsorted(cumulative, targets)]]

    def _sizes(self) -> Floats:
        """Draws of the expected species in the bins, under Jeffreys's prior."""
        levels = (np.arange(64) + 0.5) / 64
        quantiles = gammaincinv(self.trusted.sum() + 0.5, levels)
        return quantiles[(_lattice()[:, 0] * 64).astype(int)]

    def _proposals(self) -> tuple[Floats, Floats]:
        """Draws from the shapes' Laplace approximations, and their importance weights."""
        shapes, modes = self.shapes, self.modes
        shares = np.exp(modes.log_evidence - modes.log_evidence.max())
        ends = np.rint(np.cumsum(shares) / shares.sum() * PROPOSALS).astype(int)
        sizes = np.diff(ends, prepend=0)
        used = np.flatnonzero(sizes)
        roots = np.linalg.inv(np.linalg.cholesky(modes.precisions[used]))
        normals = _normals()
        points = np.empty_like(normals)
        log_species = np.empty((PROPOSALS, len(self.grid.steps)))
        for shape, root in zip(used, roots, strict=True):
            rows = slice(ends[shape] - sizes[shape], ends[shape])
            points[rows] = modes.points[shape] + normals[rows] @ root
            log_species[rows] = shapes.means[shape] + points[rows] @ shapes.loadings[shape]
        species, _, log_weights = self._fit(log_species)
        log_weights += 0.5 * (normals**2 - points**2).sum(axis=1)
        log_volumes = np.log(np.diagonal(roots, axis1=1, axis2=2)).sum(axis=1)
        per_shape = shapes.log_weights[used] + log_volumes - np.log(sizes[used])
        log_weights += np.repeat(per_shape, sizes[used])
        weights = np.exp(log_weights - log_weights.max())
        # Truncated importance sampling (Ionides 2008): no single draw may rule.
        return species, np.minimum(weights, weights.mean() * np.sqrt(PROPOSALS))


@cache
def _lattice() -> Floats:
    """Richtmyer's evenly spread points in the unit cube; any run of them is even too."""
    primes = [p for p in range(2, 200) if all(p % q for q in range(2, p))][: DIMENSION + 1]
    return np.arange(1, PROPOSALS + 1)[:, None] * np.sqrt(primes) % 1


@cache
def _normals() -> Floats:
    return ndtri(_lattice()[:, 1:])
