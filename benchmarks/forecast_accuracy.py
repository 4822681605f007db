"""Forecast accuracy on real data: fit a random part of each spectrum, and predict the rest.

Usage: python benchmarks/forecast_accuracy.py FOLDER [--repeats 100] [--output FILE]
Each .tsv in FOLDER has a header, then rows of a frequency and its number of species.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from peer_forecasts import peer_forecasts

import gibbs
from gibbs.data.sample import Sample
from gibbs.forecast.extrapolation import smoothed_good_toulmin
from gibbs.numerics.seeds import derive_rng

DIVISORS = (2, 10, 50)
SMALLEST_PART = 300
MODELS = {"auto": {}, "plug-in Pitman-Yor": {"model": "pitman-yor", "plug_in": True}}
PEERS = {"iNEXT": "inext", "preseqR": "preseq"}


def model_forecast(part: Sample, more: int, options: dict) -> tuple[float, float, float]:
    try:
        law = gibbs.fit(part, rng=1, **options).new_species(more)
    except ValueError:
        return np.nan, np.nan, np.nan
    return law.median(), *law.interval()


def trials(whole: Sample, name: str, divisor: int, repeats: int) -> pd.DataFrame:
    """Every method's forecast from the same parts, one row each; NaN where it declined."""
    rng, abundances = derive_rng(1, name, divisor), whole.abundances()
    size = whole.individuals // divisor
    more = whole.individuals - size
    parts = [
        Sample.from_abundances(rng.multivariate_hypergeometric(abundances, size))
        for _ in range(repeats)
    ]
    columns = ["forecast", "lower", "upper"]
    tables = {
        method: pd.DataFrame([model_forecast(p, more, options) for p in parts], columns=columns)
        for method, options in MODELS.items()
    }
    points = {peer: peer_forecasts(call, parts, [more])[:, 0, 0] for peer, call in PEERS.items()}
    points["smoothed Good-Toulmin"] = np.array([smoothed_good_toulmin(p, more) for p in parts])
    tables |= {method: pd.DataFrame({"forecast": values}) for method, values in points.items()}
    truth = [whole.species - part.species for part in parts]
    return pd.concat(
        table.assign(data=name, reach=divisor - 1, method=method, truth=truth)
        for method, table in tables.items()
    )


def report(results: pd.DataFrame) -> None:
    scale, has_interval = results.truth.clip(lower=1), results.lower.notna()
    results = results.assign(
        error=100 * (results.forecast - results.truth).abs() / scale,
        held=100 * results.truth.between(results.lower, results.upper).astype(float),
        width=(results.upper - results.lower) / scale,
        declined=results.forecast.isna(),
    )
    results["held"] = results.held.where(has_interval)
    summary = results.groupby(["method", "reach"], sort=False).agg(
        error=("error", "mean"),
        held=("held", "mean"),
        median_width=("width", "median"),
        declined=("declined", "sum"),
    )
    print("Mean absolute error (%), intervals that held (%) and their width, by m / n")
    print(summary.round(2).unstack().to_string())
    compared = results[results.method.isin(["auto", *PEERS])]
    print("\nMean absolute error (%) on each data set")
    print(compared.pivot_table("error", "data", ["reach", "method"]).round(1).to_string())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=100)
    parser.add_argument("--output", type=Path, help="a TSV file for every forecast")
    arguments = parser.parse_args()
    tables = []
    for path in sorted(arguments.folder.glob("*.tsv")):
        whole = Sample.from_frequencies(dict(pd.read_csv(path, sep="\t").to_numpy()))
        divisors = [d for d in DIVISORS if whole.individuals // d >= SMALLEST_PART]
        tables += [trials(whole, path.stem, d, arguments.repeats) for d in divisors]
    if not tables:
        parser.error(f"{arguments.folder} has no .tsv of {2 * SMALLEST_PART} individuals or more")
    results = pd.concat(tables, ignore_index=True)
    if arguments.output:
        results.to_csv(arguments.output, sep="\t", index=False)
    report(results)


if __name__ == "__main__":
    main()
