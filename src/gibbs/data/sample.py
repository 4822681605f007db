"""A sample as its frequency spectrum: how many species were seen once, twice, and so on."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from gibbs.numerics.arrays import MAX_COUNT, Ints, as_counts


@dataclass(frozen=True, eq=False)
class Sample:
    """`counts[i]` species were each seen `frequencies[i]` times. Build one with `from_*`."""

    frequencies: Ints
    counts: Ints

    def __post_init__(self) -> None:
        if not len(self.frequencies):
            raise ValueError("the sample holds no individuals")
        if self.frequencies.astype(float) @ self.counts > MAX_COUNT:
            raise ValueError(f"the sample holds more than {MAX_COUNT:.0e} individuals")

    @classmethod
    def from_frequencies(cls, spectrum: Mapping[int, int]) -> Self:
        """From {frequency: number of species seen that often}."""
        if not hasattr(spectrum, "keys"):
            raise ValueError("give {frequency: species}; from_abundances takes one count a species")
        spectrum = dict(spectrum)
        frequencies = as_counts(list(spectrum), "frequencies", minimum=1)
        counts = as_counts(list(spectrum.values()), "numbers of species")
        order = np.argsort(frequencies)
        order = order[counts[order] > 0]
        return cls(frequencies[order], counts[order])

    @classmethod
    def from_abundances(cls, abundances: ArrayLike) -> Self:
        """From one count a species; zeros are species that were not seen."""
        values = as_counts(abundances, "abundances")
        if values.ndim != 1:
            raise ValueError("abundances must be one count a species; use Survey for a table")
        if np.asarray(abundances).dtype == bool:
            raise ValueError("true and false are presences, and a sample needs counts")
        return cls(*np.unique(values[values > 0], return_counts=True))

    @cached_property
    def individuals(self) -> int:
        """The sample size, n."""
        return int(self.frequencies @ self.counts)

    @cached_property
    def species(self) -> int:
        """The number of distinct species, k."""
        return int(self.counts.sum())

    @property
    def singletons(self) -> int:
        return self.count(1)

    def count(self, frequency: int) -> int:
        """The number of species seen exactly `frequency` times, m_r."""
        return int(self.counts[self.frequencies == frequency].sum())

    def abundances(self) -> Ints:
        """One count a species, in rising order."""
        return np.repeat(self.frequencies, self.counts)


def as_sample(sample: Sample | ArrayLike) -> Sample:
    """A sample, from itself or from one count a species."""
    if isinstance(sample, Mapping):
        raise ValueError("give one count a species, or a spectrum through Sample.from_frequencies")
    return sample if isinstance(sample, Sample) else Sample.from_abundances(sample)
