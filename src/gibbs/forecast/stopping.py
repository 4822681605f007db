"""The sequential stopping rules of section 4.4, which differ in their missing mass.

Each stops at the first n where [h(K_n + 1) - h(K_n)] times that mass is at most the cost c.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from gibbs.data.sample import Sample
from gibbs.numerics.arrays import Floats, Ints, as_count, as_counts
from gibbs.priors.base import GibbsPrior

Utility = Callable[[Ints], ArrayLike]


@dataclass(frozen=True, eq=False)
class Search:
    """One run of draws. Entry n of each array is the state after n draws, from n = 0."""

    labels: Ints
    species: Ints
    singletons: Ints

    @classmethod
    def from_labels(cls, labels: ArrayLike) -> Self:
        """From the species of each draw in turn, as whole numbers."""
        drawn = as_counts(labels, "species labels").ravel()
        order = np.argsort(drawn, kind="stable")
        earlier = np.empty_like(drawn)
        earlier[order] = np.arange(len(drawn)) - np.searchsorted(drawn[order], drawn[order])
        species, repeated = (np.append(0, np.cumsum(earlier == count)) for count in (0, 1))
        return cls(drawn, species, species - repeated)

    def missing_mass(self, shares: ArrayLike) -> Floats:
        """u(n) of the optimal rule (4.11), where species i is known to have `shares[i]`."""
        known = np.asarray(shares, dtype=float)
        if (
            (known < 0).any()
            or not math.isclose(known.sum(), 1)
            or (self.labels >= len(known)).any()
        ):
            raise ValueError("the shares must sum to 1 and include every species that was drawn")
        found = np.cumsum(known[self.labels] * np.diff(self.species))
        return np.maximum(1 - np.append(0.0, found), 0.0)

    def good_turing_mass(self) -> Floats:
        """(4.12)."""
        return np.append(1.0, self.singletons[1:] / np.arange(1, len(self.species)))

    def predictive_mass(self, prior: GibbsPrior) -> Floats:
        """(4.13), which gives the rule (4.14) for a Pitman-Yor prior."""
        return prior.new_probability(np.arange(len(self.species)), self.species)

    def refitted_mass(self, fit: Callable[[Sample], GibbsPrior], first_fit: int) -> Floats:
        """(4.13) with the prior fitted after `first_fit` draws, and again each time they double.

        Good-Turing stands in until there is a fit, which needs two species and one repeat.
        """
        mass, drawn = self.good_turing_mass(), as_count(first_fit, "the first fit", minimum=1)
        while drawn < len(mass):
            if 1 < self.species[drawn] < drawn:
                counts = np.unique(self.labels[:drawn], return_counts=True)[1]
                steps = np.arange(drawn, min(2 * drawn, len(mass)))
                prior = fit(Sample.from_abundances(counts))
                mass[steps] = prior.new_probability(steps, self.species[steps])
            drawn *= 2
        return mass

    def stopping_time(self, mass: Floats, cost: float, utility: Utility, earliest: int = 0) -> int:
        """The first n ≥ `earliest` at which the rule stops, or the last draw if it never does."""
        if not 0 < cost < math.inf:
            raise ValueError(f"the cost of a draw must be positive, not {cost}")
        gains = np.diff(np.asarray(utility(np.arange(self.species[-1] + 2)), dtype=float))
        if not ((gains >= 0).all() and (np.diff(gains) <= 1e-9 * gains[0]).all()):
            raise ValueError("the utility must be concave, and must not fall as species are found")
        stops = np.flatnonzero(gains[self.species] * mass <= cost)
        return int(np.append(stops[stops >= earliest], len(self.labels))[0])

    def pay_off(self, draws: int, cost: float, utility: Utility) -> float:
        """w(n) = h(K_n) - cn."""
        return float(np.asarray(utility(self.species[[draws]]))[0] - cost * draws)
