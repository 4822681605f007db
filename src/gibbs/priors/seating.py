"""Simulation of the predictive rule (2.8), a whole run of draws at a time."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from gibbs.numerics.arrays import Floats, Ints

MAX_DRAWS = 2 * 10**7
_LONGEST_RUN = 2048

Flags = NDArray[np.bool_]


def draw_discoveries(
    new_probability: Callable[[Floats, Floats], Floats], n: int, rng: np.random.Generator
) -> Flags:
    """Which of n successive draws are new species.

    A run of outcomes is guessed and then recomputed from the counts that the guess implies. It is
    exact up to and including the first outcome that changes, and mostly right beyond it.
    """
    uniforms, is_new = rng.random(n), np.arange(n) == 0
    done, species = 1, 1
    while done < n:
        stop = min(n, done + min(done + 16, _LONGEST_RUN))
        guess = is_new[done:stop]
        counts = species + np.cumsum(guess, dtype=float) - guess
        outcome = uniforms[done:stop] < new_probability(np.arange(done, stop, dtype=float), counts)
        changed = np.flatnonzero(outcome != guess)
        settled = changed[0] + 1 if len(changed) else len(guess)
        is_new[done:stop] = outcome
        done, species = done + settled, species + outcome[:settled].sum()
    return is_new


def assign_species(is_new: Flags, alpha: float, rng: np.random.Generator) -> Ints:
    """Give each repeat to a species seen r times with a chance proportional to r - α.

    As r - α = (r - 1) + (1 - α), a repeat copies either an earlier repeat or a first sighting.
    """
    firsts, repeats = np.flatnonzero(is_new), np.flatnonzero(~is_new)
    earlier = np.arange(len(repeats))
    species = repeats - earlier
    copies_repeat = rng.random(len(repeats)) * (earlier + species * (1 - alpha)) < earlier
    choice = rng.integers(np.where(copies_repeat, earlier, species))
    source = np.arange(len(is_new))
    source[repeats] = np.append(firsts, repeats)[choice + copies_repeat * len(firsts)]
    while not is_new[source].all():
        source = source[source]
    return (np.cumsum(is_new) - 1)[source]
