"""The `recommended` rule: an optimistic estimate of each site's yield of new species.

An individual is new to the survey if it is new to its site, which the site's discovery curve
governs, and its species has not been seen elsewhere, which the site's private share governs.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from gibbs.bandit.curves import curve_grid, site_evidence
from gibbs.bandit.pooling import SHARE_PRIOR_WEIGHT, exception_chance, pool_curves, shrunk_odds
from gibbs.bandit.tally import Tally
from gibbs.numerics.arrays import MAX_COUNT, Floats, Ints, as_count

# Standard deviations of optimism, with a budget that is long beside the site's sample.
OPTIMISM = 0.75
# The prior odds that all sites follow one curve, if half the individuals are of shared species.
REPLICATE_ODDS = 3.0


class DiscoveryRate(NamedTuple):
    """The posterior of each site's chance that an individual of the next batch is a discovery."""

    mean: Floats
    sd: Floats


def rank_scores(counts: csr_array, batch: ArrayLike = 1, remaining: int | None = None) -> Floats:
    """One score a site, in new species a batch: sample next where it is highest.

    `counts` is sites by species, and may have empty rows. `batch` is the number of individuals
    that a visit yields, or one such number a site. `remaining` is the number left in the budget,
    this batch included; if it is unknown, the survey is taken to go on as long again.
    """
    tally = Tally.from_counts(counts)
    batches = np.asarray(batch, dtype=float)
    if batches.shape not in ((), tally.individuals.shape):
        raise ValueError("batch must be one number, or one number a site")
    if not ((batches > 0) & (batches <= MAX_COUNT)).all():
        raise ValueError(f"batch must be above 0 and at most {MAX_COUNT:.0e}")
    batches = np.broadcast_to(batches, tally.individuals.shape)
    if remaining is None:
        afterwards = np.full(len(batches), float(tally.individuals.sum()))
    else:
        afterwards = np.maximum(as_count(remaining, "remaining", minimum=1) - batches, 0)
    return batches * optimistic_rate(discovery_rate(tally, batches), tally.individuals, afterwards)


def optimistic_rate(rate: DiscoveryRate, individuals: Ints, afterwards: Floats | int) -> Floats:
    """The mean, plus a bonus for the doubt that the individuals left `afterwards` could resolve."""
    resolvable = afterwards / (afterwards + 2 * individuals + 1)
    return rate.mean + OPTIMISM * rate.sd * np.sqrt(resolvable)


def discovery_rate(tally: Tally, batches: Floats) -> DiscoveryRate:
    """Each site's rate of species new to the whole survey, averaged over its next batch."""
    sizes = tally.individuals.tolist()
    depth = _typical_depth(sizes)
    sites = zip(
        sizes, tally.species.tolist(), tally.singletons.tolist(), batches.tolist(), strict=True
    )
    evidence = np.array([site_evidence(depth, *site) for site in sites])
    private = sum(tally.private_individuals.tolist())
    odds = REPLICATE_ODDS * (sum(sizes) - private + 0.5) / (private + 0.5)
    pooled = pool_curves(evidence, curve_grid(depth).prior, odds)
    mean, variance, share = pooled[0], pooled[1], _private_share(tally, typical=pooled[2:])
    return DiscoveryRate(mean * share, np.sqrt(variance) * share)


def _typical_depth(sizes: list[int]) -> int:
    """The power of two nearest the geometric mean sample size; rounding lets grids be reused."""
    logs = [math.log2(size) for size in sizes if size] or [0.0]
    return 2 ** max(round(sum(logs) / len(logs)), 4)


def _private_share(tally: Tally, typical: Floats) -> Floats:
    """The chance that a species new to a site, in its next batch, has been seen nowhere else.

    By Good and Turing's argument it is the private share of the site's singletons. Those are few,
    so their prior comes from all the site's species, and that of the species from how many are
    known only elsewhere. Identical sites would instead all have the whole survey's rate, whatever
    their depths. The odds of sharing lie between the two, by the overlap of the rare species.

    `typical` is the average site's curve at each site's depth: now, and over the next batch.
    """
    private, singletons = tally.private_singletons, tally.singletons
    odds = tally.absent_species.astype(float) + 1
    odds = shrunk_odds(tally.private_species, tally.species, odds, SHARE_PRIOR_WEIGHT)
    odds = shrunk_odds(private, singletons, odds, SHARE_PRIOR_WEIGHT)
    survey_rate = (sum(private.tolist()) + 0.5) / (sum(tally.individuals.tolist()) + 1)
    overlap = _rare_overlap(tally)
    odds_now, odds_next = (1 - overlap) * odds + overlap * np.maximum(typical / survey_rate - 1, 0)
    exception = exception_chance(private, singletons, odds_now)
    return (1 - exception) / (1 + odds_next) + exception * (private + 1) / (singletons + 2)


def _rare_overlap(tally: Tally) -> float:
    """How far sites share their undiscovered species: 1 if identical, and 0 if unrelated.

    It is the chance that two individuals of different sites make up a doubleton of the survey,
    over that for two of one site. Common species would overstate it: replicate plots share those,
    yet each has rare ones of its own to run out of.
    """
    sizes = tally.individuals.tolist()
    total, squares = sum(sizes), sum(size * size for size in sizes)
    across = sum(tally.split_doubletons.tolist()) / max(total**2 - squares, 1)
    within = (2 * sum(tally.private_doubletons.tolist()) + 1) / max(squares - total, 1)
    return float(min(across / within, 1))
