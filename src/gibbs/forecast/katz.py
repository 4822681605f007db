"""The law of a count from its first three cumulants.

It is a shifted binomial or negative binomial (Katz's family), or the mirror image of one. That is
exact in the limits that matter for new species: few draws, rare discoveries, and rare repeats.
"""

import numpy as np
from scipy.special import betainc, ndtr

from gibbs.numerics.arrays import Floats


def katz_cdf(value: Floats | float, mean: Floats, variance: Floats, third: Floats) -> Floats:
    """P(X ≤ value) for each law, given its mean, variance and third cumulant."""
    # A smaller variance is lost in the rounding of the mean.
    floor = 1e-13 * (mean + 1)
    ratio = np.where(variance > floor, third / np.maximum(variance, floor), 0.5)
    variance, distance = np.maximum(variance, floor), value + 0.5 - mean
    deviation = np.sqrt(variance)
    skew = ratio / deviation
    # Where the incomplete beta function is slow, Wilson and Hilferty's cube root is within 1e-4.
    smooth = (variance > 500) & (np.abs(skew) < 0.15)
    root = np.cbrt(1 + skew / 2 * distance / deviation)
    cdf = ndtr(3 * distance / deviation / (1 + root + root**2) + skew / 6)
    if not smooth.all():
        rough = ~smooth
        mirror = np.where(ratio[rough] < 0, -1.0, 1.0)
        tail = _right_skewed_cdf(mirror * distance[rough], variance[rough], np.abs(ratio[rough]))
        cdf[rough] = np.where(mirror < 0, 1 - tail, tail)
    return cdf


def _right_skewed_cdf(distance: Floats, variance: Floats, ratio: Floats) -> Floats:
    """`ratio`, the third cumulant over the second, is 1 - 2p for a binomial with chance p."""
    chance = (1 - ratio) / 2
    chance = np.where(np.abs(chance) < 1e-9, 1e-9, chance)
    unshifted = variance / (1 - chance)
    size, count = unshifted / np.abs(chance), unshifted + distance + 0.5
    binomial = chance > 0
    other = np.where(binomial, size - count + 1, size)
    cdf = np.where(count > 0, 1.0, 0.0)
    inside = (count > 0) & (other > 0)
    # Each form takes the smaller of a chance and its complement, which keeps its digits.
    wide, narrow = inside & (chance < -1), inside & (chance >= -1)
    cdf[wide] = betainc(other[wide], count[wide], 1 / (1 - chance[wide]))
    small = np.where(binomial, chance, chance / (chance - 1))
    cdf[narrow] = 1 - betainc(count[narrow], other[narrow], small[narrow])
    return cdf
