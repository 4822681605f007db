"""One simulated run: its sizes, the individuals that each arm will yield, and the truth."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gibbs.bandit.populations import Population
from gibbs.numerics.arrays import Floats, Ints, as_count

MAX_DRAWS = 100_000
MAX_TRIAL_CELLS = 5 * 10**7


@dataclass(frozen=True)
class Design:
    """`initial` individuals from each arm, then `draws` more, `batch` at a time."""

    initial: int
    draws: int
    batch: int

    def __post_init__(self) -> None:
        for name in ("initial", "draws", "batch"):
            object.__setattr__(self, name, as_count(getattr(self, name), name, minimum=1))
        if self.draws % self.batch:
            raise ValueError(f"{self.draws} draws do not divide into batches of {self.batch}")
        if self.depth > MAX_DRAWS:
            raise ValueError(f"a run is limited to {MAX_DRAWS:,} individuals from an arm")

    @property
    def steps(self) -> int:
        return self.draws // self.batch

    @property
    def depth(self) -> int:
        """The most that one arm can be sampled."""
        return self.initial + self.draws


class Trial:
    """Each arm's individuals are drawn in advance, so that all strategies meet the same ones."""

    def __init__(
        self, populations: Sequence[Population], design: Design, rng: np.random.Generator
    ) -> None:
        self.design, self.arms = design, len(populations)
        held = sum(min(len(population.species), design.depth) for population in populations)
        held = min(held, 1 + max(int(population.species.max()) for population in populations))
        if self.arms * max(held, design.depth) > MAX_TRIAL_CELLS:
            raise ValueError(
                f"{self.arms:,} sites are too many for a contest of this length; "
                "set `sites` to take fewer in each run"
            )
        drawn = np.array([rng.choice(ids, design.depth, p=shares) for ids, shares in populations])
        # Species are renumbered among those drawn: no other can be found in this run.
        names, codes = np.unique(drawn, return_inverse=True)
        self.individuals: Ints = codes.reshape(drawn.shape)
        # The chance that a batch from each arm holds each species, and its sum over all species.
        self.chances: Floats = np.zeros((len(names), self.arms))
        self.first_yield: Floats = np.zeros(self.arms)
        richness = np.zeros(self.arms)
        for arm, (ids, shares) in enumerate(populations):
            chances = 1 - (1 - shares) ** design.batch
            findable = np.isin(ids, names)
            self.chances[np.searchsorted(names, ids[findable]), arm] = chances[findable]
            self.first_yield[arm] = chances.sum()
            richness[arm] = (1 - (1 - shares) ** design.depth).sum()
        # The best arms would yield the most species if they alone were sampled.
        self.best = np.isclose(richness, richness.max(), rtol=1e-9, atol=0)


class Truth:
    """The species found so far in a trial, and each arm's true expected yield of new ones."""

    def __init__(self, trial: Trial) -> None:
        self.found: set[int] = set()
        self.expected_yield = trial.first_yield.copy()
        self._chances = trial.chances

    def observe(self, species: Ints) -> None:
        for name in species.tolist():
            if name not in self.found:
                self.found.add(name)
                self.expected_yield -= self._chances[name]
