from gibbs.report.figures.mixture import mixture_figure
from gibbs.reproduction.mixture import mixture_study


def test_a_larger_alpha_finds_the_two_components_better():
    study = mixture_study(sweeps=4000, rng=1)
    summary = study.tables["mixture_summary"]
    assert [check.verdict for check in study.checks] == ["reproduced"] * 2
    assert summary["mean"].between(2, 25).all()
    figure = mixture_figure(study.tables["mixture_posterior"], summary)
    assert [len(axes.lines) for axes in figure.axes] == [6, 6]
