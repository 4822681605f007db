"""Regret of the sampling strategies against the oracle, printed as a Markdown table.

python benchmarks/regret.py --folder FOLDER_OF_REAL_DATA --runs 500
"""

import argparse
import os
from pathlib import Path

import numpy as np
import pandas as pd

from gibbs.bandit.simulation import simulate
from gibbs.bandit.summary import standard_error
from gibbs.data.read import read_dataset
from gibbs.data.survey import Survey

RESOURCES = Path(__file__).parents[1] / "resources"
EIGHT_SITES = {"sites": 8, "min_individuals": 300}
CENSUS_GROUPS = {"groups": {name: f"^{name}" for name in ("BCI", "P", "C", "S")}}

# Each file's path from the folder of real data, and how to read it.
FILES = {
    "census": ("conditwebtable.xls", {"layout": "species-by-site"}),
    "gentry": (
        "files/gentry_spab.csv",
        {"header": False, "columns": {"site": 1, "species": 3, "count": 4}},
    ),
    "keyboard": ("files/keyboard_otu-table.biom", {}),
    "beetles": (
        "files/chao_beetles.xlsx",
        {"layout": "species-by-site", "sheet": ["Logged", "Unlogged"]},
    ),
    "esophagus": ("files/esophagus.fn.shared.gz", {"label": 0.03}),
    "rodents": ("files/portal_surveys.csv", {"columns": {"count": "none"}}),
    "bci": (RESOURCES / "bci.tsv", {"layout": "site-by-species"}),
}

# Each problem's file, scenario settings and sizes.
PROBLEMS = {
    "exploitation": (None, {"zipf": [1.3] * 2 + [2] * 6}, {}),
    "both": (None, {"zipf": [1.3] * 4 + [2] * 4}, {}),
    "exploration": (None, {"zipf": [1.3] * 6 + [2] * 2}, {}),
    "trees": ("census", CENSUS_GROUPS, {}),
    "gentry": ("gentry", EIGHT_SITES, {}),
    "keyboard": ("keyboard", EIGHT_SITES, {}),
    "beetles": ("beetles", {}, {}),
    "esophagus": ("esophagus", {}, {}),
    "rodents": ("rodents", EIGHT_SITES, {}),
    "bci": ("bci", EIGHT_SITES, {}),
    "30-arms": (None, {"zipf": np.linspace(1.1, 2.5, 30).tolist()}, {"initial": 5}),
    "deep": ("keyboard", EIGHT_SITES, {"initial": 150}),
    "plots": ("plots", {"sites": 6}, {}),
}
SUITES = {
    "six": list(PROBLEMS)[:6],
    "thesis": list(PROBLEMS)[:4],
    "unseen": list(PROBLEMS)[6:12],
    "alike": ["plots", "bci"],
}
STRATEGIES = ["recommended", "hpy-ts"]
STRATEGIES += [f"good-turing-{constant}" for constant in (0, 0.1, 0.2, 0.3, 0.5, 1)]


def replicate_plots():
    """100 plots, each of 300 individuals from one Zipf community of 500 species."""
    weights = 1 / np.arange(1, 501)
    counts = np.random.default_rng(1).multinomial(300, weights / weights.sum(), 100)
    return Survey.from_table(pd.DataFrame(counts), layout="site-by-species")


def regrets(problem, options):
    """Regret by run and strategy."""
    file, settings, sizes = PROBLEMS[problem]
    survey = None
    if file == "plots":
        survey = replicate_plots()
    elif file:
        path, reading = FILES[file]
        survey = read_dataset(options.folder / path, **reading).survey
    chunk = simulate(
        problem,
        settings,
        survey,
        data=options.data,
        runs=range(1, options.runs + 1),
        seed=options.seed,
        strategies=options.strategies,
        sweeps=options.sweeps,
        **sizes,
    )
    columns = [chunk.strategies.index(name) for name in options.strategies]
    return chunk.new_species[:, :1] - chunk.new_species[:, columns]


def row(name, values):
    """From values by run and problem; problems are independent, so a run's mean is one draw."""
    values = np.column_stack((values, values.mean(axis=1)))
    cells = map("{:.2f} ± {:.2f}".format, values.mean(axis=0), standard_error(values))
    return f"| {name} | {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    folder = os.environ.get("GIBBS_DATA")
    parser.add_argument("--folder", type=Path, default=folder, required=not folder)
    parser.add_argument("--suite", choices=SUITES, default="six")
    parser.add_argument("--strategies", nargs="+", default=STRATEGIES)
    parser.add_argument("--data", choices=["abundance", "incidence"], default="abundance")
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--seed", type=int, default=2718)
    parser.add_argument("--sweeps", type=int, default=5)
    options = parser.parse_args()

    problems = SUITES[options.suite]
    results = np.stack([regrets(problem, options) for problem in problems], axis=-1)
    by_strategy = dict(zip(options.strategies, results.transpose(1, 0, 2), strict=True))
    print(f"| strategy | {' | '.join(problems)} | mean |")
    print("| --- " * (len(problems) + 2) + "|")
    for name, values in by_strategy.items():
        print(row(f"`{name}`", values))
    if {"recommended", "hpy-ts"} <= by_strategy.keys():
        print(row("gain over `hpy-ts`, paired", by_strategy["hpy-ts"] - by_strategy["recommended"]))


if __name__ == "__main__":
    main()
