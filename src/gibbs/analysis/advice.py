"""Where to sample next, for any data set: with fewer than two sites there is nothing to choose."""

from typing import Any

import pandas as pd

from gibbs.bandit.advice.tables import COLUMNS, advice_tables
from gibbs.data.dataset import Dataset, as_dataset
from gibbs.data.survey import Survey
from gibbs.numerics.seeds import derive_rng


def advise(
    dataset: Dataset | Survey,
    seed: int = 1,
    threads: int = 1,
    lowest_frequency: int | None = None,
    **settings: Any,
) -> dict[str, pd.DataFrame]:
    """The tables by file stem; `settings` are the keys under a data set's `next_site`."""
    dataset = as_dataset(dataset)
    if dataset.survey is not None and (len(dataset.sites) > 1 or settings):
        rng = derive_rng(seed, "next_site")
        return advice_tables(
            dataset.survey, lowest_frequency=lowest_frequency, threads=threads, rng=rng, **settings
        )
    note = "There is only one site to choose from."
    if len(dataset.sites) > 1:
        note = "The files name no species, so what one site would add to the others is unknown."
    rows = {"next_site": [{"site": site, "note": note} for site in dataset.sites]}
    return {stem: pd.DataFrame(rows.get(stem), columns=names) for stem, names in COLUMNS.items()}
