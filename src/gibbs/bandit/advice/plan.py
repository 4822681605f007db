"""Split a budget over sites."""

from collections.abc import Callable

import numpy as np

from gibbs.numerics.arrays import Floats, Ints

# A large budget is spent in about this many steps, each of several batches.
_STEPS = 600
# The sites that are best to first order have their gains worked out in full.
_SHORTLIST = 8
_ROUNDING = 1e-9

Chances = Callable[[Ints, Ints], Floats]
Merit = Callable[[Floats], Floats]


def _spend(
    chances: Chances, merit: Merit, costs: Floats, budget: float, prices: Floats
) -> tuple[float, Ints]:
    """Keep buying the step with the highest gain in merit for its price."""
    batches, wanted, steps = np.zeros((3, len(costs)), np.int64)
    chunks = np.maximum(budget / _STEPS // costs, 1)
    earned = chances(batches, np.arange(len(costs)))
    gains, total = np.zeros(earned.shape), np.zeros((len(earned), 1))
    while True:
        affordable = np.floor((budget * (1 + _ROUNDING) - batches @ costs) / costs)
        steps[:] = np.clip(affordable, 0, chunks)
        if not steps.any():
            break
        stale = np.flatnonzero((batches + steps != wanted) & (steps > 0))
        wanted[stale] = batches[stale] + steps[stale]
        gains[:, stale] = chances(wanted[stale], stale) - earned[:, stale]
        open_ = np.flatnonzero(steps)
        outlay, now = steps[open_] * prices[open_], merit(total)
        nudge = 1e-6 * (1 + total)
        slopes = (merit(total + nudge) - now) / nudge
        shortlist = np.argsort(-(slopes[:, 0] @ gains)[open_] / outlay, kind="stable")[:_SHORTLIST]
        worth = (merit(total + gains[:, open_[shortlist]]) - now).mean(axis=0) / outlay[shortlist]
        if worth.max() <= 0:
            break
        best = open_[shortlist[worth.argmax()]]
        batches[best] = wanted[best]
        earned[:, best] += gains[:, best]
        total[:, 0] += gains[:, best]
    return float(merit(total).mean()), batches


def split_budget(chances: Chances, merit: Merit, costs: Floats, budget: float) -> Ints:
    """The batches to take at each site.

    `chances(batches, sites)` has a row a posterior draw, and `merit` is concave in its row sums.
    The merit is then submodular, so the better of two greedy plans, by gain for cost and by
    gain alone, is within a constant factor of the best (Leskovec et al. 2007).
    """
    pricings = [costs, np.ones(len(costs))] if np.ptp(costs) else [costs]
    plans = [_spend(chances, merit, costs, budget, prices) for prices in pricings]
    return max(plans, key=lambda plan: plan[0])[1]
