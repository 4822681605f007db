"""What happens as n grows: the three regimes (2.14) of K_n, and the slides' consistency results."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from gibbs.numerics.arrays import Floats, Ints
from gibbs.numerics.seeds import derive_rng
from gibbs.priors.families import Specification, build_prior, describe
from gibbs.priors.finite import Gnedin, PoissonMixture
from gibbs.reproduction.comparison import Check, Study

GROWTH_PRIORS: tuple[Specification, ...] = (
    {"family": "poisson-mixture", "alpha": -1, "mean": 30},
    {"family": "dirichlet", "theta": 3},
    {"family": "pitman-yor", "alpha": 0.5, "theta": 3},
)
CONSISTENCY_PRIORS: tuple[Specification, ...] = (
    {"family": "gnedin", "gamma": 0.5},
    {"family": "poisson-mixture", "alpha": -1, "mean": 10},
    {"family": "geometric-mixture", "alpha": -1, "mean": 10},
)

_POINTS = 60


def growth(
    seed: int, priors: Sequence[Specification] = GROWTH_PRIORS, draws: int = 100_000, runs: int = 6
) -> Study:
    """Paths of K_n, and of K_n / c_n(α), which settles on the α-diversity."""
    sizes, frames = _sizes(2, draws), []
    for prior in map(build_prior, priors):
        label, scale = describe(prior), _growth_scale(prior.alpha, sizes)
        for run in range(1, runs + 1):
            labels = prior.sample_labels(draws, derive_rng(seed, "growth", label, run))
            species = _species_seen(labels, sizes)
            path = {"draws": sizes, "species": species, "scaled": species / scale}
            frames.append(pd.DataFrame({"prior": label, "alpha": prior.alpha, "run": run, **path}))
    return Study({"growth": pd.concat(frames, ignore_index=True)})


def consistency(
    seed: int,
    priors: Sequence[Specification] = CONSISTENCY_PRIORS,
    draws: int = 100_000,
    finite_species: int = 20,
    zipf_exponent: float = 2.0,
) -> Study:
    """The chance of a new species as a sample from a fixed truth grows; consistency needs 0."""
    truths: dict[str, Callable[[np.random.Generator], Ints]] = {
        f"Discrete: {finite_species} species": lambda rng: rng.integers(finite_species, size=draws),
        f"Discrete: Zipf({zipf_exponent:g})": lambda rng: rng.zipf(zipf_exponent, draws),
        "Diffuse": lambda rng: np.arange(draws),
    }
    sizes, frames = _sizes(1, draws), []
    for truth, simulate in truths.items():
        species = _species_seen(simulate(derive_rng(seed, "consistency", truth)), sizes)
        for prior in map(build_prior, priors):
            chances = prior.new_probability(sizes, species)
            path = {"draws": sizes, "species": species, "new_probability": chances}
            frames.append(pd.DataFrame({"scenario": truth, "prior": describe(prior), **path}))
    return Study({"consistency": pd.concat(frames, ignore_index=True)}, _diffuse_limits())


def _diffuse_limits() -> list[Check]:
    n, note = 10**9, "The limit is taken at n = k = 10⁹."
    return [
        Check(
            f"Slides, {describe(prior)}: limit of P(new) under a diffuse truth",
            limit,
            float(prior.new_probability(n, n)),
            tolerance=1e-6,
            note=note,
        )
        for prior, limit in [(Gnedin(0.5), 1.0), (PoissonMixture(-1, 10), 0.0)]
    ]


def _growth_scale(alpha: float, sizes: Ints) -> Floats:
    """c_n(α) of (2.14)."""
    return np.where(alpha == 0, np.log(sizes), sizes ** max(float(alpha), 0.0))


def _sizes(least: int, most: int) -> Ints:
    return np.unique(np.geomspace(least, most, _POINTS).round().astype(int))


def _species_seen(labels: Ints, sizes: Ints) -> Ints:
    first_sightings = np.sort(np.unique(labels, return_index=True)[1])
    return np.searchsorted(first_sightings, sizes)
