"""A tidy table as people read it: rounded, with intervals joined and notes set below."""

import math
import re
from typing import Any, NamedTuple

import pandas as pd

_HEADINGS = {
    "alpha": "α",
    "beta": "β",
    "tau": "τ",
    "theta": "θ",
    "sd": "SD",
    "r_hat": "R-hat",
    "more_samples": "More individuals",
    "sorensen": "Sørensen",
}
_END = re.compile(r"(?:(.+)_)?lower_(\d\d)")
_SHARES = {"fraction", "error", "bias", "interval_coverage", "error_share", "change"}
# Table 4.1 is set as it was printed.
_DECIMALS = {"table_4_1": 4}


class Display(NamedTuple):
    headings: list[str]
    numeric: list[bool]
    rows: list[list[str]]
    notes: list[str]


def number(value: float, decimals: int | None = None, digits: int = 4) -> str:
    """Whole numbers in full, others to `digits` significant digits unless `decimals` is given."""
    if math.isnan(value):
        return ""
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if abs(value) >= 1e15 or 0 < abs(value) < 1e-4:
        return f"{value:.2e}"
    if value == round(value):
        return f"{value:,.0f}"
    if decimals is None:
        decimals = max(digits - 1 - math.floor(math.log10(abs(value))), 0)
        if value == round(value, decimals):
            return f"{value:,}"
    return f"{value:,.{decimals}f}"


def percent(share: float, precision: float = 1) -> str:
    """A probability, with the digits that tell it from 0, from 1, and from one `precision` away."""
    margin = 100 * min(share, 1 - share)
    if margin < 1e-6:
        return "under 0.000001%" if share < 0.5 else "over 99.999999%"
    step = min(margin, max(1000 * precision, 1e-6))
    return f"{100 * share:.{max(1 - math.floor(math.log10(step)), 0)}f}%"


def display(table: pd.DataFrame, stem: str = "", digits: int = 4) -> Display:
    """Columns with nothing in them are left out. Notes are numbered, and said once."""

    def cell(name: str, value: Any) -> str:
        if name in _SHARES and isinstance(value, int | float) and math.isfinite(value):
            return f"{value:.1%}".replace(".0%", "%")
        if isinstance(value, bool):
            return "yes" if value else "no"
        return value if isinstance(value, str) else number(value, _DECIMALS.get(stem), digits)

    cells = {name: [cell(name, value) for value in table[name].tolist()] for name in table}
    notes = cells.pop("note", [])
    columns: list[tuple[str, bool, list[str]]] = []
    for name, values in cells.items():
        if not any(values) or name.replace("upper_", "lower_") in cells.keys() - {name}:
            continue
        if end := _END.fullmatch(name):
            pairs = zip(values, cells[name.replace("lower_", "upper_")], strict=True)
            spans = [f"{low} to {high}" if low else "" for low, high in pairs]
            columns.append((f"{end[2]}% interval", True, spans))
        else:
            columns.append((_heading(name), pd.api.types.is_numeric_dtype(table[name]), values))
    distinct = [note for note in dict.fromkeys(notes) if note]
    if len(set(notes)) > 1:
        marks = {note: str(place) for place, note in enumerate(distinct, start=1)}
        columns.append(("Note", False, [marks.get(note, "") for note in notes]))
        distinct = [f"{mark}. {note}" for note, mark in marks.items()]
    rows = [list(row) for row in zip(*(values for _, _, values in columns), strict=True)]
    return Display([c[0] for c in columns], [c[1] for c in columns], rows, distinct)


def _heading(name: str) -> str:
    words = re.sub(r"_se$", ", SE", name).replace("_", " ")
    return _HEADINGS.get(name, words[:1].upper() + words[1:])
