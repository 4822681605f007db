"""The maximum (4.10), from roots of the score. Its cost follows the distinct frequencies, not n."""

import math

import scipy
from scipy.special import digamma

from gibbs.data.sample import Sample


def best_parameters(sample: Sample) -> tuple[float, float]:
    """The likeliest (α, θ) with α ≥ 0, for a sample with 1 < k < n."""
    n, k = sample.individuals, sample.species

    def profile_score(alpha: float) -> float:
        theta = best_theta(alpha, n, k)
        blocks = (digamma(sample.frequencies - alpha) - digamma(1 - alpha)) @ sample.counts
        return _weighted_sum(theta, alpha, k - 1) - blocks

    alpha = 0.0
    if profile_score(0.0) > 0:
        alpha = scipy.optimize.brentq(profile_score, 0.0, 1 - 2**-52, xtol=1e-14)
    return alpha, best_theta(alpha, n, k)


def best_theta(alpha: float, n: int, k: int) -> float:
    """The root of Σ 1/(θ + iα) over i < k, less Σ 1/(θ + i) over i < n."""

    def score(log_first: float) -> float:
        theta = math.exp(log_first) - alpha
        return _reciprocal_sum(theta, alpha, k - 1) - _reciprocal_sum(theta, 1.0, n - 1)

    # The score is positive at θ + α = 1e-17 and negative past n² / (n - k).
    highest = math.log(2 * n * n / (n - k))
    lowest = math.log((1 - alpha) / 100 + 1e-15)
    return math.exp(scipy.optimize.brentq(score, lowest, highest, xtol=1e-13)) - alpha


def _reciprocal_sum(theta: float, step: float, count: int) -> float:
    """Σ 1 / (θ + i·step) for i = 1, ..., count."""
    if step == 0:
        return count / theta
    a = theta / step + 1
    if a < 1000:
        return float(digamma(a + count) - digamma(a)) / step
    b = a + count
    return (math.log1p(count / a) + count / (2 * a * b) + (a**-2 - b**-2) / 12) / step


def _weighted_sum(theta: float, step: float, count: int) -> float:
    """Σ i / (θ + i·step) for i = 1, ..., count."""
    if count * step > 1e-4 * theta:
        return (count - theta * _reciprocal_sum(theta, step, count)) / step
    first, x = count * (count + 1) / 2, step / theta
    return first / theta * (1 - x * (2 * count + 1) / 3 + x * x * first)
