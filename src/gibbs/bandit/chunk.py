"""The results of some runs of one scenario, small enough to gather by the thousand."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gibbs.numerics.arrays import Floats, Ints

ORACLE = "oracle"
# Curves of expected regret are summed in whole hundredths of a species.
REGRET_SCALE = 100
_IDENTITY = ("scenario", "data", "batch", "strategies", "labels")
_BY_RUN = ("runs", "arms", "best", "pulls", "new_species", "expected_species")


@dataclass(frozen=True, eq=False)
class Chunk:
    """Each run's totals, and whole-number sums over runs for the curves, which add up exactly."""

    scenario: str
    data: str
    batch: int
    strategies: tuple[str, ...]
    labels: tuple[str, ...]
    runs: Ints
    arms: Ints  # run × arm: the arm's place in `labels`
    best: NDArray[np.bool_]  # run × arm
    pulls: NDArray[np.int32]  # run × strategy × arm
    new_species: Ints  # run × strategy
    expected_species: Floats  # run × strategy: the chosen arms' true expected yields, summed
    curve_sums: Ints  # (discoveries, expected regret) × (sum, sum of squares) × strategy × step

    def save(self, path: str | PathLike[str]) -> None:
        identity = json.dumps({name: getattr(self, name) for name in _IDENTITY})
        arrays = {name: getattr(self, name) for name in (*_BY_RUN, "curve_sums")}
        with open(path, "wb") as file:
            np.savez_compressed(file, identity=identity, **arrays)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        with np.load(path, allow_pickle=False) as stored:
            fields: dict[str, Any] = dict(stored)
        fields |= json.loads(str(fields.pop("identity")))
        fields |= {name: tuple(fields[name]) for name in ("strategies", "labels")}
        return cls(**fields)

    def best_arms_share(self) -> Floats:
        """The share of pulls that went to the best arms, by run and strategy."""
        return (self.pulls * self.best[:, None]).sum(axis=2) / self.pulls.sum(axis=2)


def gather(chunks: Iterable[Chunk]) -> list[Chunk]:
    """One chunk for each scenario and kind of data, with its runs in order."""
    groups: dict[tuple[str, str], list[Chunk]] = {}
    for chunk in chunks:
        groups.setdefault((chunk.scenario, chunk.data), []).append(chunk)
    return [_joined(group) for group in groups.values()]


def _joined(chunks: Sequence[Chunk]) -> Chunk:
    first = chunks[0]
    settings = {
        (chunk.curve_sums.shape, *(getattr(chunk, name) for name in _IDENTITY)) for chunk in chunks
    }
    runs = np.concatenate([chunk.runs for chunk in chunks])
    if len(settings) > 1:
        raise ValueError(f"the chunks of {first.scenario} were run with different settings")
    if len(np.unique(runs)) < len(runs):
        raise ValueError(f"the chunks of {first.scenario} repeat a run")
    order = runs.argsort()
    arrays: dict[str, Any] = {
        name: np.concatenate([getattr(chunk, name) for chunk in chunks])[order] for name in _BY_RUN
    }
    arrays["curve_sums"] = sum(chunk.curve_sums for chunk in chunks)
    return replace(first, **arrays)
