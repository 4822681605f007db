import pytest

from gibbs.features.models import IndianBuffet
from gibbs.report.figures.features import feature_figure
from gibbs.reproduction.features import feature_study

MODELS = {
    "two": {"family": "indian-buffet", "gamma": 4, "theta": 3},
    "three": {"family": "indian-buffet", "gamma": 4, "theta": 2, "alpha": 0.6},
    "finite": {"family": "beta-bernoulli", "richness": 60, "alpha": -1.5, "theta": 9},
    "mixed": {"family": "mixed-beta-bernoulli", "mean_richness": 20, "alpha": -1, "theta": 5},
}


@pytest.fixture(scope="module")
def study():
    return feature_study(models=MODELS, rng=1)


def test_chapter_6_reproduces_but_for_two_misprints(study):
    others = [check for check in study.checks if check.verdict != "reproduced"]
    assert [check.verdict for check in others] == ["corrected", "corrected"]
    assert (others[0].published, others[0].computed) == pytest.approx((4, 12))
    assert "(6.17)" in others[1].item


def test_only_the_corrected_paths_reach_the_boundary(study):
    distances = study.tables["feature_boundary"].groupby("rule").distance
    ratios = distances.last() / distances.first()
    assert ratios.pop("γ log m (as printed)") > 0.9
    assert (ratios < 0.2).all()


def test_an_inconsistent_model_fails_the_recursion(monkeypatch):
    monkeypatch.setattr(IndianBuffet, "_total_rate", lambda self, sites: sites**0.5)
    assert feature_study(models={"two": MODELS["two"]}, rng=1).checks[0].verdict == "not reproduced"


def test_figure_draws_every_model_and_path(study):
    figure = feature_figure(study.tables["feature_laws"], study.tables["feature_boundary"])
    assert [len(axes.lines) for axes in figure.axes] == [4, 4]
