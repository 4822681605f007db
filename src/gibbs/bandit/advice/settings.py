"""The question put to the adviser, checked against the survey."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from gibbs.bandit.advice.batches import Batches, BatchSetting, learn_batches
from gibbs.data.dataset import POOLED
from gibbs.data.survey import Survey
from gibbs.numerics.arrays import MAX_COUNT, Floats

AIMS = ("new-species", "new-to-site", "named-species")
OTHER_SITES = "(other)"


class Question(NamedTuple):
    """Checked settings. `counts` has an empty row for each candidate, as for an empty site."""

    sites: tuple[str, ...]
    counts: csr_array
    batches: Batches
    budget: float | None
    costs: Floats
    aim: str
    species: int | None


def _positive(value: object, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < math.inf:
        shown = repr(value) if np.isscalar(value) else f"a {type(value).__name__}"
        raise ValueError(f"{name} must be a positive number, not {shown}")
    return float(value)


def _by_site(setting: Any) -> Any:
    """A Series labelled by site is a mapping; one labelled by row number stays a list."""
    labelled = isinstance(setting, pd.Series) and not pd.api.types.is_numeric_dtype(setting.index)
    return setting.to_dict() if labelled else setting


def _site_costs(costs: Mapping[str, float] | float | None, sites: Sequence[str]) -> Floats:
    if not isinstance(costs, Mapping):
        return np.full(len(sites), 1.0 if costs is None else _positive(costs, "costs"))
    given = {str(site): _positive(cost, f"the cost of {site!r}") for site, cost in costs.items()}
    if unknown := given.keys() - {*sites, OTHER_SITES}:
        raise ValueError(f"costs names {min(unknown)!r}, which is neither a site nor a candidate")
    if OTHER_SITES not in given and (lacking := set(sites) - given.keys()):
        raise ValueError(f"costs lacks {min(lacking)!r}: add it, or a cost for {OTHER_SITES!r}")
    return np.array([given[site if site in given else OTHER_SITES] for site in sites])


def _target(survey: Survey, aim: str, species: str | None) -> int | None:
    if aim not in AIMS:
        raise ValueError(f"aim must be one of {', '.join(AIMS)}; not {aim!r}")
    if (aim == "named-species") != (species is not None):
        raise ValueError("aim 'named-species' and the setting 'species' must be given together")
    if species is None:
        return None
    name = str(species)
    if name not in survey.species or not survey.counts[:, [survey.species.index(name)]].sum():
        raise ValueError(f"species {name!r} has not been seen at any site")
    return survey.species.index(name)


def check_settings(
    survey: Survey,
    *,
    batch: BatchSetting = None,
    budget: float | None = None,
    costs: Mapping[str, float] | float | None = None,
    candidates: Sequence[str] = (),
    aim: str = "new-species",
    species: str | None = None,
) -> Question:
    """Check the advice's settings without a fit; raise ValueError if one is bad.

    `batch` is a number of individuals, a list of past batch sizes, either of those by site, or
    "random" for a batch like the sites' totals. `costs` are for one batch, in the budget's unit,
    and are 1 by default. `aim` is "new-species", "new-to-site", or "named-species" with `species`.
    """
    extra = (candidates,) if isinstance(candidates, str) else tuple(map(str, candidates))
    if POOLED in extra or len(set(extra)) < len(extra):
        raise ValueError(f"candidates must differ from each other and from {POOLED!r}")
    # A candidate becomes an ordinary site once its rows are added to the table.
    extra = tuple(name for name in extra if name not in survey.sites)
    sites = (*survey.sites, *extra)
    blank = csr_array((len(extra), survey.counts.shape[1]), dtype=np.int64)
    counts = csr_array(vstack((survey.counts, blank)))
    counts.sum_duplicates()
    counts.eliminate_zeros()
    batches = learn_batches(_by_site(batch), sites, counts.sum(axis=1))
    site_costs = _site_costs(_by_site(costs), sites)
    if budget is not None:
        budget = _positive(budget, "budget")
        if budget < site_costs.min(initial=math.inf):
            raise ValueError(f"a budget of {budget:g} does not pay for one batch at any site")
        if budget > MAX_COUNT * (site_costs / batches.means).min():
            raise ValueError(f"a budget of {budget:g} buys more than {MAX_COUNT:.0e} individuals")
    return Question(sites, counts, batches, budget, site_costs, aim, _target(survey, aim, species))
