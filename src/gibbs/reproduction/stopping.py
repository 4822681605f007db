"""Section 4.4: what the adaptive stopping rules earn, beside the optimal rule, in simulation."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from gibbs.forecast.stopping import Search
from gibbs.numerics.arrays import Floats, Ints, as_count
from gibbs.numerics.seeds import derive_rng
from gibbs.priors.pitman_yor import PitmanYor
from gibbs.reproduction.comparison import Study

# The species of rank i has a share proportional to i^-exponent.
_SCENARIOS = {
    "even": {"species": 100, "exponent": 0.0},
    "zipf-1": {"species": 500, "exponent": 1.0},
    "zipf-1.5": {"species": 20_000, "exponent": 1.5},
}
# k species are worth h(k) = k^power.
_UTILITIES = (
    {"power": 1.0, "costs": (0.1, 0.15, 0.2, 0.3)},
    {"power": 0.5, "costs": (0.004, 0.007, 0.012, 0.02)},
)


def study_stopping(
    *,
    seed: int,
    scenarios: Mapping[str, Mapping[str, float]] = _SCENARIOS,
    utilities: Sequence[Mapping] = _UTILITIES,
    runs: int = 100,
    pilot: int = 20,
    horizon: int = 2500,
) -> Study:
    """Every rule sees the same draws, takes at least `pilot` of them and at most `horizon`.

    The thesis proposes the rules without figures, so the study has no checks.
    """
    rows = []
    for name, scenario in scenarios.items():
        ranks = np.arange(1.0, as_count(scenario["species"], "species", minimum=1) + 1)
        shares = ranks ** -scenario["exponent"]
        shares /= shares.sum()
        for run in range(as_count(runs, "the number of runs", minimum=2)):
            labels = derive_rng(seed, "stopping", name, run).choice(len(shares), horizon, p=shares)
            rows += [(name, *row) for row in _play(labels, shares, utilities, pilot)]
    keys = ["scenario", "power", "cost", "rule"]
    results = pd.DataFrame(rows, columns=[*keys, "draws", "pay_off", "regret"])
    table = (
        results.assign(at_horizon=results["draws"] == horizon)
        .groupby(keys, sort=False)
        .agg(
            draws=("draws", "mean"),
            pay_off=("pay_off", "mean"),
            regret=("regret", "mean"),
            regret_se=("regret", "sem"),
            at_horizon=("at_horizon", "mean"),
        )
    )
    return Study({"stopping_rules": table.reset_index()})


def _play(
    labels: Ints, shares: Floats, utilities: Sequence[Mapping], pilot: int
) -> Iterator[tuple[float, float, str, int, float, float]]:
    search = Search.from_labels(labels)
    masses = {
        "optimal": search.missing_mass(shares),
        "good-turing": search.good_turing_mass(),
        "pitman-yor": search.refitted_mass(PitmanYor.fit, pilot),
    }
    for setting in utilities:

        def utility(species: Ints, power: float = setting["power"]) -> Floats:
            return species.astype(float) ** power

        for cost in setting["costs"]:
            stops = {
                r: search.stopping_time(mass, cost, utility, pilot) for r, mass in masses.items()
            }
            pay = {rule: search.pay_off(stop, cost, utility) for rule, stop in stops.items()}
            for rule, stop in stops.items():
                yield setting["power"], cost, rule, stop, pay[rule], pay["optimal"] - pay[rule]
