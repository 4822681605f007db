"""Whether a table's sites can stand for further sites, and with which cautions."""

import numpy as np

from gibbs.data.sample import Sample
from gibbs.data.survey import Survey
from gibbs.features.incidence import Incidence
from gibbs.forecast.auto.censoring import STRAYS, lowest_reliable_frequency

# Effort is very unequal past this coefficient of variation, or this ratio of the outer deciles.
_UNEQUAL_CV, _UNEQUAL_RATIO = 0.75, 5


def screen(survey: Survey, incidence: Incidence, lowest_frequency: int | None) -> tuple[str, ...]:
    """The cautions; a ValueError if the species that a forecast rests on were filtered out."""
    incidence.require_information()
    least = lowest_reliable_frequency(Sample(incidence.frequencies, incidence.counts))
    # Near the number of sites, a cliff means only that the species are widespread.
    if lowest_frequency != 1 and 1 < least <= incidence.sites / 3:
        raise ValueError(_filtered(f"found at fewer than {least} sites"))
    return _effort_notes(survey) + _filter_notes(survey, lowest_frequency)


def _filter_notes(survey: Survey, lowest_frequency: int | None) -> tuple[str, ...]:
    """A filter on each site alone leaves sites exchangeable. One on species' totals does not."""
    if survey.presence:
        return ()
    lowest, cells = lowest_reliable_frequency(survey.pooled(), lowest_frequency), survey.counts.data
    if lowest == 1:
        return ()
    if np.count_nonzero(cells < lowest) > STRAYS * np.count_nonzero(cells == lowest):
        raise ValueError(_filtered(f"seen fewer than {lowest} times"))
    return (
        "Each site's rarest species seem to have been filtered out, so this counts only the "
        "species that would pass the same filter.",
    )


def _filtered(species: str) -> str:
    return (
        f"species {species} seem to have been filtered out, and a forecast for more sites rests "
        "on them; give the unfiltered table, or set lowest_frequency to 1 if this is it"
    )


def _effort_notes(survey: Survey) -> tuple[str, ...]:
    sizes = survey.counts.sum(axis=1)
    small, large = np.quantile(sizes, [0.1, 0.9])
    if sizes.std() <= _UNEQUAL_CV * sizes.mean() and large <= _UNEQUAL_RATIO * small:
        return ()
    unit, doubt = ("species", "may have had") if survey.presence else ("individuals", "had")
    return (
        f"The sites {doubt} very unequal effort: they hold from {sizes.min():,} to "
        f"{sizes.max():,} {unit}. That breaks the premise that sites are alike, so numbers for "
        "more sites and for total richness may be far off.",
    )
