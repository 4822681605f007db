"""The advice as tidy tables."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from gibbs.bandit.advice import laws
from gibbs.bandit.advice.outlook import DRAWS, Outlook, fit_outlook
from gibbs.bandit.advice.plan import split_budget
from gibbs.bandit.advice.screening import cautions, screen
from gibbs.bandit.advice.settings import Question, check_settings
from gibbs.data.dataset import POOLED
from gibbs.data.survey import Survey
from gibbs.hierarchy import chains
from gibbs.numerics.arrays import MAX_COUNT, Floats, Ints, as_count
from gibbs.numerics.seeds import Seed

_FINDS = ["expected_new", "lower_95", "upper_95"]
COLUMNS = {
    "next_site": [
        *["site", "rank", *_FINDS, "probability_best", "probability_any"],
        *["score", "batch", "cost", "individuals", "aim", "note"],
    ],
    "next_site_plan": [
        *["site", "batches", "more_samples", "cost", *_FINDS, "probability_any", "aim", "note"]
    ],
    "next_site_diagnostics": ["site", "parameter", "r_hat", "effective_draws", "chains", "sweeps"],
}


def _ranking(
    question: Question, outlook: Outlook, ratios: Floats, rng: np.random.Generator
) -> dict[str, object]:
    means, sites = question.batches.means, np.arange(len(question.sites))

    def finds(sizes: Floats) -> Floats:
        return outlook.finds(outlook.chances(np.broadcast_to(sizes, ratios.shape), sites))

    summary = laws.summarise_finds(finds(means * ratios), means * ratios, rng)
    yields = laws.draw_true_yields(finds(means), finds(2 * means), rng)
    if question.budget is None:
        remaining = question.counts.sum() + means.max()  # as long again
    else:
        remaining = question.budget * np.median(means / question.costs)
    scores = outlook.scores(yields, means, int(np.clip(remaining, 1, MAX_COUNT))) / question.costs
    # A site that the budget cannot pay for goes last, and cannot be the best.
    affordable = question.costs <= (question.budget or np.inf)
    order = np.lexsort((-summary["expected_new"], -scores, ~affordable))
    return {
        **summary,
        "rank": np.argsort(order) + 1,
        "score": scores,
        "probability_best": laws.probability_best(
            np.where(affordable, yields / question.costs, -1)
        ),
    }


def _plan(
    question: Question,
    budget: float,
    outlook: Outlook,
    ratios: Floats,
    caution: Callable[[Floats], list[str]],
    rng: np.random.Generator,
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
    notes = caution(batches * means)
    spare = budget - batches @ question.costs > question.costs.min()
    return {
        "site": [*(question.sites[site] for site in used), POOLED],
        "batches": with_total(batches[used]),
        "more_samples": with_total((batches * means)[used]),
        "cost": with_total((batches * question.costs)[used]),
        **laws.summarise_finds(finds, with_total(sizes(batches[used], used)), rng),
        "aim": question.aim,
        "note": [*(notes[site] for site in used), "More sampling adds nothing." if spare else ""],
    }


def _diagnostics(question: Question, mixing: chains.Mixing) -> dict[str, object]:
    sampled = [question.sites[site] for site in np.flatnonzero(question.counts.sum(axis=1))]
    return {
        "site": [*sampled, *sampled, POOLED],
        "parameter": ["discovery_probability"] * len(sampled)
        + ["new_species_at_tenfold_effort"] * (len(sampled) + 1),
        "r_hat": mixing.r_hat,
        "effective_draws": mixing.effective_draws,
        "chains": chains.CHAINS,
        "sweeps": mixing.sweeps,
    }


def advice_tables(
    survey: Survey,
    *,
    lowest_frequency: int | None = None,
    threads: int = 1,
    rng: Seed = None,
    **settings: Any,
) -> dict[str, pd.DataFrame]:
    """Rank the sites for the next batch, and split the budget if there is one.

    `settings` are those of `check_settings`, and `lowest_frequency` is as in `gibbs.fit`. Returns
    the tables of `COLUMNS`; where there is no sound answer, `note` says why.
    """
    question = check_settings(survey, **settings)
    threads, generator = as_count(threads, "threads", minimum=1), np.random.default_rng(rng)
    ranking: dict[str, object] = {
        "site": question.sites,
        "batch": question.batches.means,
        "cost": question.costs,
        "individuals": question.counts.sum(axis=1),
        "aim": question.aim,
    }
    tables = {"next_site": ranking}
    screening = screen(question, survey.presence, lowest_frequency)
    if not (obstacle := screening.obstacle):
        outlook = fit_outlook(question, screening.lowest_frequency, threads, generator)
        if outlook.mixing is not None:
            tables["next_site_diagnostics"] = _diagnostics(question, outlook.mixing)
            if not outlook.mixing.good:
                obstacle = "The Markov chains did not mix, so no advice is given."
    if obstacle:
        ranking["note"] = obstacle
        if question.budget is not None:
            tables["next_site_plan"] = {"site": [POOLED], "aim": question.aim, "note": obstacle}
    else:
        ratios = question.batches.draw_ratios(DRAWS, generator)
        caution = partial(cautions, question, screening)
        ranking |= _ranking(question, outlook, ratios, generator)
        ranking["note"] = caution(question.batches.means)
        if question.budget is not None:
            tables["next_site_plan"] = _plan(
                question, question.budget, outlook, ratios, caution, generator
            )
    frames = {
        stem: pd.DataFrame(tables.get(stem)).reindex(columns=columns)
        for stem, columns in COLUMNS.items()
    }
    frames["next_site"] = frames["next_site"].sort_values("rank", kind="stable", ignore_index=True)
    return frames
