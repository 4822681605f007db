import mpmath
import numpy as np
import pytest
from scipy.special import gammaln

from gibbs.priors.coefficients import log_coefficients
from gibbs.priors.contour import log_scaled_coefficient


@pytest.mark.parametrize("alpha", [-50, -1, 0, 1e-9, 0.669, 0.999])
@pytest.mark.parametrize("shift", [0, 0.01, 5, 640, 1e9])
def test_agrees_with_the_recursion(alpha, shift):
    for m in (0, 1, 2, 7, 150):
        computed = log_scaled_coefficient(m, np.arange(151), alpha, shift) + gammaln(m + 1)
        row = np.append(log_coefficients(m, alpha, shift), np.full(150 - m, -np.inf))
        np.testing.assert_allclose(computed, row, rtol=0, atol=1e-9 if shift > 1 else 1e-5)


@pytest.mark.parametrize(("m", "j", "alpha"), [(10**9, 40, 0.6), (10**30, 7, 0.2), (10**7, 9, -2)])
def test_agrees_with_the_alternating_sum_at_huge_sizes(m, j, alpha):
    with mpmath.workdps(150):
        a = mpmath.mpf(alpha)
        terms = (
            (-1) ** i * mpmath.binomial(j, i) * mpmath.binomial(29.5 - i * a + m, m)
            for i in range(j + 1)
        )
        expected = float(mpmath.log(mpmath.fsum(terms) / a**j / mpmath.factorial(j)))
    assert log_scaled_coefficient(float(m), j, alpha, 30.5)[0] == pytest.approx(expected, abs=1e-8)
