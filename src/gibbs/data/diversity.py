"""Descriptive indices of diversity and similarity, as in Tables 5.1 and 5.2 of the thesis."""

from collections.abc import Callable
from typing import overload

import numpy as np

from gibbs.data.limits import MAX_COMPARED_SITES
from gibbs.data.sample import Sample
from gibbs.data.survey import Survey
from gibbs.numerics.arrays import Floats

# Up to here, sums of zeros and ones are exact in single precision.
BLOCK_CELLS = 2**24


@overload
def shannon(data: Sample) -> float: ...
@overload
def shannon(data: Survey) -> Floats: ...
def shannon(data: Sample | Survey) -> float | Floats:
    """Shannon's index, -Σ p log p, in nats, of a sample or of each site; 0 at an empty site."""
    return _sum_over_species(data, lambda shares: shares * np.log(1 / shares))


@overload
def simpson(data: Sample) -> float: ...
@overload
def simpson(data: Survey) -> Floats: ...
def simpson(data: Sample | Survey) -> float | Floats:
    """Simpson's index, 1 - Σ p², of a sample or of each site; 0 at an empty site."""
    return _sum_over_species(data, lambda shares: shares * (1 - shares))


def _sum_over_species(data: Sample | Survey, term: Callable[[Floats], Floats]) -> float | Floats:
    """Σ term(p) over the observed proportions p."""
    if isinstance(data, Sample):
        return float(data.counts @ term(data.frequencies / data.individuals))
    data.require_abundances()
    counts, richness = data.counts.data, np.diff(data.counts.indptr)
    occupied = richness > 0
    starts = data.counts.indptr[:-1][occupied]
    shares = counts / np.repeat(np.add.reduceat(counts, starts), richness[occupied])
    sums = np.zeros(len(richness))
    sums[occupied] = np.add.reduceat(term(shares), starts)
    return sums


def sorensen(survey: Survey) -> Floats:
    """Sørensen's similarity, 2 |A ∩ B| / (|A| + |B|), between the species lists of all sites.

    Two empty sites share nothing and score 0; every site scores 1 with itself.
    """
    sites = len(survey.sites)
    if sites > MAX_COMPARED_SITES:
        raise ValueError(
            f"{sites:,} sites are too many to compare in pairs (the limit is "
            f"{MAX_COMPARED_SITES:,}); pool them with `groups`"
        )
    present = survey.counts > 0
    richness = np.diff(present.indptr)
    shared = np.zeros((sites, sites))
    if sites * present.shape[1] > BLOCK_CELLS:
        # A dense product is quicker for widespread species, and a sparse one for the rest.
        local = np.bincount(present.indices, minlength=present.shape[1]) < sites / 40
        rare = present[:, np.flatnonzero(local)].astype(np.float64)
        shared += (rare @ rare.T).toarray()
        common, step = present[:, np.flatnonzero(~local)].tocsc(), BLOCK_CELLS // sites
        blocks = [common[:, start : start + step] for start in range(0, common.shape[1], step)]
    else:
        blocks = [present]
    for block in blocks:
        dense = block.toarray().astype(np.float32)
        shared += dense @ dense.T
    shared /= np.maximum(np.add.outer(richness, richness), 1) / 2
    np.fill_diagonal(shared, 1)
    return shared
