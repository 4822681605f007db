"""The grid of abundances that a community is spread over, and the bins that its sample fills.

A species' abundance λ is its expected count in a sample of the observed size.
"""

from functools import cache

import numpy as np
from scipy.special import gammaln

from gibbs.data.sample import Sample
from gibbs.numerics.arrays import Floats, Ints

# Commoner species than this say nothing about the unseen ones.
HIGHEST_FREQUENCY = 80


class Grid:
    """Nodes in log λ, a tenth apart around λ = 4 and ever wider away from it.

    There the chance e^(-λ) of staying unseen changes fastest while it still matters.
    """

    def __init__(self, lowest: float = -30.0, highest: float = 5.0) -> None:
        first, last = self.step_at(lowest), self.step_at(highest)
        self.steps = np.arange(np.floor(first), np.ceil(last) + 1)
        self.log_abundance = 1.4 + np.sinh(self.steps / 10)
        self.widths = np.cosh(self.steps / 10) / 10
        self.abundance = np.exp(self.log_abundance)

    @staticmethod
    def step_at(log_abundance: float) -> float:
        return float(10 * np.arcsinh(log_abundance - 1.4))

    def poisson(self, frequencies: Ints) -> Floats:
        """P(a species is seen r times), by frequency and node."""
        r, mean = frequencies[:, None], self.abundance
        return np.exp(r * np.log(mean) - mean - gammaln(r + 1.0))


GRID = Grid()


@cache
def bin_edges(lowest_frequency: int) -> Ints:
    """Bins [edge, next edge) that hold one frequency each at first, then widen by 40% a bin."""
    edges = [lowest_frequency]
    while edges[-1] <= HIGHEST_FREQUENCY:
        edges.append(min(max(edges[-1] + 1, int(1.4 * edges[-1])), HIGHEST_FREQUENCY + 1))
    return np.array(edges)


@cache
def bin_kernel(grid: Grid, lowest_frequency: int) -> Floats:
    """P(a species falls in a bin), by bin and node."""
    edges = bin_edges(lowest_frequency)
    chances = np.add.reduceat(grid.poisson(np.arange(edges[0], edges[-1])), edges[:-1] - edges[0])
    # The floor keeps logarithms finite and products clear of slow subnormal numbers.
    return np.maximum(chances, 1e-100)


def binned_counts(sample: Sample, lowest_frequency: int) -> Floats:
    """The number of species in each bin."""
    edges = bin_edges(lowest_frequency)
    bins = np.searchsorted(edges, sample.frequencies, side="right")
    return np.bincount(bins, sample.counts, len(edges) + 1)[1:-1].astype(float)
