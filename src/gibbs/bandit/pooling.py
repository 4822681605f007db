"""Estimates for each site that borrow strength from the other sites."""

import numpy as np
from numba import njit

from gibbs.numerics.arrays import Floats, Ints

# Sites take their curves from a Dirichlet process of this concentration.
CONCENTRATION = 3.0
POOLING_ROUNDS = 3
# How many species, and singletons, the expected private share counts for beside a site's own.
SPECIES_PRIOR_WEIGHT = 60.0
SINGLETON_PRIOR_WEIGHT = 150.0
# The doubt in those weights, as the standard deviation of their reciprocal.
DISPERSION_SD = 0.04
ODDS_ROUNDS = 4


@njit(cache=True, error_model="numpy")
def pool_curves(evidence: Floats, prior: Floats) -> Floats:
    """Four rows over sites, from each site's `site_evidence`.

    They are the posterior mean and variance of the site's rate of locally new species, and what
    the average site's curve gives at this site's sample size: now, and over the next batch.

    By the Pólya urn, a site's prior is the base prior plus the other sites' curves. Their current
    posteriors stand in for those curves, so sites that look alike draw together and others do not.
    """
    sites, _, curves = evidence.shape
    posterior, total = np.zeros((sites, curves)), np.zeros(curves)
    for _ in range(POOLING_ROUNDS + 1):
        # All sites move at once, which keeps the result free of their order.
        previous, total = total, np.zeros(curves)
        for site in range(sites):
            mass = 0.0
            for curve in range(curves):
                others = previous[curve] - posterior[site, curve]
                weight = evidence[site, 0, curve] * (CONCENTRATION * prior[curve] + others)
                posterior[site, curve] = weight
                mass += weight
            for curve in range(curves):
                posterior[site, curve] /= mass
                total[curve] += posterior[site, curve]
    result = np.zeros((4, sites))
    for site in range(sites):
        mean = square = typical_now = typical_next = 0.0
        for curve in range(curves):
            rate = evidence[site, 3, curve]
            mean += posterior[site, curve] * rate
            square += posterior[site, curve] * rate * rate
            typical_now += total[curve] * evidence[site, 1, curve]
            typical_next += total[curve] * evidence[site, 2, curve]
        result[0, site], result[1, site] = mean, max(square - mean * mean, 0.0)
        result[2, site], result[3, site] = typical_now / sites, typical_next / sites
    return result


@njit(cache=True, error_model="numpy")
def shrunk_odds(private: Ints, counted: Ints, relative_odds: Floats, prior_weight: float) -> Floats:
    """Each site's odds that one of the things `counted` is shared with another site.

    The prior odds are `relative_odds` times one factor for all sites, whose maximum-likelihood
    value is reached by iterating Mantel and Haenszel's ratio. A site's own counts then update them.
    """
    sites = len(private)
    odds = np.ones(sites)
    for _ in range(ODDS_ROUNDS):
        above = below = 0.0
        for site in range(sites):
            # Half an imagined count of each kind, over all sites, keeps the factor finite.
            above += (counted[site] - private[site] + 0.5 / sites) / (1 + odds[site])
            below += (private[site] + 0.5 / sites) * relative_odds[site] / (1 + odds[site])
        for site in range(sites):
            odds[site] = relative_odds[site] * above / below
    weight = _weight_from_spread(private, counted, odds, prior_weight)
    for site in range(sites):
        imagined = weight / (1 + odds[site])
        shared = counted[site] - private[site] + imagined * odds[site]
        odds[site] = shared / (private[site] + imagined)
    return odds


@njit(cache=True, error_model="numpy")
def _weight_from_spread(private: Ints, counted: Ints, odds: Floats, prior_weight: float) -> float:
    """Lower the prior's weight where sites differ from it by more than chance.

    A beta-binomial count's squared Pearson residual has mean 1 + (count - 1) / (weight + 1).
    """
    information = 2 / DISPERSION_SD**2
    excess = information / (prior_weight + 1)
    for site in range(len(private)):
        count, chance = counted[site], 1 / (1 + odds[site])
        variance = count * chance * (1 - chance)
        residual = ((private[site] - count * chance) ** 2 - variance) / (variance + 0.5)
        damping = count / (1 + count / prior_weight) ** 2
        excess += damping * residual
        information += damping * count * variance / (variance + 0.5)
    return max(information / max(excess, information / (prior_weight + 1)) - 1, 1.0)
