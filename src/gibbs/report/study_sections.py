"""The reproduction's part of the page: the verdict, each study, and the contests."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from gibbs.pipeline.catalogue import printed_name, studies
from gibbs.pipeline.tsv import read_table
from gibbs.report.blocks import Block, Heading, Paragraph, Section, pictures, table_block

_VERDICTS = {
    "not reproduced": "Printed numbers that we could not reproduce.",
    "corrected": "Printed numbers that are wrong, and what they should be.",
    "reproduced": "Printed numbers that we reproduce within the stated tolerance.",
}
_COMPARED_DIGITS = 7


def verdict_section(comparison: pd.DataFrame) -> Section:
    groups = {verdict: comparison[comparison.verdict == verdict] for verdict in _VERDICTS}
    missed, corrected, reproduced = map(len, groups.values())
    summary = (
        f"Of {len(comparison)} printed numbers and claims, {reproduced} are reproduced, "
        f"{corrected} are corrected and {missed} are not reproduced."
    )
    blocks: list[Block] = [Paragraph(summary, "verdict")]
    for verdict, rows in groups.items():
        rows, open_rows = rows.drop(columns="verdict"), 0 if verdict == "reproduced" else len(rows)
        blocks += table_block(
            rows, _VERDICTS[verdict], "comparison.tsv", open_rows, _COMPARED_DIGITS
        )
    return Section("Verdict on the thesis and the slides", blocks)


def study_sections(folder: Path, outline: Mapping[str, Any]) -> list[Section]:
    """The studies in the catalogue's order, with the contests where chapter 5 has them."""
    sections = []
    for name, entry in studies().items():
        if name == "arm_pulls" and outline["contest_figures"]:
            sections.append(_contests(folder, outline))
        elif name in outline["studies"]:
            blocks: list[Block] = []
            for stem, figure in entry["figures"].items():
                blocks += _figure(folder, stem, figure["caption"])
            for stem, caption in entry["tables"].items():
                blocks += _table(folder, stem, caption) if caption else []
            sections.append(Section(entry["title"], blocks))
    return sections


def _contests(folder: Path, outline: Mapping[str, Any]) -> Section:
    design, summary = outline["bandit"], read_table(folder / "bandit" / "summary.tsv")
    blocks: list[Block] = [
        Paragraph(
            f"Each strategy sees {design['initial']} individuals from every site (or arm), then "
            f"chooses where to take {design['draws']} more: one at a time (abundance data) or in "
            f"batches of {design['batch']} (which the thesis calls incidence data). In each of "
            f"{design['runs']} runs all strategies get the same draws from each site. Regret is "
            "the shortfall in species against the oracle, which knows every site's community."
        )
    ]
    for scenario, stem in outline["contest_figures"].items():
        caption = f"The scenario {scenario}: mean new species and expected regret, with 95% bands."
        rows = summary[summary.scenario == scenario].drop(columns=["scenario", "runs"])
        blocks += [Heading(scenario), *_figure(folder, stem, caption)]
        caption = (
            "Each strategy at the end of its budget, with standard errors. Expected regret has "
            "the same mean as regret, with less noise."
        )
        blocks += table_block(rows.round(2), caption, "bandit/summary.tsv", digits=5)
        for table, (source, data) in outline["arm_tables"].items():
            if source == scenario:
                caption = (
                    f"How often each strategy chose each arm in its first runs, for {data} data."
                )
                blocks += _table(folder, table, caption, open_rows=0)
    title = "Chapter 5: where to sample next" if outline["arm_tables"] else "Contests of strategies"
    return Section(title, blocks)


def _numbered(stem: str, caption: str) -> str:
    return f"{name}. {caption}" if (name := printed_name(stem)) else caption


def _figure(folder: Path, stem: str, caption: str) -> list[Block]:
    return pictures(folder / "figures" / f"{stem}.png", _numbered(stem, caption))


def _table(folder: Path, stem: str, caption: str, **layout: int) -> list[Block]:
    file = f"tables/{stem}.tsv"
    return table_block(read_table(folder / file), _numbered(stem, caption), file, **layout)
