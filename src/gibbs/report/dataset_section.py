"""A data set's part of the page: the answers, then the evidence."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from gibbs.data.dataset import Dataset
from gibbs.report.answers import Tables, answers
from gibbs.report.blocks import Answers, Block, Heading, Paragraph, Section, pictures, table_block
from gibbs.report.methods import methods_paragraph
from gibbs.report.selection import answered, lead_site, separate_sites

_FIGURES = {
    "forecast": "Left: the species expected in part of the sample (solid), joined to the forecast "
    "(dashed) with its 95% interval. Right: the chance of a new species as sampling goes on.",
    "backtest": "Forecasts from a random part of the sample against what the rest held, beside "
    "Chao's extrapolation (as in iNEXT) and the smoothed Good-Toulmin estimator.",
    "spectrum": "The numbers of rare species, observed and as the model expects them. The forecast "
    "rests on this end of the spectrum.",
    "sites": "Each site alone, with 95% intervals: the share of its individuals that belong to "
    "species seen there, and the species that doubling its sample would add.",
    "similarity": "Sørensen's index for each pair of sites: 1 for the same species, 0 for none in "
    "common. Like sites stand side by side.",
    "presence": "Left: species against sites, rarefied and forecast. Right: forecasts from some of "
    "the sites, chosen at random or as a run of rows, against what the others held.",
    "next_site": "What the next batch should find at the best sites, with 95% intervals, and the "
    "probability that each is the best.",
}
_TABLES = {
    "forecast": "New species in more individuals: the predictive median.",
    "waiting_times": "Individuals until so many new species are found. A wait is endless if the "
    "community may hold too few.",
    "decisions": "What the budget buys, and the effort that pays best.",
    "backtest": "The back-test. Error and bias are relative to the new species that the rest held.",
    "sensitivity": "The forecast for doubling the sample if a share of the singletons are errors.",
    "models": "Each model's forecast for doubling the sample, and its back-test on halves of it. "
    "Evidence weighs common species too, so the likeliest model need not forecast best.",
    "fit": "The fitted parameters.",
    "summary": "Counts and diversity. Simpson's index is 1 − Σp², and Shannon's is in nats.",
    "outlook": "Each site's coverage, its new species on doubling, and its wait for the next one.",
    "presence": "New species at more sites like those surveyed.",
    "presence_richness": "Total richness. A model's estimate supposes that it is finite, but its "
    "interval does not. Chao2 is the classical lower bound.",
    "presence_backtest": "Sites held out, as means over repeats; chao2 is iNEXT's extrapolation.",
    "next_site": "The sites, best first. The rank also values what a visit would teach, and cost.",
    "next_site_plan": "The budget, split to allow for diminishing returns and shared species.",
}
_HIDDEN = {
    "backtest": ["site", "sample_size", "more_samples", "reach", "lower_95", "upper_95"],
    "outlook": ["model", "threshold", "samples_to_threshold", "probability_never"],
    "next_site": ["aim", "score"],
    "next_site_plan": ["aim"],
    "models": ["site"],
    "summary": [],
    "presence_richness": [],
    "presence_backtest": ["fraction", "repeats"],
}


def dataset_section(
    name: str,
    folder: Path,
    dataset: Dataset,
    tables: Tables,
    settings: Mapping[str, Any],
    seed: int,
) -> Section:
    def figure(stem: str) -> list[Block]:
        return pictures(folder / "figures" / f"{stem}.png", _FIGURES[stem])

    def table(stem: str, rows: pd.DataFrame) -> list[Block]:
        rows = rows.drop(columns=_HIDDEN.get(stem, ["site", "model"]), errors="ignore")
        return table_block(rows, _TABLES[stem], f"datasets/{name}/{stem}.tsv")

    def lead(stem: str, column: str) -> list[Block]:
        return table(stem, lead_site(tables, stem, column))

    def whole(stem: str, column: str) -> list[Block]:
        return table(stem, answered(tables[stem], column)) if stem in tables else []

    fitted = lead_site(tables, "fit", "estimate")
    if fitted.lower_95.equals(fitted.upper_95):
        fitted = fitted.drop(columns=["lower_95", "upper_95"])
    each_site = [] if dataset.presence else table("outlook", separate_sites(tables["outlook"]))
    parts: dict[str, list[Block]] = {
        "What was read": [Paragraph(note) for note in dataset.notes],
        "The forecast": figure("forecast")
        + lead("forecast", "new_species")
        + lead("waiting_times", "median")
        + lead("decisions", "decision"),
        "The back-test": figure("backtest")
        + lead("backtest", "error")
        + figure("spectrum")
        + lead("sensitivity", "change"),
        "Models compared": table("fit", fitted)
        + ([] if dataset.presence else lead("models", "more_samples")),
        "Diversity and similarity": table("summary", tables["summary"])
        + figure("sites")
        + each_site
        + figure("similarity"),
        "More sites": figure("presence")
        + whole("presence", "new_species")
        + whole("presence_richness", "richness")
        + whole("presence_backtest", "observed"),
        "The next site": figure("next_site")
        + whole("next_site", "expected_new")
        + whole("next_site_plan", "expected_new")
        + list(_mixing(tables)),
        "Methods": [Paragraph(methods_paragraph(dataset, tables, settings, seed), "methods")],
    }
    blocks: list[Block] = [Answers(answers(tables))]
    for heading, content in parts.items():
        blocks += [Heading(heading), *content] if content else []
    return Section(name, blocks)


def _mixing(tables: Tables) -> Iterator[Block]:
    if len(chains := tables.get("next_site_diagnostics", pd.DataFrame())):
        yield Paragraph(
            f"The advice rests on {chains.chains.iloc[0]} Markov chains of "
            f"{chains.sweeps.iloc[0]:,} sweeps. The worst R-hat is {chains.r_hat.max():.3f}, and "
            f"the smallest effective sample size is {chains.effective_draws.min():,.0f}."
        )
