"""Section 4.3: the empirical-Bayes fits to two EST libraries of Naegleria gruberi."""

from collections.abc import Iterator, Mapping

import pandas as pd

from gibbs.data.sample import Sample
from gibbs.priors.pitman_yor import PitmanYor
from gibbs.reproduction.comparison import Check, Study

# Individuals, genes, α and θ.
_PRINTED = {"aerobic": (959, 473, 0.669, 46.241), "anaerobic": (969, 631, 0.656, 155.408)}


def fit_libraries(libraries: Mapping[str, Sample]) -> Study:
    """Pitman-Yor's likeliest parameters, (4.10), for each library."""
    rows, checks = [], []
    for library, sample in libraries.items():
        prior = PitmanYor.fit(sample)
        rows.append(
            {"library": library, "individuals": sample.individuals, "species": sample.species}
            | {"alpha": prior.alpha, "theta": prior.theta}
            | {"log_likelihood": prior.log_partition_probability(sample)}
        )
        if library in _PRINTED:
            checks += list(_checks(library, sample, prior))
    return Study({"est_fits": pd.DataFrame(rows)}, checks)


def _checks(library: str, sample: Sample, prior: PitmanYor) -> Iterator[Check]:
    individuals, genes, alpha, theta = _PRINTED[library]
    item = f"Section 4.3, {library} library"
    yield Check(f"{item}: ESTs", individuals, sample.individuals, 0)
    yield Check(f"{item}: genes", genes, sample.species, 0)
    if library == "anaerobic":
        note = "The printed counts fall 3 genes and 42 ESTs short of the printed totals."
        yield Check(f"{item}: genes seen 14 times", 0, sample.count(14), 0, 3, note)
    yield Check(f"{item}: fitted α", alpha, prior.alpha, 5e-4)
    yield Check(f"{item}: fitted θ", theta, prior.theta, 5e-4)
