"""Timed cases for the sampling strategies and their simulation."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.sparse import csr_array
from timing import Case

from gibbs.bandit.chunk import Chunk
from gibbs.bandit.curves import site_evidence
from gibbs.bandit.recommended import rank_scores
from gibbs.bandit.simulation import DEFAULT_STRATEGIES, simulate
from gibbs.bandit.strategies import STRATEGIES
from gibbs.bandit.summary import curves, summary

RUNS = 5


def contest(strategies: list[str], arms: int = 8, **settings: object) -> Chunk:
    """Runs with cold caches, lest a repeat find the very same counts already weighed."""
    site_evidence.cache_clear()
    scenario = {"zipf": [1.3, 2] * (arms // 2)}
    return simulate("timed", scenario, runs=range(RUNS), strategies=strategies, **settings)


def reads(sites: int, total: int) -> csr_array:
    rng = np.random.default_rng(1)
    sizes = rng.multinomial(total, rng.dirichlet(np.ones(sites)))
    rows = [np.unique(rng.zipf(1.3, size) % 10**6, return_counts=True) for size in sizes]
    species, counts = map(np.concatenate, zip(*rows, strict=True))
    return csr_array((counts, species, np.cumsum([0, *(len(row[0]) for row in rows)])))


def rank(counts: csr_array) -> object:
    site_evidence.cache_clear()
    return rank_scores(counts, batch=1000)


def gather(chunks: list[Chunk]) -> object:
    return summary(chunks), curves(chunks)


def cases() -> Iterator[Case]:
    for name in STRATEGIES:
        target = 0.25 if name == "hpy-ts" else None
        run = partial(contest, [name])
        yield Case(f"one run of {name}", "8 arms, 300 draws", run, target, per=RUNS)
    for name in ("hpy-ts", "recommended"):
        for size, settings in {
            "8 arms, 30 batches of 10": {"data": "incidence"},
            "8 arms, 30 batches of 100": {"data": "incidence", "draws": 3000, "batch": 100},
            "80 arms, 300 draws": {"arms": 80},
            "8 arms, 3,000 draws": {"draws": 3000},
        }.items():
            yield Case(f"one run of {name}", size, partial(contest, [name], **settings), per=RUNS)
    for sites, total in ((8, 3000), (400, 3 * 10**6), (4000, 3 * 10**7)):
        size = f"{sites:,} sites, {total:,} reads"
        yield Case("ranking sites by recommended", size, partial(rank, reads(sites, total)))
    chunk = contest(list(DEFAULT_STRATEGIES))
    for runs in (600, 6000):
        chunks = [replace(chunk, runs=chunk.runs + first) for first in range(0, runs, RUNS)]
        yield Case("gathering a contest", f"{runs:,} runs", partial(gather, chunks))
