"""The questions that every model answers about further sampling."""

from abc import ABC, abstractmethod

from gibbs.data.sample import Sample
from gibbs.numerics.arrays import Floats, as_count
from gibbs.numerics.laws import Estimate, Law, TabulatedLaw


class Forecast(ABC):
    """A predictive law for the draws that follow `sample`.

    `notes` holds what a reader of the numbers must know, in whole sentences.
    """

    model: str
    sample: Sample
    notes: tuple[str, ...] = ()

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
