"""What one draw of the franchise says about the species that no site has shown (thesis 5.3)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, xlog1py, xlogy

from gibbs.hierarchy.franchise import FranchiseState
from gibbs.hierarchy.tempered_stable import tempered_stable
from gibbs.numerics.arrays import Floats


class MissingMass(NamedTuple):
    """Draws of the unseen species' mass: β₀ in P₀, shape (draws, 1); P_j(A), (draws, sites)."""

    base: Floats
    sites: Floats


def _opening(state: FranchiseState) -> tuple[Floats, float]:
    """The weights of a new table at each site, θ_j + m_j α_j, and of a new species, θ₀ + Kα₀."""
    return state.theta + state.tables * state.alpha, state.theta_0 + state.species * state.alpha_0


def mean_missing_mass(state: FranchiseState) -> Floats:
    """Corollary 5.3.2: the chance that each site's next individual is of a new species."""
    table, species = _opening(state)
    return (
        table / (state.theta + state.individuals) * species / (state.theta_0 + state.tables.sum())
    )


def _draw_base(state: FranchiseState, rng: np.random.Generator, draws: int) -> Floats:
    if not state.species:
        return np.ones((draws, 1))
    seen = state.tables.sum() - state.species * state.alpha_0
    return rng.beta(_opening(state)[1], seen, (draws, 1))


def draw_beta_missing_mass(
    state: FranchiseState, rng: np.random.Generator, draws: int = 1
) -> MissingMass:
    """Proposition 5.3.1, as Algorithm 1 draws it. Its mean is right; it is too wide if α_j > 0."""
    base = _draw_base(state, rng, draws)
    unseen = _opening(state)[0] * base
    seen = state.theta + state.individuals - unseen
    tiny = np.finfo(float).tiny
    return MissingMass(base, rng.beta(np.maximum(unseen, tiny), np.maximum(seen, tiny)))


def draw_missing_mass(
    state: FranchiseState, rng: np.random.Generator, draws: int = 1
) -> MissingMass:
    """The exact joint law of the sites' missing masses.

    Beyond its tables, site j is a PY(α_j, c) with c = θ_j + m_j α_j, which is a tempered stable
    subordinator run for a Gamma(c/α_j) time (Pitman and Yor 1997, Proposition 21). The unseen
    species take the share β₀ of that time. At α_j = 0 the subordinator is a gamma process.
    """
    base = _draw_base(state, rng, draws)
    opening = np.broadcast_to(_opening(state)[0], (draws, len(state.alpha)))
    shares = np.stack((base, 1 - base))
    if state.alpha.any():
        times = rng.standard_gamma(opening / state.alpha) * shares
        alphas = np.tile(state.alpha, 2 * draws)
        unseen, seen = tempered_stable(alphas, times.ravel(), rng).reshape(times.shape)
    else:
        unseen, seen = rng.standard_gamma(opening * shares)
    tables = rng.standard_gamma(state.individuals - state.tables * state.alpha, opening.shape)
    return MissingMass(base, unseen / np.maximum(unseen + seen + tables, np.finfo(float).tiny))


def _table_count_laws(
    alpha: Floats, opening: Floats, total: Floats, batch: int
) -> Iterator[Floats]:
    """The laws of the number of new tables after 0, ..., `batch` draws of the urn (2.15)."""
    law = np.zeros((*opening.shape, batch + 1))
    law[..., 0] = 1
    weights = opening[..., None] + alpha[:, None] * np.arange(batch + 1)
    yield law
    for drawn in range(batch):
        moved = law * weights / (total[..., None] + drawn)
        law = law - moved
        law[..., 1:] += moved[..., :-1]
        yield law


def _species_means(alpha: float, opening: float, total: float, batch: int) -> Floats:
    """The expected numbers of new species on 0, ..., `batch` new tables, by the urn (2.16)."""
    means = np.zeros(batch + 1)
    for tables in range(batch):
        means[tables + 1] = means[tables] + (opening + alpha * means[tables]) / (total + tables)
    return means


def batch_yield(state: FranchiseState, mass: MissingMass, batch: int) -> Floats:
    """Proposition 5.3.3: E[new species in `batch` individuals | β₀, p_j], shape (draws, sites).

    The concentration is the proof's (θ_j + m_j α_j) β₀; the statement drops α_j.
    """
    table, species = _opening(state)
    concentration = np.maximum(table * mass.base, np.finfo(float).tiny)
    means = _species_means(state.alpha_0, species, species, batch)
    # The first individual always opens a table, so the urn can start from there.
    laws = _table_count_laws(state.alpha, concentration + state.alpha, concentration + 1, batch - 1)
    distinct = np.stack([law @ means[1:] for law in laws], axis=-1)
    unseen, chance = np.arange(1, batch + 1), mass.sites[..., None]
    log_ways = gammaln(batch + 1) - gammaln(unseen + 1) - gammaln(batch - unseen + 1)
    binomial = np.exp(log_ways + xlogy(unseen, chance) + xlog1py(batch - unseen, -chance))
    return (binomial * distinct).sum(axis=-1)


def mean_new_species(state: FranchiseState, batch: int) -> Floats:
    """The exact mean number of new species in `batch` individuals from each site."""
    table, species = _opening(state)
    *_, law = _table_count_laws(state.alpha, table, state.theta + state.individuals, batch)
    return law @ _species_means(state.alpha_0, species, state.theta_0 + state.tables.sum(), batch)
