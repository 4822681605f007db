"""Telling a matrix's numeric metadata, such as year or elevation, from its counts."""

import re
from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array

from gibbs.data import vocabulary
from gibbs.data.options import Options, UndecidedError
from gibbs.data.wording import listed, quoted

WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z][a-z])")


def is_metadata(name: str, of: str = "site") -> bool:
    """Whether the name is that of something measured of a site, or of a species."""
    pattern = vocabulary.SITE_METADATA if of == "site" else vocabulary.SPECIES_METADATA
    words = WORD_BREAK.sub(" ", name).strip().lower()
    return bool(pattern.search(words))


def refuse_metadata(source: str, names: Iterable[str], options: Options) -> None:
    """Stop at suspect rows or columns, unless `columns` says that they hold counts."""
    kept = set(map(vocabulary.key, options.columns.get("count", ())))
    if doubtful := list(dict.fromkeys(name for name in names if vocabulary.key(name) not in kept)):
        raise UndecidedError(
            f"{source}: {listed(doubtful)} may be metadata, not counts; set "
            f"`ignore: [{listed(doubtful)}]`, or keep a name with "
            f"`columns: {{count: [{quoted(doubtful[0])}]}}`",
            "ignore",
            [doubtful],
        )


def suspects(matrix: csr_array, names: list[str]) -> list[str]:
    """The rows of a species-by-site matrix that are more likely metadata than species."""
    sites = matrix.shape[1]
    if sites == 1:
        return []
    full = np.flatnonzero(np.diff(matrix.indptr) == sites)
    values = matrix[full]
    years = (
        (values.min(axis=1).toarray() >= 1900) & (values.max(axis=1).toarray() <= 2100)
        if len(full)
        else []
    )
    # In a deep sample, or at two sites, counts fall in that range by chance.
    telling = sites > 2 and (matrix.data >= 500).sum() < 2 * sites
    hints = (*vocabulary.MAYBE_METADATA, *vocabulary.SITE)
    return [name for name in names if is_metadata(name)] + [
        names[row]
        for row, year in zip(full, years, strict=True)
        if (year and telling) or vocabulary.key(names[row]) in hints
    ]


def outsized(matrix: csr_array, names: list[str]) -> list[str]:
    """A note on the species, if any, whose every count is above all the other species' counts."""
    if min(matrix.shape) < 2 or not matrix.nnz:
        return []
    peaks = matrix.max(axis=1).toarray()
    first, second = np.argsort(-peaks)[:2]
    if matrix[[first]].toarray().min() <= 2 * peaks[second]:
        return []
    return [
        f"{quoted(names[first])} is far above every other species at every site and was read as "
        "a species; if it is not one, add it to `ignore`."
    ]
