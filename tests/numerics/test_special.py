import itertools

import mpmath
import pytest

from gibbs.numerics.special import log_rising, log_rising_ratio, rising_growth

STARTS = [1e-3, 0.7, 15.9, 46.2, 1e6, 1e12]
LENGTHS = [1, 7, 1e4, 1e9]


def exact(start, length):
    return mpmath.loggamma(mpmath.mpf(start) + length) - mpmath.loggamma(start)


@pytest.mark.parametrize(("start", "length"), list(itertools.product(STARTS, [0.3, *LENGTHS])))
def test_log_rising_matches_mpmath(start, length):
    with mpmath.workdps(60):
        assert log_rising(start, length) == pytest.approx(float(exact(start, length)), rel=1e-13)


@pytest.mark.parametrize("shift", [-5e-4, -1e-13, 1e-30, 1e-9, 1e-6, 2e-4, 0.669, 300.0])
def test_log_rising_ratio_keeps_its_digits_near_zero(shift):
    for start, length in itertools.product(STARTS, LENGTHS):
        with mpmath.workdps(90):
            expected = float(exact(mpmath.mpf(start) + shift, length) - exact(start, length))
        assert log_rising_ratio(start, shift, length) == pytest.approx(expected, rel=1e-10, abs=0)


def test_growth_without_a_shift_is_a_harmonic_sum():
    for start, length in itertools.product(STARTS, LENGTHS):
        with mpmath.workdps(60):
            expected = float(mpmath.digamma(mpmath.mpf(start) + length) - mpmath.digamma(start))
        assert rising_growth(start, 0, length) == pytest.approx(expected, rel=1e-12, abs=0)
