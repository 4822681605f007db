import itertools
import math
from collections import Counter

import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy import stats

from gibbs.hierarchy.franchise import Franchise, Hyperprior


def set_partitions(size):
    """The block sizes of every partition of `size` labelled individuals."""
    if size == 0:
        yield ()
        return
    for blocks in set_partitions(size - 1):
        yield (*blocks, 1)
        for i in range(len(blocks)):
            yield (*blocks[:i], blocks[i] + 1, *blocks[i + 1 :])


def integrated_partition_probability(blocks, prior):
    """(2.12) as a product of urn steps, integrated over the prior; and the mean α and θ."""
    nodes, weights = np.polynomial.legendre.leggauss(80)
    nodes, weights = (nodes + 1) / 2, weights / 2
    alpha = stats.beta(*prior.alpha).ppf(nodes)[:, None] if prior.alpha else np.zeros((80, 1))
    theta = stats.gamma(prior.theta[0], scale=1 / prior.theta[1]).ppf(nodes)[None, :]
    mass = np.outer(weights, weights) * math.prod(theta + i * alpha for i in range(len(blocks)))
    mass *= math.prod(i - alpha for size in blocks for i in range(1, size))
    mass /= math.prod(theta + i for i in range(sum(blocks)))
    return mass.sum(), (mass * alpha).sum() / mass.sum(), (mass * theta).sum() / mass.sum()


def assert_mean(draws, expected):
    draws = np.asarray(draws, dtype=float)[None]
    error = array_stats.mcse(draws, method="mean") if np.ptp(draws) else 0
    assert abs(draws.mean() - expected) <= 4 * error + 1e-3


@pytest.mark.parametrize(
    "prior", [Hyperprior(), Hyperprior(alpha=None), Hyperprior((3, 1.5), (2, 0.5))]
)
def test_chain_matches_the_enumeration_of_a_tiny_franchise(prior):
    exact, hyperparameters = Counter(), np.zeros((3, 2))
    # Site 0 holds species a four times and b once; site 1 holds a twice and c twice.
    for a0, a1, c1 in itertools.product(*(set_partitions(size) for size in (4, 2, 2))):
        restaurants = [(*a0, 1), (*a1, *c1), (len(a0) + len(a1), 1, len(c1))]
        parts = np.array([integrated_partition_probability(r, prior) for r in restaurants])
        exact[len(a0) + 1, len(a1) + len(c1)] += parts[:, 0].prod()
        hyperparameters += parts[:, 0].prod() * parts[:, 1:]

    franchise = Franchise(2, prior, rng=1)
    franchise.observe(0, [7, 7, 3, 7, 7])
    franchise.observe(1, [9, 7, 9, 7])
    states = []
    for _ in range(10_000):
        franchise.update(3)
        states.append(franchise.state)

    for tables, mass in exact.items():
        assert_mean([tuple(state.tables) == tables for state in states], mass / exact.total())
    drawn = np.array([[[*s.alpha, s.alpha_0], [*s.theta, s.theta_0]] for s in states])
    for (restaurant, which), total in np.ndenumerate(hyperparameters):
        assert_mean(drawn[:, which, restaurant], total / exact.total())


def simulate_franchise(sizes, rng):
    """Hyperparameters from the thesis's prior, then individuals by (2.15) and (2.16)."""
    alpha, theta = rng.beta(1, 2, len(sizes) + 1), rng.exponential(size=len(sizes) + 1)

    def seat(blocks, restaurant):
        a, t = alpha[restaurant], theta[restaurant]
        weights = np.cumsum([*(size - a for size in blocks), t + a * len(blocks)])
        choice = int(np.searchsorted(weights, rng.random() * weights[-1]))
        if choice == len(blocks):
            blocks.append(0)
        blocks[choice] += 1
        return choice

    top, samples, tables = [], [], []
    for site, size in enumerate(sizes):
        blocks, dishes, sample = [], [], []
        for _ in range(size):
            table = seat(blocks, site)
            if table == len(dishes):
                dishes.append(seat(top, -1))
            sample.append(dishes[table])
        samples.append(sample)
        tables.append(len(blocks))
    return samples, [*tables, *alpha, *theta]


def test_simulation_based_calibration_with_individuals_arriving_in_turn():
    rng, draws, ranks = np.random.default_rng(2), 9, []
    for _ in range(600):
        samples, truth = simulate_franchise((25, 10, 4), rng)
        franchise = Franchise(3, rng=rng)
        for part in (slice(3), slice(3, None)):
            for site, sample in enumerate(samples):
                franchise.observe(site, sample[part])
            franchise.update(40)
        chain = []
        for _ in range(draws):
            franchise.update(25)
            s = franchise.state
            chain.append([*s.tables, *s.alpha, s.alpha_0, *s.theta, s.theta_0])
        ties = np.equal(chain, truth).sum(axis=0)
        ranks.append(np.less(chain, truth).sum(axis=0) + rng.integers(ties + 1))
    for column in np.transpose(ranks):
        assert stats.chisquare(np.bincount(column, minlength=draws + 1)).pvalue > 1e-3


def test_counts_agree_with_what_was_observed():
    franchise = Franchise(3, rng=3)
    franchise.update()
    franchise.observe(2, [10**12, -4, 10**12])
    franchise.observe(0, -4)
    with pytest.raises(ValueError, match="no seat yet"):
        _ = franchise.state
    franchise.update()
    state = franchise.state
    assert state.individuals.tolist() == [1, 0, 3]
    assert state.species == 2
    assert state.species_tables[1] == 2
    assert state.tables.sum() == state.species_tables.sum()


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda: Franchise(0), "number of sites"),
        (lambda: Franchise(2).observe(2, 1), "no site 2"),
        (lambda: Franchise(2).update(0), "at least one sweep"),
        (lambda: Hyperprior(theta=(1, 0)), "two positive numbers"),
    ],
)
def test_bad_arguments_are_refused(call, reason):
    with pytest.raises(ValueError, match=reason):
        call()
