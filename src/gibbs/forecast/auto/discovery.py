"""The process of discovery in a set of equally likely communities, and the two laws it gives.

In one community the next draw is new with probability p, and m draws find μ(m) species on average.
They count as μ(m)/p Bernoulli trials of chance p, the last of them a fraction of a trial. A draw
adds at most one trial, so the count has mean μ(m), never exceeds m and never falls.
"""

import math
from collections.abc import Callable
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.special import betainc, betaln, ndtr, ndtri

from gibbs.numerics.arrays import Floats
from gibbs.numerics.laws import Law
from gibbs.numerics.search import first_reaching
from gibbs.numerics.series import LONGEST_WAIT

# A smaller chance of never finishing is taken as none, so that the mean wait is finite.
NEGLIGIBLE = 1e-9
# With more successes and failures than this, a binomial tail is approximated, to within 1e-4.
_MANY = 200
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)


class Discovery:
    """`unseen[g, j, i]` species of community j in group g are drawn at the rate `rates[g, i]`."""

    def __init__(self, unseen: Floats, rates: Floats) -> None:
        self._unseen, self._rates = unseen, rates
        self.chance = np.clip(self.next_is_new(0), 1e-300, 1 - 1e-15)

    def _total(self, per_species: Floats) -> Floats:
        return (self._unseen @ per_species[:, :, None]).ravel()

    def expected(self, draws: float) -> Floats:
        """μ(m) in each community."""
        return np.minimum(self._total(-np.expm1(-self._rates * draws)), self.chance * draws)

    def next_is_new(self, draws: float) -> Floats:
        """μ(m + 1) - μ(m) in each community."""
        return self._total(np.exp(-self._rates * draws) * -np.expm1(-self._rates))

    def at_least(self, species: float, expected: Floats) -> float:
        """P(at least `species` are found), where the communities expect to find `expected`."""
        failures = expected / self.chance - (species - 1)
        exact = failures > 0
        total = 0.0
        if species > _MANY:
            many = failures > _MANY
            exact &= ~many
            total += _smooth_tail(species, failures[many], self.chance[many]).sum()
        if exact.any():
            total += _exact_tail(species, failures[exact], self.chance[exact]).sum()
        return min(float(total) / len(expected), 1.0)


def _exact_tail(successes: float, failures: Floats, chance: Floats) -> Floats:
    """P(at least `successes` in `successes` - 1 + `failures` trials, the last one a fraction)."""
    whole = np.floor(failures)
    log_one_short = (
        (successes - 1) * np.log(chance)
        + whole * np.log1p(-chance)
        - betaln(successes, whole + 1)
        - np.log(successes + whole)
    )
    last = (failures - whole) * chance * np.exp(np.minimum(log_one_short, 0))
    return betainc(successes, whole, chance) + last


def _smooth_tail(successes: float, failures: Floats, chance: Floats) -> Floats:
    """`_exact_tail` by the Camp-Paulson approximation, whose cost does not grow with the counts."""
    root = np.cbrt(failures * chance / (successes * (1 - chance)))
    a, b = 1 / (9 * successes), 1 / (9 * failures)
    return ndtr((root * (1 - b) - (1 - a)) / np.sqrt(a + b * root**2))


class NewSpecies(Law):
    """The number of new species in `draws` further individuals."""

    def __init__(self, discovery: Discovery, draws: int) -> None:
        self._discovery, self._draws = discovery, draws
        self._expected = discovery.expected(draws)

    def mean(self) -> float:
        return float(self._expected.mean())

    def _at_most(self, species: float) -> float:
        if species >= self._draws:
            return 1.0
        return 1 - self._discovery.at_least(species + 1, self._expected)

    def _cdf(self, values: Floats) -> Floats:
        return np.array([self._at_most(value) for value in values])

    def _quantile(self, probability: float) -> float:
        size = len(self._rough)
        guess, width = (
            self._rough[int(probability * size)],
            np.ptp(self._rough[[size // 6, -size // 6]]),
        )
        rising = _score_above(self._at_most, probability)
        return first_reaching(rising, 0, self._draws, guess + 0.5, 2 * (guess + 1) / (width + 1))

    @cached_property
    def _rough(self) -> Floats:
        """One normal draw of the count in each community, sorted: a first guess at its quantiles."""
        noise = ndtri((np.arange(len(self._expected)) * 0.618034 + 0.309) % 1)
        spread = np.sqrt(self._expected * (1 - self._discovery.chance))
        return np.sort(np.maximum(self._expected + spread * noise, 0))


class WaitingTime(Law):
    """The number of further individuals until `species` new ones are found."""

    def __init__(self, discovery: Discovery, species: int) -> None:
        self._discovery, self.lowest = discovery, species
        never = 1 - discovery.at_least(species, discovery.expected(math.inf))
        self.probability_never = never if never > NEGLIGIBLE else 0.0
        self._quantiles: dict[float, float] = {}

    def mean(self) -> float:
        """The sum of P(T > m): its first terms one by one, the rest by Gauss's rule in log m."""
        if self.probability_never:
            return math.inf
        start, *marks = (self.quantile(p) for p in (1e-6, 0.025, 0.5, 0.975, 1 - 2 * NEGLIGIBLE))
        head = start + np.arange(8)
        total = start + float((1 - self._cdf(head)).sum())
        edges = np.log(np.unique(np.maximum([start, *marks], head[-1]) + 0.5))
        for low, high in pairwise(edges):
            draws = np.exp(low + (high - low) * (_NODES + 1) / 2)
            total += (high - low) / 2 * float(_WEIGHTS @ (draws * (1 - self._cdf(draws))))
        return float(total)

    def _done_by(self, draws: float) -> float:
        return self._discovery.at_least(self.lowest, self._discovery.expected(draws))

    def _cdf(self, values: Floats) -> Floats:
        return np.array([self._done_by(value) for value in values])

    def _quantile(self, probability: float) -> float:
        if probability not in self._quantiles:
            quickest = self.lowest / float(self._discovery.chance.mean())
            self._quantiles[probability] = first_reaching(
                _score_above(self._done_by, probability), self.lowest, LONGEST_WAIT, quickest, 2.0
            )
        return self._quantiles[probability]


def _score_above(cdf: Callable[[float], float], probability: float) -> Callable[[float], float]:
    """The cdf's normal score above that of `probability`: nearly straight, so quick to search."""
    target = float(ndtri(probability))
    return lambda value: min(max(float(ndtri(cdf(value))) - target, -15.0), 15.0)
