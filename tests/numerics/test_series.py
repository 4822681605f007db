import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import betaln, gammaln, pdtr

from gibbs.numerics.search import first_reaching
from gibbs.numerics.series import SeriesLaw


@pytest.mark.parametrize("rate", [0.01, 3, 400, 1e7])
def test_a_poisson_law_is_summed_from_few_terms(rate):
    asked = []

    def log_pmf(x):
        asked.extend(x)
        return x * math.log(rate) - rate - gammaln(x + 1)

    law = SeriesLaw(log_pmf, 0, 10**9)
    for level in (0.001, 0.5, 0.975):
        x = law.quantile(level)
        assert pdtr(x, rate) >= level
        assert x == 0 or pdtr(x - 1, rate) < level
        assert law.cdf(x) == pytest.approx(pdtr(x, rate), abs=1e-7)
    assert law.mean() == pytest.approx(rate, rel=1e-7)
    assert len(asked) < 1000


@pytest.mark.parametrize(("shape", "mean"), [(3.0, 1.5), (1.2, 6.0), (1.0, math.inf)])
def test_a_power_tail_gives_the_yule_simon_mean(shape, mean):
    law = SeriesLaw(lambda x: math.log(shape) + betaln(x, shape + 1), 1, 10**12, open_ended=True)
    assert law.mean() == pytest.approx(mean, rel=1e-4)


def test_terms_that_are_no_law_are_refused():
    with pytest.raises(ValueError, match="sums to 2"):
        SeriesLaw(lambda x: np.full_like(x, math.log(0.2)), 0, 9).median()


@given(st.integers(0, 10**10), st.floats(0, 1e12), st.sampled_from([np.sign, np.arcsinh, float]))
def test_the_search_finds_the_first_crossing_from_any_guess(root, guess, shape):
    assert first_reaching(lambda x: shape(x - root), 0, 10**11, guess) == root


def test_the_search_reports_no_crossing():
    assert first_reaching(lambda x: -1 / (x + 1), 0, 1e15) == math.inf
