"""Reference values in mpmath, from the sources' formulas and by other routes than the library's."""

import mpmath as mp
import numpy as np
from scipy.optimize import brentq
from scipy.special import gammaln

from gibbs.priors.finite import Gnedin, PoissonMixture
from gibbs.priors.generalized_gamma import NormalizedGeneralizedGamma
from gibbs.priors.mixed_dirichlet import MixedDirichlet
from gibbs.priors.pitman_yor import PitmanYor

precise = mp.workdps(40)


def alternating_coefficient(n, k, alpha, shift=0):
    """C(n, k; α, -shift) / α^k by (2.13), with enough digits to survive its cancellation."""
    with mp.workdps(60 + 4 * k):
        a = mp.mpf(alpha)
        terms = ((-1) ** i * mp.binomial(k, i) * mp.rf(shift - a * i, n) for i in range(k + 1))
        return mp.fsum(terms) / mp.factorial(k) / a**k


@precise
def coefficient(n, k, alpha):
    """C(n, k; α) / α^k: in closed form where there is one, or by Cauchy's integral on a circle."""
    if alpha == -1:
        return mp.binomial(n - 1, k - 1) * mp.factorial(n) / mp.factorial(k)
    if alpha == 0.5:
        return (
            mp.factorial(2 * n - k - 1) / mp.gamma(k) / mp.factorial(n - k) / mp.mpf(4) ** (n - k)
        )

    def log_integrand(s):
        log_w = mp.log(1 - mp.exp(-s))
        return n * s + k * mp.log(-mp.expm1(alpha * log_w) / alpha if alpha else -log_w)

    def slope(s):
        return float(mp.diff(log_integrand, s)) + 0.1

    s = mp.mpf(20 / n if slope(20 / n) > 0 else brentq(slope, 20 / n, 30, rtol=1e-6))
    half = int(7 * mp.sqrt(mp.diff(log_integrand, s, 2)) + 25 / s + 30)
    values = (mp.exp(log_integrand(s + 1j * mp.pi * (j + 0.5) / half)).real for j in range(half))
    return mp.fsum(values) / half * mp.factorial(n) / mp.factorial(k)


@precise
def weight(prior, n, k):
    """V(n, k)."""
    alpha = mp.mpf(prior.alpha)
    if isinstance(prior, PitmanYor):
        theta = -alpha * prior.total_species if alpha < 0 else mp.mpf(prior.theta)
        return _pitman_yor(alpha, theta, n, k)
    if isinstance(prior, Gnedin):
        gamma = mp.mpf(prior.gamma)
        above = mp.gamma(k) * mp.rf(1 - gamma, k - 1) * mp.rf(gamma, n - k)
        return above / mp.gamma(n) / mp.rf(1 + gamma, n - 1)
    if isinstance(prior, NormalizedGeneralizedGamma):
        beta = mp.mpf(prior.beta)

        def log_integrand(x):
            bracket = -mp.expm1(-mp.log1p(x / beta) / alpha)
            return (k - 1) * mp.log(beta + x) + (n - 1) * mp.log(bracket) - x

        return alpha ** (k - 1) / mp.gamma(n) * _integral(log_integrand)
    if isinstance(prior, MixedDirichlet):
        shape, rate = mp.mpf(prior.shape), mp.mpf(prior.shape) / prior.mean
        integral = _integral(lambda x: (k + shape - 1) * mp.log(x) - rate * x - _log_rf(x, n))
        return rate**shape / mp.gamma(shape) * integral
    return _finite_mixture(prior, n, k)


def _pitman_yor(alpha, theta, n, k):
    if alpha < 0:
        product = (-alpha) ** (k - 1) * mp.ff(mp.nint(theta / -alpha) - 1, k - 1)
    else:
        product = alpha ** (k - 1) * mp.rf(theta / alpha + 1, k - 1) if alpha else theta ** (k - 1)
    return product / mp.rf(theta + 1, n - 1)


def _log_rf(x, n):
    return mp.loggamma(x + n) - mp.loggamma(x)


def _integral(log_integrand):
    """∫ over x > 0 of a function with one peak, by Gauss's rule between its level points."""

    def height(y):
        return log_integrand(mp.exp(y)) + y

    mode = brentq(lambda y: float(height(y + mp.mpf(1e-9)) - height(y - mp.mpf(1e-9))), -40, 40)
    top = height(mode)
    levels = [
        brentq(lambda y, drop=drop: float(height(y) - top + drop), mode, end, xtol=1e-7)
        for end in (-150, 45)
        for drop in (0.1, 1, 4, 12, 40)
    ]
    with mp.workdps(30):
        points = sorted([mode, *levels])
        area = mp.quad(
            lambda y: mp.exp(height(y) - top), points, method="gauss-legendre", maxdegree=4
        )
    return area * mp.exp(top)


def _finite_mixture(prior, n, k):
    """The sum over M, term by term; floating point only finds which terms matter."""
    poisson = isinstance(prior, PoissonMixture)

    def log_term(total, number, log, log_gamma):
        a, rate = number(-prior.alpha), number(prior.mean) - 1
        if poisson:
            mass = (total - 1) * log(rate) - rate
        else:
            shape = number(prior.shape)
            mass = log_gamma(total - 1 + shape) - log_gamma(shape)
            mass += (total - 1) * log(rate / (rate + shape)) + shape * log(shape / (rate + shape))
        rising = log_gamma(total * a + n) - log_gamma(total * a + 1)
        return mass - log_gamma(total - k + 1) + (k - 1) * log(a) - rising

    totals = k + np.arange(300_000)
    rough = log_term(totals, float, np.log, gammaln)
    matter = totals[rough > rough.max() - 36]
    assert matter[-1] < totals[-1]
    return mp.fsum(mp.exp(log_term(int(m), mp.mpf, mp.log, mp.loggamma)) for m in matter)


@precise
def count_probability(prior, n, k):
    """P(K_n = k)."""
    return float(weight(prior, n, k) * coefficient(n, k, prior.alpha))


@precise
def new_probability(prior, n, k):
    return float(weight(prior, n + 1, k + 1) / weight(prior, n, k))


def telling_counts(law, n):
    """The likeliest K_n, and the lowest and highest whose probability is above 1e-300."""
    probabilities = law.pmf(np.arange(n + 1))
    above = np.flatnonzero(probabilities > 1e-300)
    return sorted({int(above[0]), int(probabilities.argmax()), int(above[-1])})
