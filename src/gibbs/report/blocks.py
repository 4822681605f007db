"""The parts that the page is made of. The template turns each into HTML, and escapes its text."""

import base64
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from gibbs.report.answers import Answer
from gibbs.report.display import Display, display

# Longer tables fold their rest away, and very long ones leave it to their file.
OPEN_ROWS = 15
MOST_ROWS = 1000


@dataclass
class Paragraph:
    text: str
    style: str = ""


@dataclass
class Heading:
    text: str


@dataclass
class Answers:
    answers: list[Answer]


@dataclass
class Picture:
    caption: str
    source: str


@dataclass
class Table:
    caption: str
    shown: Display
    open_rows: int
    file: str
    omitted: int


Block = Paragraph | Heading | Answers | Picture | Table


@dataclass
class Section:
    title: str
    blocks: list[Block] = field(default_factory=list)


def pictures(path: Path, caption: str) -> list[Block]:
    """The figure, embedded; nothing if the data did not allow it."""
    if not path.exists():
        return []
    return [
        Picture(caption, "data:image/png;base64," + base64.b64encode(path.read_bytes()).decode())
    ]


def table_block(
    table: pd.DataFrame, caption: str, file: str, open_rows: int = OPEN_ROWS, digits: int = 4
) -> list[Block]:
    """The table, which `file` holds in full; nothing if it has no rows."""
    if not len(table):
        return []
    if len(table) <= open_rows * 4 // 3:
        open_rows = len(table)
    shown = display(table[:MOST_ROWS], Path(file).stem, digits)
    return [Table(caption, shown, open_rows, file, max(len(table) - MOST_ROWS, 0))]
