"""What must hold for every prior."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy.special import gammaln

from gibbs.data.sample import Sample
from gibbs.priors.base import LONGEST_TABLE, GibbsPrior
from gibbs.priors.custom import CustomPrior, TiltedStable
from gibbs.priors.families import FAMILIES
from gibbs.priors.finite import (
    DirichletMixture,
    GeometricMixture,
    Gnedin,
    NegativeBinomialMixture,
    PoissonMixture,
)
from gibbs.priors.generalized_gamma import NormalizedGeneralizedGamma
from gibbs.priors.mixed_dirichlet import MixedDirichlet
from gibbs.priors.pitman_yor import Dirichlet, PitmanYor
from gibbs.priors.sufficientness import classify_rule
from gibbs.priors.urn import Urn

BUILT_IN = [
    Dirichlet(2.5),
    MixedDirichlet(3.0, shape=0.7),
    PitmanYor(0.6, 1.5),
    PitmanYor(0.4, -0.3),
    PitmanYor(0.5, 0.0),
    PitmanYor(-0.7, 2.8),
    NormalizedGeneralizedGamma(0.3, 4.0),
    NormalizedGeneralizedGamma.stable(0.7),
    NormalizedGeneralizedGamma.inverse_gaussian(0.5),
    Gnedin(0.4),
    PoissonMixture(-2.0, 6.0),
    GeometricMixture(-1.0, 40.0),
    NegativeBinomialMixture(-0.5, 8.0, shape=0.6),
    DirichletMixture(-1.5, [0.1, 0.0, 0.5, 0.0, 0.4]),
]
CUSTOM = CustomPrior(0, lambda n, k: k * math.log(3) + math.lgamma(3) - math.lgamma(3 + n))
TILTED = TiltedStable(0.4, lambda log_t: -2 * np.logaddexp(0, log_t))


def name(prior):
    return "-".join([type(prior).__name__, *map(str, prior.parameters.values())])


every_prior = pytest.mark.parametrize("prior", [*BUILT_IN, CUSTOM, TILTED], ids=name)
every_built_in = pytest.mark.parametrize("prior", BUILT_IN, ids=name)


def set_partitions(n):
    """Each partition of n draws, as labels in order of appearance."""
    found = [(0,)]
    for _ in range(n - 1):
        found = [(*labels, new) for labels in found for new in range(max(labels) + 2)]
    return found


def partition_probabilities(prior, n):
    by_sizes = {}
    for labels in set_partitions(n):
        sizes = tuple(sorted(np.bincount(labels)))
        if sizes not in by_sizes:
            by_sizes[sizes] = prior.log_partition_probability(Sample.from_abundances(sizes))
        yield labels, math.exp(by_sizes[sizes])


def test_every_family_is_under_contract():
    assert set(FAMILIES.values()) <= {type(prior) for prior in BUILT_IN}


@every_prior
def test_weights_start_at_one_and_obey_the_recursion(prior):
    n, k = np.array([1, 2, 2, 9, 9, 9, 300, 300, 300]), np.array([1, 1, 2, 1, 4, 9, 2, 100, 300])
    stay = prior.log_weight(n + 1, k) + np.log(n - k * prior.alpha)
    both = np.logaddexp(stay, prior.log_weight(n + 1, k + 1))
    assert prior.log_weight(1, 1) == pytest.approx(0, abs=1e-12)
    assert prior.log_weight(n, k) == pytest.approx(both, abs=1e-10)


@every_prior
def test_weights_broadcast_and_vanish_off_the_triangle(prior):
    table = prior.log_weight([[0], [2]], [0, 1, 3])
    assert table.tolist() == [[0, -np.inf, -np.inf], [-np.inf, prior.log_weight(2, 1), -np.inf]]
    assert prior.new_probability(0, 0) == 1
    with pytest.raises(ValueError, match="whole"):
        prior.log_weight(2.5, 1)


@every_prior
def test_law_of_species_count_matches_enumeration(prior):
    enumerated = np.zeros(8)
    for labels, probability in partition_probabilities(prior, 7):
        enumerated[max(labels) + 1] += probability
    assert enumerated.sum() == pytest.approx(1, abs=1e-11)
    assert prior.species_count(7).pmf(np.arange(8)) == pytest.approx(enumerated, rel=1e-11)


@every_prior
def test_law_sums_to_one_and_has_the_stated_mean(prior):
    law = prior.species_count(80)
    assert law.pmf(np.arange(81)).sum() == pytest.approx(1, abs=1e-11)
    assert prior.expected_species(80) == pytest.approx(law.mean(), rel=1e-11)
    assert prior.expected_species(0) == 0


@every_prior
def test_predictive_rule_is_a_ratio_of_partition_probabilities(prior):
    def log_probability(sizes):
        return prior.log_partition_probability(Sample.from_abundances(sizes))

    after = np.array([log_probability(sizes) for sizes in ([5, 1], [4, 2], [4, 1, 1])])
    ratios = np.exp(after - log_probability([4, 1]))
    assert prior.predictive([4, 1]) == pytest.approx(ratios, rel=1e-11)


@every_built_in
def test_direct_ratios_match_the_generic_path(prior):
    n, k = np.array([1.0, 5, 40, 900]), np.array([1.0, 3, 2, 4])
    assert prior.new_probability(n, k) == pytest.approx(GibbsPrior._new_probability(prior, n, k))
    assert prior.repeat_weight(n, k) == pytest.approx(GibbsPrior._repeat_weight(prior, n, k))


@pytest.mark.parametrize("prior", [*BUILT_IN, CUSTOM], ids=name)
def test_sampler_matches_the_law_of_partitions(prior):
    runs, rng = 800, np.random.default_rng(1)
    seen = Counter(tuple(prior.sample_labels(4, rng)) for _ in range(runs))
    for labels, probability in partition_probabilities(prior, 4):
        assert abs(seen[labels] - runs * probability) <= 4.5 * math.sqrt(runs * probability)


@every_built_in
def test_long_samples_have_the_right_species_and_singletons(prior):
    n, runs, rng = 500, 80, np.random.default_rng(2)
    samples = [prior.sample(n, rng) for _ in range(runs)]
    law, k = prior.species_count(n), np.arange(n + 1)
    ranks = [law.cdf(s.species) - rng.random() * law.pmf(s.species) for s in samples]
    assert abs(np.mean(ranks) - 0.5) < 4 / math.sqrt(12 * runs)
    # By exchangeability, each draw is a singleton as often as the last draw is new.
    expected = n * prior.species_count(n - 1).pmf(k) @ prior.new_probability(n - 1, k)
    singletons = [s.singletons for s in samples]
    assert abs(np.mean(singletons) - expected) < 4 * math.sqrt(
        (np.var(singletons) + expected) / runs
    )


@every_prior
def test_urn_draws_with_the_predictive_chances(prior):
    urn, rng, labels = Urn(prior), np.random.default_rng(3), [0]
    for _ in range(6):
        labels.append(urn.draw(rng))
        weights = np.array([*urn.colours, urn.black])
        assert weights / weights.sum() == pytest.approx(prior.predictive(np.bincount(labels)))


@every_prior
def test_checker_recovers_alpha(prior):
    assert classify_rule(prior.predictive, draws=4).alpha == pytest.approx(prior.alpha)


@every_built_in
def test_rule_sums_to_one_at_a_billion_draws(prior):
    n, k = 10**9, np.array([1, 3, 10**4, 10**8, 10**9])
    k = k[np.isfinite(prior.log_weight(n, k))]
    total = prior.new_probability(n, k) + (n - k * prior.alpha) * prior.repeat_weight(n, k)
    assert len(k) >= 2
    assert total == pytest.approx(1, abs=1e-9)


@pytest.mark.parametrize("prior", BUILT_IN[1:14:4], ids=name)
def test_untabulated_law_continues_the_table(prior):
    k = np.arange(LONGEST_TABLE + 2)
    before = prior.species_count(LONGEST_TABLE).pmf(k)
    moving = np.zeros(len(k))
    moving[before > 1e-20] = prior.new_probability(LONGEST_TABLE, k[before > 1e-20])
    after = before * (1 - moving) + np.roll(before * moving, 1)
    law = prior.species_count(LONGEST_TABLE + 1)
    assert law.cdf(k) == pytest.approx(np.cumsum(after), abs=1e-7)
    assert law.mean() == pytest.approx(k @ after, rel=1e-7)
    assert law.pmf(after.argmax()) == pytest.approx(after.max(), rel=1e-9)


@every_built_in
def test_parameters_rebuild_the_prior(prior):
    listed = {"probabilities": prior.probabilities} if isinstance(prior, DirichletMixture) else {}
    assert type(prior)(**prior.parameters, **listed).log_weight(9, 3) == prior.log_weight(9, 3)


@pytest.mark.parametrize(("alpha", "theta"), [(0.3, 2.0), (0.8, 5.0)])
def test_pitman_yor_is_a_gamma_mixture_of_ngg(alpha, theta):
    n, k = np.array([2, 12, 40]), np.array([1, 5, 30])
    log_betas, step = np.linspace(-5, 4.5, 64, retstep=True)
    masses = step * np.exp(theta / alpha * log_betas - np.exp(log_betas) - gammaln(theta / alpha))
    weights = [NormalizedGeneralizedGamma(alpha, b).log_weight(n, k) for b in np.exp(log_betas)]
    mixed = np.log(masses @ np.exp(weights))
    assert mixed == pytest.approx(PitmanYor(alpha, theta).log_weight(n, k), abs=1e-9)


@pytest.mark.parametrize(
    ("ask", "reason"),
    [
        (lambda: PitmanYor(1, 1), "alpha must lie"),
        (lambda: PitmanYor(0.5, -0.5), "theta must lie"),
        (lambda: PitmanYor(-2, 3), "multiple of 2"),
        (lambda: Dirichlet(math.nan), "theta must lie"),
        (lambda: NormalizedGeneralizedGamma(0, 1), "alpha must lie"),
        (lambda: NormalizedGeneralizedGamma(0.5, -1), "beta must lie"),
        (lambda: Gnedin(1), "gamma must lie"),
        (lambda: PoissonMixture(0.5, 3), "alpha must lie"),
        (lambda: GeometricMixture(-1, 1), "mean must lie"),
        (lambda: MixedDirichlet(1, shape=0), "shape must lie"),
        (lambda: DirichletMixture(-1, [0.5, 0.2]), "sum to 1"),
        (lambda: Dirichlet(1).species_count(10**11), "limited to"),
        (lambda: Dirichlet(1).sample(10**9), "at most"),
        (lambda: Dirichlet(1).predictive([2, 0]), "from 1"),
    ],
)
def test_bad_input_is_refused(ask, reason):
    with pytest.raises(ValueError, match=reason):
        ask()
