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
from gibbs.bandit.pooling import (
    SINGLETON_PRIOR_WEIGHT,
    SPECIES_PRIOR_WEIGHT,
    pool_curves,
    shrunk_odds,
)
from gibbs.bandit.tally import Tally
from gibbs.numerics.arrays import MAX_COUNT, Floats, Ints, as_count

# Standard deviations of optimism, with a budget that is long beside the site's sample.
OPTIMISM = 0.75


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
    mean, variance, typical_now, typical_next = pool_curves(evidence, curve_grid(depth).prior)
    share = _private_share(tally, typical_now, typical_next)
    return DiscoveryRate(mean * share, np.sqrt(variance) * share)


def _typical_depth(sizes: list[int]) -> int:
    """The power of two nearest the geometric mean sample size; rounding lets grids be reused."""
    logs = [math.log2(size) for size in sizes if size] or [0.0]
    return 2 ** max(round(sum(logs) / len(logs)), 4)


def _private_share(tally: Tally, typical_now: Floats, typical_next: Floats) -> Floats:
    """The chance that a species new to a site, in its next batch, has been seen nowhere else.

    By Good and Turing's argument it is the private share of the site's singletons. Those are few,
    so their prior comes from all the site's species, and that of the species from how many are
    known only elsewhere. Deeper samples meet rarer species, which are less often shared.
    """
    exposure = tally.absent_species.astype(float) + 1
    species_odds = shrunk_odds(tally.private_species, tally.species, exposure, SPECIES_PRIOR_WEIGHT)
    power = _rarity_power(tally)
    odds = shrunk_odds(
        tally.private_singletons,
        tally.singletons,
        species_odds * typical_now**power,
        SINGLETON_PRIOR_WEIGHT,
    )
    return 1 / (1 + odds * (typical_next / typical_now) ** power)


def _rarity_power(tally: Tally) -> float:
    """The power of the missing mass by which the odds of sharing fall as a sample deepens.

    It is 1 where sites are alike and 0 where they are unrelated. Two points fix it: the private
    share of all individuals, which is that of a first draw, and the private share of singletons.
    """
    individuals, _, singletons, private_individuals, _, private_singletons, _ = np.sum(tally, 1)
    first = (individuals - private_individuals + 0.5) / (private_individuals + 0.5)
    latest = (singletons - private_singletons + 0.5) / (private_singletons + 0.5)
    power = math.log(latest / first) / math.log((singletons + 0.5) / (individuals + 1))
    return min(max(power, 0.0), 1.0)
