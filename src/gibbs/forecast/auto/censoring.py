"""Whether the rarest species were filtered out of a sample, as denoising pipelines do.

A well-sampled community also lacks singletons, but its spectrum thins out gradually. A filter
leaves a cliff: the counts above it predict many species below it, and there are almost none.
"""

import numpy as np
from scipy.special import pdtr

from gibbs.data.sample import Sample
from gibbs.forecast.auto.grid import GRID
from gibbs.forecast.auto.posterior import Posterior
from gibbs.numerics.arrays import as_count

# The highest cliff that is looked for, and that leaves enough of the spectrum to fit.
HIGHEST_CUT = 25
# Merging or rarefying a filtered table brings back a few species below the cliff.
STRAYS = 0.1
_TALL = 12
# The three counts after a cliff's first two are at most this many times those two.
_GENTLE_FROM, _CLIMB = 5, 4
# How unlikely the lack of singletons must be. Higher cuts are less usual, and need more evidence.
_SURPRISE = 0.02


def lowest_reliable_frequency(sample: Sample, stated: int | None = None) -> int:
    """The lowest frequency that was not filtered: as `stated`, or else 1 for an ordinary sample."""
    if stated is not None:
        return as_count(stated, "the lowest frequency", minimum=1)
    rare = sample.frequencies <= HIGHEST_CUT + 4
    spectrum = np.bincount(sample.frequencies[rare], sample.counts[rare], HIGHEST_CUT + 5)
    frequencies = np.arange(HIGHEST_CUT + 1)
    counts, following, *later = (spectrum[frequencies + step] for step in range(5))
    below = np.cumsum(counts) - counts
    # The slope below a community's rarest species has few species on it, and keeps climbing. At
    # higher frequencies such a climb is gentler than the noise, so it counts for less.
    tall = counts + following >= np.minimum(2 * frequencies, _TALL)
    level = (counts > 0) & (following <= (1 + frequencies / 4) * counts + 1)
    # There the climb shows over several frequencies instead.
    level &= (frequencies < _GENTLE_FROM) | (sum(later) <= _CLIMB * (counts + following))
    cliffs = np.flatnonzero((frequencies > 1) & tall & level & (below <= STRAYS * counts))
    if not len(cliffs):
        return 1
    cut, strays = int(cliffs[-1]), below[cliffs[-1]]
    species = Posterior(sample, cut).communities().species
    expected = species @ GRID.poisson(np.arange(1, cut)).sum(axis=0)
    # Twice the strays, so that a huge sample's small departure from the model is no cliff.
    return cut if pdtr(2 * strays, expected).mean() < _SURPRISE / (cut - 1) ** 2 else 1
