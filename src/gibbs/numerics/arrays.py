"""Array type names, and the checks that turn a caller's numbers into counts and floats."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

# Whole numbers up to here are exact in floating point, with room for their sums.
MAX_COUNT = 10**15


def as_counts(values: ArrayLike, name: str, minimum: int = 0) -> Ints:
    """Return `values` as integers, or raise a ValueError that names the first bad one."""
    try:
        numbers = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be numeric: {error}") from None
    good = (numbers >= minimum) & (numbers <= MAX_COUNT) & (numbers == np.floor(numbers))
    if not good.all():
        raise ValueError(
            f"{name} must be whole and from {minimum} to {MAX_COUNT:.0e}, "
            f"not {numbers[~good].flat[0]:g}"
        )
    return numbers.astype(np.int64)


def as_count(value: float, name: str, minimum: int = 0) -> int:
    """The single-number form of `as_counts`."""
    counts = as_counts(value, name, minimum)
    if counts.ndim:
        raise ValueError(f"{name} must be a single number")
    return int(counts)


def as_number(value: object, name: str) -> float:
    """Return one real number in double precision, whatever type the caller held it in."""
    number = value[()] if isinstance(value, np.ndarray) else value
    if not isinstance(number, Real):
        raise ValueError(f"{name} must be a single number, not a {type(value).__name__}")
    return float(number)
