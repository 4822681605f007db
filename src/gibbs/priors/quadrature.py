"""Integrals of many single-peaked functions at once, in logs."""

from collections.abc import Callable

import numpy as np

from gibbs.numerics.arrays import Floats

# What lies this far below the peak, in logs, is lost in rounding.
NEGLIGIBLE = 38.0
_INTERVALS = 32
_MOST_INTERVALS = 2**14
# The rule's error is at least squared by halving its step, so this leaves about 1e-13.
_AGREEMENT = 1e-7


def peak_window(
    log_function: Callable[[Floats], Floats], low: Floats, high: Floats
) -> tuple[Floats, Floats]:
    """An even grid for each row that spans all that matters of its peak, and the values there.

    `log_function` maps a (rows, points) array to another; each row has one peak in [low, high].
    """
    rows, fractions = np.arange(len(low)), np.linspace(0, 1, _INTERVALS + 1)
    while True:
        nodes = low[:, None] + (high - low)[:, None] * fractions
        values = log_function(nodes)
        matters = values >= values.max(axis=1, keepdims=True) - NEGLIGIBLE
        first = np.maximum(matters.argmax(axis=1) - 1, 0)
        last = np.minimum(_INTERVALS + 1 - matters[:, ::-1].argmax(axis=1), _INTERVALS)
        if ((last - first > _INTERVALS // 2) | (high - low <= 1e-13 * np.abs(high))).all():
            return nodes, values
        low, high = nodes[rows, first], nodes[rows, last]


def integrate_peak(
    log_function: Callable[[Floats], Floats], low: Floats, high: Floats
) -> tuple[Floats, Floats]:
    """Nodes and log terms whose sum along each row is the integral of exp(`log_function`).

    This is the trapezoid rule, which converges geometrically for a smooth function that dies out.
    """
    nodes, values = peak_window(log_function, low, high)
    while True:
        top = values.max(axis=1, keepdims=True)
        terms = np.exp(values - top)
        gap = np.abs(2 * terms[:, ::2].sum(axis=1) / terms.sum(axis=1) - 1)
        rounding = 1e-15 * np.abs(top[:, 0])
        if (gap <= _AGREEMENT + rounding).all():
            step = (nodes[:, -1:] - nodes[:, :1]) / (nodes.shape[1] - 1)
            return nodes, values + np.log(step)
        if nodes.shape[1] > _MOST_INTERVALS:
            raise ValueError("the prior's weights cannot be integrated: its density is not smooth")
        middles = (nodes[:, 1:] + nodes[:, :-1]) / 2
        nodes, values = _interleave(nodes, middles), _interleave(values, log_function(middles))


def _interleave(outer: Floats, inner: Floats) -> Floats:
    both = np.empty((len(outer), 2 * outer.shape[1] - 1))
    both[:, ::2], both[:, 1::2] = outer, inner
    return both


def log_sum(log_terms: Floats) -> Floats:
    """log Σ exp along the last axis; scipy's `logsumexp` takes ten times as long on small input."""
    top = np.maximum(log_terms.max(axis=-1, keepdims=True), -1e300)
    with np.errstate(divide="ignore"):
        return np.log(np.exp(log_terms - top).sum(axis=-1)) + top[..., 0]
