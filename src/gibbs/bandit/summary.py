"""Tidy tables from the chunks of a simulation."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from gibbs.bandit.chunk import REGRET_SCALE, Chunk, gather
from gibbs.numerics.arrays import Floats, Ints


def standard_error(values: Floats | Ints) -> Floats:
    """Of the mean over the first axis; NaN, which tables show as empty, for a single run."""
    return _standard_error(values.var(axis=0), len(values))


def _standard_error(variance: Floats, runs: int) -> Floats:
    return np.sqrt(variance / (runs - 1)) if runs > 1 else variance * np.nan


def summary(chunks: Iterable[Chunk]) -> pd.DataFrame:
    """One row a scenario, kind of data and strategy.

    Regret is the shortfall from the oracle in the same run. `expected_regret` has the same mean
    and less noise: it counts each step's true expected yield in place of the actual one.
    """
    return _table(chunks, _summary)


def curves(chunks: Iterable[Chunk]) -> pd.DataFrame:
    """Mean discoveries and expected regret by step, with 95% confidence bands for the means."""
    return _table(chunks, _curves)


def pulls(chunks: Iterable[Chunk], runs: int | None = None) -> pd.DataFrame:
    """How often each strategy chose each arm in each run, or in the first `runs` of them."""
    return _table(chunks, lambda chunk: _pulls(chunk, runs))


def _table(chunks: Iterable[Chunk], rows: Callable[[Chunk], pd.DataFrame]) -> pd.DataFrame:
    parts = {(chunk.scenario, chunk.data): rows(chunk) for chunk in gather(chunks)}
    if not parts:
        raise ValueError("there are no runs to summarise")
    table = pd.concat(parts, names=["scenario", "data"])
    return table.reset_index(["scenario", "data"]).reset_index(drop=True)


def _summary(chunk: Chunk) -> pd.DataFrame:
    table = pd.DataFrame({"strategy": chunk.strategies, "runs": len(chunk.runs)})
    measures: dict[str, Floats | Ints] = {
        "new_species": chunk.new_species,
        "regret": chunk.new_species[:, :1] - chunk.new_species,
        "expected_regret": chunk.expected_species[:, :1] - chunk.expected_species,
        "best_arms_share": chunk.best_arms_share(),
    }
    for name, values in measures.items():
        table[name], table[f"{name}_se"] = values.mean(axis=0), standard_error(values)
    return table


def _curves(chunk: Chunk) -> pd.DataFrame:
    runs, steps = len(chunk.runs), chunk.curve_sums.shape[-1]
    index = pd.MultiIndex.from_product([chunk.strategies, np.arange(steps + 1) * chunk.batch])
    table = index.to_frame(index=False, name=["strategy", "draws"])
    # Each curve starts from zero, before the first step.
    moments = np.insert(chunk.curve_sums, 0, 0, axis=-1).reshape(2, 2, -1) / runs
    moments[1] /= [[REGRET_SCALE], [REGRET_SCALE**2]]
    for name, (mean, square) in zip(("new_species", "expected_regret"), moments, strict=True):
        error = _standard_error(np.maximum(square - mean**2, 0), runs)
        margin = stdtrit(max(runs - 1, 1), 0.975) * error
        table[name] = mean
        table[f"{name}_lower_95"], table[f"{name}_upper_95"] = mean - margin, mean + margin
    return table


def _pulls(chunk: Chunk, runs: int | None) -> pd.DataFrame:
    counts = chunk.pulls[:runs].transpose(1, 0, 2)
    strategy, run, arm = np.indices(counts.shape, np.int32).reshape(3, -1)
    return pd.DataFrame(
        {
            "strategy": pd.Categorical.from_codes(strategy, chunk.strategies),
            "run": chunk.runs[run],
            "arm": pd.Categorical.from_codes(chunk.arms[run, arm], chunk.labels),
            "best": chunk.best[run, arm],
            "pulls": counts.ravel(),
        }
    )
