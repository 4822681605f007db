"""The posterior outlook for each aim, in the one form that the ranking and the plan need."""

from abc import ABC, abstractmethod

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logsumexp

from gibbs.bandit.advice.settings import Question
from gibbs.bandit.advice.unsampled import UnsampledSite, draw_novelty
from gibbs.bandit.recommended import DiscoveryRate, optimistic_rate, rank_scores
from gibbs.hierarchy import chains
from gibbs.hierarchy.named_species import draw_frequencies
from gibbs.hierarchy.rare_end import fit_rare_end
from gibbs.numerics.arrays import Floats, Ints

DRAWS = chains.CHAINS * chains.DRAWS


class Outlook(ABC):
    """Sampling earns chances, which add up over sites; chances turn into finds.

    Every array has a row for each posterior draw.
    """

    mixing: chains.Mixing | None = None

    @abstractmethod
    def chances(self, sizes: Floats, sites: Ints) -> Floats:
        """The chances that `sizes` more individuals earn, with a column for each of `sites`."""

    @abstractmethod
    def finds(self, chances: Floats) -> Floats:
        """The expected number of finds."""

    @abstractmethod
    def scores(self, yields: Floats, batches: Floats, remaining: int) -> Floats:
        """What the next batch at each site is worth, given draws of its true yield.

        `remaining` is the number of individuals still to be sampled, this batch included.
        """

    def merit(self, chances: Floats) -> Floats:
        """What a plan should make as large as it can."""
        return self.finds(chances)


class NewSpecies(Outlook):
    """Chances are new tables, and finds are species that are new to the survey, or to the site."""

    def __init__(
        self, counts: csr_array, by_site: bool, lowest: int, threads: int, rng: np.random.Generator
    ) -> None:
        if by_site:
            # Each cell becomes a species of its own.
            counts = csr_array((counts.data, np.arange(counts.nnz), counts.indptr))
        self._counts, self._filtered = counts, lowest > 1
        self._sampled = counts.sum(axis=1) > 0
        self._column = np.cumsum(self._sampled) - 1
        counts = counts[self._sampled]
        self._posterior, self.mixing = fit_rare_end(counts, lowest, threads, rng)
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

    def scores(self, yields: Floats, batches: Floats, remaining: int) -> Floats:
        """The `recommended` rule, averaged over its own estimate and this posterior.

        Its own is held within the central 80% of the true yields. That estimate works from
        singletons, so where there are none to see the posterior counts alone.
        """
        own = np.clip(
            rank_scores(self._counts, batches, remaining), *np.quantile(yields, [0.1, 0.9], axis=0)
        )
        posterior = DiscoveryRate(yields.mean(axis=0), yields.std(axis=0))
        afterwards = np.maximum(remaining - batches, 0)
        fitted = optimistic_rate(posterior, self._counts.sum(axis=1), afterwards)
        return np.where(self._sampled & (not self._filtered), (own + fitted) / 2, fitted)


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

    def scores(self, yields: Floats, batches: Floats, remaining: int) -> Floats:
        """-log P(missing the species), which unlike that chance keeps sure finds in order."""
        return np.log(len(yields)) - logsumexp(-yields, axis=0)


def fit_outlook(question: Question, lowest: int, threads: int, rng: np.random.Generator) -> Outlook:
    if question.species is not None:
        return NamedSpecies(question.counts, question.species, rng)
    return NewSpecies(question.counts, question.aim == "new-to-site", lowest, threads, rng)
