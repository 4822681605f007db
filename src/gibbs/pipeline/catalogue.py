"""The files that each stage makes, known without importing the stage."""

import re
from functools import cache
from typing import Any

from gibbs.pipeline.locations import PACKAGE, read_yaml

DATASET_TABLES = (
    "summary",
    "fit",
    "forecast",
    "waiting_times",
    "backtest",
    "outlook",
    "decisions",
    "curve",
    "spectrum",
    "models",
    "sensitivity",
    "sorensen",
    "sources",
    "presence",
    "presence_fit",
    "presence_richness",
    "presence_backtest",
    "presence_rarefaction",
)
ADVICE_TABLES = ("next_site", "next_site_plan", "next_site_diagnostics")
CONTEST_TABLES = ("summary", "curves", "pulls")


@cache
def studies() -> dict[str, dict[str, Any]]:
    """The entries of `studies.yaml`, each with its `needs`, `tables` and `figures`."""
    entries = read_yaml(PACKAGE / "pipeline" / "studies.yaml")
    return {
        name: {"needs": [], "tables": {}, "figures": {}} | entry for name, entry in entries.items()
    }


def printed_name(stem: str) -> str:
    """The name in the thesis, such as "Table 4.1" for table_4_1; empty if it has none."""
    match = re.fullmatch(r"(table|figure)_(\d+)_(\d+)", stem)
    return f"{match[1].capitalize()} {match[2]}.{match[3]}" if match else ""
