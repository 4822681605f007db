import numpy as np
import pytest
from scipy import stats
from scipy.sparse import csr_array
from scipy.special import expit

from gibbs.hierarchy.named_species import draw_frequencies


def test_quadrature_agrees_with_importance_sampling():
    found, sizes = np.array([3, 0, 1, 0]), np.array([40, 60, 25, 0])
    # Every other individual is a singleton, so there are no peers, and α₀ is at its cap.
    others = np.repeat(np.eye(4, dtype=int), sizes - found, axis=1)
    rng = np.random.default_rng(1)
    draws = draw_frequencies(csr_array(np.column_stack((found, others))), 0, 100_000, rng)

    shape = np.exp(rng.normal(-0.5, np.sqrt(5), (300_000, 1)))
    mass = expit(rng.uniform(-11, 4, shape.shape))
    rest = shape * (1 - mass) / mass
    weights = stats.betabinom.pmf(found, sizes, shape, rest).prod(axis=1)
    weights *= (mass**-0.7 * (1 - mass)).ravel()
    expected = np.average((shape + found) / (shape + rest + sizes), axis=0, weights=weights)
    assert draws.mean(axis=0) == pytest.approx(expected, rel=0.04)


@pytest.mark.parametrize(("shape", "elsewhere"), [(0.01, (0, 0.1)), (100, (0.6, 1))])
def test_clumping_is_learnt_from_species_of_like_abundance(shape, elsewhere):
    rng = np.random.default_rng(2)
    peers = rng.multinomial(4, rng.dirichlet(np.full(8, shape), 30)).T
    table = np.column_stack((np.eye(8, dtype=int)[0], peers, np.full(8, 5000)))
    means = draw_frequencies(csr_array(table), 0, 20_000, rng).mean(axis=0)
    assert elsewhere[0] < means[1:].mean() / means[0] < elsewhere[1]
