"""The process of discovery in a set of equally likely communities, and the two laws it gives.

In one community the next draw is new with probability p, and m draws find μ(m) species on average.
They count as μ(m)/p Bernoulli trials of chance p, the last of them a fraction of a trial. A draw
adds at most one trial, so the count has mean μ(m), never exceeds m and never falls.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import betainc, betaln, ndtri

from gibbs.numerics.arrays import Floats
from gibbs.numerics.laws import Law

# A smaller chance of never finishing is taken as none, so that the mean wait is finite.
NEGLIGIBLE = 1e-9
# Beyond this many standard deviations, and as many counts, a binomial tail is below 1e-12.
_FAR = 9.0


class Discovery:
    """`unseen[j, i]` species of community j are unseen and are drawn at the rate `rates[i]`."""

    def __init__(self, unseen: Floats, rates: Floats) -> None:
        self.unseen, self.rates = unseen, rates
        self.chance = np.clip(unseen @ -np.expm1(-rates), 1e-300, 1 - 1e-15)

    def expected(self, draws: float) -> Floats:
        """μ(m) in each community."""
        return np.minimum(self.unseen @ -np.expm1(-self.rates * draws), self.chance * draws)

    def at_least(self, species: float, expected: Floats) -> float:
        """P(at least `species` are found), where the communities expect to find `expected`."""
        excess = expected - species
        open_ = np.abs(excess) < _FAR * (np.sqrt(expected * (1 - self.chance)) + 2)
        certain = np.count_nonzero(~open_ & (excess > 0))
        trials = expected / self.chance
        open_ &= trials > species - 1
        chance, trials = self.chance[open_], trials[open_]
        whole = np.floor(trials)
        failures = whole - species + 1
        enough = betainc(species, failures, chance)
        one_short = np.exp(
            np.minimum(
                (species - 1) * np.log(chance)
                + failures * np.log1p(-chance)
                - betaln(species, failures + 1)
                - np.log1p(whole),
                0,
            )
        )
        total = certain + enough.sum() + (trials - whole) * chance @ one_short
        return min(float(total) / len(expected), 1.0)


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
        size = len(self._expected)
        noise = ndtri((np.arange(size) * 0.618034 + 0.309) % 1)
        spread = np.sqrt(self._expected * (1 - self._discovery.chance))
        rough = np.sort(self._expected + spread * noise)
        guess, step = rough[int(probability * size)], 0.05 * (rough[-size // 6] - rough[size // 6])
        return _first_reaching(self._at_most, probability, 0, min(guess, self._draws), step)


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
        nodes, weights = np.polynomial.legendre.leggauss(10)
        for low, high in zip(edges, edges[1:], strict=False):
            draws = np.exp(low + (high - low) * (nodes + 1) / 2)
            total += (high - low) / 2 * float(weights @ (draws * (1 - self._cdf(draws))))
        return total

    def _done_by(self, draws: float) -> float:
        return self._discovery.at_least(self.lowest, self._discovery.expected(draws))

    def _cdf(self, values: Floats) -> Floats:
        return np.array([self._done_by(value) for value in values])

    def _quantile(self, probability: float) -> float:
        if probability not in self._quantiles:
            guess = self.lowest / float(self._discovery.chance.mean())
            self._quantiles[probability] = _first_reaching(
                self._done_by, probability, self.lowest, guess, guess / 2
            )
        return self._quantiles[probability]


def _first_reaching(
    cdf: Callable[[float], float], probability: float, lowest: int, guess: float, step: float
) -> float:
    """The smallest whole x ≥ `lowest` with cdf(x) ≥ probability.

    Secant steps on log x and the normal score of the cdf, kept inside the bracket found so far.
    """
    target = float(ndtri(probability))
    below, above = lowest - 1.0, math.inf
    x, step = float(max(round(guess), lowest)), max(step, 1.0)
    previous: tuple[float, float] | None = None
    stride = step / (x + 1)
    for attempt in range(400):
        value = cdf(x)
        below, above = (x, above) if value < probability else (below, x)
        if above - below <= max(1, 1e-13 * below) or below > 1e200:
            break
        place, score = math.log1p(x), float(ndtri(value)) - target
        move = math.nan
        if previous and math.isfinite(score - previous[1]) and score != previous[1]:
            move = -score * (place - previous[0]) / (score - previous[1])
        previous = place, score
        low, high = math.log1p(max(below, 0)), math.log1p(above)
        if above == math.inf or below < lowest:
            move = math.copysign(abs(move) if abs(move) < stride else stride, probability - value)
            stride = min(4 * stride, 20)
        elif not low <= place + move <= high or (attempt > 8 and attempt % 2):
            move = (low + high) / 2 - place
        x = min(max(math.ceil(x + (x + 1) * math.expm1(move)), below + 1), above - 1)
    return float(above)
