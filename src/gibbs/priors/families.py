"""The built-in priors by name, for settings files and labels."""

from collections.abc import Mapping
from typing import Any

from gibbs.priors.base import GibbsPrior
from gibbs.priors.finite import GeometricMixture, Gnedin, NegativeBinomialMixture, PoissonMixture
from gibbs.priors.generalized_gamma import NormalizedGeneralizedGamma
from gibbs.priors.mixed_dirichlet import MixedDirichlet
from gibbs.priors.pitman_yor import Dirichlet, PitmanYor

FAMILIES: dict[str, type[GibbsPrior]] = {
    "dirichlet": Dirichlet,
    "pitman-yor": PitmanYor,
    "ngg": NormalizedGeneralizedGamma,
    "mixed-dirichlet": MixedDirichlet,
    "gnedin": Gnedin,
    "poisson-mixture": PoissonMixture,
    "geometric-mixture": GeometricMixture,
    "negative-binomial-mixture": NegativeBinomialMixture,
}
_TITLES: dict[type, str] = {
    PitmanYor: "Pitman-Yor",
    NormalizedGeneralizedGamma: "NGG",
    MixedDirichlet: "Mixed Dirichlet",
    PoissonMixture: "Poisson",
    GeometricMixture: "Geometric",
    NegativeBinomialMixture: "Negative binomial",
}
_LETTERS = {"alpha": "α", "beta": "β", "gamma": "γ", "theta": "θ"}

Specification = Mapping[str, Any]


def read_specification(specification: Specification) -> tuple[type[GibbsPrior], dict[str, Any]]:
    """The class and the parameters that, say, {"family": "ngg", "alpha": 0.5} names."""
    parameters = dict(specification)
    if (name := parameters.pop("family", None)) not in FAMILIES:
        raise ValueError(f"a prior's family must be one of {', '.join(FAMILIES)}, not {name}")
    return FAMILIES[name], parameters


def build_prior(specification: Specification) -> GibbsPrior:
    """The prior that a family's name and all of its parameters give."""
    family, parameters = read_specification(specification)
    if missing := family.free_ranges(parameters):
        raise ValueError(f"a {specification['family']} prior needs {' and '.join(missing)}")
    return family(**parameters)


def describe(prior: GibbsPrior) -> str:
    """A label such as "NGG (α = 0.25, β = 48.42)"."""
    values = (f"{_LETTERS.get(name, name)} = {x:.4g}" for name, x in prior.parameters.items())
    return f"{_TITLES.get(type(prior), type(prior).__name__)} ({', '.join(values)})"
