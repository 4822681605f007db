import io

import pytest

from gibbs.bandit.simulation import simulate
from gibbs.bandit.summary import curves
from gibbs.report.figures.contest import contest_figure


def table(kinds, runs, strategies):
    settings = {"zipf": [1.1, 3, 3]}
    return curves(
        simulate("s", settings, data=kind, runs=range(runs), strategies=strategies, draws=60)
        for kind in kinds
    )


def test_regret_is_drawn_at_the_scale_of_the_strategies_that_learn():
    names = ["good-turing", "good-turing-0.2", "uniform"]
    figure = contest_figure(table(["incidence", "abundance"], 8, names), "s")
    titles = [axes.get_title() for axes in figure.axes[:2]]
    assert titles == ["Abundance data", "Incidence data, batches of 10"]
    *learning, uniform = (line.get_ydata()[-1] for line in figure.axes[2].lines)
    assert max(learning) < figure.axes[2].get_ylim()[1] < uniform


def test_one_run_of_one_kind_of_data_can_be_drawn():
    single = table(["abundance"], 1, [])
    figure = contest_figure(single, "s")
    figure.savefig(io.BytesIO(), dpi=40)
    assert len(figure.axes) == 2
    with pytest.raises(ValueError, match="no curves for the scenario 'other'"):
        contest_figure(single, "other")
