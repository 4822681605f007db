"""Two classical point forecasts of new species, against which the models are back-tested."""

import math

import numpy as np
from scipy.special import bdtrc

from gibbs.data.sample import Sample
from gibbs.forecast.classical import good_toulmin
from gibbs.numerics.arrays import as_count


def chao_extrapolation(sample: Sample, more_samples: int) -> float:
    """f₀ [1 - (1 - f₁ / (n f₀ + f₁))^m], with Chao's estimate f₀ of the unseen, as iNEXT has it."""
    more_samples = as_count(more_samples, "the number of further samples")
    n, once, twice = sample.individuals, sample.singletons, sample.count(2)
    unseen = (n - 1) / n * (once**2 / (2 * twice) if twice else once * (once - 1) / 2)
    if not unseen:
        return 0.0
    return -unseen * math.expm1(-more_samples * math.log1p(once / (n * unseen)))


def smoothed_good_toulmin(sample: Sample, more_samples: int) -> float:
    """-Σ (-t)^r P(L ≥ r) m_r at t = m/n, held between 0 and m (Orlitsky, Suresh and Wu 2016).

    L is binomial with ⌈½ log₃(n t² / (t - 1))⌉ trials of chance 2 / (t + 2). For t ≤ 1 the series
    needs no smoothing, and is Good and Toulmin's.
    """
    more_samples = as_count(more_samples, "the number of further samples")
    n, frequencies, counts = sample.individuals, sample.frequencies, sample.counts
    t = more_samples / n
    if t <= 1:
        estimate = good_toulmin(sample, more_samples)
    else:
        trials = math.ceil(math.log(n * t**2 / (t - 1), 3) / 2)
        frequencies, counts = frequencies[frequencies <= trials], counts[frequencies <= trials]
        estimate = -((-t) ** frequencies * bdtrc(frequencies - 1, trials, 2 / (t + 2))) @ counts
    return float(np.clip(estimate, 0, more_samples))
