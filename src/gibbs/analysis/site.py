"""The rows that each site adds to a data set's tables."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gibbs.analysis.questions import Questions
from gibbs.data.dataset import POOLED, Dataset
from gibbs.data.diversity import shannon, simpson
from gibbs.data.sample import Sample
from gibbs.forecast.backtest import BacktestRow, backtest
from gibbs.forecast.base import Forecast, affordable_samples
from gibbs.numerics.laws import Law
from gibbs.numerics.seeds import derive_rng

Row = dict[str, Any]
INTERVAL = ("lower_95", "upper_95")


@dataclass
class Site:
    """One site, or the pool of all. Its properties raise ValueError where it has no answer."""

    dataset: Dataset
    name: str
    questions: Questions
    seed: int

    @cached_property
    def sample(self) -> Sample:
        return self.dataset.pooled() if self.name == POOLED else self.dataset.sample(self.name)

    @cached_property
    def forecast(self) -> Forecast:
        return self.fit(self.sample)

    def fit(self, sample: Sample) -> Forecast:
        return self.questions.fit(sample, self.rng("fit"))

    def rng(self, purpose: str) -> np.random.Generator:
        return derive_rng(self.seed, self.name, purpose)

    def backtest(self, fractions: Sequence[float], repeats: int, purpose: str) -> list[BacktestRow]:
        lowest = self.questions.lowest_frequency
        return backtest(self.sample, self.fit, fractions, repeats, self.rng(purpose), lowest)


RowMaker = Callable[[Site], list[Row]]


def spread(law: Law, name: str, prefix: str = "") -> Row:
    """A law's median under `name`, with its 95% interval."""
    ends = zip(INTERVAL, law.interval(0.95), strict=True)
    return {name: law.median()} | {prefix + end: value for end, value in ends}


def as_note(cause: ValueError) -> str:
    reason = str(cause).rstrip(".")
    return f"{reason[:1].upper()}{reason[1:]}."


def summary_rows(site: Site) -> list[Row]:
    survey = site.dataset.survey
    if survey is not None:
        rows = (
            survey.counts if site.name == POOLED else survey.counts[[survey.sites.index(site.name)]]
        )
        if survey.presence:
            note = "The table records presence only."
            return [{"species": np.unique(rows.indices).size, "note": note}]
        if not rows.nnz:
            counts = dict.fromkeys(("individuals", "species", "singletons", "doubletons"), 0)
            return [counts | {"note": "The site holds no individuals."}]
    sample = site.sample
    return [
        {
            "individuals": sample.individuals,
            "species": sample.species,
            "singletons": sample.singletons,
            "doubletons": sample.count(2),
            "shannon": shannon(sample),
            "simpson": simpson(sample),
        }
    ]


def fit_rows(site: Site) -> list[Row]:
    note = " ".join(site.forecast.notes)
    return [estimate._asdict() | {"note": note} for estimate in site.forecast.parameters()]


def forecast_rows(site: Site) -> list[Row]:
    forecast = site.forecast
    return [
        {
            "more_samples": more,
            **spread(forecast.new_species(more), "new_species"),
            "discovery_probability": forecast.discovery_probability(more),
            "note": " ".join(forecast.notes),
        }
        for more in site.questions.efforts(site.sample)
    ]


def waiting_rows(site: Site) -> list[Row]:
    return [_waiting_row(site.forecast, goal) for goal in site.questions.targets(site.forecast)]


def _waiting_row(forecast: Forecast, goal: int) -> Row:
    row: Row = {"new_species": goal, "note": " ".join(forecast.notes)}
    try:
        law = forecast.waiting_time(goal)
        row |= spread(law, "median") | {"probability_never": law.probability_never}
        row["mean"] = law.mean()
    except ValueError as cause:
        row["note"] = as_note(cause)
    return row


def backtest_rows(site: Site) -> list[Row]:
    # The pooled back-test is the one that the report quotes, so it is the more thorough.
    fractions, repeats = ((0.5, 0.2, 0.1), 20) if site.name == POOLED else ((0.5, 0.1), 3)
    return [row._asdict() for row in site.backtest(fractions, repeats, "backtest")]


def outlook_rows(site: Site) -> list[Row]:
    """How complete the sample is, what as much again finds, and when finds become rare."""
    forecast = site.forecast
    chance = forecast.discovery_probability()
    row: Row = {"coverage": 1 - chance, "note": " ".join(forecast.notes)}
    if interval := forecast.coverage_interval():
        row |= {"coverage_lower_95": interval.lower, "coverage_upper_95": interval.upper}
    row |= spread(forecast.new_species(site.sample.individuals), "new_species")
    wait = forecast.waiting_time(1)
    row |= spread(wait, "wait", "wait_") | {"probability_never": wait.probability_never}
    if chance > 0:
        threshold = 10.0 ** math.floor(math.log10(chance / 2))
        row |= {"threshold": threshold, "samples_to_threshold": forecast.samples_until(threshold)}
    return [row]


def decision_rows(site: Site) -> list[Row]:
    """What the whole budget buys, and the effort of most expected gain."""
    questions, rows = site.questions, []
    if (cost := questions.cost_per_sample) is None:
        return []
    if questions.budget is not None:
        more = affordable_samples(questions.budget, cost)
        found = spread(site.forecast.new_species(more), "new_species")
        rows.append({"decision": "budget", "more_samples": more, **found})
    if questions.value_per_species is not None:
        advice = site.forecast.stopping_advice(cost, questions.value_per_species, questions.budget)
        rows.append({"decision": "stop", **advice._asdict()})
    return [row | {"cost": cost * row["more_samples"]} for row in rows]
