from dataclasses import replace

import numpy as np
import pytest

from gibbs.features.fitting import fit_features, fit_shape
from gibbs.features.incidence import Incidence
from gibbs.features.models import BetaBernoulli, FeatureMixture, IndianBuffet, MixedBetaBernoulli

CASES = [
    ("indian-buffet-1", None, IndianBuffet(500.0), ["gamma"]),
    ("indian-buffet-2", None, IndianBuffet(200.0, 6.0), ["gamma", "theta"]),
    ("indian-buffet-3", None, IndianBuffet(150.0, 3.0, 0.5), ["gamma", "theta", "alpha"]),
    ("indian-buffet-3", 50.0, IndianBuffet(150.0, 3.0, 0.5, 50.0), ["gamma", "theta", "alpha"]),
    ("beta-bernoulli", None, BetaBernoulli(3000, -0.8, 9.0), ["richness", "theta", "alpha"]),
    ("beta-bernoulli", 50.0, MixedBetaBernoulli(3e3, -0.8, 9.0, 50.0), ["mean_richness", "alpha"]),
    ("gibbs", None, MixedBetaBernoulli(3e3, -0.8, 9.0), ["mean_richness", "theta", "alpha"]),
    ("gibbs", None, IndianBuffet(150.0, 3.0, 0.5), ["gamma", "theta", "alpha"]),
]


@pytest.mark.parametrize(("family", "shape", "truth", "free"), CASES)
def test_fit_is_a_maximum_that_the_truth_nearly_reaches(family, shape, truth, free):
    incidence = Incidence.from_table(truth.sample(40, rng=2))
    fitted = fit_features(incidence, family, shape)
    best = fitted.log_probability(incidence)
    assert type(fitted) is type(truth)
    # Twice the gap is chi-squared on at most 3 degrees of freedom, so under 21 all but 1 in 10,000.
    assert 0 <= 2 * (best - truth.log_probability(incidence)) < 21
    for name in free:
        value = getattr(fitted, name)
        for moved in (
            (value - 1, value + 1) if name == "richness" else (value * 0.999, value * 1.001)
        ):
            assert replace(fitted, **{name: moved}).log_probability(incidence) < best


def test_shape_is_fitted_under_any_mixing_law():
    def build(alpha, theta):
        return FeatureMixture([BetaBernoulli(n, alpha, theta) for n in (100, 900, 2000)], [1, 1, 1])

    incidence = Incidence.from_table(BetaBernoulli(900, -0.8, 9.0).sample(30, rng=3))
    best = fit_shape(incidence, "beta-bernoulli", build).log_probability(incidence)
    assert 0 <= 2 * (best - build(-0.8, 9.0).log_probability(incidence)) < 18


def test_fits_that_do_not_exist_are_refused(plots):
    with pytest.raises(ValueError, match="no finite richness"):
        fit_features(Incidence.from_table(plots["canal_plots"].counts), "beta-bernoulli")
    for table in (np.eye(4), np.ones((4, 4))):
        with pytest.raises(ValueError, match="no maximum"):
            fit_features(Incidence.from_table(table))
    with pytest.raises(ValueError, match="unknown feature family"):
        fit_features(Incidence.from_table(np.eye(4)), "buffet")
