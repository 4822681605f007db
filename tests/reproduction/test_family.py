import numpy as np
import pytest

from gibbs.reproduction.family import family


@pytest.fixture(scope="module")
def tables():
    return family(np.random.default_rng(1)).tables


def test_only_finite_priors_give_a_total_and_the_right_alpha_holds_the_truth(tables):
    rows = tables["family"]
    gnedin, *others = rows[rows.prior.str.match("Gnedin|Poisson|Geometric|Negative")].itertuples()
    assert gnedin.lower_95 <= 120 <= gnedin.upper_95
    assert np.isfinite([row.total_species for row in others]).sum() == 3
    assert np.isinf(rows.total_species[rows.prior.str.match("Dirichlet|NGG|From")]).all()


def test_the_sample_fixes_the_largest_share(tables):
    largest = tables["shares"].query("rank == 1")
    width = (largest.upper_95 - largest.lower_95).groupby(largest.stage)
    assert width.max()["posterior"] < width.min()["prior"] / 2
