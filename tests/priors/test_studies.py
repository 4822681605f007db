"""The reproduction stages that concern priors, and their figures."""

import io
import math

import numpy as np
import pandas as pd
import pytest

from gibbs.report.figures import priors as figures
from gibbs.reproduction.asymptotics import consistency, growth
from gibbs.reproduction.clusters import cluster_priors
from gibbs.reproduction.urns import urns


@pytest.fixture(scope="module")
def studies():
    return [cluster_priors(), growth(1, draws=20_000), consistency(1), urns(1)]


@pytest.fixture(scope="module")
def tables(studies):
    return {
        stem: pd.read_csv(io.StringIO(table.to_csv(index=False)))
        for study in studies
        for stem, table in study.tables.items()
    }


def test_the_slides_numbers_are_reproduced(studies):
    assert [check.verdict for study in studies for check in study.checks] == ["reproduced"] * 12


def test_matched_priors_flatten_as_alpha_grows(tables):
    summary = tables["clusters_parameters"]
    assert summary["mean"].to_numpy() == pytest.approx(25)
    assert summary.groupby(summary["alpha"].round(1))["sd"].max().is_monotonic_increasing


def test_scaled_growth_settles_while_only_a_finite_population_runs_out(tables):
    for (alpha, _), path in tables["growth"].groupby(["alpha", "run"]):
        late = path[path["draws"] > 2000]
        assert late["scaled"].iloc[-1] == pytest.approx(late["scaled"].iloc[0], rel=0.3)
        assert (late["species"].iloc[-1] > late["species"].iloc[0] + 1) == (alpha >= 0)


def test_only_a_diffuse_truth_defeats_consistency(tables):
    paths = tables["consistency"]
    last = paths[paths["draws"] == paths["draws"].max()]
    diffuse = last["scenario"] == "Diffuse"
    assert (last["new_probability"][~diffuse] < 1e-4).all()
    # At the saddle point of the geometric mixture's sum, M = n √mean.
    geometric = (math.sqrt(10) - 1) / (math.sqrt(10) + 1)
    assert last["new_probability"][diffuse].tolist() == pytest.approx([1, 0, geometric], abs=1e-4)


def test_black_ball_is_updated_never_on_black_draws_or_always(tables):
    dirichlet, pitman_yor, ngg = (path for _, path in tables["urn"].groupby("prior", sort=False))
    assert np.diff(dirichlet["black_weight"]) == pytest.approx(0)
    assert np.diff(pitman_yor["black_weight"]) == pytest.approx(0.5 * pitman_yor["drew_black"][1:])
    assert (np.diff(ngg["black_weight"]) > 1e-3).all()
    assert tables["sufficientness"]["model"].tolist() == [
        "dirichlet",
        "pitman-yor",
        "gibbs",
        "none",
    ]


@pytest.mark.parametrize(
    ("draw", "stem"),
    [
        (figures.ngg_clusters_figure, "clusters_ngg"),
        (figures.matched_clusters_figure, "clusters_matched"),
        (figures.growth_figure, "growth"),
        (figures.consistency_figure, "consistency"),
        (figures.urn_figure, "urn"),
    ],
)
def test_figures_draw_every_panel_and_label_their_axes(tables, draw, stem):
    panels = draw(tables[stem]).axes
    assert all(axes.lines for axes in panels)
    assert panels[0].get_ylabel()
    assert panels[-1].get_xlabel()
