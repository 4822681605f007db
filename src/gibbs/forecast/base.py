"""The questions that every model answers about further sampling."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

from gibbs.data.sample import Sample
from gibbs.numerics.arrays import MAX_COUNT, Floats, as_count, as_number
from gibbs.numerics.laws import Estimate, Interval, Law, TabulatedLaw
from gibbs.numerics.search import first_reaching

MAX_RARE_FREQUENCY = 1000


class StoppingAdvice(NamedTuple):
    """How many more samples pay, the species that they find, and the money that they make."""

    more_samples: int
    new_species: float
    lower_95: float
    upper_95: float
    expected_gain: float
    probability_of_loss: float
    discovery_probability: float
    limited_by_budget: bool


def affordable_samples(budget: float, cost: float) -> int:
    """The margin keeps 0.3 / 0.1 from counting as two samples."""
    return math.floor(min(budget / cost * (1 + 1e-14), MAX_COUNT))


class Forecast(ABC):
    """A predictive law for the draws that follow `sample`.

    `notes` holds what a reader of the numbers must know, in whole sentences. `log_evidence` is the
    log probability of the sample's partition, by which Gibbs-type models can be compared.
    """

    model: str
    sample: Sample
    notes: tuple[str, ...] = ()
    log_evidence: float | None = None

    def new_species(self, more_samples: int) -> Law:
        """The law of the number of new species in `more_samples` further individuals."""
        more_samples = as_count(more_samples, "the number of further samples")
        return self._new_species(more_samples) if more_samples else TabulatedLaw([1.0])

    def waiting_time(self, new_species: int) -> Law:
        """The law of the number of further individuals until `new_species` new ones are found."""
        return self._waiting_time(as_count(new_species, "the number of new species", minimum=1))

    def discovery_probability(self, after: int = 0, frequency: int = 0) -> float:
        """P(individual n + after + 1 is of a species seen `frequency` times by then); 0 is new."""
        return self._discovery_probability(
            as_count(after, "the number of further samples"), as_count(frequency, "the frequency")
        )

    def rare_probability(self, after: int = 0, at_most: int = 1) -> float:
        """P(individual n + after + 1 is of a species seen `at_most` times or fewer by then)."""
        at_most = as_count(at_most, "the highest rare frequency")
        if at_most > MAX_RARE_FREQUENCY:
            raise ValueError(f"a rare species is one seen at most {MAX_RARE_FREQUENCY} times")
        return min(sum(self.discovery_probability(after, r) for r in range(at_most + 1)), 1.0)

    def samples_until(self, threshold: float, at_most: int = 0) -> float:
        """The fewest further samples that bring `rare_probability` down to `threshold`.

        By default that is the chance of a new species. The answer is `inf` if it exceeds 1e15.
        """
        threshold = as_number(threshold, "the threshold")
        if not 0 < threshold <= 1:
            raise ValueError(f"the threshold must be above 0 and at most 1, not {threshold}")
        return self._samples_until(threshold, at_most, MAX_COUNT)

    def stopping_advice(
        self, cost: float, value: float, budget: float | None = None
    ) -> StoppingAdvice:
        """The further sample of most expected gain, at `cost` a sample and `value` a species.

        Each sample is less likely than the last to be new, so the gain peaks where the chance
        falls to cost / value: the rule (4.14), applied before the samples are seen.
        """
        cost, value = as_number(cost, "the cost"), as_number(value, "the value")
        budget = None if budget is None else as_number(budget, "the budget")
        if not (0 < cost < math.inf and 0 <= value < math.inf):
            raise ValueError(f"the cost must be positive and the value finite: {cost}, {value}")
        if budget is not None and not 0 <= budget < math.inf:
            raise ValueError(f"the budget must be finite and not negative, not {budget}")
        most = MAX_COUNT if budget is None else affordable_samples(budget, cost)
        best = self._samples_until(cost / value, 0, most) if value > cost else 0
        if best == math.inf and most == MAX_COUNT:
            raise ValueError(f"sampling still pays after {MAX_COUNT:.0e} samples; state a budget")
        more = int(min(best, most))
        found = self.new_species(more)
        return StoppingAdvice(
            more,
            found.median(),
            *found.interval(0.95),
            expected_gain=value * found.mean() - cost * more,
            probability_of_loss=float(found.cdf(math.ceil(cost * more / value) - 1)) if more else 0,
            discovery_probability=self.discovery_probability(more),
            limited_by_budget=best > most,
        )

    def growth_rate(self, found: int, lag: int) -> float:
        """R of section 4.2: how much the mean wait for one more species has grown, relatively.

        It compares the wait after `found` new species with that after `found` - `lag`.
        """
        lag = as_count(lag, "the lag", minimum=1)
        found = as_count(found, "the number of species found", minimum=lag)
        now, before = self.mean_next_wait(found), self.mean_next_wait(found - lag)
        if before == math.inf:
            raise ValueError("the mean wait is infinite, so it has no rate of growth")
        return now / before - 1

    def mean_next_wait(self, found: int) -> float:
        """The mean wait for one more species after `found` new ones: (4.9) at the mean of (4.7)."""
        end = self.waiting_time(as_count(found, "the number of species found") + 1).mean()
        return end - self.waiting_time(found).mean() if found and end < math.inf else end

    def coverage_interval(self) -> Interval | None:
        """The 95% interval for the share of the community that the sampled species make up."""
        return None

    def total_species(self) -> Law | None:
        """The law of the community's number of species, if the model holds it to be finite."""
        return None

    def _samples_until(self, threshold: float, at_most: int, most: int) -> float:
        def shortfall(after: float) -> float:
            return math.log(threshold / max(self.rare_probability(int(after), at_most), 1e-300))

        if shortfall(0) >= 0:
            return 0.0
        return first_reaching(shortfall, 0, most, guess=self.sample.individuals, slope=0.5)

    @abstractmethod
    def parameters(self) -> list[Estimate]:
        """The model's parameters, with 95% intervals."""

    @abstractmethod
    def fitted_spectrum(self, highest: int) -> Floats:
        """The expected numbers of species seen 1, ..., `highest` times in a sample of this size."""

    @abstractmethod
    def _new_species(self, more_samples: int) -> Law: ...

    @abstractmethod
    def _waiting_time(self, new_species: int) -> Law: ...

    @abstractmethod
    def _discovery_probability(self, after: int, frequency: int) -> float: ...
