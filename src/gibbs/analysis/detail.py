"""The closer look that the pooled sample gets: its curve, its spectrum and rival models."""

from dataclasses import replace

import numpy as np

from gibbs.analysis.questions import Questions, multiples
from gibbs.analysis.site import Row, Site, as_note, spread
from gibbs.forecast.rarefaction import rarefy
from gibbs.forecast.sensitivity import singleton_sensitivity

COMPARED_MODELS = ("auto", "pitman-yor", "dirichlet", "ngg", "gnedin")
_CURVE_POINTS = 24
_HIGHEST_FREQUENCY = 15


def curve_rows(site: Site) -> list[Row]:
    """The rarefaction curve up to the sample's size, and the forecast from there on."""
    sample, forecast = site.sample, site.forecast
    steps = np.linspace(0, 1, _CURVE_POINTS) ** 2
    sizes = multiples(sample, steps)
    rows: list[Row] = [
        {"part": "rarefaction", "individuals": size, "species": species}
        for size, species in zip(sizes, rarefy(sample, sizes), strict=True)
    ]
    farthest = max(*site.questions.efforts(sample), sample.individuals) / sample.individuals
    for more in [0, *multiples(sample, steps[1:] * farthest)]:
        found = spread(forecast.new_species(more), "species")
        rows.append(
            {key: sample.species + value for key, value in found.items()}
            | {"part": "forecast", "individuals": sample.individuals + more}
            | {"discovery_probability": forecast.discovery_probability(more)}
        )
    return rows


def spectrum_rows(site: Site) -> list[Row]:
    fitted = site.forecast.fitted_spectrum(min(_HIGHEST_FREQUENCY, site.sample.individuals))
    return [
        {"frequency": frequency, "observed": site.sample.count(frequency), "fitted": expected}
        for frequency, expected in enumerate(fitted, start=1)
    ]


def model_rows(site: Site) -> list[Row]:
    """Each model's forecast for as many individuals again, and its record on the same halves."""
    return [_model_row(site, model) for model in COMPARED_MODELS]


def _model_row(site: Site, model: str) -> Row:
    rival = replace(
        site, questions=Questions(model, lowest_frequency=site.questions.lowest_frequency)
    )
    row: Row = {"model": model, "more_samples": site.sample.individuals}
    try:
        row |= spread(rival.forecast.new_species(row["more_samples"]), "new_species")
        row["log_evidence"] = rival.forecast.log_evidence
        record = rival.backtest([0.5], 5, "models")[0]
    except ValueError as cause:
        return row | {"note": as_note(cause)}
    return row | {"error": record.error, "interval_coverage": record.interval_coverage}


def sensitivity_rows(site: Site) -> list[Row]:
    if (site.questions.lowest_frequency or 1) > 1:
        raise ValueError("the rarest species were filtered out of this table")
    shares = site.questions.singleton_errors
    rows = singleton_sensitivity(site.sample, site.fit, site.sample.individuals, shares)
    return [row._asdict() for row in rows]
