import math

import numpy as np
import pytest
from scipy import stats

from gibbs.hierarchy import missing_mass
from gibbs.hierarchy.franchise import Franchise, FranchiseState
from gibbs.hierarchy.missing_mass import MissingMass
from gibbs.hierarchy.tempered_stable import tempered_stable

STATE = FranchiseState(
    individuals=np.array([30, 12, 0]),
    tables=np.array([18, 3, 0]),
    alpha=np.array([0.6, 0.05, 0.3]),
    theta=np.array([1.0, 4.0, 2.0]),
    species_tables=np.array([6, 4, 2] + [1] * 9),
    alpha_0=0.4,
    theta_0=2.5,
)
DIRICHLET = STATE._replace(alpha=np.zeros(3), alpha_0=0.0)


def assert_mean(draws, expected):
    error = np.std(draws, axis=0) / math.sqrt(len(draws))
    assert np.all(np.abs(np.mean(draws, axis=0) - expected) <= 4 * error)


@pytest.mark.parametrize("alpha", [1e-4, 0.05, 0.5, 0.9, 0.999])
@pytest.mark.parametrize("mass", [0.3, 2.01, 15.0, 3e4])
def test_tempered_stable_draws_have_the_stated_laplace_transform(alpha, mass):
    size = 40_000
    draws = tempered_stable(np.full(size, alpha), np.full(size, mass), np.random.default_rng(1))
    for s in np.array([0.2, 1.0]) / math.sqrt(max(mass * alpha * (1 - alpha), 0.1)):
        assert_mean(np.exp(mass * ((1 + s) ** alpha - 1) - s * draws), 1.0)


@pytest.mark.parametrize("mass", [0.5, 3.0, 400.0])
def test_tempered_stable_of_index_one_half_is_inverse_gaussian(mass):
    size = 20_000
    draws = tempered_stable(np.full(size, 0.5), np.full(size, mass), np.random.default_rng(2))
    assert stats.kstest(draws, stats.invgauss(1 / mass, scale=mass**2 / 2).cdf).pvalue > 1e-3


@pytest.mark.parametrize("state", [STATE, DIRICHLET])
@pytest.mark.parametrize(
    "draw", [missing_mass.draw_missing_mass, missing_mass.draw_beta_missing_mass]
)
def test_both_laws_have_the_corollary_as_their_mean(draw, state):
    draws = draw(state, np.random.default_rng(3), 40_000)
    assert_mean(draws.sites, missing_mass.mean_missing_mass(state))


def test_the_propositions_beta_law_is_too_wide():
    # Enormous top-level counts pin β₀ at 0.3.
    state = STATE._replace(alpha_0=0.0, theta_0=3e9, tables=np.array([18, 3, 7 * 10**9]))
    state = state._replace(individuals=np.array([30, 12, 8 * 10**9]))
    rng = np.random.default_rng(4)
    exact = missing_mass.draw_missing_mass(state, rng, 100_000).sites[:, 0]
    beta = missing_mass.draw_beta_missing_mass(state, rng, 100_000).sites[:, 0]
    assert exact.std() == pytest.approx(0.0408, abs=5e-4)
    assert beta.std() == pytest.approx(0.0562, abs=6e-4)


def continue_urns(state, site, batch, rng, size):
    """Simulate (2.15) and (2.16): the numbers of new species, and of individuals in them."""
    alpha, theta = state.alpha[site], state.theta[site]
    tables, species, unseen, unseen_tables = np.zeros((4, size))
    for drawn in range(batch):
        point = rng.random(size) * (theta + state.individuals[site] + drawn)
        opening = theta + alpha * (state.tables[site] + tables)
        opens = point < opening
        joins = ~opens & (point < opening + unseen - alpha * unseen_tables)
        top = rng.random(size) * (state.theta_0 + state.tables.sum() + tables)
        fresh = state.theta_0 + state.alpha_0 * (state.species + species)
        opens_unseen = opens & (top < fresh + unseen_tables - state.alpha_0 * species)
        species += opens & (top < fresh)
        tables += opens
        unseen_tables += opens_unseen
        unseen += opens_unseen | joins
    return species, unseen


@pytest.mark.parametrize("state", [STATE, DIRICHLET])
@pytest.mark.parametrize("site", range(3))
def test_exact_laws_agree_with_the_urn(state, site):
    rng = np.random.default_rng(5)
    species, unseen = continue_urns(state, site, 12, rng, 40_000)
    assert_mean(species, missing_mass.mean_new_species(state, 12)[site])
    # Given the missing mass, the individuals of unseen species are binomial.
    mass = missing_mass.draw_missing_mass(state, rng, 40_000).sites[:, site]
    counts = [np.bincount(np.minimum(x, 5).astype(int)) for x in (unseen, rng.binomial(12, mass))]
    assert stats.chi2_contingency(counts).pvalue > 1e-3


def cluster_law(n, k, alpha, theta):
    """The thesis's F(n, k, α, θ), from the explicit sum for the factorial coefficient."""
    rising = lambda a, length: math.prod(a + i for i in range(length))  # noqa: E731
    coefficient = sum((-1) ** i * math.comb(k, i) * rising(-i * alpha, n) for i in range(k + 1))
    weight = math.prod(theta + r * alpha for r in range(1, k)) / rising(theta + 1, n - 1)
    return weight * coefficient / math.factorial(k) / alpha**k


def test_batch_yield_is_the_propositions_triple_sum():
    batch, base, p = 6, 0.3, 0.2
    top = (STATE.alpha_0, STATE.theta_0 + STATE.species * STATE.alpha_0)
    expected = sum(
        k
        * stats.binom.pmf(i, batch, p)
        * cluster_law(m, k, *top)
        * cluster_law(i, m, 0.6, 11.8 * base)
        for i in range(1, batch + 1)
        for m in range(1, i + 1)
        for k in range(1, m + 1)
    )
    mass = MissingMass(np.array([[base]]), np.full((1, 3), p))
    assert missing_mass.batch_yield(STATE, mass, batch)[0, 0] == pytest.approx(expected)
    assert missing_mass.batch_yield(STATE, mass, 1) == pytest.approx(mass.sites)


def test_everything_is_missing_before_any_sampling():
    state, rng = Franchise(2).state, np.random.default_rng(6)
    assert missing_mass.mean_missing_mass(state) == pytest.approx(1)
    assert missing_mass.draw_missing_mass(state, rng, 5).sites == pytest.approx(1)
    assert missing_mass.draw_beta_missing_mass(state, rng, 5).sites == pytest.approx(1)
