"""What a reader returns."""

from dataclasses import dataclass

import pyarrow as pa
from scipy.sparse import csr_array

from gibbs.data.sample import Sample


@dataclass(frozen=True, eq=False)
class Counts:
    """One file's int64 counts, sites by species, under the names as found.

    `sites` is None for a file that is one unnamed site. A blank species has no name.
    `distinct` promises that no species is listed twice, which saves a search.
    """

    matrix: csr_array
    sites: list[str] | None
    species: pa.Array
    distinct: bool = False


@dataclass(frozen=True, eq=False)
class Part:
    """`kind` completes the sentence "Read the file as ..."."""

    kind: str
    content: Counts | Sample
    notes: list[str]
