"""The slides' prior laws of the number of clusters, K_n."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gibbs.priors.base import GibbsPrior
from gibbs.priors.families import Specification, describe, read_specification
from gibbs.priors.generalized_gamma import NormalizedGeneralizedGamma
from gibbs.reproduction.comparison import Check, Study

_PRINTED_DRAWS, _PRINTED_MEAN = 50, 25
# What the slides fix of each prior, and the value that they print for its other parameter.
_PRINTED: tuple[tuple[Specification, float], ...] = (
    ({"family": "dirichlet"}, 19.233),
    ({"family": "pitman-yor", "alpha": 0.25}, 12.2157),
    ({"family": "ngg", "alpha": 0.25}, 48.4185),
    ({"family": "pitman-yor", "theta": 1}, 0.73001),
    ({"family": "ngg", "beta": 1}, 0.7353),
)
SLIDES_PRIORS = tuple(specification for specification, _ in _PRINTED)

# The slides do not say how closely they solved E[K₅₀] = 25; this reads it as 25.00.
_MEAN_TOLERANCE = 0.005


def matched_priors(
    n: int = _PRINTED_DRAWS,
    species: float = _PRINTED_MEAN,
    specifications: Sequence[Specification] = SLIDES_PRIORS,
) -> dict[str, GibbsPrior]:
    """By label, the priors with E[K_n] = `species`. Each specification omits one parameter."""
    families = map(read_specification, specifications)
    priors = [family.with_expected_species(species, n, **fixed) for family, fixed in families]
    return {describe(prior): prior for prior in priors}


def cluster_priors(
    draws: int = _PRINTED_DRAWS,
    expected_clusters: float = _PRINTED_MEAN,
    priors: Sequence[Specification] = SLIDES_PRIORS,
    ngg_alphas: Sequence[float] = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8),
    ngg_beta: float = 1.0,
) -> Study:
    """The law of K_n for the NGG as α varies, and for `priors` matched in their mean."""
    varied = [NormalizedGeneralizedGamma(alpha, ngg_beta) for alpha in ngg_alphas]
    matched = list(matched_priors(draws, expected_clusters, priors).values())
    tables = {
        "clusters_ngg": _laws(varied, draws),
        "clusters_matched": _laws(matched, draws),
        "clusters_parameters": pd.DataFrame([_summary(prior, draws) for prior in matched]),
    }
    return Study(tables, [check for printed in _PRINTED for check in _checks(*printed)])


def _laws(priors: Sequence[GibbsPrior], draws: int) -> pd.DataFrame:
    clusters = np.arange(1, draws + 1)
    frames = [
        pd.DataFrame({"prior": describe(prior), "alpha": prior.alpha, "clusters": clusters}).assign(
            probability=prior.species_count(draws).pmf(clusters)
        )
        for prior in priors
    ]
    return pd.concat(frames, ignore_index=True)


def _summary(prior: GibbsPrior, draws: int) -> dict[str, str | float]:
    law, clusters = prior.species_count(draws), np.arange(1, draws + 1)
    lower, upper = law.interval()
    return {
        "prior": describe(prior),
        "mean": law.mean(),
        "sd": float(np.sqrt((clusters - law.mean()) ** 2 @ law.pmf(clusters))),
        "lower_95": lower,
        "upper_95": upper,
        "alpha": prior.alpha,
        **prior.parameters,
    }


def _checks(specification: Specification, printed: float) -> list[Check]:
    family, fixed = read_specification(specification)
    (name,) = family.free_ranges(fixed)
    solved, shifted = (
        family.with_expected_species(mean, _PRINTED_DRAWS, **fixed).parameters[name]
        for mean in (_PRINTED_MEAN, _PRINTED_MEAN + _MEAN_TOLERANCE)
    )
    prior = family(**fixed, **{name: printed})
    item, mean = f"Slides, {describe(prior)}", prior.expected_species(_PRINTED_DRAWS)
    note = f"The tolerance is the change that moves E[K₅₀] by {_MEAN_TOLERANCE}."
    return [
        Check(f"{item}: {name} solved", printed, solved, abs(shifted - solved), note=note),
        Check(f"{item}: E[K₅₀] as printed", _PRINTED_MEAN, mean, _MEAN_TOLERANCE),
    ]
