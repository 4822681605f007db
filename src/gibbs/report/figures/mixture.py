"""The figure of the toy mixture's posterior number of clusters."""

import itertools

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from gibbs.report.style import panels

_VISIBLE_PROBABILITY = 0.002


def mixture_figure(posterior: pd.DataFrame, summary: pd.DataFrame) -> Figure:
    """From the tables `mixture_posterior` and `mixture_summary`; one panel a base measure."""
    measures = posterior.groupby("variance_share", sort=False)
    figure, panel_axes = panels(columns=len(measures), height=3.6, share_y=True)
    for axes, (share, laws) in zip(panel_axes, measures, strict=True):
        priors = laws.groupby("prior", sort=False)
        for marker, (prior, law) in zip(itertools.cycle("os^Dv"), priors):
            axes.plot(law.clusters, law.probability, marker=marker, markersize=3, label=prior)
        axes.axvline(summary.true_clusters.iloc[0], color="grey", lw=0.8, label="true number")
        widest = laws.clusters[laws.probability > _VISIBLE_PROBABILITY].max()
        axes.set(xlabel="Number of clusters", xlim=(0.5, widest + 0.5))
        axes.set_title(f"Prior cluster variance {share:g} × the data's")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    panel_axes[0].set(ylabel="Posterior probability", ylim=(0, None))
    figure.legend(*panel_axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure
