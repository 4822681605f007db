"""Thesis chapter 3: the black ball's weight in the urn, and the sufficientness postulates."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gibbs.numerics.arrays import Floats
from gibbs.numerics.seeds import derive_rng
from gibbs.priors.base import GibbsPrior
from gibbs.priors.families import Specification, build_prior, describe
from gibbs.priors.sufficientness import Abundances, Rule, classify_rule
from gibbs.priors.urn import Urn
from gibbs.reproduction.comparison import Study

URN_PRIORS: tuple[Specification, ...] = (
    {"family": "dirichlet", "theta": 3},
    {"family": "pitman-yor", "alpha": 0.5, "theta": 1},
    {"family": "ngg", "alpha": 0.5, "beta": 4},
)


def urns(seed: int, priors: Sequence[Specification] = URN_PRIORS, draws: int = 30) -> Study:
    """One run of each prior's urn, and the family to which its predictive rule is traced."""
    built = {describe(prior): prior for prior in map(build_prior, priors)}
    paths = [
        _run(prior, draws, derive_rng(seed, "urn", label)).assign(prior=label)
        for label, prior in built.items()
    ]
    rules: dict[str, Rule] = {label: prior.predictive for label, prior in built.items()}
    rules["New species in proportion to singletons + 1"] = _singleton_rule
    verdicts = pd.DataFrame([classify_rule(rule, draws=6) for rule in rules.values()])
    verdicts = verdicts.rename(columns={"family": "model", "reason": "note"}).assign(rule=[*rules])
    return Study(
        {
            "urn": pd.concat(paths)[["prior", "draws", "drew_black", "black_weight"]],
            "sufficientness": verdicts[["rule", "model", "alpha", "theta", "note"]],
        }
    )


def _run(prior: GibbsPrior, draws: int, rng: np.random.Generator) -> pd.DataFrame:
    urn = Urn(prior)
    rows = [(urn.draws, True, urn.black)]
    while urn.draws < draws:
        colours = len(urn.colours)
        drew_black = urn.draw(rng) == colours
        rows.append((urn.draws, drew_black, urn.black))
    return pd.DataFrame(rows, columns=["draws", "drew_black", "black_weight"])


def _singleton_rule(abundances: Abundances) -> Floats:
    """A rule in the spirit of Turing's estimator, which no Gibbs-type prior follows."""
    weights = np.array([*abundances, abundances.count(1) + 1])
    return weights / weights.sum()
