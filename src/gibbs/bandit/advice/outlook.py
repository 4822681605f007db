"""The posterior outlook for each aim, in the one form that the ranking and the plan need."""

from abc import ABC, abstractmethod

import numpy as np
from scipy.sparse import csr_array

from gibbs.bandit.advice.settings import Question
from gibbs.bandit.advice.unsampled import UnsampledSite, draw_novelty
from gibbs.data.sample import Sample
from gibbs.forecast.auto.censoring import lowest_reliable_frequency
from gibbs.hierarchy import chains
from gibbs.hierarchy.named_species import draw_frequencies
from gibbs.hierarchy.rare_end import RareEndFit, fit_rare_end
from gibbs.numerics.arrays import Floats, Ints

DRAWS = chains.CHAINS * chains.DRAWS


class Outlook(ABC):
    """Sampling earns chances, which add up over sites; chances turn into finds.

    Every array has a row for each posterior draw.
    """

    fit: RareEndFit | None = None

    @abstractmethod
    def chances(self, sizes: Floats, sites: Ints) -> Floats:
        """The chances that `sizes` more individuals earn, with a column for each of `sites`."""

    @abstractmethod
    def finds(self, chances: Floats) -> Floats:
        """The expected number of finds."""

    def merit(self, chances: Floats) -> Floats:
        """What a plan should make as large as it can."""
        return self.finds(chances)


class NewSpecies(Outlook):
    """Chances are new tables, and finds are species that are new to the survey, or to the site."""

    def __init__(
        self, counts: csr_array, by_site: bool, threads: int, rng: np.random.Generator
    ) -> None:
        lowest = lowest_reliable_frequency(Sample.from_abundances(counts.sum(axis=0)))
        self._sampled = counts.sum(axis=1) > 0
        self._column = np.cumsum(self._sampled) - 1
        counts = counts[self._sampled]
        if by_site:
            # Each cell becomes a species of its own.
            counts = csr_array((counts.data, np.arange(counts.nnz), counts.indptr))
        self.fit = fit_rare_end(counts, lowest_frequency=lowest, threads=threads, rng=rng)
        self._posterior = self.fit.posterior
        novelty = np.ones(DRAWS) if by_site else draw_novelty(counts, DRAWS, rng)
        self._unsampled = UnsampledSite(counts, self._posterior, novelty, rng)

    def chances(self, sizes: Floats, sites: Ints) -> Floats:
        tables, sampled = np.empty(sizes.shape), self._sampled[sites]
        tables[:, sampled] = self._posterior.new_tables(
            sizes[:, sampled], self._column[sites[sampled]]
        )
        for place in np.flatnonzero(~sampled):
            # Rolling gives all such sites one law, and each its own stand-ins.
            roll = sites[place]
            tables[:, place] = np.roll(
                self._unsampled.new_tables(np.roll(sizes[:, place], -roll)), roll
            )
        return tables

    def finds(self, chances: Floats) -> Floats:
        return self._posterior.new_species(chances)


class NamedSpecies(Outlook):
    """Finds are individuals of the species, and a plan tries to find at least one."""

    def __init__(self, counts: csr_array, species: int, rng: np.random.Generator) -> None:
        self._frequencies = draw_frequencies(counts, species, DRAWS, rng)

    def chances(self, sizes: Floats, sites: Ints) -> Floats:
        return sizes * self._frequencies[:, sites]

    def finds(self, chances: Floats) -> Floats:
        return chances

    def merit(self, chances: Floats) -> Floats:
        return -np.expm1(-chances)


def fit_outlook(question: Question, threads: int, rng: np.random.Generator) -> Outlook:
    if question.species is not None:
        return NamedSpecies(question.counts, question.species, rng)
    return NewSpecies(question.counts, question.aim == "new-to-site", threads, rng)
