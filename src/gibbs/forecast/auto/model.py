"""The default forecast, `auto`."""

import numpy as np

from gibbs.data.sample import Sample
from gibbs.forecast.auto.censoring import lowest_reliable_frequency
from gibbs.forecast.auto.discovery import Discovery, NewSpecies, WaitingTime
from gibbs.forecast.auto.posterior import Posterior
from gibbs.forecast.base import Forecast
from gibbs.numerics.arrays import Floats
from gibbs.numerics.laws import Estimate, Law
from gibbs.numerics.seeds import Seed


def fit_auto(sample: Sample, rng: Seed = None, *, lowest_frequency: int | None = None) -> Forecast:
    """Fit the default model."""
    if sample.individuals < 2:
        raise ValueError("one individual says nothing about how often species repeat")
    return AutoForecast(Posterior(sample, lowest_frequency or lowest_reliable_frequency(sample)))


class AutoForecast(Forecast):
    model = "auto"

    def __init__(self, posterior: Posterior) -> None:
        self.sample, self._grid = posterior.sample, posterior.grid
        self._species = posterior.communities()
        abundance = self._grid.abundance
        self._discovery = Discovery(
            self._species * np.exp(-abundance), abundance / self.sample.individuals
        )

    def parameters(self) -> list[Estimate]:
        return [Estimate("coverage", *np.quantile(1 - self._discovery.chance, [0.5, 0.025, 0.975]))]

    def fitted_spectrum(self, highest: int) -> Floats:
        return self._grid.poisson(np.arange(1, highest + 1)) @ self._species.mean(axis=0)

    def _new_species(self, more_samples: int) -> Law:
        return NewSpecies(self._discovery, more_samples)

    def _waiting_time(self, new_species: int) -> Law:
        return WaitingTime(self._discovery, new_species)

    def _discovery_probability(self, after: int, frequency: int) -> float:
        n = self.sample.individuals
        chances = self._grid.poisson(np.array([frequency]), 1 + after / n)[0]
        return float(self._species.mean(axis=0) @ (chances * -np.expm1(-self._discovery.rates)))
