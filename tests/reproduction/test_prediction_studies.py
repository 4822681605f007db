import io

import pandas as pd
import pytest
from forecast.reference_laws import library

from gibbs.report.figures.prediction import plot_discovery, plot_stopping, plot_waiting_times
from gibbs.reproduction.discovery import study_discovery
from gibbs.reproduction.library_fits import fit_libraries
from gibbs.reproduction.stopping import study_stopping
from gibbs.reproduction.waiting_times import study_waiting_times


@pytest.fixture(scope="module")
def libraries(resources):
    return {name: library(resources, name) for name in ("aerobic", "anaerobic")}


def read_back(table):
    return pd.read_csv(io.StringIO(table.to_csv(sep="\t", index=False)), sep="\t")


def test_chapter_4_reproduces_but_for_four_corrections(libraries):
    fits = fit_libraries(libraries)
    study = study_waiting_times(libraries, read_back(fits.tables["est_fits"]), curve_points=5)
    study.checks.extend(fits.checks)
    others = {check.item: check.verdict for check in study.checks if check.verdict != "reproduced"}
    assert len(study.checks) == 76
    assert others == {
        "Section 4.3, anaerobic library: genes seen 14 times": "corrected",
        "Table 4.1, τ = 0: total upper 99": "corrected",
        "Table 4.1, τ = 0: next upper 99": "corrected",
        "Table 4.1, τ = 40: total lower 95": "corrected",
    }
    (axes,) = plot_waiting_times(read_back(study.tables["waiting_time_curves"])).axes
    assert axes.lines[0].get_xydata()[-1] == pytest.approx([473, 1564.6353])


def test_the_unrounded_fit_does_not_reproduce_the_table(libraries):
    fits = fit_libraries(libraries).tables["est_fits"]
    checks = study_waiting_times(libraries, fits, decimals=None, taus=[100], curve_points=2).checks
    assert {check.item: check.verdict for check in checks}["Table 4.1, τ = 100: total"] == (
        "not reproduced"
    )


def test_good_toulmin_follows_pitman_yor_and_then_breaks_down(libraries):
    study = study_discovery(libraries, models=["pitman-yor"], curve_points=21)
    curves = read_back(study.tables["discovery_curves"])
    near, far = curves[curves["more_samples"] <= 500], curves[curves["more_samples"] == 2000]
    assert (near["new"] - near["good_toulmin"]).abs().max() < 0.01
    assert not far["good_toulmin"].between(0, 1).any()
    assert (curves["new"] < curves["rare"]).all()
    assert [len(axes.lines) for axes in plot_discovery(curves).axes] == [4, 2]


def test_no_adaptive_rule_beats_the_optimal_one():
    study = study_stopping(
        seed=1,
        scenarios={"even": {"species": 100, "exponent": 0}},
        utilities=[{"power": 1, "costs": [0.205]}],
        runs=40,
        horizon=600,
    )
    rules = study.tables["stopping_rules"].set_index("rule")
    # With 100 equal species, the optimal rule waits for the 80th: the coupon collector's sum.
    waits = [100 / (100 - found) for found in range(80)]
    error = (sum(wait * (wait - 1) for wait in waits) / 40) ** 0.5
    assert abs(rules.loc["optimal", "draws"] - sum(waits)) < 4 * error
    assert (rules["regret"].drop("optimal") > 0).all()
    (axes,) = plot_stopping(read_back(study.tables["stopping_rules"])).axes
    assert len(axes.containers) == 2
