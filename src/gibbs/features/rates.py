"""How fast new species arrive, for every model of Theorem 6.1.1.

These take Proposition 6.2.1's a = 1 - α and b = θ + α, which are simply positive. Site i brings
new species at the rate g_i = (b)_{i-1} / (a + b)_{i-1}, as a share of the first site's.
"""

import numpy as np
from numpy.typing import ArrayLike

from gibbs.features.incidence import Incidence
from gibbs.numerics.arrays import Floats
from gibbs.numerics.special import log_rising, log_rising_ratio, rising_growth


def log_rate(a: ArrayLike, b: ArrayLike, sites: ArrayLike) -> Floats:
    """log g_{n+1}, the rate of the site that follows n `sites`."""
    return -log_rising_ratio(b, a, sites)


def growth(a: ArrayLike, b: ArrayLike, sites: int, more_sites: int) -> Floats:
    """(g_{n+1} + ... + g_{n+m}) / g_{n+1} for n ≥ 1, by Gauss's sum as under (6.23)."""
    alpha, start = np.subtract(1.0, a), np.add(a, b) + (sites - 1)
    return start * rising_growth(start, alpha, more_sites)


def total_rate(a: ArrayLike, b: ArrayLike, sites: int) -> Floats:
    """G_n = g_1 + ... + g_n, the sum in the exponent of (2.19)."""
    return 1 + np.divide(b, np.add(a, b)) * growth(a, b, 1, sites - 1)


def log_occupancy_weight(a: ArrayLike, b: ArrayLike, incidence: Incidence) -> Floats:
    """log ∏ W_m U_{n-m} over the species, the product in (6.5)."""
    shared = log_rising(np.expand_dims(a, -1), incidence.frequencies - 1)
    absent = log_rising(np.expand_dims(b, -1), incidence.sites - incidence.frequencies)
    return (shared + absent) @ incidence.counts


def log_path_weight(a: ArrayLike, b: ArrayLike, sites: int) -> Floats:
    """log d^{n,1} of (6.19), in the closed form (θ + 1)_{n-1} G_n; d^{n,k} is its k-th power."""
    return log_rising(np.add(a, b), sites - 1) + np.log(total_rate(a, b, sites))


def log_shape_likelihood(a: ArrayLike, b: ArrayLike, incidence: Incidence) -> Floats:
    """log of (6.5) over (6.18): the table's probability given K_n, in which V cancels."""
    paths = incidence.species * log_path_weight(a, b, incidence.sites)
    return log_occupancy_weight(a, b, incidence) - paths
