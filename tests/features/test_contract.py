"""One suite for every feature model, against the thesis's formulas as printed."""

import itertools
import math

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import comb, poch

from gibbs.features.incidence import Incidence
from gibbs.features.models import BetaBernoulli, FeatureMixture, IndianBuffet, MixedBetaBernoulli

MODELS = {
    "one-parameter": IndianBuffet(1.5),
    "two-parameter": IndianBuffet(1.2, theta=3.0),
    "three-parameter": IndianBuffet(2.0, theta=-0.2, alpha=0.6),
    "gamma-mixed": IndianBuffet(1.5, theta=2.0, alpha=0.3, shape=3.0),
    "beta-bernoulli": BetaBernoulli(7, -0.8, 3.0),
    "poisson-mixed": MixedBetaBernoulli(6.0, -1.5, 5.0),
    "geometric-mixed": MixedBetaBernoulli(3.0, -0.5, 2.0, shape=1.0),
    "two-gammas": FeatureMixture([IndianBuffet(g, 1.0, 0.5) for g in (0.5, 3.0)], [1, 2]),
    "three-pools": FeatureMixture([BetaBernoulli(n, -1.0, 3.0) for n in (0, 2, 9)], [1, 1, 2]),
}
COUNTS = np.arange(150)
every_model = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)


def incidence_of(sites, occupancies):
    return Incidence.from_table(np.arange(sites)[:, None] < np.array(occupancies, dtype=int))


def weight(model, sites, species):
    return np.exp(model.log_weight(sites, species))


def printed_buffet(gamma, theta, alpha, n, k):
    rate, total = mp.mpf(1), 0
    for i in range(n):
        total, rate = total + rate, rate * (mp.mpf(alpha) + theta + i) / (mp.mpf(theta) + 1 + i)
    return (gamma / mp.rf(mp.mpf(theta) + 1, n - 1)) ** k / mp.factorial(k) * mp.exp(-gamma * total)


def printed_beta_bernoulli(richness, alpha, theta, n, k):
    absent = mp.rf(mp.mpf(theta) + alpha, n)
    return (
        mp.binomial(richness, k) * (-alpha / absent) ** k * (absent / mp.rf(theta, n)) ** richness
    )


@pytest.mark.parametrize("alpha", [0, 1e-12, 1e-7, 1e-3, 0.5, 0.999])
@pytest.mark.parametrize("theta", [1e-3, 1, 1e6])
def test_buffet_weights_match_2_19(alpha, theta):
    for n, k in [(1, 0), (7, 3), (500, 40)]:
        with mp.workdps(40):
            exact = float(mp.log(printed_buffet(2.5, theta, alpha, n, k)))
        assert IndianBuffet(2.5, theta, alpha).log_weight(n, k) == pytest.approx(exact, rel=1e-10)


@pytest.mark.parametrize(("alpha", "theta"), [(-5, 5.001), (-1e-3, 1), (-0.7, 1e6)])
def test_beta_bernoulli_weights_match_2_20(alpha, theta):
    for n, k in [(1, 0), (7, 3), (10_000, 49), (10**9, 50)]:
        with mp.workdps(40):
            exact = float(mp.log(printed_beta_bernoulli(50, alpha, theta, n, k)))
        assert BetaBernoulli(50, alpha, theta).log_weight(n, k) == pytest.approx(exact, rel=1e-10)


def test_closed_mixtures_match_integrals_over_gamma_and_richness():
    over_gamma = mp.quad(
        lambda g: printed_buffet(g, 2, 0.3, 4, 5) * 4 * g**2 * mp.exp(-2 * g), [0, 2, mp.inf]
    )
    assert weight(MODELS["gamma-mixed"], 4, 5) / float(over_gamma) == pytest.approx(1)
    geometric = sum(printed_beta_bernoulli(n, -0.5, 2, 4, 5) * 0.75**n / 4 for n in range(99))
    assert weight(MODELS["geometric-mixed"], 4, 5) / float(geometric) == pytest.approx(1)
    poisson = sum(
        printed_beta_bernoulli(n, -1.5, 5, 4, 5) * 6**n / mp.factorial(n) for n in range(60)
    )
    assert weight(MODELS["poisson-mixed"], 4, 5) / float(poisson / mp.e**6) == pytest.approx(1)


@every_model
def test_species_count_is_a_law(model):
    law = model.species_count(6)
    assert law.pmf(COUNTS).sum() == pytest.approx(1)
    assert law.pmf(COUNTS) @ COUNTS == pytest.approx(law.mean())
    assert law.cdf(COUNTS) == pytest.approx(np.cumsum(law.pmf(COUNTS)))
    for probability in (0.025, 0.5, 0.975):
        assert law.quantile(probability) == np.searchsorted(law.cdf(COUNTS), probability)
    assert math.isfinite(model.species_count(10**9).median())


@every_model
def test_feature_probabilities_sum_to_the_law_of_the_count(model):
    for k in range(4):
        total = sum(
            comb(3, occupancies).prod()
            * np.exp(model.log_probability(incidence_of(3, occupancies)))
            for occupancies in itertools.product((1, 2, 3), repeat=k)
        )
        assert total == pytest.approx(model.species_count(3).pmf(k))


@every_model
def test_consistency_2_18(model):
    extended = sum(
        comb(2 + new, new)
        * np.exp(model.log_probability(incidence_of(4, [1 + first, 3 + second] + [1] * new)))
        for new, first, second in itertools.product(range(20), (0, 1), (0, 1))
    )
    assert np.log(extended) == pytest.approx(model.log_probability(incidence_of(3, [1, 3])))


def transition(model, n, k, new):
    """(6.12)."""
    factors = (
        comb(k + new, new) * poch(model.theta + model.alpha, n) ** new * (model.theta + n) ** k
    )
    return factors * weight(model, n + 1, k + new) / weight(model, n, k)


@every_model
def test_forecast_is_the_chain_6_12_and_obeys_recursion_6_6(model):
    new = np.arange(30)
    first = transition(model, 3, 2, new)
    assert first.sum() == pytest.approx(1)
    both = np.zeros(60)
    for step in np.flatnonzero(first):
        both[step : step + 30] += first[step] * transition(model, 4, 2 + step, new)
    seen = incidence_of(3, [1, 2])
    assert model.new_species(seen, 2).pmf(new) == pytest.approx(both[:30], abs=1e-10)
    assert model.new_species(seen, 0).pmf(0) == pytest.approx(1)


@every_model
def test_cotransition_follows_from_bayes_rule(model):
    joint = np.array(
        [
            model.species_count(2).pmf(k)
            * model.new_species(incidence_of(2, [1] * k), 5).pmf(4 - k)
            for k in range(5)
        ]
    )
    assert model.cotransition(2, 7, 4).pmf(range(5)) == pytest.approx(joint / joint.sum())


@every_model
def test_sampler_matches_the_law(model):
    rng, runs = np.random.default_rng(1), 250
    tables = [model.sample(3, rng).toarray() for _ in range(runs)]
    sizes = np.array([table.shape[1] for table in tables])
    assert abs(sizes.mean() - model.species_count(3).mean()) < 4 * sizes.std() / runs**0.5
    patterns = np.bincount([1, 2, 4] @ np.hstack(tables), minlength=8)
    occupancy = np.array([pattern.bit_count() for pattern in range(1, 8)])
    shares = poch(1 - model.alpha, occupancy - 1) * poch(model.theta + model.alpha, 3 - occupancy)
    expected = sizes.sum() * shares / shares.sum()
    assert patterns[0] == 0
    assert np.all(np.abs(patterns[1:] - expected) < 4 * np.sqrt(expected))


@given(st.floats(-5, -1e-6) | st.floats(0, 0.999), st.floats(1e-3, 1e6), st.integers(1, 300))
def test_mean_count_is_the_sum_of_the_buffet_rates(alpha, b, sites):
    theta, steps = b - alpha, np.arange(sites - 1)
    model = IndianBuffet(1.0, theta, alpha) if alpha >= 0 else BetaBernoulli(1, alpha, theta)
    ratio = model.species_count(sites).mean() / model.species_count(1).mean()
    assert ratio == pytest.approx(1 + np.cumprod((b + steps) / (theta + 1 + steps)).sum(), rel=1e-7)


@pytest.mark.parametrize(
    "build",
    [
        lambda: IndianBuffet(0),
        lambda: IndianBuffet(math.nan),
        lambda: IndianBuffet(1, theta=0),
        lambda: IndianBuffet(1, alpha=1),
        lambda: IndianBuffet(1, alpha=-0.5),
        lambda: IndianBuffet(1, shape=0),
        lambda: BetaBernoulli(5, 0.1, 1),
        lambda: BetaBernoulli(2.5, -1, 2),
        lambda: MixedBetaBernoulli(-1, -1, 2),
        lambda: FeatureMixture([IndianBuffet(1), IndianBuffet(1, 2)], [1, 1]),
        lambda: FeatureMixture([IndianBuffet(1)], [-1]),
        lambda: BetaBernoulli(1, -1, 2).new_species(incidence_of(2, [1, 1]), 1),
        lambda: IndianBuffet(1).cotransition(5, 5, 1),
        lambda: IndianBuffet(1e6).sample(10**6),
    ],
)
def test_bad_arguments_are_refused(build):
    with pytest.raises(ValueError, match=r"^[^\n]+$"):
        build()
