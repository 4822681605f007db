"""How far a forecast rests on its singletons, some of which may be errors."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gibbs.data.sample import Sample
from gibbs.forecast.base import Forecast


class Sensitivity(NamedTuple):
    """The forecast if `error_share` of the singletons are errors; `change` is relative."""

    error_share: float
    more_samples: int
    new_species: float
    lower_95: float
    upper_95: float
    change: float


def singleton_sensitivity(
    sample: Sample,
    fit: Callable[[Sample], Forecast],
    more_samples: int,
    shares: Sequence[float] = (0.1, 0.25, 0.5),
) -> list[Sensitivity]:
    """Refit without each share of the singletons, and forecast the real species still to find.

    Further draws are errors as often as the sample's were, so fewer of them count. `change` is the
    median's move as a share of the median from the whole sample (or of one species, if that is 0).
    """
    if not all(0 <= share < 1 for share in shares):
        raise ValueError(f"shares of errors must be at least 0 and below 1, not {list(shares)}")
    spectrum = dict(zip(sample.frequencies.tolist(), sample.counts.tolist(), strict=True))
    whole = fit(sample).new_species(more_samples).median()
    rows = []
    for share in shares:
        errors = round(share * sample.singletons)
        cleaned = Sample.from_frequencies(spectrum | {1: sample.singletons - errors})
        law = fit(cleaned).new_species(round(more_samples * (1 - errors / sample.individuals)))
        median = law.median()
        change = (median - whole) / max(whole, 1)
        rows.append(Sensitivity(share, more_samples, median, *law.interval(), change))
    return rows
