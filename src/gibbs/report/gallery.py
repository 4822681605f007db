"""Which figures a set of tables allows."""

import pkgutil
from collections.abc import Iterator, Mapping

import pandas as pd
from matplotlib.figure import Figure

from gibbs.pipeline import catalogue
from gibbs.report.figures import advice, dataset
from gibbs.report.figures.presence import presence_figure
from gibbs.report.selection import answered, lead_site, separate_sites

Tables = Mapping[str, pd.DataFrame]


def study_figure(stem: str, tables: Tables) -> Figure:
    entry = next(s["figures"][stem] for s in catalogue.studies().values() if stem in s["figures"])
    draw = pkgutil.resolve_name(f"gibbs.report.figures.{entry['function']}")
    return draw(*(tables[name] for name in entry["tables"]))


def dataset_figures(tables: Tables) -> Iterator[tuple[str, Figure]]:
    """Each figure that has something to show, with its stem."""
    if len(curve := answered(tables["curve"], "species")):
        yield "forecast", dataset.forecast_figure(curve)
    if len(backtest := lead_site(tables, "backtest", "error")):
        yield "backtest", dataset.backtest_figure(backtest)
    if len(spectrum := lead_site(tables, "spectrum", "fitted")):
        yield "spectrum", dataset.spectrum_figure(spectrum)
    if len(outlook := answered(separate_sites(tables["outlook"]), "coverage")):
        yield "sites", dataset.sites_figure(outlook)
    if len(pairs := answered(tables["sorensen"], "sorensen")) > 1:
        # seaborn takes longer to import than a single sample takes to analyse.
        from gibbs.report.figures.similarity import similarity_figure

        yield "similarity", similarity_figure(pairs)
    if len(answered(tables["presence"], "new_species")):
        stems = "presence", "presence_rarefaction", "presence_backtest"
        yield "presence", presence_figure(*(tables[stem] for stem in stems))
    if "next_site" in tables and len(answered(tables["next_site"], "expected_new")):
        yield "next_site", advice.next_site(tables["next_site"], tables["next_site_plan"])
