"""What is particular to one family: shares, richness, and users' own priors."""

import math

import numpy as np
import pytest
from scipy.special import gammaln, xlogy

from gibbs.data.sample import Sample
from gibbs.priors.custom import CustomPrior, TiltedStable
from gibbs.priors.finite import DirichletMixture, GeometricMixture, Gnedin, PoissonMixture
from gibbs.priors.generalized_gamma import NormalizedGeneralizedGamma as Ngg
from gibbs.priors.mixed_dirichlet import MixedDirichlet
from gibbs.priors.pitman_yor import Dirichlet, PitmanYor

SAMPLE = Sample.from_abundances([1, 1, 2, 3, 9])
N, K = np.array([1, 2, 2, 50, 50, 1000, 1000]), np.array([1, 1, 2, 1, 20, 400, 1000])
TOTALS = np.arange(1, 4001)
GNEDIN_MASSES = 0.4 * np.exp(gammaln(TOTALS - 0.4) - gammaln(0.6) - gammaln(TOTALS + 1))
POISSON_MASSES = np.exp(xlogy(TOTALS - 1, 29) - 29 - gammaln(TOTALS))
GEOMETRIC_MASSES = 0.02 * 0.98 ** (TOTALS - 1)


def assert_mean(draws, expected):
    error = np.std(draws, axis=0) / math.sqrt(len(draws))
    assert (np.abs(np.mean(draws, axis=0) - expected) < 4 * error).all()


@pytest.mark.parametrize("prior", [PitmanYor(0.3, 2), Dirichlet(4), PitmanYor(-2, 10)], ids=repr)
def test_sticks_give_the_chance_of_a_tie(prior):
    rng = np.random.default_rng(1)
    shares = np.array([prior.stick_breaking(150, rng) for _ in range(1500)])
    tie = prior.species_count(2).pmf(1)
    assert_mean(shares[:, 0], tie)
    assert_mean((shares**2).sum(axis=1), tie)


def test_a_finite_population_uses_up_the_stick():
    shares = PitmanYor(-0.1, 0.3).stick_breaking(10, rng=1)
    assert len(shares) == 3
    assert shares.sum() == pytest.approx(1)
    posterior = PitmanYor(-1, 5).posterior_shares(SAMPLE, 10, rng=1)
    assert posterior.seen.sum() == pytest.approx(1)
    assert len(posterior.unseen) == 0


def test_posterior_shares_give_the_predictive_rule():
    prior, rng = PitmanYor(0.3, 2), np.random.default_rng(2)
    draws = [prior.posterior_shares(SAMPLE, 100, rng) for _ in range(1500)]
    chances = prior.predictive(SAMPLE.abundances())
    assert_mean([draw.seen for draw in draws], chances[:-1])
    new_twice = chances[-1] * prior.predictive([*SAMPLE.abundances(), 1])[-2]
    assert_mean([(draw.unseen**2).sum() for draw in draws], new_twice)


def test_special_cases_coincide():
    stable = PitmanYor(0.7, 0).log_weight(N, K)
    assert Ngg.stable(0.7).log_weight(N, K) == pytest.approx(stable, abs=1e-10)
    dirichlet = Dirichlet(3).log_weight(N[:4], K[:4])
    assert Ngg(1e-8, 3e8).log_weight(N[:4], K[:4]) == pytest.approx(dirichlet, abs=1e-5)
    assert MixedDirichlet(3, 9e5).log_weight(N[:4], K[:4]) == pytest.approx(dirichlet, abs=1e-3)


@pytest.mark.parametrize(
    ("prior", "masses"),
    [
        (Gnedin(0.4), GNEDIN_MASSES),
        (PoissonMixture(-0.5, 30), POISSON_MASSES),
        (GeometricMixture(-0.2, 50), GEOMETRIC_MASSES),
        (DirichletMixture(-0.2, GEOMETRIC_MASSES), GEOMETRIC_MASSES),
    ],
    ids=["gnedin", "poisson", "geometric", "listed"],
)
def test_weights_and_richness_follow_from_bayes_rule(prior, masses):
    n, k, a = SAMPLE.individuals, SAMPLE.species, -prior.alpha
    above = np.prod([a * np.maximum(TOTALS - i, 0) for i in range(k)], axis=0)
    joint = masses * above / np.prod([a * TOTALS + i for i in range(n)], axis=0)
    posterior, law = joint / joint.sum(), prior.richness(SAMPLE)
    assert prior.log_weight(n, k) == pytest.approx(math.log(joint.sum()), abs=1e-11)
    assert law.pmf(TOTALS) == pytest.approx(posterior, rel=1e-10, abs=1e-280)
    assert law.cdf(TOTALS) == pytest.approx(np.cumsum(posterior), abs=2e-8)
    assert law.mean() == pytest.approx(TOTALS @ posterior, rel=1e-7)


@pytest.mark.parametrize("prior", [Gnedin(0.3), GeometricMixture(-1, 1e12)], ids=repr)
def test_richness_of_a_huge_sample_is_centred_on_its_equation(prior):
    sample = Sample.from_frequencies({1: 10**8, 9: 10**8})
    n, k = sample.individuals, sample.species
    lower, upper = prior.richness(sample).interval()
    # With α = -1, M species show nM / (n + M) on average.
    assert lower < n * k / (n - k) < upper < 1.001 * lower


def test_richness_is_refused_where_it_has_no_meaning():
    assert PitmanYor(-1, 8).richness(SAMPLE).interval() == (8, 8)
    with pytest.raises(ValueError, match="infinitely many"):
        Dirichlet(1).richness(SAMPLE)
    with pytest.raises(ValueError, match="does not allow"):
        PitmanYor(-1, 4).richness(SAMPLE)
    with pytest.raises(ValueError, match="seen twice"):
        Gnedin(0.5).richness(Sample.from_abundances([1, 1]))


@pytest.mark.parametrize("alpha", [0.1, 0.5, 0.999])
def test_tiltings_give_pitman_yor_and_ngg(alpha):
    power = TiltedStable(alpha, lambda log_t: -7 * log_t)
    assert power.log_weight(N, K) == pytest.approx(PitmanYor(alpha, 7).log_weight(N, K), abs=1e-9)
    decay = TiltedStable(alpha, lambda log_t: -(70 ** (1 / alpha)) * np.exp(log_t))
    assert decay.log_weight(N, K) == pytest.approx(Ngg(alpha, 70).log_weight(N, K), abs=1e-9)


@pytest.mark.parametrize(
    ("ask", "reason"),
    [
        (lambda: CustomPrior(0, lambda n, k: -1.0), r"V\(1, 1\)"),
        (lambda: CustomPrior(0.2, PitmanYor(0.5, 1).log_weight), "break"),
        (lambda: CustomPrior(0, lambda n, k: math.nan), "NaN"),
        (lambda: TiltedStable(0.5, lambda log_t: log_t), "finite integral"),
        (lambda: TiltedStable(0.5, lambda log_t: np.full(log_t.shape, -np.inf)), "h "),
        (lambda: TiltedStable(0.5, lambda log_t: np.where(log_t < 0, 0, -np.inf)), "smooth"),
    ],
)
def test_a_users_mistake_is_named(ask, reason):
    with pytest.raises(ValueError, match=reason):
        ask()
