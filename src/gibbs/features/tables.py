"""The tables that a data set with several sites gets from its presences."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gibbs.data.survey import Survey
from gibbs.features.backtest import BACKTEST_COLUMNS, held_out_trials, summarise_trials
from gibbs.features.forecast import PresenceForecast, fit_incidence
from gibbs.features.incidence import Incidence, chao2_richness, rarefy
from gibbs.features.screening import screen
from gibbs.numerics.arrays import as_counts
from gibbs.numerics.seeds import Seed

_INTERVAL = ["lower_95", "upper_95"]
_FORECAST_COLUMNS = {
    "presence": ["model", "more_sites", "new_species", *_INTERVAL, "note"],
    "presence_fit": ["model", "parameter", "estimate", *_INTERVAL, "note"],
    "presence_richness": [
        "model",
        "observed",
        "richness",
        *_INTERVAL,
        "probability_finite",
        "note",
    ],
}
_DEFAULT_MULTIPLES = (0.1, 0.25, 0.5, 1, 1.5, 2, 3, 5, 10)
_FAR_MULTIPLE = 3
_PLAUSIBLY_FINITE = 0.25
_RAREFACTION_POINTS = 100


def presence_tables(
    survey: Survey,
    model: str = "auto",
    more_sites: Sequence[int] | None = None,
    rng: Seed = None,
    lowest_frequency: int | None = None,
) -> dict[str, pd.DataFrame]:
    """Every presence table, by file stem. Where the data cannot fill one, `note` says why."""
    incidence, generator = Incidence.from_table(survey.counts), np.random.default_rng(rng)
    curve = {"presence_rarefaction": rarefaction_table(incidence)}
    try:
        notes = screen(survey, incidence, lowest_frequency)
    except ValueError as cause:
        stems = _FORECAST_COLUMNS | {"presence_backtest": [*BACKTEST_COLUMNS, "note"]}
        return curve | {
            stem: _unanswered(model, f"No answer: {cause}.", stems[stem]) for stem in stems
        }
    forecast = fit_incidence(incidence, model, generator, notes)
    fitted = [(model, *estimate, " ".join(forecast.notes)) for estimate in forecast.parameters()]
    return curve | {
        "presence": forecast_table(forecast, more_sites),
        "presence_fit": pd.DataFrame(fitted, columns=_FORECAST_COLUMNS["presence_fit"]),
        "presence_richness": richness_table(forecast, generator),
        "presence_backtest": backtest_table(survey, model, generator),
    }


def _unanswered(model: str, note: str, columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame([{"model": model, "note": note}], columns=columns)


def forecast_table(
    forecast: PresenceForecast, more_sites: Sequence[int] | None = None
) -> pd.DataFrame:
    """The predictive median and 95% interval; by default from 1 site to 10 times as many."""
    sites = forecast.incidence.sites
    if more_sites is None:
        more_sites = sorted({1, *(max(round(share * sites), 1) for share in _DEFAULT_MULTIPLES)})
    far = f"Beyond {_FAR_MULTIPLE} times the sites surveyed, the model's tail matters most."
    rows = []
    for more in as_counts(more_sites, "numbers of further sites").ravel().tolist():
        law = forecast.new_species(more)
        notes = [*forecast.notes, far] if more > _FAR_MULTIPLE * sites else forecast.notes
        rows.append((forecast.model, more, law.median(), *law.interval(), " ".join(notes)))
    return pd.DataFrame(rows, columns=_FORECAST_COLUMNS["presence"])


def richness_table(forecast: PresenceForecast, rng: Seed = None) -> pd.DataFrame:
    """Total richness by the forecast, by the fit of any α to all species, and by Chao2.

    A model's estimate is its median given a finite richness; its interval supposes no such thing.
    """
    incidence, cautions = forecast.incidence, forecast.table_notes
    others = [] if forecast.model == "gibbs" else [fit_incidence(incidence, "gibbs", rng, cautions)]
    rows = [_richness_row(fit) for fit in [forecast, *others]]
    note = " ".join(["A lower bound on richness, if sites are alike.", *cautions])
    rows.append(("chao2", incidence.species, *chao2_richness(incidence)[1:], np.nan, note))
    return pd.DataFrame(rows, columns=_FORECAST_COLUMNS["presence_richness"])


def _richness_row(forecast: PresenceForecast) -> tuple[object, ...]:
    law = forecast.total_species()
    finite, ends = 1 - law.probability_never, law.interval()
    richness, notes = np.inf, ["The curve shows little sign of levelling off."]
    if finite >= _PLAUSIBLY_FINITE and forecast.incidence.count(1) < forecast.incidence.species:
        richness = law.quantile(finite / 2)
        unbounded = "The estimate supposes a finite richness; the data set no upper limit."
        notes = [unbounded] if np.isinf(ends.upper) else []
    note = " ".join([*notes, *forecast.notes])
    return forecast.model, forecast.incidence.species, richness, *ends, finite, note


def rarefaction_table(incidence: Incidence) -> pd.DataFrame:
    """The site-based rarefaction curve, at every number of sites or at 100 of them."""
    sites = np.unique(np.linspace(1, incidence.sites, _RAREFACTION_POINTS).round().astype(int))
    return pd.DataFrame({"sites": sites, "species": rarefy(incidence, sites)})


def backtest_table(survey: Survey, model: str = "auto", rng: Seed = None) -> pd.DataFrame:
    """The held-out check of `model` beside iNEXT's extrapolation, as means over the repeats."""
    try:
        table = summarise_trials(held_out_trials(survey.counts, [model], rng=rng))
    except ValueError as cause:
        note = f"The forecast could not be checked: {cause}."
        return _unanswered(model, note, [*BACKTEST_COLUMNS, "note"])
    missed = {
        "random": "The intervals missed often: read the forecast as a rough guide.",
        "consecutive": "Runs of consecutive sites predicted the rest poorly: the forecast holds "
        "for more sites like those surveyed, not for a new region or habitat.",
    }
    return table.assign(note=table.split.map(missed).where(table.interval_coverage < 0.6, ""))
