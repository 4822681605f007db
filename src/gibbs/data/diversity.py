"""Descriptive indices of diversity and similarity, as in section 5.5 of the thesis."""

import numpy as np

from gibbs.data.limits import MAX_COMPARED_SITES
from gibbs.data.sample import Sample
from gibbs.data.survey import Survey
from gibbs.numerics.arrays import Floats


def shannon(sample: Sample) -> float:
    """Shannon's index, -Σ p log p, of the observed proportions p, in nats."""
    shares = sample.frequencies / sample.individuals
    return float(sample.counts @ (shares * np.log(1 / shares)))


def simpson(sample: Sample) -> float:
    """Simpson's index, 1 - Σ p², of the observed proportions p."""
    shares = sample.frequencies / sample.individuals
    return float(sample.counts @ (shares * (1 - shares)))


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
    present = (survey.counts > 0).astype(np.float32)
    spread = np.bincount(present.indices, minlength=present.shape[1])
    # A dense product is quicker for widespread species, and a sparse one for the rest.
    widespread = spread > sites / 40
    local = present[:, np.flatnonzero(~widespread)].astype(np.float64)
    shared = (local @ local.T).toarray()
    common = present[:, np.flatnonzero(widespread)].tocsc()
    step = 2**24 // sites
    for start in range(0, common.shape[1], step):
        block = common[:, start : start + step].toarray()
        shared += block @ block.T
    richness = np.diff(present.indptr)
    shared /= np.maximum(np.add.outer(richness, richness), 1) / 2
    np.fill_diagonal(shared, 1)
    return shared
