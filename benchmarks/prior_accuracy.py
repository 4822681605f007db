"""The worst relative error of each family against mpmath, over the range of its parameters.

Run it as `python benchmarks/prior_accuracy.py`; it takes a few minutes.
"""

import functools
import itertools
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from gibbs.priors.base import GibbsPrior
from gibbs.priors.finite import GeometricMixture, Gnedin, NegativeBinomialMixture, PoissonMixture
from gibbs.priors.generalized_gamma import NormalizedGeneralizedGamma
from gibbs.priors.mixed_dirichlet import MixedDirichlet
from gibbs.priors.pitman_yor import PitmanYor

# The mpmath references are those of the tests.
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
exact = import_module("priors.exact")

SIZES = (2, 50, 10_000)
MASSES = (1e-3, 1.0, 1e3, 1e6)
POSITIVE = (0.001, 0.25, 0.5, 0.9, 0.999)
NEGATIVE = (-5, -1, -0.001)


def priors() -> Iterator[GibbsPrior]:
    for alpha, theta in itertools.product((*NEGATIVE, 0, *POSITIVE), MASSES):
        yield PitmanYor(alpha, theta if alpha >= 0 else -alpha * max(round(theta / -alpha), 2))
    yield from itertools.starmap(NormalizedGeneralizedGamma, itertools.product(POSITIVE, MASSES))
    yield from map(MixedDirichlet, MASSES)
    yield from map(Gnedin, (0.001, 0.5, 0.999))
    yield from itertools.starmap(PoissonMixture, itertools.product(NEGATIVE, (1.5, 100, 30_000)))
    for family in GeometricMixture, NegativeBinomialMixture:
        yield from itertools.starmap(family, itertools.product(NEGATIVE, (1.5, 20)))


def errors(prior: GibbsPrior) -> Iterator[tuple[float, float]]:
    """Of P(K_n = k) and of P(new), at the mode of K_n and at both of its 1e-300 tails."""
    for n in SIZES:
        law = prior.species_count(n)
        for k in exact.telling_counts(law, n):
            new = exact.new_probability(prior, n, k)
            yield (
                abs(law.pmf(k) / exact.count_probability(prior, n, k) - 1),
                abs(prior.new_probability(n, k) - new) / (new or 1),
            )


def main() -> None:
    exact.coefficient = functools.cache(exact.coefficient)
    print("| family | points | P(K_n = k) | P(new) |\n| --- | --- | --- | --- |")
    for family, members in itertools.groupby(priors(), key=type):
        counts, news = zip(*itertools.chain.from_iterable(map(errors, members)), strict=True)
        worst = f"{max(counts):.0e} | {max(news):.0e}"
        print(f"| `{family.__name__}` | {len(counts)} | {worst} |", flush=True)


if __name__ == "__main__":
    main()
