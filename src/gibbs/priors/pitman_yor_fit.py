"""The maximum (4.10), from roots of the score. Its cost follows the distinct frequencies, not n."""

import math

import scipy
from scipy.special import digamma

from gibbs.data.sample import Sample


def best_parameters(sample: Sample) -> tuple[float, float]:
    """The likeliest (α, θ) with α ≥ 0, for a sample with 1 < k < n."""
    n, k = sample.individuals, sample.species

    def profile_score(alpha: float) -> float:
        return _weighted_sum(best_theta(alpha, n, k), alpha, k - 1) + block_score(alpha, sample)

    alpha = 0.0
    if profile_score(0.0) > 0:
        alpha = scipy.optimize.brentq(profile_score, 0.0, 1 - 1e-15, xtol=1e-14)
    return alpha, best_theta(alpha, n, k)


def block_score(alpha: float, sample: Sample) -> float:
    """The derivative in α of log ∏ (1 - α)_(n_i - 1)."""
    return float((digamma(1 - alpha) - digamma(sample.frequencies - alpha)) @ sample.counts)


def best_theta(alpha: float, n: int, k: int) -> float:
    """The root of Σ 1/(θ + iα) over i < k, less Σ 1/(θ + i) over i < n."""

    def score(log_first: float) -> float:
        first = math.exp(log_first)
        return reciprocal_sum(first, alpha, k - 1) - reciprocal_sum(first + (1 - alpha), 1, n - 1)

    # The search is over log(θ + α), between ends at which the score's sign is certain.
    lowest, highest = math.log((1 - alpha) / 100), math.log(4 * n * n / (n - k))
    return math.exp(scipy.optimize.brentq(score, lowest, highest, xtol=1e-13)) - alpha


def reciprocal_sum(first: float, step: float, count: int) -> float:
    """Σ 1 / (first + i·step) for i = 0, ..., count - 1."""
    if step == 0:
        return count / first
    a = first / step
    if a < 1000:
        return float(digamma(a + count) - digamma(a)) / step
    b = a + count
    return (math.log1p(count / a) + count / (2 * a * b) + (a**-2 - b**-2) / 12) / step


def _weighted_sum(theta: float, step: float, count: int) -> float:
    """Σ i / (θ + i·step) for i = 1, ..., count."""
    if count * step > 1e-4 * theta:
        return (count - theta * reciprocal_sum(theta + step, step, count)) / step
    first, x = count * (count + 1) / 2, step / theta
    return first / theta * (1 - x * (2 * count + 1) / 3 + x * x * first)
