import math
import subprocess
import sys

import numpy as np
import pytest

from gibbs.data.sample import Sample
from gibbs.priors.families import FAMILIES, build_prior
from gibbs.priors.finite import DirichletMixture, Gnedin, PoissonMixture
from gibbs.priors.generalized_gamma import NormalizedGeneralizedGamma as Ngg
from gibbs.priors.pitman_yor import Dirichlet, PitmanYor


def library(resources, name):
    rows = np.loadtxt(resources / f"naegleria_{name}.tsv", skiprows=1, dtype=int)
    return Sample.from_frequencies(dict(rows))


def assert_no_neighbour_is_likelier(prior, sample, step=1e-3):
    best = prior.log_partition_probability(sample)
    for name in prior.ranges:
        for factor in 1 - step, 1 + step:
            moved = prior.parameters | {name: prior.parameters[name] * factor}
            assert type(prior)(**moved).log_partition_probability(sample) < best


@pytest.mark.parametrize(
    ("name", "alpha", "theta", "log_likelihood"),
    [("aerobic", 0.668505, 46.2411, -2927.396428), ("anaerobic", 0.655942, 155.4080, -2408.328853)],
)
def test_pitman_yor_fits_the_est_libraries(resources, name, alpha, theta, log_likelihood):
    sample = library(resources, name)
    fit = PitmanYor.fit(sample)
    assert fit.alpha == pytest.approx(alpha, abs=1e-6)
    assert fit.theta == pytest.approx(theta, abs=2e-4)
    assert fit.log_partition_probability(sample) == pytest.approx(log_likelihood, abs=1e-6)


def test_an_even_sample_is_fitted_on_the_boundary():
    sample = Sample.from_frequencies({8: 10, 10: 30, 13: 10})
    fit = PitmanYor.fit(sample)
    assert fit.alpha == 0
    assert fit.theta == Dirichlet.fit(sample).theta
    assert fit.expected_species(sample.individuals) == pytest.approx(sample.species)
    assert Ngg.fit(sample).log_partition_probability(sample) == pytest.approx(
        fit.log_partition_probability(sample), abs=1e-4
    )


@pytest.mark.parametrize(
    "spectrum",
    [
        {1: 1, 2: 1},
        {1: 10**6, 2: 1},
        {1: 1, 10**9: 1},
        {1: 1000, 10**9: 1},
        {1: 10**8, 2: 2 * 10**7, 3: 10**7, 10: 10**6, 1000: 10**5, 10**6: 700},
    ],
    ids=str,
)
def test_no_fixed_alpha_beats_the_fit(spectrum):
    sample = Sample.from_frequencies(spectrum)
    best = PitmanYor.fit(sample).log_partition_probability(sample)
    for alpha in np.linspace(0, 0.999, 30):
        rival = PitmanYor.fit(sample, alpha=alpha).log_partition_probability(sample)
        assert rival <= best + 1e-13 * sample.individuals


@pytest.mark.parametrize("family", FAMILIES.values())
def test_every_family_fits_to_a_maximum(family):
    truth = PitmanYor(-1, 80) if "mean" in family.ranges else PitmanYor(0.5, 20)
    sample = truth.sample(400, rng=1)
    assert_no_neighbour_is_likelier(family.fit(sample), sample)


@pytest.mark.parametrize("truth", [PitmanYor(0.6, 30), Ngg(0.6, 50)], ids=repr)
def test_fit_recovers_alpha(truth):
    sample = truth.sample(200_000, rng=2)
    fit = type(truth).fit(sample)
    assert abs(fit.alpha - truth.alpha) < 4 * 0.5 / math.sqrt(sample.species)
    assert_no_neighbour_is_likelier(fit, sample)


def test_no_richness_is_given_for_a_sample_that_looks_infinite(resources):
    sample = library(resources, "aerobic")
    with pytest.raises(ValueError, match="no sample shows a limit"):
        PoissonMixture.fit(sample).richness(sample)


def test_held_parameters_stay(resources):
    sample = library(resources, "aerobic")
    free = Ngg.fit(sample)
    assert Ngg.fit(sample, alpha=free.alpha).beta == pytest.approx(free.beta, rel=1e-4)
    stable = Ngg.fit(sample, beta=0)
    assert stable.alpha == pytest.approx(PitmanYor.fit(sample, theta=0).alpha, abs=1e-5)


def test_a_negative_alpha_is_fitted_with_a_whole_number_of_species():
    sample = Sample.from_abundances([1, 1, 1, 2, 3, 3, 7])
    rivals = [PitmanYor(-0.5, 0.5 * total) for total in range(7, 100)]
    best = max(rivals, key=lambda prior: prior.log_partition_probability(sample))
    assert PitmanYor.fit(sample, alpha=-0.5) == best


@pytest.mark.parametrize(
    ("family", "fixed"),
    [
        (Dirichlet, {}),
        (PitmanYor, {"alpha": 0.9}),
        (PitmanYor, {"theta": -0.2}),
        (Ngg, {"alpha": 0.4}),
        (Gnedin, {}),
        (PoissonMixture, {"alpha": -1}),
        (PoissonMixture, {"mean": 30}),
    ],
)
def test_a_parameter_is_solved_for_a_stated_mean(family, fixed):
    prior = family.with_expected_species(12, n=40, **fixed)
    assert prior.species_count(40).mean() == pytest.approx(12, rel=1e-9)
    assert fixed.items() <= prior.parameters.items()


@pytest.mark.parametrize(
    ("ask", "reason"),
    [
        (lambda: PitmanYor.fit(Sample.from_abundances([1, 1, 1])), "seen twice"),
        (lambda: Ngg.fit(Sample.from_abundances([9])), "one species"),
        (lambda: Gnedin.fit(Sample.from_abundances([2, 1]), theta=1), "theta"),
        (
            lambda: DirichletMixture.fit(Sample.from_abundances([2, 1]), probabilities=[1]),
            "impossible",
        ),
        (lambda: PitmanYor.with_expected_species(5, 10), "all but one"),
        (lambda: Dirichlet.with_expected_species(11, 10), "no theta gives"),
        (lambda: Ngg.with_expected_species(2, 50, alpha=0.9), "no beta gives"),
        (lambda: build_prior({"family": "zipf"}), "one of dirichlet"),
        (lambda: build_prior({"family": "ngg", "alpha": 0.5}), "needs beta"),
    ],
)
def test_impossible_requests_are_refused(ask, reason):
    with pytest.raises(ValueError, match=reason):
        ask()


def test_fitting_imports_nothing_heavy():
    program = (
        "import sys, gibbs.priors.families as priors; from gibbs.data.sample import Sample;"
        "priors.PitmanYor.fit(Sample.from_abundances([1, 1, 1, 2, 9]));"
        "assert not {'numba', 'scipy.stats', 'pandas'} & sys.modules.keys()"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
