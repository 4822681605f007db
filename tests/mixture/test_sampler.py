import functools

import numpy as np
import pytest
from scipy import stats
from scipy.special import poch

from gibbs.mixture.measure import NormalInverseGamma
from gibbs.mixture.sampler import fit_mixture
from gibbs.priors.finite import Gnedin
from gibbs.priors.generalized_gamma import NormalizedGeneralizedGamma
from gibbs.priors.pitman_yor import Dirichlet, PitmanYor

VALUES = np.array([-1.9, -1.2, -1.0, 0.1, 0.4, 2.2, 2.5, 4.0])
BASE = NormalInverseGamma(mean=0.5, kappa=0.3, shape=1.7, scale=0.6)
PRIORS = [
    Dirichlet(1.5),
    PitmanYor(0.6, 0.5),
    PitmanYor(-1.0, 3.0),
    NormalizedGeneralizedGamma(0.4, 2.0),
    Gnedin(0.5),
]


def partitions(size):
    if not size:
        yield ()
        return
    for blocks in partitions(size - 1):
        yield (*blocks, (size - 1,))
        for index, block in enumerate(blocks):
            yield (*blocks[:index], (*block, size - 1), *blocks[index + 1 :])


@functools.cache
def evidence(values):
    """A cluster's values are jointly Student t, which the sampler never uses."""
    spread = BASE.scale / BASE.shape * (np.eye(len(values)) + 1 / BASE.kappa)
    return stats.multivariate_t(np.full(len(values), BASE.mean), spread, 2 * BASE.shape).pdf(values)


def enumerate_posterior(prior, values):
    """Every partition, and its joint density with the values."""
    n, every = len(values), list(partitions(len(values)))
    weights = np.exp(prior.log_weight(n, np.arange(1, n + 1)))

    @functools.cache
    def factor(block):
        return poch(1 - prior.alpha, len(block) - 1) * evidence(tuple(values[list(block)]))

    return every, np.array([weights[len(p) - 1] * np.prod([*map(factor, p)]) for p in every])


def assert_within_error(draws, exact):
    """4.5 standard errors, from 50 batch means, and three draws' worth for rare events."""
    batches = draws.reshape(50, -1, draws.shape[1]).mean(axis=1)
    allowed = 4.5 * batches.std(axis=0, ddof=1) / 50**0.5 + 3 / len(draws)
    assert np.all(np.abs(batches.mean(axis=0) - exact) <= allowed)


@pytest.mark.parametrize("prior", PRIORS, ids=repr)
def test_sampler_matches_enumeration_on_8_points(prior):
    every, joint = enumerate_posterior(prior, VALUES)
    assert len(every) == 4140
    exact = joint / joint.sum()
    posterior = fit_mixture(VALUES, prior, BASE, sweeps=300_000, kept=5000, rng=1)
    law = np.bincount([len(blocks) for blocks in every], exact)
    assert_within_error(posterior.cluster_counts[:, None] == np.arange(9), law)
    error = posterior.cluster_count().mean() - law @ np.arange(9)
    assert abs(error) < 4.5 * posterior.standard_error() < 0.15
    neighbours = [[any({i, i + 1} <= {*block} for block in p) for i in range(7)] for p in every]
    assert_within_error(np.diff(posterior.labels) == 0, exact @ neighbours)


def test_density_is_the_ratio_of_evidences():
    prior, seen, points = PitmanYor(0.4, 1.0), VALUES[:5], [-1.0, 3.0]
    joints = [enumerate_posterior(prior, np.append(seen, point))[1].sum() for point in points]
    exact = np.array(joints) / enumerate_posterior(prior, seen)[1].sum()
    runs = [fit_mixture(seen, prior, BASE, 500, kept=25, rng=seed) for seed in range(50)]
    assert_within_error(np.array([run.density(points) for run in runs]), exact)


def test_default_base_makes_the_answer_free_of_units():
    first, second = (fit_mixture(v, Dirichlet(1.0), rng=1) for v in (VALUES, 1e9 + 1024 * VALUES))
    assert np.array_equal(first.cluster_counts, second.cluster_counts)


def test_many_values_recover_their_components():
    rng = np.random.default_rng(1)
    truth = rng.integers(3, size=1000)
    posterior = fit_mixture(rng.normal(9 * truth), Dirichlet(0.5), sweeps=200, rng=rng)
    largest = np.sort(np.bincount(posterior.labels[-1]))[-3:]
    assert largest == pytest.approx(np.sort(np.bincount(truth)), rel=0.05)


def test_one_value_and_a_far_outlier():
    assert fit_mixture([3.0], Dirichlet(1.0), BASE, rng=1).cluster_count().pmf(1) == 1
    tight = NormalInverseGamma(0, 1, 1000, 1000)
    labels = fit_mixture([0.0, 0.1, 1e6], Dirichlet(1.0), tight, rng=1).labels
    assert np.all(labels[:, 2:] != labels[:, :2])


@pytest.mark.parametrize(
    "arguments",
    [
        {"values": []},
        {"values": [1.0, np.nan]},
        {"values": [[1.0, 2.0]]},
        {"values": [2.0, 2.0]},
        {"values": [1e200], "base": BASE},
        {"values": VALUES, "sweeps": 0},
        {"values": VALUES, "sweeps": 10**12},
    ],
)
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(ValueError, match=r"^[^\n]+$"):
        fit_mixture(prior=Dirichlet(1.0), **arguments)


def test_bad_base_measure_is_refused():
    with pytest.raises(ValueError, match="base measure"):
        NormalInverseGamma(0, 0, 1, 1)
