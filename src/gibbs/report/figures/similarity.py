"""Which sites hold the same species."""

import numpy as np
import pandas as pd
import seaborn
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from gibbs.report.style import panels, short_label

_NAMED_SITES = 50
_NUMBERED_SITES = 10


def similarity_figure(sorensen: pd.DataFrame) -> Figure:
    """A heat map of the table `sorensen`, with like sites side by side."""
    names = pd.unique(pd.concat([sorensen.site_a, sorensen.site_b]))
    distances = 1 - sorensen.sorensen.to_numpy(float)
    order = leaves_list(linkage(distances, "average"))
    labels = (
        [short_label(name, 18) for name in names[order]] if len(names) <= _NAMED_SITES else False
    )
    figure, (axes,) = panels(height=2.8 if len(names) <= _NUMBERED_SITES else 6)
    seaborn.heatmap(
        1 - squareform(distances)[np.ix_(order, order)],
        vmin=0,
        vmax=1,
        cmap="viridis",
        annot=len(names) <= _NUMBERED_SITES,
        fmt=".2f",
        xticklabels=labels,
        yticklabels=labels,
        cbar_kws={"label": "Sørensen similarity"},
        rasterized=True,
        ax=axes,
    )
    axes.tick_params(labelsize=8 if len(names) <= _NUMBERED_SITES else 6, length=0)
    axes.tick_params(axis="y", rotation=0)
    axes.set(xlabel="Site", ylabel="Site")
    return figure
