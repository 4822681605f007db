"""A row of costly, mostly smooth values, from a fraction of them."""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gibbs.numerics.arrays import Floats, Ints

_STRIDE, _ORDER = 8, 8
# Interpolation errs by a thousandth of the eighth difference: here, by no more than rounding does.
_SMOOTH_BELOW = 2e-8


def sparse_row(function: Callable[[Ints], Floats], n: int) -> Floats:
    """`function` at 0, ..., n. It is interpolated from every eighth value where that is exact."""
    row = np.full(n + 1, np.nan)
    if n > 4 * _STRIDE * _ORDER:
        row[::_STRIDE] = function(np.arange(0, n + 1, _STRIDE))
        coarse = np.where(np.isfinite(row[::_STRIDE]), row[::_STRIDE], np.nan)
        flat = np.abs(np.diff(coarse, _ORDER)) < _SMOOTH_BELOW
        starts = 1 + np.flatnonzero(flat[:-1] & flat[1:])
        windows, centres = sliding_window_view(coarse, _ORDER)[starts], starts + _ORDER // 2 - 1
        level = coarse[centres, None]
        between = _STRIDE * centres[:, None] + np.arange(_STRIDE)
        row[between] = level + (windows - level) @ _lagrange_weights()
    missing = np.flatnonzero(np.isnan(row))
    row[missing] = function(missing)
    return row


def _lagrange_weights() -> Floats:
    """The weight of each of a window's values, at each point of its middle gap."""
    nodes, points = np.arange(_ORDER), _ORDER // 2 - 1 + np.arange(_STRIDE) / _STRIDE
    return np.array(
        [np.prod([(points - j) / (i - j) for j in nodes if j != i], axis=0) for i in nodes]
    )
