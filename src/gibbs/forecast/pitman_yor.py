"""Forecasts under one Pitman-Yor or Dirichlet prior, with closed forms in place of sums."""

import numpy as np
from numpy.typing import ArrayLike

from gibbs.data.sample import Sample
from gibbs.forecast.gibbs_type import GibbsForecast
from gibbs.forecast.urn_laws import NewSpeciesLaw, WaitLaw
from gibbs.forecast.urns import Urns, log_step_rising
from gibbs.numerics.arrays import Floats
from gibbs.numerics.laws import Interval, Law, TabulatedLaw
from gibbs.numerics.series import LONGEST_WAIT
from gibbs.priors.contour import log_multisets
from gibbs.priors.pitman_yor import PitmanYor

# The exact terms lose digits to rounding past these sizes; the law from cumulants takes over.
_EXACT_TOTAL = 1e7
_EXACT_SPECIES = 1e10


class PitmanYorForecast(GibbsForecast):
    """(4.6) to (4.9)."""

    prior: PitmanYor

    def __init__(self, prior: PitmanYor, sample: Sample) -> None:
        super().__init__(prior, sample)
        self._total = prior.theta + self._n
        self._fresh = float(prior.new_probability(self._n, self._k)) * self._total
        self._most_new = prior.total_species - self._k
        self._urn = Urns(*np.array([[prior.alpha], [self._fresh], [self._total], [1.0]]))

    def coverage_interval(self) -> Interval:
        return self._urn.coverage_interval()

    def _log_weight_ratio(self, draws: ArrayLike, new: ArrayLike) -> Floats:
        gained = log_step_rising(self._fresh, self.prior.alpha, new)
        return gained - log_multisets(self._total, draws)

    def _new_species(self, more_samples: int) -> Law:
        if not self._most_new:
            return TabulatedLaw([1.0])
        mean = self._urn.expected_species(more_samples)
        if self._total > _EXACT_TOTAL or mean > _EXACT_SPECIES:
            return NewSpeciesLaw(self._urn, more_samples)
        return self._species_law(more_samples, mean)

    def _waiting_time(self, new_species: int) -> Law:
        large = self._total > _EXACT_TOTAL or new_species > _EXACT_SPECIES
        if large or self._urn.typical_wait(new_species)[0] > LONGEST_WAIT:
            return WaitLaw(self._urn, new_species)
        return self._wait_law(new_species, LONGEST_WAIT, 1.0, self._urn.expected_wait(new_species))

    def _discovery_probability(self, after: int, frequency: int) -> float:
        return self._urn.discovery_probability(self.sample, after, frequency)
