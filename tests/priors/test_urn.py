"""The urn and the sufficientness postulates of thesis chapter 3."""

import math

import numpy as np
import pytest

from gibbs.priors.finite import Gnedin, PoissonMixture
from gibbs.priors.generalized_gamma import NormalizedGeneralizedGamma as Ngg
from gibbs.priors.mixed_dirichlet import MixedDirichlet
from gibbs.priors.pitman_yor import Dirichlet, PitmanYor
from gibbs.priors.sufficientness import classify_rule
from gibbs.priors.urn import Urn


@pytest.mark.parametrize(
    "prior", [Ngg(0.5, 2), PoissonMixture(-1, 30), PitmanYor(0.3, 2)], ids=repr
)
def test_updates_are_those_printed(prior):
    def v(n, k):
        return math.exp(prior.log_weight(n, k))

    urn, rng, kinds = Urn(prior), np.random.default_rng(2), set()
    assert urn.black == pytest.approx(v(2, 2) / v(2, 1))
    for i in range(1, 25):
        k, before = len(urn.colours), [*urn.colours, 0.0]
        unit = urn.black * v(i + 1, k) / v(i + 1, k + 1)
        colour = urn.draw(rng)
        new = colour == k
        kinds.add(new)
        assert urn.colours[colour] - before[colour] == pytest.approx(unit * (1 - new * prior.alpha))
        assert urn.black == pytest.approx(unit * v(i + 2, k + new + 1) / v(i + 2, k + new))
    assert kinds == {True, False}


def test_urn_finds_as_many_species_as_the_law_says():
    prior, rng, counts = PitmanYor(0.5, 1), np.random.default_rng(5), []
    for _ in range(300):
        urn = Urn(prior)
        counts.append(1 + max(urn.draw(rng) for _ in range(9)))
    assert abs(np.mean(counts) - prior.expected_species(10)) < 4 * np.std(counts) / math.sqrt(300)


@pytest.mark.parametrize(
    ("prior", "family", "theta"),
    [
        (Dirichlet(3), "dirichlet", 3),
        (PitmanYor(0.4, -0.1), "pitman-yor", -0.1),
        (PitmanYor(-2, 6), "pitman-yor", 6),
        (Ngg.stable(0.5), "pitman-yor", 0),
        (Ngg(0.5, 1), "gibbs", None),
        (MixedDirichlet(3), "gibbs", None),
        (Gnedin(0.5), "gibbs", None),
    ],
    ids=repr,
)
def test_each_family_is_recognised(prior, family, theta):
    verdict = classify_rule(prior.predictive, draws=6)
    assert verdict.family == family
    assert (verdict.alpha, verdict.theta) == pytest.approx((prior.alpha, theta), abs=1e-9)


def proportional(weights):
    return lambda sample: np.divide(weights(sample), sum(weights(sample)))


def either_of_two_priors(sample):
    """An exchangeable rule that is not of Gibbs type: a mixture over α."""
    priors, blocks = [PitmanYor(0.1, 1), PitmanYor(0.8, 1)], np.array(sample)
    return sum(
        math.exp(prior.log_weight(sum(sample), len(sample)))
        * math.prod(math.gamma(r - prior.alpha) / math.gamma(1 - prior.alpha) for r in blocks)
        * prior.predictive(sample)
        for prior in priors
    )


@pytest.mark.parametrize(
    ("weights", "reason"),
    [
        (lambda s: [*s, len(s)], "not exchangeable"),
        (lambda s: [*s, 1 + s.count(1)], "more than n and k"),
        (lambda s: [*(np.square(s) / np.square(s).sum()), 1], "not as n_i - α"),
        (lambda s: [*np.ones(len(s)), 1], "no α"),
        (lambda s: [*s, 0], "never"),
        (either_of_two_priors, "at "),
    ],
)
def test_other_rules_are_told_apart(weights, reason):
    verdict = classify_rule(proportional(weights), draws=5)
    assert verdict.family == "none"
    assert reason in verdict.reason


def test_a_rule_must_give_probabilities():
    with pytest.raises(ValueError, match="2 probabilities"):
        classify_rule(lambda sample: [0.5, 0.6])
    with pytest.raises(ValueError, match="at most"):
        classify_rule(Dirichlet(1).predictive, draws=40)
