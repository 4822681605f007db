"""The thesis's Tables 5.3-5.10 of arm pulls, and its claims of which strategy finds most."""

import math
from collections.abc import Iterable
from os import PathLike

import pandas as pd

from gibbs.bandit.chunk import Chunk, gather
from gibbs.bandit.summary import pulls, standard_error
from gibbs.reproduction.comparison import Check, Study

_PRINTED_STRATEGIES = ("hpy-ts", "good-turing", "uniform", "oracle")
_FIGURES = {
    "pure-exploitation": "5.1",
    "pure-exploration": "5.2",
    "exploration-exploitation": "5.3",
    "trees": "5.4",
}
# Sections 5.4.1 and 5.4.2 say that in every figure the first of each pair finds more species.
_CLAIMS = (("oracle", "hpy-ts"), ("hpy-ts", "good-turing"), ("hpy-ts", "uniform"))
_STANDARD_ERRORS = 3
_DIFFERENCES = {
    "good-turing": " The thesis does not give its constant C.",
    "hpy-ts": " The thesis's update of α and θ is no valid Gibbs step, and is replaced here.",
}


def arm_pull_tables(
    chunks: Iterable[Chunk], published: str | PathLike[str], printed_runs: int = 20
) -> Study:
    """The tables whose scenarios are among `chunks`; `published` is the file of printed pulls.

    A scenario is compared with print only if it has the printed numbers of arms and pulls, and
    at least two runs. A share's tolerance is three combined standard errors.
    """
    contests = {(chunk.scenario, chunk.data): chunk for chunk in gather(chunks)}
    printed_pulls = pd.read_csv(published, sep="\t", dtype={"table": str})
    tables, checks = {}, []
    for (number, *contest), printed in printed_pulls.groupby(
        ["table", "scenario", "data"], sort=False
    ):
        if (chunk := contests.get(tuple(contest))) is None:
            continue
        tables[f"table_{number.replace('.', '_')}"] = _as_printed(chunk, printed_runs)
        by_run = printed.pivot(index=["strategy", "run"], columns="arm", values="pulls")
        sizes = (by_run.shape[1], by_run.iloc[0].sum())
        if len(chunk.runs) > 1 and sizes == (len(chunk.labels), chunk.pulls[0, 0].sum()):
            checks += _share_checks(number, chunk, by_run) + _claim_checks(chunk)
    return Study(tables, checks)


def _as_printed(chunk: Chunk, runs: int) -> pd.DataFrame:
    """A row for each strategy and run, and a column for each arm."""
    long = pulls([chunk], runs).astype({"strategy": str})
    wide = long.pivot_table("pulls", ["strategy", "run"], "arm", "sum", fill_value=0)
    shown = [name for name in _PRINTED_STRATEGIES if name in chunk.strategies]
    return wide.loc[shown].set_axis(list(wide.columns), axis=1).reset_index()


def _share_checks(number: str, chunk: Chunk, printed: pd.DataFrame) -> list[Check]:
    checks = []
    for name in filter(chunk.strategies.__contains__, _PRINTED_STRATEGIES):
        both = (printed.loc[name].to_numpy(), chunk.pulls[:, chunk.strategies.index(name)])
        shares = [counts / counts[0].sum() for counts in both]
        measures = {"best arms": [share[:, chunk.best[0]].sum(axis=1) for share in shares]}
        if name == "good-turing":
            # Section 5.4.1 says that this rule keeps to whichever arm it first prefers.
            measures["most pulled arm"] = [share.max(axis=1) for share in shares]
        for arms, (theirs, ours) in measures.items():
            tolerance = _STANDARD_ERRORS * math.hypot(standard_error(theirs), standard_error(ours))
            item = f"Table {number}: share of pulls on the {arms}, {name}"
            note = f"{len(theirs)} printed runs against {len(ours)}, to three standard errors."
            note += _DIFFERENCES.get(name, "")
            checks.append(Check(item, theirs.mean(), ours.mean(), tolerance, note=note))
    return checks


def _claim_checks(chunk: Chunk) -> list[Check]:
    found = dict(zip(chunk.strategies, chunk.new_species.T, strict=True))
    checks = []
    for winner, loser in _CLAIMS:
        if winner in found and loser in found:
            lead = found[winner] - found[loser]
            mean, error = lead.mean(), standard_error(lead)
            item = f"Figure {_FIGURES[chunk.scenario]}, {chunk.data}: {winner} beats {loser}"
            note = "1 is a lead of over two standard errors, and 0 is not. "
            note += f"The mean lead is {mean:.1f} ± {error:.1f} species."
            checks.append(Check(item, 1, float(mean > 2 * error), 0, note=note))
    return checks
