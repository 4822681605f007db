"""Agreement with mpmath and with published values."""

import math

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from priors import exact

from gibbs.priors.coefficients import log_coefficient, log_coefficients
from gibbs.priors.finite import GeometricMixture, Gnedin, NegativeBinomialMixture, PoissonMixture
from gibbs.priors.generalized_gamma import NormalizedGeneralizedGamma as Ngg
from gibbs.priors.mixed_dirichlet import MixedDirichlet
from gibbs.priors.pitman_yor import Dirichlet, PitmanYor


def close(value, rel=1e-9):
    return pytest.approx(value, rel=rel, abs=0)


def test_reference_values():
    assert PitmanYor(0.8, 1.2).species_count(500).pmf(10) == close(2.562372640654e-5, 1e-11)
    assert Dirichlet(1.2).species_count(500).pmf(10) == close(0.098444873939174, 1e-11)
    assert Ngg(0.8, 1.2).species_count(500).pmf(10) == close(8.98461803761e-11, 1e-11)
    assert Ngg(0.67, 70).log_weight(959, 473) == pytest.approx(-3354.807964655, abs=1e-9)
    assert Ngg(0.67, 70).new_probability(959, 473) == pytest.approx(0.36196292317, abs=1e-11)
    assert Ngg(0.7353, 1).expected_species(50) == pytest.approx(25.001986, abs=1e-6)
    assert Ngg(0.25, 48.4185).expected_species(50) == pytest.approx(25.000398, abs=1e-6)


@pytest.mark.parametrize("alpha", [-1e6, -5, -0.3, 1e-3, 0.6, 0.999])
@pytest.mark.parametrize("shift", [0, 0.4, 700.5])
def test_coefficients_match_the_alternating_sum(alpha, shift):
    n, ks = 150, [1, 2, 9, 40]
    truth = [float(mp.log(exact.alternating_coefficient(n, k, alpha, shift))) for k in ks]
    assert log_coefficients(n, alpha, shift)[ks] == pytest.approx(truth, abs=1e-11)
    assert log_coefficients(n, alpha, shift, most=40)[ks] == pytest.approx(truth, abs=1e-11)


def test_coefficients_at_zero_are_stirling_numbers():
    assert np.exp(log_coefficients(5, 0.0)) == pytest.approx([0, 24, 50, 35, 10, 1])
    assert np.exp(log_coefficients(3, 0.0, shift=2)) == pytest.approx([24, 26, 9, 1])


@pytest.mark.parametrize("alpha", [-1e4, -5, -0.3, 0, 0.01, 0.75, 0.999])
def test_contour_integral_matches_the_recursion(alpha):
    n = 3000
    steps = np.geomspace(1, n, 25).round()
    k = np.unique([steps, n + 1 - steps])
    recursion = log_coefficients(n, alpha)[k.astype(int)]
    assert log_coefficient(n, k, alpha) == pytest.approx(recursion, abs=3e-10 / min(1 - alpha, 1))


def test_ngg_matches_the_alternating_sum():
    alpha, beta, n, k = 0.4, 2.5, 25, 7
    with mp.workdps(80):
        a, b = mp.mpf(alpha), mp.mpf(beta)
        terms = (
            (-1) ** i * mp.binomial(n - 1, i) * b ** (i / a) * mp.gammainc(k - i / a, b)
            for i in range(n)
        )
        truth = float(mp.log(mp.exp(b) * a ** (k - 1) / mp.gamma(n) * mp.fsum(terms)))
    assert Ngg(alpha, beta).log_weight(n, k) == pytest.approx(truth, abs=1e-12)


@pytest.mark.parametrize(
    "prior",
    [
        PitmanYor(0.5, 1e-3),
        PitmanYor(-1, 1e6),
        PitmanYor(-5, 1e6),
        PitmanYor(0.999, 1e6),
        Dirichlet(1e6),
        Ngg(0.5, 1e-3),
        Ngg(0.999, 1e6),
        Gnedin(0.5),
        PoissonMixture(-1, 100),
        GeometricMixture(-1, 3),
    ],
    ids=repr,
)
def test_law_at_ten_thousand_draws_from_tail_to_tail(prior):
    n = 10_000
    law = prior.species_count(n)
    for k in exact.telling_counts(law, n):
        assert law.pmf(k) == close(exact.count_probability(prior, n, k))


@pytest.mark.parametrize(
    ("prior", "n", "k"),
    [
        (Ngg(1e-3, 1e-3), 10_000, 1),
        (Ngg(0.25, 1e6), 2, 1),
        (Ngg(0.67, 70), 10**9, 5 * 10**6),
        (Ngg(0.999, 1e-3), 10**9, 10**9),
        (Ngg(0.1, 1e6), 10**9, 3),
        (PitmanYor(0.669, 46.241), 10**9, 5 * 10**6),
        (PitmanYor(1e-12, 1e6), 10**9, 7 * 10**6),
        (MixedDirichlet(50), 10**9, 900),
        (Gnedin(0.2), 10**9, 10**5),
        (NegativeBinomialMixture(-0.3, 500), 10**9, 400),
        # Here the terms of the sum over M have two peaks.
        (PoissonMixture(-5, 3e4), 10_000, 1100),
    ],
    ids=repr,
)
def test_weights_and_ratios_at_the_extremes(prior, n, k):
    truth = float(mp.log(exact.weight(prior, n, k)))
    assert prior.log_weight(n, k) == pytest.approx(truth, rel=1e-14, abs=1e-10 + n * 5e-15)
    assert prior.new_probability(n, k) == close(
        exact.new_probability(prior, n, k), 1e-9 + n * 1e-15
    )


@pytest.mark.parametrize("prior", [PitmanYor(0.5, 10), Dirichlet(3), PitmanYor(-1, 1e9)], ids=repr)
def test_law_at_a_billion_draws(prior):
    law = prior.species_count(10**9)
    assert law.mean() == close(prior.expected_species(10**9), 1e-6)
    if prior.alpha:
        k = int(law.median())
        assert law.pmf(k) == close(exact.count_probability(prior, 10**9, k), 3e-5)


@given(alpha=st.floats(1e-3, 0.999), log_beta=st.floats(-3, 6), n=st.integers(1, 600))
def test_ngg_laws_sum_to_one(alpha, log_beta, n):
    assert Ngg(alpha, 10**log_beta).species_count(n).pmf(np.arange(n + 1)).sum() == close(1)


@given(alpha=st.floats(-5, -1e-3), log_mean=st.floats(1e-3, 6), n=st.integers(1, 400))
def test_poisson_mixture_laws_sum_to_one(alpha, log_mean, n):
    law = PoissonMixture(alpha, 10**log_mean).species_count(n)
    assert law.pmf(np.arange(n + 1)).sum() == close(1)


@given(log_alpha=st.floats(-20, -1e-3), log_theta=st.floats(-3, 6), n=st.integers(1, 10**9))
def test_pitman_yor_mean(log_alpha, log_theta, n):
    alpha, theta = math.pow(10, log_alpha), math.pow(10, log_theta)
    with mp.workdps(70):
        a, t = mp.mpf(alpha), mp.mpf(theta)
        truth = float(t / a * (mp.rf(t + a, n) / mp.rf(t, n) - 1))
    assert PitmanYor(alpha, theta).expected_species(n) == close(truth)
