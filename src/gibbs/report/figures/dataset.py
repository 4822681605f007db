"""The figures of one data set's forecast. Each takes the rows of the sites that it shows."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from gibbs.report.style import BAND_OPACITY, COLOURS, log_scale, panels, short_label

_NAMED_SITES = 30
_BASELINES = {"chao": ("^", "Chao"), "smoothed-good-toulmin": ("s", "smoothed Good-Toulmin")}


def forecast_figure(curve: pd.DataFrame) -> Figure:
    """Rarefaction joined to the forecast, and the chance that the next individual is new."""
    figure, (species, chance) = panels(columns=2)
    sites = curve.groupby("site", sort=False)
    handles = {}
    for (site, rows), colour in zip(sites, COLOURS, strict=False):
        past, future = (rows[rows.part == part] for part in ("rarefaction", "forecast"))
        (seen,) = species.plot(past.individuals, past.species, "-", color=colour)
        (ahead,) = species.plot(future.individuals, future.species, "--", color=colour)
        band = species.fill_between(
            future.individuals,
            future.lower_95,
            future.upper_95,
            color=colour,
            alpha=BAND_OPACITY,
            lw=0,
        )
        (now,) = species.plot(future.individuals[:1], future.species[:1], "o", color=colour, ms=4)
        more = future.individuals - future.individuals.iloc[0]
        chance.plot(more, future.discovery_probability, "--", color=colour)
        if sites.ngroups == 1:
            handles = {
                "rarefaction": seen,
                "the sample": now,
                "forecast": ahead,
                "95% interval": band,
            }
        else:
            # A legend drops a label that starts with an underscore.
            handles[" " + short_label(str(site))] = seen
    species.legend(handles.values(), handles.keys(), loc="lower right")
    species.set(xlabel="Individuals", ylabel="Species")
    chance.set(xlabel="More individuals", ylabel="Chance that the next is a new species")
    chance.yaxis.set_major_formatter(_percent)
    for axes in species, chance:
        axes.set(xlim=(0, None), ylim=(0, None))
        _count_ticks(axes)
    species.yaxis.set_major_formatter(_count)
    return figure


def backtest_figure(backtest: pd.DataFrame) -> Figure:
    """One site's back-test: the forecasts against the truth, and each method's error."""
    figure, (finds, errors) = panels(columns=2, height=2.9)
    ours = backtest[~backtest.model.isin(_BASELINES)]
    places = np.arange(len(ours))
    finds.vlines(places, ours.lower_95, ours.upper_95, color=COLOURS[0], alpha=0.35, lw=6)
    finds.plot(places, ours.actual, "_", color="black", ms=18, mew=1.5, label="found")
    methods = {ours.model.iloc[0]: ("o", f"{ours.model.iloc[0]}, 95% interval"), **_BASELINES}
    for order, (model, (marker, label)) in enumerate(methods.items()):
        rows, colour = backtest[backtest.model == model], COLOURS[order]
        finds.plot(places + 0.17 * order, rows.predicted, marker, color=colour, label=label)
        errors.bar(places + 0.27 * (order - 1), rows.error, 0.25, color=colour)
    for axes in finds, errors:
        axes.set_xticks(places, [f"{fraction:.0%}" for fraction in ours.fraction])
        axes.set(xlabel="Share of the sample fitted", xlim=(-0.6, len(ours) - 0.4), ylim=(0, None))
    finds.set_ylabel("New species in the rest (mean)")
    finds.yaxis.set_major_formatter(_count)
    errors.set_ylabel("Mean absolute error")
    errors.yaxis.set_major_formatter(_percent)
    figure.legend(loc="outside lower center", ncols=4)
    return figure


def spectrum_figure(spectrum: pd.DataFrame) -> Figure:
    """One site's observed and fitted numbers of species by frequency."""
    figure, (axes,) = panels(height=2.6)
    axes.bar(spectrum.frequency, spectrum.observed, color=COLOURS[5], label="observed")
    axes.plot(spectrum.frequency, spectrum.fitted, "o-", color="black", ms=3.5, label="fitted")
    axes.set(xlabel="Times seen", ylabel="Species")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if spectrum.observed.max() > 100 * max(spectrum.observed.median(), 1):
        log_scale(axes, "y")
        axes.set_ylim(bottom=0.5)
    axes.legend()
    return figure


def sites_figure(outlook: pd.DataFrame) -> Figure:
    """Each site's completeness, and its new species on doubling, least complete first."""
    sites = outlook.sort_values("coverage", kind="stable")
    named = len(sites) <= _NAMED_SITES
    height = 1.2 + 0.2 * len(sites) if named else 4
    figure, (coverage, finds) = panels(columns=2, height=height, share_y=True)
    places = np.arange(1, len(sites) + 1)
    for axes, estimate, prefix in (coverage, "coverage", "coverage_"), (finds, "new_species", ""):
        ends = sites[f"{prefix}lower_95"], sites[f"{prefix}upper_95"]
        axes.hlines(places, *ends, color=COLOURS[5], lw=min(3, 150 / len(sites)))
        axes.plot(sites[estimate], places, "o", color=COLOURS[0], ms=4 if named else 1.5)
    if named:
        coverage.set_yticks(places, map(short_label, sites.site))
    coverage.set(
        xlabel="Sample coverage", ylabel="Site" if named else "Sites, least complete first"
    )
    coverage.set_ylim(len(sites) + 0.5, 0.5)
    coverage.xaxis.set_major_locator(MaxNLocator(5))
    coverage.xaxis.set_major_formatter(_percent)
    finds.set(xlabel="Species new to the site\nin as many individuals again", xlim=(0, None))
    _count_ticks(finds)
    return figure


def _percent(share: float, _: float) -> str:
    return f"{100 * share:.6g}%"


def _count(value: float, _: float) -> str:
    return EngFormatter(sep="").format_eng(value) if value >= 1e5 else f"{value:,g}"


def _count_ticks(axes: Axes) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.xaxis.set_major_formatter(_count)
