"""Single generalized factorial coefficients, in a time that does not grow with n.

S(n, k) is n!/k! times the coefficient of zⁿ in φ(z)^k, where φ(z) = (1 - (1 - z)^α) / α. Cauchy's
integral is taken along the path of steepest descent from its saddle point. There the integrand
e^G = φ^k / zⁿ is positive, so nothing cancels, and G = G₀ - v gives e^G₀/π ∫ |arg z| e^-v dv.
The path is followed in log w, with w = 1 - z, which unwinds the branch cut that it may hug.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expm1, log1p

from gibbs.numerics.arrays import Floats
from gibbs.numerics.special import log_rising

Complexes = NDArray[np.complex128]

# A double-exponential rule for ∫ f(v) e^-v dv over v > 0.
_STEP = 0.2
_GRID = np.arange(-3.0, 3.7, _STEP)
_DEPTHS = np.exp(_GRID - np.exp(-_GRID))
_WEIGHTS = _STEP * _DEPTHS * (1 + np.exp(-_GRID)) * np.exp(-_DEPTHS)

# A saddle nearer than e^-200 to the branch point has the same height as one at that distance.
_LOWEST_LOG_W = -200.0
_NEWTON_STEPS = 30


def log_coefficient(n: int, k: Floats, alpha: float) -> Floats:
    """log S(n, k) for a vector of 1 ≤ k ≤ n. It is meant for n in the thousands and beyond."""
    result = np.zeros(len(k))
    below = k < n
    descent = _Descent(n, k[below], alpha)
    result[below] = log_rising(descent.k + 1, n - descent.k) + descent.log_integral()
    return result


class _Descent:
    """The path for each k, as a complex shift of log w away from the saddle."""

    def __init__(self, n: int, k: Floats, alpha: float) -> None:
        self.n, self.k = n, k
        # φ = w^pole (1 - w^power) / power, whose second factor stays on one branch of the log.
        self.pole, self.power = min(alpha, 0.0), max(abs(alpha), 1e-30)
        low, high = np.full(len(k), -60.0), np.full(len(k), np.log(-_LOWEST_LOG_W))
        for _ in range(60):
            middle = (low + high) / 2
            rising = self._slope(-np.exp(middle)) > 0
            low, high = np.where(rising, middle, low), np.where(rising, high, middle)
        self.log_w = -np.exp(low)
        self.z_odds, self.power_odds = _odds(self.log_w), _odds(self.power * self.log_w)

    def log_integral(self) -> Floats:
        curvature = self.n * self.z_odds * (1 + self.z_odds)
        curvature -= self.k * self.power**2 * self.power_odds * (1 + self.power_odds)
        reach = _DEPTHS[0] / np.abs(curvature)
        shift = log1p(-reach + 1j * np.sqrt(2 * reach))
        angles = np.zeros(len(self.k))
        for depth, weight in zip(_DEPTHS, _WEIGHTS, strict=True):
            shift = self._descend(shift, depth)
            # On the path n arg z = k arg φ, and the second keeps its digits beside the cut.
            angles -= weight * self._log_phi_ratio(shift).imag * self.k / self.n
        log_phi = self.pole * self.log_w - np.log(self.power) - np.log1p(self.power_odds)
        return self.k * log_phi + self.n * np.log1p(self.z_odds) + np.log(angles / np.pi)

    def _descend(self, shift: Complexes, depth: float) -> Complexes:
        """Newton's method on log(G₀ - G), which is nearly linear far from the saddle."""
        for _ in range(_NEWTON_STEPS):
            fall = self.n * log1p(-self.z_odds * expm1(shift)) - self.k * self._log_phi_ratio(shift)
            miss = np.log(fall / depth)
            shift = shift + miss * fall / self._slope(self.log_w + shift)
            if (np.abs(miss) * min(depth, 1) < 1e-6 + 1e-13 * self.n).all():
                return shift
        raise ValueError(f"the law of the number of species in {self.n} draws did not converge")

    def _log_phi_ratio(self, shift: Complexes) -> Complexes:
        return self.pole * shift + log1p(-self.power_odds * expm1(self.power * shift))

    def _slope(self, log_w: NDArray) -> NDArray:
        """dG / d log w."""
        return self.n * _odds(log_w) + self.k * (self.pole - self.power * _odds(self.power * log_w))


def _odds(log_value: NDArray) -> NDArray:
    """x / (1 - x) from log x."""
    return -np.exp(log_value) / expm1(log_value)
