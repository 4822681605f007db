"""What a table can support: whether it gets advice at all, and with which cautions."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from gibbs.bandit.advice.settings import Question
from gibbs.data.sample import Sample
from gibbs.forecast.auto.censoring import lowest_reliable_frequency
from gibbs.hierarchy.rare_end import private_counts
from gibbs.numerics.arrays import Floats

MAX_SITES = 5_000
# Past this cut, the singletons inferred for filtered copies of real tables were several times off.
_HIGHEST_CUT = 3
# Sampling more than this many times a site's individuals is flagged as a long reach.
_FAR = 10


class Screening(NamedTuple):
    """`obstacle` is why no advice can be given; it is empty if advice can be."""

    obstacle: str = ""
    lowest_frequency: int = 1
    copies: frozenset[int] = frozenset()


def screen(question: Question, presence: bool, lowest: int | None = None) -> Screening:
    """`lowest` is the lowest frequency that was not filtered out, if the user states it."""
    counts = question.counts
    if presence:
        return Screening("Advice needs counts of individuals, and this table holds presences.")
    if not counts.nnz:
        return Screening("No site has any individuals yet.")
    if len(question.sites) > MAX_SITES:
        return Screening(f"Advice covers at most {MAX_SITES:,} sites: pool them into groups.")
    if question.species is not None:
        return Screening()

    cells = np.split(np.column_stack((counts.indices, counts.data)), counts.indptr[1:-1])
    rows = [row.tobytes() for row in cells]
    repeats = Counter(filter(None, rows))
    copies = frozenset(site for site, row in enumerate(rows) if repeats[row] > 1)
    # Copied sites leave no singletons either, but nothing was filtered from them.
    distinct = counts[list({row: site for site, row in enumerate(rows)}.values())]
    lowest = lowest_reliable_frequency(Sample.from_abundances(distinct.sum(axis=0)), lowest)
    if lowest > _HIGHEST_CUT:
        lost = f"Species seen fewer than {lowest} times"
    elif lowest > 1 and not private_counts(counts).nnz:
        lost = "Species seen at only one site"
    else:
        return Screening("", lowest, copies)
    return Screening(f"{lost} seem to have been filtered out; advice needs the unfiltered table.")


def cautions(question: Question, screening: Screening, sizes: Floats) -> list[str]:
    """What a reader must know about each site's forecast for `sizes` more individuals."""
    individuals, notes = question.counts.sum(axis=1), []
    total, widespread = individuals.sum(), not private_counts(question.counts).nnz
    for site, (seen, size) in enumerate(zip(individuals, sizes, strict=True)):
        copied = site in screening.copies
        applies = {
            "No individuals yet, so it is judged as a typical new site.": seen == 0,
            "This is the only sampled site.": seen == total,
            f"The forecast reaches past {_FAR} times its sample.": 0 < _FAR * seen < size,
            "Its counts equal another site's; a mere copy would hide its rare species.": copied,
            "No species is confined to one site: the survey is nearly complete, or the table "
            "was filtered.": widespread and not copied,
            "The rarest species seem to have been filtered out: their number is inferred, "
            "and overlap between sites is not allowed for.": screening.lowest_frequency > 1,
        }
        notes.append(" ".join(filter(applies.get, applies)))
    return notes
