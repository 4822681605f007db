"""The figure of the feature models' laws and boundary limits."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from gibbs.report.style import COLOURS, LINE_STYLES, panels

_VISIBLE_PROBABILITY = 0.003


def feature_figure(laws: pd.DataFrame, boundary: pd.DataFrame) -> Figure:
    """From the tables `feature_laws` and `feature_boundary`."""
    figure, (counts, limits) = panels(columns=2, height=3.7)
    n = laws.sites.iloc[0]
    for index, (model, law) in enumerate(laws.groupby("model", sort=False)):
        colour, style = COLOURS[index % len(COLOURS)], LINE_STYLES[index % len(LINE_STYLES)]
        counts.plot(law.features, law.probability, color=colour, ls=style, label=model)
        for rule, path in boundary[boundary.model == model].groupby("rule", sort=False):
            marker = "x" if "printed" in rule else ""
            decades = np.log10(path.later_sites)
            limits.plot(decades, path.distance, color=colour, ls=style, marker=marker, label=rule)
    widest = laws.features[laws.probability > _VISIBLE_PROBABILITY].max()
    counts.set(xlabel=f"Features among {n} individuals", ylabel="Probability", xlim=(0, widest))
    counts.set(title="Law of the number of features", ylim=(0, None))
    limits.set(xlabel="log₁₀ of the later size, m", ylabel="Total variation from the model")
    limits.set(title="The same law, given the number at m")
    limits.legend(title="Number at m", loc="center right", title_fontsize=8)
    figure.legend(*counts.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure
