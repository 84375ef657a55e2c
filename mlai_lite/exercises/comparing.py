"""Comparing numbers with the right ones, and saying how they differ."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mlai_lite._support.inputs import Array


def as_numbers(value: Any) -> Array | None:
    """Return real numbers as an array with no axes of length one, and anything else as None."""
    try:
        # NumPy would hold an int as large as 2024**10 as an object.
        array = np.asarray(float(value) if type(value) is int else value)
    except (ValueError, TypeError, OverflowError):  # ragged, or beyond any float
        return None
    if array.dtype.kind == "c":  # np.linalg.eig may return real numbers as complex ones
        array = np.real_if_close(array, tol=1e6)
    return np.squeeze(array).astype(float) if array.dtype.kind in "biuf" else None


@dataclass(frozen=True)
class Tolerance:
    """How near is near enough. An entry close to zero is judged on the scale of the largest."""

    rtol: float
    atol: float

    def agree(self, given: Any, expected: Any) -> bool:
        """Say whether two values hold the same numbers, whether flat or in a column."""
        a, b = as_numbers(given), as_numbers(expected)
        if a is None or b is None or a.shape != b.shape:
            return False
        floor = 0.01 * self.rtol * np.abs(b[np.isfinite(b)]).max(initial=0)
        return np.allclose(a, b, self.rtol, self.atol + floor, equal_nan=True)

    def difference(self, given: Any, expected: Any) -> str:
        """Return the end of a sentence on how a value is wrong, without giving the answer away."""
        a, b = as_numbers(given), as_numbers(expected)
        assert b is not None, "an exercise's solution must be numeric"
        wanted = "a single number" if b.ndim == 0 else f"an array of shape {np.shape(expected)}"
        if given is ... or given is None:
            return "is still to be filled in"
        if a is None and isinstance(given, tuple):
            return f"is a tuple of {len(given)} things, but should be {wanted}"
        if a is None:
            return f"should be {wanted}"
        if self.agree(a.T, b):
            return "is transposed: its rows should be its columns"
        if a.shape != b.shape:
            found = "is a single number" if a.ndim == 0 else f"has shape {np.shape(given)}"
            if b.ndim == 1 and a.shape == 2 * b.shape:
                wanted += (
                    ". Either a flat (n,) array met an (n, 1) column and was broadcast to (n, n), "
                    "or you need just the diagonal"
                )
            return f"{found}, but should be {wanted}"
        if not np.isfinite(a).all():
            return (
                "contains NaN or infinity. Look for a division by zero, or the root or logarithm "
                "of a negative number"
            )
        # A pattern must hold in proportion: within `atol`, 0 is the square of any small number.
        alike = Tolerance(max(self.rtol, 0.05 if self.atol else 0), 0).agree
        if alike(-a, b):
            return "has the wrong sign"
        if alike(a, b**2):
            return "is the square of what it should be"
        if alike(a, np.sqrt(b)):
            return "is the square root of what it should be"
        if np.allclose(a, b, rtol=max(0.01, 2 * self.rtol), atol=0):
            return "is close, but not close enough. Look for rounding, or a small term left out"
        if b.size > 1 and a.any() and alike(a, (factor := np.sum(a * b) / np.sum(b * b)) * b):
            return f"is {factor:.3g} times what it should be"
        if b.ndim == 0:
            return "is too large" if a > b else "is too small"
        return "has the right shape but the wrong values"
