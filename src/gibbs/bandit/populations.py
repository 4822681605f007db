"""The true populations behind a simulated survey's sites, which the bandit calls arms."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from scipy.sparse import csr_array

from gibbs.data.survey import Survey
from gibbs.numerics.arrays import Floats, Ints, as_count

MAX_ZIPF_CELLS = 10**7


class Population(NamedTuple):
    """One site's species, as integer ids that all sites share, and their proportions."""

    species: Ints
    proportions: Floats


class Scenario(Protocol):
    """Named sites, and a way to draw the populations that one run samples from."""

    @property
    def labels(self) -> tuple[str, ...]: ...

    def populations(self, rng: np.random.Generator) -> dict[int, Population]:
        """This run's arms, by their place in `labels`."""


@dataclass(frozen=True)
class ZipfScenario:
    """Section 5.4.1: Zipf laws on `support` of all `species`, with ranks redrawn each run."""

    exponents: tuple[float, ...]
    species: int = 3000
    support: int = 2500

    def __post_init__(self) -> None:
        if len(self.exponents) < 2 or not all(0 <= power <= 20 for power in self.exponents):
            raise ValueError("a Zipf scenario takes two or more exponents, each from 0 to 20")
        if as_count(self.support, "support", 1) > as_count(self.species, "species", 1):
            raise ValueError(f"a support of {self.support} needs at least as many species")
        if len(self.exponents) * self.species > MAX_ZIPF_CELLS:
            raise ValueError(f"a Zipf scenario is limited to {MAX_ZIPF_CELLS:,} arms × species")

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(f"{arm} ({power:g})" for arm, power in enumerate(self.exponents, 1))

    def populations(self, rng: np.random.Generator) -> dict[int, Population]:
        weights = np.arange(1.0, self.support + 1) ** -np.array(self.exponents)[:, None]
        return {
            arm: Population(rng.choice(self.species, self.support, replace=False), row / row.sum())
            for arm, row in enumerate(weights)
        }


class SurveyScenario:
    """Section 5.4.2: sites' observed proportions as the truth.

    Sites with fewer than `min_individuals` are left out. Each run takes all the others, or a
    random `sites` of them.
    """

    def __init__(self, survey: Survey, sites: int | None = None, min_individuals: int = 1) -> None:
        if survey.presence:
            raise ValueError("a contest needs counts of individuals, not presence and absence")
        least = as_count(min_individuals, "min_individuals", minimum=1)
        rows = np.flatnonzero(survey.counts.sum(axis=1) >= least)
        self._arms = max(len(rows), 2) if sites is None else as_count(sites, "sites", minimum=2)
        if len(rows) < self._arms:
            raise ValueError(
                f"the contest needs {self._arms} sites with at least {least} individuals, "
                f"but the data have {len(rows)}"
            )
        self.labels = tuple(survey.sites[row] for row in rows)
        self._counts: csr_array = survey.counts[rows]

    def populations(self, rng: np.random.Generator) -> dict[int, Population]:
        rows = np.sort(rng.choice(len(self.labels), self._arms, replace=False))
        return {row: self._population(row) for row in rows.tolist()}

    def _population(self, row: int) -> Population:
        cells = slice(*self._counts.indptr[row : row + 2])
        counts = self._counts.data[cells]
        return Population(self._counts.indices[cells].astype(np.int64), counts / counts.sum())
