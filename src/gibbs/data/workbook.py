"""Reading the cells of a spreadsheet as text."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gibbs.data.wording import listed, quoted

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in SIGNATURES


def cell_text(value: object) -> str:
    """A cell or a setting as a user would type it: 12.0 is "12"."""
    whole = isinstance(value, float) and value.is_integer()
    return f"{value:.0f}" if whole else str(value)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            yield CalamineWorkbook.from_filelike(file)
    except CalamineError as error:
        raise ValueError(
            f"{path}: cannot be read as a workbook ({quoted(error)}); save it again as .xlsx or CSV"
        ) from None


def sheet_names(path: Path) -> list[str]:
    with _opened(path) as book:
        return book.sheet_names


def find_sheet(path: Path, wanted: str | None) -> str:
    """The sheet of that name, or the first."""
    names = sheet_names(path)
    if wanted is None or wanted in names:
        return wanted or names[0]
    for name in names:
        if name.strip().casefold() == wanted.strip().casefold():
            return name
    raise ValueError(
        f"{path}: has no sheet {quoted(wanted)}; set `sheet` to one of {listed(names)}"
    )


def sheet_rows(path: Path, name: str) -> list[list[str]]:
    with _opened(path) as book:
        rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
    return [list(map(cell_text, row)) for row in rows]
