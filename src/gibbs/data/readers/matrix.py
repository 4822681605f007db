"""Site-by-species and species-by-site matrices, QIIME classic tables among them."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array, vstack

from gibbs.data import vocabulary
from gibbs.data.cells import BLANK, MARKS, Cells, parse_numbers
from gibbs.data.header import is_number
from gibbs.data.options import Options, UndecidedError
from gibbs.data.readers import metadata
from gibbs.data.readers.part import Counts, Part
from gibbs.data.readers.totals import named_totals, without_summed_row
from gibbs.data.table import Table
from gibbs.data.wording import listed, quoted


def read_matrix(table: Table, options: Options) -> Part:
    role = "site" if options.layout == "site-by-species" else "species"
    other = "species" if role == "site" else "site"
    if other in options.columns:
        raise ValueError(
            f"{table.source}: in a {options.layout} table no one column names the {other}; remove "
            f"`{other}` from `columns`, or change `layout`"
        )
    cells, notes = table.cells(), table.notes
    ignored = {column for name in options.ignore for column in table.matching(name)}
    blank = ~cells.codes.any(axis=0) & [not (table.header and name) for name in cells.names]
    columns = [place for place in np.flatnonzero(~blank).tolist() if place not in ignored]
    wordy = _wordy_columns(cells, options.presence)

    if role in options.columns:
        naming = table.find(options.columns[role], "columns")
    else:
        naming = _naming_columns(table, cells, columns, wordy, role)
    columns = [column for column in columns if column not in naming]
    described = _descriptions(table, columns, wordy)
    columns = [column for column in columns if column not in described]
    if not columns:
        raise ValueError(f"{table.source}: has no column of counts; check `layout` and `ignore`")
    _check_header(table, naming, columns)
    if described:
        notes.append(f"Left out as text: {listed(table.names[place] for place in described)}.")
    if naming:
        parts = zip(*(cells.texts(column) for column in naming), strict=True)
        labels = [" ".join(filter(None, part)) for part in parts]
    else:
        labels = [str(row + 1) for row in range(len(cells.rows))]
        notes.append(f"No column names the {role} of each row, so the rows were numbered.")

    unwanted = {vocabulary.key(name): name for name in options.ignore if not table.matching(name)}
    keys = list(map(vocabulary.key, labels)) if unwanted else labels
    table.find((name for key, name in unwanted.items() if key not in keys), "ignore")
    if options.ignore:
        notes.append(f"Ignored, as asked: {listed(options.ignore)}.")
    rows = ~named_totals(labels, "row", notes) & [key not in unwanted for key in keys]
    totals = named_totals([table.names[column] for column in columns], "column", notes)
    cells = cells.take(rows, np.array(columns)[~totals])
    labels = [label for label, keep in zip(labels, rows, strict=True) if keep]
    if not cells.codes.size:
        raise ValueError(f"{table.source}: holds no counts but totals; check `layout` and `ignore`")

    named = [*cells.names, *(labels if role == "species" else ())]
    _refuse_metadata(table.source, filter(metadata.is_metadata, named), options)
    cells, labels = _without_footnotes(cells, labels, notes)
    fix = "; if its whole row or column holds no counts, add that to `ignore`"
    matrix = sparse_counts(cells, options.presence, fix)
    kind = f"a {options.layout} table"
    return Part(kind, tidy_matrix(table.source, matrix, labels, cells.names, options, notes), notes)


def sparse_counts(cells: Cells, presence: bool, fix: str = "") -> csr_array:
    lookup = cells.count_lookup(presence, fix)
    step = max(2**22 // cells.codes.shape[1], 1)
    starts = range(0, len(cells.codes), step)
    return vstack([csr_array(lookup[cells.codes[row : row + step]]) for row in starts], "csr")


def tidy_matrix(
    source: str,
    matrix: csr_array,
    rows: list[str],
    columns: list[str],
    options: Options,
    notes: list[str],
) -> Counts:
    """Drop totals that only their numbers give away, check for metadata, and put sites in rows."""
    matrix, rows = without_summed_row(matrix, rows, "row", notes)
    flipped, columns = without_summed_row(matrix.T.tocsr(), columns, "column", notes)
    if options.layout == "site-by-species":
        by_species, sites, species = flipped, rows, columns
    else:
        by_species, sites, species = flipped.T.tocsr(), columns, rows
    _refuse_metadata(source, metadata.suspects(by_species, species), options)
    notes += metadata.outsized(by_species, species)
    return Counts(by_species.T.tocsr(), sites, pa.array(species, pa.large_string()))


def _refuse_metadata(source: str, names: Iterable[str], options: Options) -> None:
    kept = set(map(vocabulary.key, options.columns.get("count", ())))
    if doubtful := [name for name in names if vocabulary.key(name) not in kept]:
        first = quoted(doubtful[0])
        raise UndecidedError(
            f"{source}: {listed(doubtful)} may be metadata, not counts; list such names under "
            f"`ignore`, as `ignore: [{first}]`, or keep them with `columns: {{count: [{first}]}}`",
            "ignore",
            [list(dict.fromkeys(doubtful))],
        )


def _wordy_columns(cells: Cells, presence: bool) -> np.ndarray:
    """For each column, the share of its filled cells that are not numbers."""
    words = np.isnan(parse_numbers(cells.values))
    words[BLANK] = False
    if presence:
        words &= ~cells.among(
            [form for mark in MARKS for form in (mark, mark.upper(), mark.title())]
        )
    return words[cells.codes].sum(axis=0) / np.maximum(np.count_nonzero(cells.codes, axis=0), 1)


def _naming_columns(
    table: Table, cells: Cells, columns: list[int], wordy: np.ndarray, role: str
) -> list[int]:
    """The columns that name the rows: the first, and further text where that is not enough."""
    if not columns:
        return []
    first = columns[0]
    texts = cells.texts(first)
    distinct = len(set(texts)) == len(texts)
    if wordy[first] > 0.5 or table.keys[first] in ("", *vocabulary.IDENTIFIER):
        naming = [first]
        for column in columns[1:]:
            names = wordy[column] == 1 or table.keys[column] in vocabulary.IDENTIFIER
            if not names or len(np.unique(cells.codes[:, naming], axis=0)) == len(texts):
                break
            naming.append(column)
        return naming
    if len(texts) > 4 and any(
        texts == [str(row + start) for row in range(len(texts))] for start in (0, 1)
    ):
        table.notes.append(f"Took {quoted(table.names[first])}, which numbers the rows, for names.")
        return [first]
    after_names = any(wordy[:first] > 0.5) or set(table.keys[:first]) & set(vocabulary.IDENTIFIER)
    has_zeros = bool({"", "0", "0.0"} & set(texts))
    if not table.header or after_names or (has_zeros and not (distinct and len(texts) > 4)):
        return []
    if metadata.is_metadata(table.names[first]) and not distinct:
        return []
    name = quoted(table.names[first])
    raise UndecidedError(
        f"{table.source}: the numbers in the first column, {name}, may be names or counts; set "
        f"`columns: {{{role}: {name}}}` for names, or `columns: {{{role}: none}}` for counts",
        "columns",
        [{role: table.names[first]}, {role: "none"}],
    )


def _descriptions(table: Table, columns: list[int], wordy: np.ndarray) -> list[int]:
    """Columns of text alone that stand before the counts, or that are known to describe."""
    start = next((column for column in columns if wordy[column] < 1), 0)
    return [
        column
        for column in columns
        if wordy[column] == 1
        and (
            (column < start and len(table.preview(column)) > 1)
            or table.keys[column] in vocabulary.DESCRIPTION
        )
    ]


def _check_header(table: Table, naming: list[int], columns: list[int]) -> None:
    """Refuse a header that looks like a row of counts."""
    names = [table.names[column] for column in columns]
    if not table.header or not all(is_number(name) or not name for name in names):
        return
    corner = any(table.keys[column] in ("", *vocabulary.IDENTIFIER) for column in naming)
    numbers = parse_numbers(pa.array(names))
    rising = len(names) > 3 and (np.diff(numbers) > 0).all()
    years = ((numbers >= 1900) & (numbers <= 2100)).all()
    if not (corner or rising or years):
        raise UndecidedError(
            f"{table.source}, row {table.top.start}: the header looks like counts; set "
            "`header: false`, or if these are names, call the first column 'site' or 'species'",
            "header",
            [False],
        )


def _without_footnotes(
    cells: Cells, labels: list[str], notes: list[str]
) -> tuple[Cells, list[str]]:
    """Where zeros are written out, a bare last line is a note and a short row is damage."""
    if not cells.among(["0", "0.0"])[cells.used].any():
        return cells, labels
    filled = cells.codes.any(axis=1)
    end = len(filled) - int(filled[::-1].argmax())
    if end < len(labels) and cells.codes[:end].all():
        notes.append(f"Skipped the text below the table: {listed(labels[end:])}.")
        cells, labels = cells.take(slice(end)), labels[:end]
    cut = cells.short & cells.codes.any(axis=1) & (cells.codes[:, -1] == BLANK)
    if cut.any():
        problem = "is missing, as the row ends early; complete the row"
        cells.refuse(int(cut.argmax()), len(cells.names) - 1, problem)
    return cells, labels
