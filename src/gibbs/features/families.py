"""The ranges of (α, θ) that the named feature models allow, each laid out on the whole plane."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from gibbs.numerics.arrays import Floats

# Past here a table's likelihood is flat to many digits, and not far past it numbers overflow.
COORDINATE_LIMITS = np.array([10.0, 25.0])


@dataclass(frozen=True)
class Family:
    """The first coordinate sets a = 1 - α; the second is log(b / a), where b = θ + α.

    A species just found occurs at the next site with probability a / (a + b).
    """

    a_at: Callable[[Floats], Floats]
    fixed_b: float | None = None

    def shape(self, points: Floats) -> tuple[Floats, Floats]:
        """(a, b) at one point of the plane, or at each row of points."""
        first, second = np.clip(points, -COORDINATE_LIMITS, COORDINATE_LIMITS).T
        a = self.a_at(first)
        return a, a * np.exp(second) if self.fixed_b is None else np.full_like(a, self.fixed_b)


FAMILIES = {
    "indian-buffet-1": Family(np.ones_like, fixed_b=1.0),
    "indian-buffet-2": Family(np.ones_like),
    # The factor makes a standard normal coordinate nearly uniform in α.
    "indian-buffet-3": Family(lambda first: expit(1.7 * first)),
    "beta-bernoulli": Family(lambda first: 1 + np.exp(first)),
    "gibbs": Family(np.exp),
}
