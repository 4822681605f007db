"""Telling a matrix's numeric metadata, such as year or elevation, from its counts."""

import numpy as np
from scipy.sparse import csr_array

from gibbs.data import vocabulary
from gibbs.data.wording import quoted


def is_metadata(name: str) -> bool:
    return bool(vocabulary.METADATA.search(name.casefold()))


def suspects(matrix: csr_array, names: list[str]) -> list[str]:
    """The rows of a species-by-site matrix that are more likely metadata than species."""
    full = np.flatnonzero(np.diff(matrix.indptr) == matrix.shape[1])
    values = matrix[full].toarray()
    years = ((values >= 1900) & (values <= 2100)).all(axis=1)
    # In a deep sample, or at one or two sites, counts fall in that range by chance.
    years &= matrix.shape[1] > 2 and (matrix.data >= 1000).sum() < 2 * matrix.shape[1]
    hints = (*vocabulary.MAYBE_METADATA, *vocabulary.SITE)
    return [
        names[row]
        for row, year in zip(full, years, strict=True)
        if year or (vocabulary.key(names[row]) in hints and matrix.shape[1] > 2)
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
