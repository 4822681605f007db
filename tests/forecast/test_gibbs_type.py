"""Forecasts under a fixed prior, against the predictive rule and the thesis's closed forms."""

import itertools
import math

import mpmath
import numpy as np
import pytest
from forecast.reference_laws import (
    SMALL,
    enumerated_frequencies,
    library,
    simulated_waits,
    stepped_table,
)

from gibbs.data.sample import Sample
from gibbs.forecast.models import predict
from gibbs.priors.custom import CustomPrior
from gibbs.priors.finite import DirichletMixture, Gnedin, PoissonMixture
from gibbs.priors.generalized_gamma import NormalizedGeneralizedGamma
from gibbs.priors.mixed_dirichlet import MixedDirichlet
from gibbs.priors.pitman_yor import Dirichlet, PitmanYor

TWO_SIZES = np.bincount([14, 59]) / 2
PRIORS = {
    "pitman-yor": PitmanYor(0.6, 2),
    "negative-theta": PitmanYor(0.9, -0.8),
    "dirichlet": Dirichlet(7),
    "twenty-species": PitmanYor(-0.5, 10),
    "ngg": NormalizedGeneralizedGamma(0.4, 3),
    "gnedin": Gnedin(0.3),
    "poisson": PoissonMixture(-1, 25),
    "two-sizes": DirichletMixture(-0.3, TWO_SIZES),
    "mixed-dirichlet": MixedDirichlet(5),
}
every_prior = pytest.mark.parametrize("prior", PRIORS.values(), ids=PRIORS)


def disguised(prior):
    """The same prior, known only by its weights."""
    return CustomPrior(prior.alpha, lambda n, k: float(prior.log_weight(n, k)))


@every_prior
def test_laws_agree_with_the_stepped_urn(prior):
    table, forecast = stepped_table(prior, SMALL, 120), predict(prior, SMALL)
    counts = np.arange(121)
    for m in (1, 5, 120):
        law = forecast.new_species(m)
        np.testing.assert_allclose(law.pmf(counts), table[m], rtol=1e-7, atol=1e-14)
        np.testing.assert_allclose(law.cdf(counts), table[m].cumsum(), atol=1e-7)
        assert law.mean() == pytest.approx(table[m] @ counts, rel=1e-7)
    for j in (1, 4):
        np.testing.assert_allclose(
            forecast.waiting_time(j).cdf(counts), table[:, j:].sum(axis=1), atol=2e-6
        )


@every_prior
def test_discovery_probabilities_agree_with_every_path(prior):
    for abundances in ([1, 1, 3], [2]):
        forecast = predict(prior, abundances)
        computed = [forecast.discovery_probability(3, r) for r in range(8)]
        expected = enumerated_frequencies(prior, abundances, 3)[:8]
        np.testing.assert_allclose(computed, expected, atol=1e-8)
        assert forecast.rare_probability(3, 2) == pytest.approx(expected[:3].sum())


@every_prior
def test_joint_waits_sum_to_the_total_and_factor_into_next_waits(prior):
    forecast = predict(prior, SMALL)
    splits = [w for w in itertools.product(range(1, 6), repeat=3) if sum(w) == 7]
    total = sum(forecast.waits_probability(waits) for waits in splits)
    assert forecast.waiting_time(3).pmf(7) == pytest.approx(total)
    chained = forecast.waits_probability([2, 4]) * forecast.next_wait(2, 6).pmf(3)
    assert forecast.waits_probability([2, 4, 3]) == pytest.approx(chained)


def test_est_quantiles_are_exact(resources):
    sample, prior = library(resources, "aerobic"), PitmanYor(0.669, 46.241)
    table, forecast = stepped_table(prior, sample, 2000), predict(prior, sample)
    for level in (0.005, 0.025, 0.5, 0.975, 0.995):
        assert forecast.new_species(2000).quantile(level) == np.argmax(table[-1].cumsum() >= level)
        for j in (1, 41, 473):
            expected = np.argmax(table[:, j:].sum(axis=1) >= level)
            assert forecast.waiting_time(j).quantile(level) == expected


def test_waits_agree_with_simulation(resources):
    sample, runs = library(resources, "aerobic"), 20_000
    waits = simulated_waits(0.669, 46.241, sample, 21, runs, np.random.default_rng(1))
    law = predict(PitmanYor(0.669, 46.241), sample).waiting_time(21)
    assert abs(waits.mean() - law.mean()) < 4 * waits.std() / math.sqrt(runs)
    grid = np.arange(30, 100)
    assert np.abs((waits[:, None] <= grid).mean(axis=0) - law.cdf(grid)).max() < 1.7 / runs**0.5


@pytest.mark.parametrize("species", [1, 631, 10**6])
def test_mean_wait_is_formula_4_7(resources, species):
    with mpmath.workdps(40):
        alpha, theta = mpmath.mpf("0.656"), mpmath.mpf("155.408")
        ratio = mpmath.rf(631 + theta / alpha, species)
        ratio /= mpmath.rf(631 + (theta - 1) / alpha, species)
        expected = float((theta + 968) * (ratio - 1))
    forecast = predict(PitmanYor(0.656, 155.408), library(resources, "anaerobic"))
    assert forecast.waiting_time(species).mean() == pytest.approx(expected, rel=1e-11)


def test_next_wait_has_mean_4_9_even_where_the_total_has_none():
    forecast = predict(PitmanYor(0.2, 0.1), [3, 1])
    assert forecast.waiting_time(6).mean() == math.inf
    assert forecast.next_wait(5, 30).mean() == pytest.approx((0.1 + 4 + 30 - 1) / (0.1 + 1.4 - 1))
    with pytest.raises(ValueError, match="infinite"):
        forecast.growth_rate(5, 2)


@pytest.mark.parametrize(
    "prior", [PitmanYor(0.6, 2), PitmanYor(0.1, 0.3), PitmanYor(0.05, 0.1), PitmanYor(-0.5, 10)]
)
def test_weights_alone_give_the_closed_form_mean(prior):
    expected = predict(prior, SMALL).waiting_time(3).mean()
    assert predict(disguised(prior), SMALL).waiting_time(3).mean() == pytest.approx(expected, 1e-4)


def test_a_finite_community_may_never_yield_enough():
    sizes = np.array([15, 60])
    likelihoods = np.exp([PitmanYor(-0.3, 0.3 * size).log_weight(31, 12) for size in sizes])
    small = likelihoods[0] / likelihoods.sum()
    prior = PRIORS["two-sizes"]
    for forecast in (predict(prior, SMALL), predict(disguised(prior), SMALL)):
        law = forecast.waiting_time(4)
        assert law.probability_never == pytest.approx(small, abs=1e-5)
        assert law.mean() == law.quantile(1 - small / 2) == math.inf
        assert forecast.waiting_time(49).probability_never == 1
        assert forecast.waiting_time(49).median() == math.inf
    assert predict(prior, SMALL).total_species().pmf(15) == pytest.approx(small)
    assert predict(PitmanYor(-1, 12), SMALL).new_species(100).interval() == (0, 0)


def test_a_billion_individuals_agree_with_the_exact_terms():
    sample = Sample.from_frequencies({1: 10**8, 9: 10**8})
    stable, same = PitmanYor(0.7, 0), NormalizedGeneralizedGamma.stable(0.7)
    for question in (lambda f: f.new_species(10**10), lambda f: f.waiting_time(10**6)):
        quick, exact = question(predict(stable, sample)), question(predict(same, sample))
        np.testing.assert_allclose(quick.interval(), exact.interval(), rtol=1e-6)
        assert quick.mean() == pytest.approx(exact.mean(), rel=1e-6)


def test_fitted_spectrum_is_the_mean_given_the_number_of_species():
    # Five individuals of three species are 10 partitions (3, 1, 1) and 15 partitions (2, 2, 1).
    alpha = 0.3
    weights = np.array([10 * (1 - alpha) * (2 - alpha), 15 * (1 - alpha) ** 2])
    expected = weights @ [[2, 0, 1, 0, 0, 0], [1, 2, 0, 0, 0, 0]] / weights.sum()
    spectrum = predict(PitmanYor(alpha, 1), [3, 1, 1]).fitted_spectrum(6)
    np.testing.assert_allclose(spectrum, expected, atol=1e-8)


def test_impossible_and_oversized_questions_are_refused():
    with pytest.raises(ValueError, match="cannot give 12 species"):
        predict(PitmanYor(-1, 5), SMALL)
    with pytest.raises(ValueError, match="takes a prior"):
        predict(SMALL, PitmanYor(0.5, 1))
    forecast = predict(NormalizedGeneralizedGamma(0.1, 3), SMALL)
    with pytest.raises(ValueError, match="followed for"):
        forecast.new_species(10**13).median()
    with pytest.raises(ValueError, match="followed for"):
        forecast.waiting_time(10**6).median()
