"""What a site with no data would yield, taking it to be exchangeable with the sampled ones."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import xlog1py

from gibbs.hierarchy.rare_end import RareEndPosterior, private_counts
from gibbs.numerics.arrays import Floats


class UnsampledSite:
    """Each posterior draw picks a sampled site as its stand-in.

    The stand-in's private species, rarefied, are what it added as the last site to be sampled:
    the yield of a wholly different site. Its own further sampling is the yield of a copy. A new
    site lies between the two, by the chance that `novelty` gives.
    """

    def __init__(
        self,
        counts: csr_array,
        posterior: RareEndPosterior,
        novelty: Floats,
        rng: np.random.Generator,
    ) -> None:
        sites, draws = counts.shape[0], len(novelty)
        self._posterior, self._novelty = posterior, novelty
        self._stand_ins = rng.permutation(np.resize(rng.permutation(sites), draws))
        # A few sites do not show the whole range of sites.
        self._richness = rng.gamma(sites, 1 / sites, draws)
        cells = private_counts(counts).tocoo()
        self._frequencies, columns = np.unique(cells.data, return_inverse=True)
        spectra = csr_array(
            (np.ones(cells.nnz), (cells.row, columns)), (sites, len(self._frequencies))
        )
        self._spectra = spectra[self._stand_ins].tocoo()

    def new_tables(self, sizes: Floats) -> Floats:
        """As `RareEndPosterior.new_tables`, for one size a draw."""
        seen = self._posterior.individuals[self._stand_ins]
        copy, beyond = self._posterior.new_tables(
            np.column_stack((sizes, np.maximum(sizes - seen, 0))), self._stand_ins[:, None]
        ).T
        draw, share = self._spectra.row, np.minimum(sizes / seen, 1)
        found = -np.expm1(xlog1py(self._frequencies[self._spectra.col], -share[draw]))
        different = np.bincount(draw, found * self._spectra.data, len(sizes)) + beyond
        tables = copy + self._novelty * np.maximum(different - copy, 0)
        # Richness multiplies the odds of a discovery, so tables never outnumber individuals.
        rate = np.minimum(tables / np.maximum(sizes, 1), 1)
        return self._richness * tables / (1 + (self._richness - 1) * rate)


def draw_novelty(counts: csr_array, draws: int, rng: np.random.Generator) -> Floats:
    """The share of the last site's novelty that one more site keeps (Chao and Jost 2012).

    It is (J - 1)Q₁ / ((J - 1)Q₁ + 2Q₂), for Q_r species seen at r sites; uniform with one site.
    """
    occupied = counts.count_nonzero(axis=0)
    uniques, duplicates = (occupied == 1).sum(), (occupied == 2).sum()
    return rng.beta((counts.shape[0] - 1) * uniques + 1, 2 * duplicates + 1, draws)
