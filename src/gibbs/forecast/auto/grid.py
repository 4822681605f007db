"""The grid of abundances that a community is spread over, and the bins that its sample fills.

A species' abundance λ is its expected count in a sample of the observed size.
"""

from functools import cache

import numpy as np
from scipy.special import gammaln

from gibbs.data.sample import Sample
from gibbs.numerics.arrays import Floats, Ints

# Commoner species than this say nothing about the unseen ones.
HIGHEST_FREQUENCY = 70


class Grid:
    """Nodes in log λ, closest together near λ = 1, where a sample resolves the most."""

    def __init__(self, lowest: float = -30.0, highest: float = 5.0) -> None:
        first, last = np.arcsinh((np.array([lowest, highest]) - 0.5) / 2.2) / 0.09
        self.steps = np.arange(np.floor(first), np.ceil(last) + 1)
        self.log_abundance = 0.5 + 2.2 * np.sinh(0.09 * self.steps)
        self.widths = 2.2 * 0.09 * np.cosh(0.09 * self.steps)
        self.abundance = np.exp(self.log_abundance)

    def poisson(self, frequencies: Ints, scale: float = 1.0) -> Floats:
        """P(a species is seen r times in `scale` times the sample), by frequency and node."""
        r, mean = frequencies[:, None], self.abundance * scale
        return np.exp(r * np.log(mean) - mean - gammaln(r + 1.0))


GRID = Grid()


@cache
def bin_edges(lowest_frequency: int) -> Ints:
    """Bins [edge, next edge) that hold one frequency each at first, then widen by 40% a bin."""
    edges = [lowest_frequency]
    while edges[-1] <= HIGHEST_FREQUENCY:
        edges.append(max(edges[-1] + 1, int(1.4 * edges[-1])))
    return np.array(edges)


@cache
def bin_kernel(grid: Grid, lowest_frequency: int) -> Floats:
    """P(a species falls in a bin), by bin and node."""
    edges = bin_edges(lowest_frequency)
    return np.add.reduceat(grid.poisson(np.arange(edges[0], edges[-1])), edges[:-1] - edges[0])


def binned_counts(sample: Sample, lowest_frequency: int) -> Floats:
    """The number of species in each bin."""
    edges = bin_edges(lowest_frequency)
    bins = np.searchsorted(edges, sample.frequencies, side="right")
    return np.bincount(bins, sample.counts, len(edges) + 1)[1:-1]
