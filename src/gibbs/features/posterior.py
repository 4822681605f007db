"""Draws from the posterior of a feature model's two shape coordinates, by an adaptive grid."""

from collections.abc import Callable

import numpy as np

from gibbs.numerics.arrays import Floats

# Independent normal priors on a Family's coordinates. Over all α, the first gives even odds to a
# finite pool of species; the second lets a typical species occur almost anywhere or almost nowhere.
PRIOR_MEAN = np.array([0.0, 1.0])
PRIOR_SD = np.array([1.0, 2.5])

_AXIS, _SPACING = np.linspace(-4.5, 4.5, 25, retstep=True)
_GRID = np.stack(np.meshgrid(_AXIS, _AXIS), axis=-1).reshape(-1, 2)
_FEWEST_EFFECTIVE_POINTS = 8
_MOST_GRIDS = 40


def _resolved_weights(log_prior: Floats, log_likelihood: Floats) -> tuple[Floats, bool]:
    """Weights with the likelihood tempered until the grid resolves it, and whether it was whole."""
    for power in 0.5 ** np.arange(60):
        log_weights = log_prior + power * log_likelihood
        weights = np.exp(log_weights - log_weights.max())
        weights /= weights.sum()
        if weights @ weights < 1 / _FEWEST_EFFECTIVE_POINTS:
            break
    return weights, power == 1


def draw_coordinates(
    log_likelihood: Callable[[Floats], Floats], draws: int, rng: np.random.Generator
) -> Floats:
    """Lay each grid along the last one's mean and covariance, then sample the settled grid."""
    centre, axes = PRIOR_MEAN, np.diag(PRIOR_SD)
    for _ in range(_MOST_GRIDS):
        points, cell = centre + _GRID @ axes.T, _SPACING * axes
        log_prior = -0.5 * (((points - PRIOR_MEAN) / PRIOR_SD) ** 2).sum(axis=1)
        weights, whole = _resolved_weights(log_prior, log_likelihood(points))
        shift = weights @ _GRID
        # A posterior that leans on the grid's edge needs the next grid moved, not shrunk.
        spread = (_GRID - shift).T * weights @ (_GRID - shift) + np.outer(shift, shift) / 16
        scales = np.linalg.eigvalsh(spread)
        if whole and shift @ shift < 0.25 and scales[0] > 0.4 and scales[1] < 1.5:
            break
        centre = centre + axes @ shift
        axes = axes @ np.linalg.cholesky(spread + np.eye(2) * _SPACING**2 / 12)
    cells = np.searchsorted(np.cumsum(weights[:-1]), (np.arange(draws) + rng.random()) / draws)
    return points[cells] + (rng.random((draws, 2)) - 0.5) @ cell.T
