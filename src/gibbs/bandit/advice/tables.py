"""The advice as tidy tables."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from gibbs.bandit.advice import laws
from gibbs.bandit.advice.batches import BatchSetting
from gibbs.bandit.advice.outlook import DRAWS, Outlook, fit_outlook
from gibbs.bandit.advice.plan import split_budget
from gibbs.bandit.advice.settings import POOLED, Question, check_settings
from gibbs.data.survey import Survey
from gibbs.hierarchy import chains
from gibbs.hierarchy.rare_end import RareEndFit
from gibbs.numerics.arrays import Floats, Ints, as_count
from gibbs.numerics.seeds import Seed

MAX_SITES = 10_000
# Sampling more than this many times a site's individuals is flagged as a long reach.
_FAR = 10
_FINDS = ["expected_new", "lower_95", "upper_95"]
COLUMNS = {
    "next_site": [
        *["site", "rank", *_FINDS, "probability_best", "probability_any"],
        *["batch", "cost", "individuals", "aim", "note"],
    ],
    "next_site_plan": [
        *["site", "batches", "more_samples", "cost", *_FINDS, "probability_any", "aim", "note"]
    ],
    "next_site_diagnostics": ["site", "parameter", "r_hat", "effective_draws", "chains", "sweeps"],
}


def _notes(question: Question, outlook: Outlook, sizes: Floats) -> list[str]:
    """What a reader must know about each site's forecast for `sizes` more individuals."""
    individuals, notes = question.counts.sum(axis=1), []
    filtered = outlook.fit is not None and outlook.fit.lowest_frequency > 1
    for seen, size in zip(individuals, sizes, strict=True):
        cautions = {
            "No individuals yet, so it is judged as a typical new site.": seen == 0,
            "This is the only sampled site.": 0 < seen == individuals.sum(),
            f"The forecast reaches past {_FAR} times its sample.": 0 < _FAR * seen < size,
            "The rarest species seem to have been filtered out: their number is inferred, "
            "and overlap between sites is not allowed for.": filtered,
        }
        notes.append(" ".join(note for note, applies in cautions.items() if applies))
    return notes


def _ranking(
    question: Question, outlook: Outlook, ratios: Floats, rng: np.random.Generator
) -> dict[str, object]:
    means, sites = question.batches.means, np.arange(len(question.sites))

    def finds(sizes: Floats) -> Floats:
        return outlook.finds(outlook.chances(np.broadcast_to(sizes, ratios.shape), sites))

    summary = laws.summarise_finds(finds(means * ratios), means * ratios, rng)
    yields = laws.draw_true_yields(finds(means), finds(2 * means), rng)
    order = np.argsort(-summary["expected_new"] / question.costs, kind="stable")
    return {
        **summary,
        "rank": np.argsort(order) + 1,
        "probability_best": laws.probability_best(yields / question.costs),
        "note": _notes(question, outlook, means),
    }


def _plan(
    question: Question, budget: float, outlook: Outlook, ratios: Floats, rng: np.random.Generator
) -> dict[str, object]:
    means = question.batches.means

    def sizes(batches: Ints, sites: Ints) -> Floats:
        # A sum of b independent batches has √b times the spread of one.
        return means[sites] * (batches + np.sqrt(batches) * (ratios[:, sites] - 1))

    def chances(batches: Ints, sites: Ints) -> Floats:
        return outlook.chances(sizes(batches, sites), sites)

    def with_total(values: Floats | Ints) -> Floats:
        return np.concatenate((values, values.sum(axis=-1, keepdims=True)), axis=-1)

    batches = split_budget(chances, outlook.merit, question.costs, budget)
    used = np.argsort(-batches, kind="stable")[: np.count_nonzero(batches)]
    earned = with_total(chances(batches[used], used))
    # A species that several sites would find is credited to them in proportion to their chances.
    total = earned[:, -1:]
    finds = outlook.finds(total) * earned / np.maximum(total, np.finfo(float).tiny)
    notes = _notes(question, outlook, batches * means)
    return {
        "site": [*(question.sites[site] for site in used), POOLED],
        "batches": with_total(batches[used]),
        "more_samples": with_total((batches * means)[used]),
        "cost": with_total((batches * question.costs)[used]),
        **laws.summarise_finds(finds, with_total(sizes(batches[used], used)), rng),
        "aim": question.aim,
        "note": [*(notes[site] for site in used), ""],
    }


def _diagnostics(question: Question, fit: RareEndFit) -> dict[str, object]:
    sampled = [question.sites[site] for site in np.flatnonzero(question.counts.sum(axis=1))]
    return {
        "site": [*sampled, *sampled, POOLED],
        "parameter": ["discovery_probability"] * len(sampled)
        + ["new_species_at_tenfold_effort"] * (len(sampled) + 1),
        "r_hat": fit.mixing.r_hat,
        "effective_draws": fit.mixing.effective_draws,
        "chains": chains.CHAINS,
        "sweeps": fit.mixing.sweeps,
    }


def _obstacle(survey: Survey, question: Question) -> str:
    """Why no advice can be given; empty if it can."""
    if survey.presence:
        return "Advice needs counts of individuals, and this table holds presences."
    if not question.counts.nnz:
        return "No site has any individuals yet."
    if len(question.sites) > MAX_SITES:
        return f"Advice covers at most {MAX_SITES:,} sites: pool them into groups."
    return ""


def advice_tables(
    survey: Survey,
    *,
    batch: BatchSetting = None,
    budget: float | None = None,
    costs: Mapping[str, float] | float | None = None,
    candidates: Sequence[str] = (),
    aim: str = "new-species",
    species: str | None = None,
    threads: int = 1,
    rng: Seed = None,
) -> dict[str, pd.DataFrame]:
    """Rank the sites for the next batch, and split the budget if there is one.

    `batch` is a number of individuals, a list of past batch sizes, either of those by site, or
    "random" for a batch like the sites' totals. `costs` are for one batch, in the budget's unit,
    and are 1 by default. `aim` is "new-species", "new-to-site", or "named-species" with `species`.
    Returns the tables of `COLUMNS`. Where there is no sound answer, `note` says why.
    """
    question = check_settings(
        survey,
        batch=batch,
        budget=budget,
        costs=costs,
        candidates=candidates,
        aim=aim,
        species=species,
    )
    threads, generator = as_count(threads, "threads", minimum=1), np.random.default_rng(rng)
    ranking: dict[str, object] = {
        "site": question.sites,
        "batch": question.batches.means,
        "cost": question.costs,
        "individuals": question.counts.sum(axis=1),
        "aim": aim,
    }
    tables = {"next_site": ranking}
    if not (obstacle := _obstacle(survey, question)):
        outlook = fit_outlook(question, threads, generator)
        if outlook.fit is not None:
            tables["next_site_diagnostics"] = _diagnostics(question, outlook.fit)
            if not outlook.fit.mixing.good:
                obstacle = "The Markov chains did not mix, so no advice is given."
    if obstacle:
        ranking["note"] = obstacle
        if question.budget is not None:
            tables["next_site_plan"] = {"site": [POOLED], "aim": aim, "note": obstacle}
    else:
        ratios = question.batches.draw_ratios(DRAWS, generator)
        ranking |= _ranking(question, outlook, ratios, generator)
        if question.budget is not None:
            tables["next_site_plan"] = _plan(question, question.budget, outlook, ratios, generator)
    frames = {
        stem: pd.DataFrame(tables.get(stem)).reindex(columns=columns)
        for stem, columns in COLUMNS.items()
    }
    frames["next_site"] = frames["next_site"].sort_values("rank", kind="stable", ignore_index=True)
    return frames
