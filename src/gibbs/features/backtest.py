"""A presence forecast's record on its own table: fit some sites, and predict the rest."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from gibbs.features.forecast import fit_incidence
from gibbs.features.incidence import Incidence, chao2_new_species, presence_matrix
from gibbs.numerics.arrays import Ints, as_count
from gibbs.numerics.seeds import Seed

SPLITS = ("random", "consecutive")
_DESIGN = ["model", "split", "fraction", "sites_fitted", "sites_held_out"]
_OUTCOME = ["observed", "new_species", "lower_95", "upper_95"]
BACKTEST_COLUMNS = [*_DESIGN, "repeats", *_OUTCOME, "error", "interval_coverage"]


def _fitted_sites(
    split: str, sites: int, fitted: int, repeats: int, rng: np.random.Generator
) -> Iterator[Ints]:
    """Random subsets, or evenly spaced runs of rows that wrap around the table's end."""
    for repeat in range(repeats):
        if split == "random":
            yield rng.choice(sites, fitted, replace=False)
        else:
            yield (np.arange(fitted) + repeat * sites // repeats) % sites


def held_out_trials(
    counts: csr_array,
    models: Sequence[str] = ("auto",),
    fractions: Sequence[float] = (0.25, 0.5, 0.75),
    repeats: int = 6,
    rng: Seed = None,
) -> pd.DataFrame:
    """One row for each trial of each model, and of `chao2`, which gives no predictive interval."""
    presences, generator = presence_matrix(counts), np.random.default_rng(rng)
    whole = Incidence.from_presences(presences)
    if whole.sites < 3:
        raise ValueError("holding sites out needs at least 3 sites")
    if not all(0 < fraction < 1 for fraction in fractions):
        raise ValueError("the fractions of sites to fit must lie between 0 and 1")
    repeats = min(as_count(repeats, "the number of repeats", minimum=1), whole.sites)
    sizes = sorted({min(max(round(f * whole.sites), 2), whole.sites - 1) for f in fractions})
    rows = []
    for split, size in ((split, size) for split in SPLITS for size in sizes):
        more = whole.sites - size
        for chosen in _fitted_sites(split, whole.sites, size, repeats, generator):
            part = Incidence.from_presences(presences[chosen])
            if not part.species:
                continue
            trial = (split, size / whole.sites, size, more, whole.species - part.species)
            for model in models:
                law = fit_incidence(part, model, generator).new_species(more)
                rows.append((model, *trial, law.median(), *law.interval()))
            rows.append(("chao2", *trial, chao2_new_species(part, more), np.nan, np.nan))
    if not rows:
        raise ValueError("too few sites hold any species to hold some out")
    return pd.DataFrame(rows, columns=_DESIGN + _OUTCOME)


def summarise_trials(trials: pd.DataFrame, by: Sequence[str] = _DESIGN) -> pd.DataFrame:
    """Means over trials; `error` is the mean absolute error over the mean count (at least 1)."""
    covered = trials.observed.between(trials.lower_95, trials.upper_95).astype(float)
    groups = trials.assign(
        error=(trials.new_species - trials.observed).abs(),
        interval_coverage=covered.where(trials.lower_95.notna()),
    ).groupby(list(by), sort=False)
    summary = groups[[*_OUTCOME, "error", "interval_coverage"]].mean()
    summary["error"] /= summary.observed.clip(lower=1)
    summary.insert(0, "repeats", groups.size())
    return summary.reset_index()
