"""The frequency of one named species at every site (thesis 5.4.2)."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import betaln, softmax

from gibbs.numerics.arrays import Floats, Ints

# The grid of log s, and that of log β about its estimate, which is finest in the middle.
_LOG_SHAPES = np.linspace(-6, 6, 19)
_STEPS = np.linspace(-7.5, 7.5, 75)
_OFFSETS = 0.008 * np.sinh(_STEPS)
# This many species of the nearest abundance show how clumped such a species tends to be.
_PEERS = 16


def _grid(found: Ints, individuals: Ints, alpha: float) -> tuple[Floats, Floats, Floats]:
    """Both beta parameters on the grid of (s, β), and the posterior weights for flat log s."""
    log_odds = np.log(found.sum() / (individuals.sum() - found.sum() + 1)) + _OFFSETS
    shape, rest = np.broadcast_arrays(np.exp(_LOG_SHAPES)[:, None], np.exp(-log_odds))
    rest = shape * rest
    # The prior of β is the Pitman-Yor jump density β^(-1 - α₀), times the grid's spacing.
    log_weights = alpha * np.logaddexp(0, -log_odds) - np.logaddexp(0, log_odds)
    log_weights = log_weights + np.log(np.cosh(_STEPS)) - len(found) * betaln(shape, rest)
    for count, size in zip(found, individuals, strict=True):
        log_weights += betaln(shape + count, rest + (size - count))
    return shape, rest, softmax(log_weights)


def draw_frequencies(
    counts: csr_array, species: int, draws: int, rng: np.random.Generator
) -> Floats:
    """Posterior draws of P_j({species}), one a row. Sites may be empty.

    Given its mass β in P₀, the species' frequency at a site is Beta(s, s(1 - β)/β): the thesis's
    law, which is exact for the hierarchical Dirichlet process with θ = s/β. The posterior is
    found by quadrature. Log s is N(c, 1), and c, a priori N(-0.5, 2²), is learnt from its peers.
    """
    individuals, totals = counts.sum(axis=1), counts.sum(axis=0)
    # Good and Turing's estimate of α₀: a species seen once is worth 1 - α₀ sightings.
    alpha = np.clip(1 - (2 * np.sum(totals == 2) + 1) / (np.sum(totals == 1) + 1), -0.5, 0.7)
    others = np.flatnonzero((totals > 1) & (np.arange(len(totals)) != species))
    distance = np.abs(np.log(totals[others] / totals[species]))
    peers = others[np.argsort(distance, kind="stable")[:_PEERS]]
    kernel = softmax(-((_LOG_SHAPES[:, None] - _LOG_SHAPES) ** 2) / 2, axis=1)
    log_centre = -((_LOG_SHAPES + 0.5) ** 2) / 8
    for found in counts[:, peers].toarray().T:
        log_centre += np.log(kernel @ _grid(found, individuals, alpha)[2].sum(axis=1))

    found = counts[:, [species]].toarray().ravel()
    shape, rest, weights = _grid(found, individuals, alpha)
    weights *= (softmax(log_centre) @ kernel)[:, None]
    drawn = rng.choice(weights.size, (draws, 1), p=weights.ravel() / weights.sum())
    return rng.beta(shape.ravel()[drawn] + found, rest.ravel()[drawn] + (individuals - found))
