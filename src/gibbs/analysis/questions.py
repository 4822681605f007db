"""What a user asks of a data set, and the grids that stand in where they leave it open."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from gibbs.data.sample import Sample
from gibbs.forecast.base import Forecast
from gibbs.forecast.models import MODELS, fit
from gibbs.numerics.arrays import MAX_COUNT, as_counts, as_number
from gibbs.numerics.seeds import Seed

_MULTIPLES_OF_THE_SAMPLE = (0.1, 0.25, 0.5, 1, 2, 3, 5, 10)
_TARGETS = 4


@dataclass(frozen=True)
class Questions:
    """The fields are the data set keys of the same names."""

    model: str = "auto"
    plug_in: bool = False
    decimals: int | None = None
    lowest_frequency: int | None = None
    more_samples: Sequence[int] | None = None
    new_species: Sequence[int] | None = None
    cost_per_sample: float | None = None
    budget: float | None = None
    value_per_species: float | None = None
    singleton_errors: Sequence[float] = (0.1, 0.25, 0.5)

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        """A mistake raises ValueError here, before it can become every site's note."""
        given = {key: value for key, value in settings.items() if value is not None}
        keys = [key.name for key in fields(cls)]
        if unknown := given.keys() - set(keys):
            raise ValueError(f"unknown setting {min(unknown)!r}; choose from {', '.join(keys)}")
        for key in given.keys() & {"more_samples", "new_species"}:
            given[key] = as_counts(given[key], key, minimum=1).ravel().tolist()
        if "singleton_errors" in given:
            given["singleton_errors"] = np.ravel(given["singleton_errors"]).tolist()
        if given.get("model", "auto") not in MODELS:
            raise ValueError(f"model must be one of {', '.join(MODELS)}")
        priced = given.keys() & {"cost_per_sample", "budget", "value_per_species"}
        if priced and not as_number(given.get("cost_per_sample", 0), "cost_per_sample") > 0:
            raise ValueError("a budget or a value needs a cost_per_sample above 0")
        return cls(**given)

    def fit(self, sample: Sample, rng: Seed = None) -> Forecast:
        return fit(
            sample,
            self.model,
            plug_in=self.plug_in,
            decimals=self.decimals,
            lowest_frequency=self.lowest_frequency,
            rng=rng,
        )

    def efforts(self, sample: Sample) -> Sequence[int]:
        """Numbers of further individuals: by default up to ten times the sample."""
        return self.more_samples or multiples(sample, _MULTIPLES_OF_THE_SAMPLE)

    def targets(self, forecast: Forecast) -> Sequence[int]:
        """Numbers of new species: by default 1, and round numbers up to what 10 n may find."""
        if self.new_species:
            return self.new_species
        reach = max(forecast.new_species(*multiples(forecast.sample, [10])).median(), 10)
        powers = [10**power for power in range(math.floor(math.log10(reach)) + 1)]
        rounds = sorted(
            step * power for power in powers for step in (1, 5) if step * power <= reach
        )
        return sorted({1, 10, *rounds[-_TARGETS:]})


def multiples(sample: Sample, factors: Iterable[float]) -> list[int]:
    """The distinct whole numbers nearest to these multiples of the sample's size."""
    return sorted({min(max(round(x * sample.individuals), 1), MAX_COUNT) for x in factors})
