"""The posterior over communities: Laplace's method in each shape, then importance sampling.

The species in the bins are independent Poisson counts. Their total fixes the community's size and
their proportions its shape, so the two are drawn separately.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import gammaincinv, ndtri

from gibbs.data.sample import Sample
from gibbs.forecast.auto.grid import GRID, Grid, bin_edges, bin_kernel, binned_counts
from gibbs.forecast.auto.shapes import DIMENSION, prior_shapes
from gibbs.numerics.arrays import Floats, Ints

PROPOSALS = 1024
COMMUNITIES, _GROUPS = 256, 16
# No shape is trusted to match the r-th frequency to better than _MISFIT r^power, relatively. While
# none comes within _POOR_FIT of a perfect log-likelihood, a higher power discounts common species.
_MISFIT, _POWERS = 0.001, (1.5, 2.5, 4.0, 6.0, 9.0)
_POOR_FIT = 20
_MAX_STEPS = 60
# BLAS would spread a product of more rows over threads, which on a busy machine doubles the fit.
_BLOCK = 256
_IDENTITY = np.eye(DIMENSION)


class Modes(NamedTuple):
    """Each shape's posterior mode, the precision there, and its log prior weight times evidence.

    `highest` is the log posterior at the best of the modes.
    """

    points: Floats
    precisions: Floats
    log_evidence: Floats
    highest: float


class Communities(NamedTuple):
    """Equally likely communities, in groups that share a scale.

    Community j of group g has `species[g, j, i]` species at node i on average, and a draw belongs
    to one of them with probability 1 - exp(-`rates[g, i]`). Of those, `unseen[g, j, i]` are not in
    the sample. `filtered` is the share of the communities in which that includes dropped species.
    """

    species: Floats
    rates: Floats
    unseen: Floats
    filtered: float


class Posterior:
    """The communities that could have given a sample's counts from `lowest_frequency` up."""

    def __init__(self, sample: Sample, lowest_frequency: int = 1, grid: Grid = GRID) -> None:
        self.sample, self.lowest_frequency, self.grid = sample, lowest_frequency, grid
        self.kernel = bin_kernel(grid, lowest_frequency)
        self.counts = binned_counts(sample, lowest_frequency)
        self.shapes = prior_shapes(sample, grid)
        ranks = bin_edges(lowest_frequency)[:-1] - lowest_frequency + 1
        for power in _POWERS:
            self.trust = 1 / (1 + self.counts * (_MISFIT * ranks**power) ** 2)
            # An empty bin among full ones must not be trusted more than they are.
            self.trust[1:] = np.minimum.accumulate(self.trust[1:])
            self.trusted = self.trust * self.counts
            self.modes = self._find_modes()
            if self._log_likelihood(self.counts[None] + 1e-9)[0] - self.modes.highest < _POOR_FIT:
                break
        self.irregular = power > _POWERS[1]

    def _log_likelihood(self, expected: Floats) -> Floats:
        """Of the bins' proportions, for each row of relative expected counts."""
        return np.log(expected / (expected @ self.trust)[:, None]) @ self.trusted

    def _climb(self, which: Ints, points: Floats) -> tuple[Floats, Floats, Floats]:
        """The log posterior of the shapes `which` at `points`, its gradient and its precision."""
        log_species, slopes = self.shapes.linearised(which, points)
        species = _relative(log_species)
        expected = species @ self.kernel.T
        height = self._log_likelihood(expected) - 0.5 * (points**2).sum(axis=1)
        slopes = (self.kernel * species[:, None]) @ slopes.mT
        slopes /= expected[:, :, None]
        shares = expected * self.trust
        shares /= shares.sum(axis=1, keepdims=True)
        slopes -= shares[:, None] @ slopes
        # Where a count exceeds its mean, Fisher's weight alone would overshoot.
        means = self.trusted.sum() * shares
        weights = np.maximum(means, (means + self.trusted) / 2)
        precisions = (slopes.mT * weights[:, None]) @ slopes + _IDENTITY
        return height, self.trusted @ slopes - points, precisions

    def _find_modes(self) -> Modes:
        """Fisher scoring in all shapes at once; a step that does not climb is retried shorter."""
        points = np.zeros((len(self.shapes.means), DIMENSION))
        which, lengths = np.arange(len(points)), np.ones(len(points))
        heights, gradients, precisions = self._climb(which, points)
        for _ in range(_MAX_STEPS):
            steps = np.linalg.solve(precisions[which], gradients[which, :, None])[:, :, 0]
            steps *= lengths[which, None]
            gains = (steps * gradients[which]).sum(axis=1)
            # Leave the shapes that have arrived, and those that can no longer matter.
            going = (gains > 0.05) & (heights[which] + 5 * gains > heights.max() - 10)
            which = which[going]
            if not len(which):
                break
            trial = points[which] + steps[going]
            height, gradient, precision = self._climb(which, trial)
            better = height > heights[which]
            lengths[which] = np.minimum(lengths[which] * np.where(better, 2, 0.25), 1)
            moved = which[better]
            points[moved], heights[moved] = trial[better], height[better]
            gradients[moved], precisions[moved] = gradient[better], precision[better]
        log_evidence = self.shapes.log_weights + heights - 0.5 * np.linalg.slogdet(precisions)[1]
        return Modes(points, precisions, log_evidence, heights.max())

    def communities(self, filter_chance: float = 1.0) -> Communities:
        """A sample from the posterior, the same at every call.

        The frequencies under the lowest were dropped with prior probability `filter_chance`, and
        otherwise no species had them.
        """
        species, weights = self._proposals()
        abundance = self.grid.abundance
        # Jeffreys's prior on the expected species in the bins gives them a gamma posterior.
        sizes = _gamma_draws(self.trusted.sum() + 0.5, 0) / (species @ (self.trust @ self.kernel))
        # A draw picks a species by its share of the total abundance, seen and unseen.
        modelled = np.arange(self.lowest_frequency + 2)
        chances = self.grid.poisson(modelled)
        totals = sizes * (species @ (modelled @ chances))
        rest = self.sample.frequencies > modelled[-1]
        if rest.any():
            totals += _gamma_draws(self.sample.frequencies[rest] @ self.sample.counts[rest], 1)

        missed, dropped = chances[0], chances[1 : self.lowest_frequency].sum(axis=0)
        explained = filter_chance + (1 - filter_chance) * np.exp(-sizes * (species @ dropped))
        filtered = _lattice()[:, -1] * explained < filter_chance

        # Resampling in the order of a forecast keeps that forecast's quantiles.
        found = -np.expm1(-5 * abundance)
        finds = species @ (missed * found) + filtered * (species @ (dropped * found))
        order = np.argsort(sizes * finds)
        cumulative = np.cumsum((weights * explained)[order])
        targets = (np.arange(COMMUNITIES) + 0.5) / COMMUNITIES * cumulative[-1]
        chosen = order[np.searchsorted(cumulative, targets)]

        # Communities of nearly the same total share one, and their sizes make up the difference.
        groups = chosen[np.argsort(totals[chosen])].reshape(_GROUPS, -1)
        shared = totals[groups[:, groups.shape[1] // 2, None]]
        species = species[groups] * (sizes[groups] * shared / totals[groups])[..., None]
        unseen = species * np.where(filtered[groups, None], missed + dropped, missed)
        return Communities(species, abundance / shared, unseen, float(filtered[groups].mean()))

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
        species = np.empty((PROPOSALS, len(self.grid.steps)))
        expected = np.empty((PROPOSALS, len(self.kernel)))
        for shape, root in zip(used.tolist(), roots, strict=True):
            for start in range(ends[shape] - sizes[shape], ends[shape], _BLOCK):
                rows = slice(start, min(start + _BLOCK, ends[shape]))
                points[rows] = modes.points[shape] + normals[rows] @ root
                species[rows] = shapes.log_species(shape, points[rows])
        _relative(species)
        for start in range(0, PROPOSALS, _BLOCK):
            expected[start : start + _BLOCK] = species[start : start + _BLOCK] @ self.kernel.T
        log_weights = self._log_likelihood(expected)
        log_weights += 0.5 * (normals**2 - points**2).sum(axis=1)
        log_volumes = np.log(np.diagonal(roots, axis1=1, axis2=2)).sum(axis=1)
        per_shape = shapes.log_weights[used] + log_volumes - np.log(sizes[used])
        log_weights += np.repeat(per_shape, sizes[used])
        weights = np.exp(log_weights - log_weights.max())
        # Truncated importance sampling (Ionides 2008): no single draw may rule.
        return species, np.minimum(weights, weights.mean() * np.sqrt(PROPOSALS))


def _relative(log_species: Floats) -> Floats:
    """Each row's species as shares of its largest. The argument is overwritten."""
    log_species -= log_species.max(axis=1, keepdims=True)
    return np.exp(np.maximum(log_species, -200.0, out=log_species), out=log_species)


def _gamma_draws(shape: float, coordinate: int) -> Floats:
    """One draw for each proposal, from 32 equally likely values."""
    quantiles = gammaincinv(shape, (np.arange(32) + 0.5) / 32)
    return quantiles[(_lattice()[:, coordinate] * 32).astype(int)]


@cache
def _lattice() -> Floats:
    """Richtmyer's evenly spread points in the unit cube; any run of them is even too."""
    primes = [p for p in range(2, 200) if all(p % q for q in range(2, p))][: DIMENSION + 3]
    return np.arange(1.0, PROPOSALS + 1)[:, None] * np.sqrt(np.array(primes, dtype=float)) % 1.0


@cache
def _normals() -> Floats:
    return ndtri(_lattice()[:, 2:-1])
