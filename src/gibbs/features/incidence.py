"""A presence table reduced to what feature models read, and the classical estimators on it."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, issparse
from scipy.special import ndtri

from gibbs.numerics.arrays import Floats, Ints, as_counts
from gibbs.numerics.laws import Estimate
from gibbs.numerics.special import log_rising


def presence_matrix(table: ArrayLike | csr_array) -> csr_array:
    """A dense or sparse table of counts, sites by species, with only its presences stored."""
    matrix = table if issparse(table) else as_counts(table, "counts")
    if np.ndim(matrix) != 2:
        raise ValueError("a presence table must have one row a site and one column a species")
    return csr_array(matrix) > 0


@dataclass(frozen=True, eq=False)
class Incidence:
    """`counts[i]` species each occur at `frequencies[i]` sites; `uniques[j]` at site j alone."""

    frequencies: Ints
    counts: Ints
    uniques: Ints

    @classmethod
    def from_table(cls, table: ArrayLike | csr_array) -> Self:
        """From counts or presences, sites by species. An empty site still counts as a site."""
        return cls.from_presences(presence_matrix(table))

    @classmethod
    def from_presences(cls, presences: csr_array) -> Self:
        """From a `presence_matrix`, or some of its rows."""
        if not presences.shape[0]:
            raise ValueError("the presence table holds no sites")
        occupancy = np.bincount(presences.indices, minlength=presences.shape[1])
        frequencies, counts = np.unique(occupancy[occupancy > 0], return_counts=True)
        return cls(frequencies, counts, presences @ (occupancy == 1).astype(np.int64))

    @property
    def sites(self) -> int:
        """The number of sites, n."""
        return len(self.uniques)

    @property
    def species(self) -> int:
        """The number of species seen, k."""
        return int(self.counts.sum())

    def count(self, frequency: int) -> int:
        """The number of species that occur at exactly `frequency` sites, Q_r."""
        return int(self.counts[self.frequencies == frequency].sum())

    def require_information(self) -> None:
        """Refuse a table that cannot show how species recur from site to site."""
        if self.sites < 2:
            raise ValueError("a forecast from presences needs at least 2 sites")
        if not self.species:
            raise ValueError("no species is present at any site")


def rarefy(incidence: Incidence, sites: ArrayLike) -> Floats:
    """The mean number of species over all subsets of that many sites."""
    n, subset = incidence.sites, as_counts(sites, "numbers of sites")[..., None]
    if (subset > n).any():
        raise ValueError(f"cannot rarefy to more than the {n} sites surveyed")
    spare = n - incidence.frequencies - subset
    # C(n - r, t) / C(n, t): the subset misses all r sites of a species.
    log_missed = log_rising(np.maximum(spare, 0) + 1, subset) - log_rising(n - subset + 1, subset)
    return -np.expm1(np.where(spare >= 0, log_missed, -np.inf)) @ incidence.counts


def _chao2_unseen(incidence: Incidence) -> tuple[float, float]:
    """Chao2's number of unseen species and its variance; bias-corrected where Q_2 = 0."""
    q1, q2 = incidence.count(1), incidence.count(2)
    share = 1 - 1 / incidence.sites
    if q2:
        ratio = q1 / q2
        variance = q2 * (share * ratio**2 / 2 + share**2 * (ratio**3 + ratio**4 / 4))
        return share * q1 * ratio / 2, variance
    unseen = share * q1 * (q1 - 1) / 2
    spread = q1 * (2 * q1 - 1) ** 2 - q1**4 / (incidence.species + unseen)
    return unseen, unseen + share**2 * spread / 4


def chao2_richness(incidence: Incidence) -> Estimate:
    """Chao's lower bound on total richness, with its log-normal interval."""
    unseen, variance = _chao2_unseen(incidence)
    factor = math.exp(ndtri(0.975) * math.sqrt(math.log1p(variance / unseen**2))) if unseen else 1
    seen = incidence.species
    return Estimate("richness", seen + unseen, seen + unseen / factor, seen + unseen * factor)


def chao2_new_species(incidence: Incidence, more_sites: int) -> float:
    """The extrapolation of iNEXT: Q₀ [1 - (1 - Q₁ / (n Q₀ + Q₁))^m], with Chao2's Q₀."""
    unseen, _ = _chao2_unseen(incidence)
    if not unseen:
        return 0.0
    odds = incidence.count(1) / (incidence.sites * unseen)
    return -unseen * math.expm1(-more_sites * math.log1p(odds))
