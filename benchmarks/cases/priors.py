"""Timed cases for the Gibbs-type priors. No peer offers any of these jobs."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from timing import Case

from gibbs.data.sample import Sample
from gibbs.priors.base import GibbsPrior
from gibbs.priors.custom import TiltedStable
from gibbs.priors.families import FAMILIES, describe
from gibbs.priors.finite import GeometricMixture, Gnedin, NegativeBinomialMixture, PoissonMixture
from gibbs.priors.generalized_gamma import NormalizedGeneralizedGamma
from gibbs.priors.mixed_dirichlet import MixedDirichlet
from gibbs.priors.pitman_yor import Dirichlet, PitmanYor
from gibbs.priors.sufficientness import classify_rule
from gibbs.priors.urn import Urn

NGG = NormalizedGeneralizedGamma(0.67, 70)
PITMAN_YOR = PitmanYor(0.67, 46)
PRIORS = (
    Dirichlet(50),
    MixedDirichlet(50),
    PITMAN_YOR,
    PitmanYor(-2, 4000),
    NGG,
    Gnedin(0.5),
    # The slowest found: its sums over the number of species have two peaks.
    PoissonMixture(-5, 30_000),
    GeometricMixture(-1, 5000),
    NegativeBinomialMixture(-0.1, 100),
)


def whole_law(prior: GibbsPrior, n: int) -> object:
    return prior.species_count(n).pmf(np.arange(n + 1))


def interval(prior: GibbsPrior, n: int) -> object:
    return prior.species_count(n).interval()


def run_urn(draws: int) -> object:
    urn, rng = Urn(NGG), np.random.default_rng(1)
    return [urn.draw(rng) for _ in range(draws)]


def cases() -> Iterator[Case]:
    for prior in PRIORS:
        yield Case(
            f"Law of K_n, {describe(prior)}", "n = 1e4", partial(whole_law, prior, 10**4), 0.5
        )
    for prior in PITMAN_YOR, NGG:
        for power in 5, 9:
            job = partial(interval, prior, 10**power)
            yield Case(f"Interval of K_n, {describe(prior)}", f"n = 1e{power}", job)
        for power in 3, 6:
            job = partial(prior.sample, 10**power, rng=1)
            yield Case(f"Sampling, {describe(prior)}", f"n = 1e{power}", job)

    path = Path(__file__).parents[2] / "resources" / "naegleria_aerobic.tsv"
    library = Sample.from_frequencies(dict(np.loadtxt(path, skiprows=1, dtype=int)))
    huge = Sample.from_frequencies({r: int(1e7 * r**-1.6) for r in range(1, 20_001)})
    for name, family in FAMILIES.items():
        for sample in library, huge:
            target = 0.05 if name == "ngg" and sample is library else None
            size = f"n = {sample.individuals:,}"
            yield Case(f"Maximum likelihood, {name}", size, partial(family.fit, sample), target)
    for sample in library, huge:
        yield Case(
            "Richness, Gnedin", f"n = {sample.individuals:,}", partial(Gnedin(0.5).richness, sample)
        )

    solve = partial(NormalizedGeneralizedGamma.with_expected_species, 25, 50, alpha=0.25)
    yield Case("NGG with a stated E[K_n]", "n = 50", solve)
    tilted = TiltedStable(0.5, lambda log_t: -np.exp(log_t))
    for n in 50, 10_000:
        yield Case("Law of K_n from a tilting h", f"n = {n:,}", partial(whole_law, tilted, n))
    yield Case("Urn draw, NGG", "200 draws", partial(run_urn, 200), per=200)
    yield Case("Sufficientness check, NGG", "8 draws", partial(classify_rule, NGG.predictive))
