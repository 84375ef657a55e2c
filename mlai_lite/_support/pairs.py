"""Evaluate a user's covariance function on many pairs of points, however it is written.

One pair is the definition. A call on whole arrays is far quicker, but `.sum()`, `np.dot` or an `if`
may then mix the pairs up, so that a term goes missing or spreads to all. A valid term that is
non-zero anywhere is non-zero on the diagonal, since k(x, x')² ≤ k(x, x) k(x', x'). So the arrays
are believed only if they match single pairs on the whole diagonal, and on a partner for each point.
"""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from mlai_lite._support.cache import watched
from mlai_lite._support.inputs import MAX_POINTS, Array, read_only

OfPoints = Callable[[Array, Array], Any]
Route = Callable[[OfPoints, Array, Array], Array]

_RECIPE = """Write it with the columns on the last axis, and np.where in place of `if`:

    def my_cov(x, x_prime, variance=1.0, lengthscale=1.0):
        r2 = np.sum(((x - x_prime) / lengthscale) ** 2, axis=-1)
        return variance / (1 + r2)"""


class Check:
    """Single pairs from K(X, X2), and the route that agrees with them."""

    def __init__(self, k: OfPoints, X: Array, X2: Array) -> None:
        self.k = k
        rng, count = np.random.default_rng(0), max(len(X), len(X2))
        if X2 is X:  # one chain through all the points, so that it crosses any division of them
            order = rng.permutation(count)
            i, j = np.sort([np.tile(order, 2), np.append(order, np.roll(order, 1))], axis=0)
            left, right = X[i], X[j]
        else:
            i, j = rng.permutation(count) % len(X), rng.permutation(count) % len(X2)
            fewer = min(X, X2, key=len)  # a term between the two sets shows on both diagonals
            left, right = np.vstack([X[i], fewer]), np.vstack([X2[j], fewer])
        x, x_prime = left[:, None], right[:, None]
        defined = one_by_one(k, x, x_prime)
        self.i, self.j, self.defined = i, j, defined[: len(i), 0]
        there, back = self._on_arrays(x, x_prime), self._on_arrays(x_prime, x)
        self.route: Route = at_once if _agree(there, defined) else one_by_one
        if not _agree(back, defined):
            _check_symmetry(defined, one_by_one(k, x_prime, x), left, right)
            self.route = one_by_one
        if self.route is one_by_one and len(X) * len(X2) > 500**2:
            message = f"This kernel takes one pair at a time, which is slow. {_RECIPE}"
            warnings.warn(message, stacklevel=1)

    def block(self, x: Array, x_prime: Array, rows: slice, columns: slice) -> tuple[Array, Route]:
        """One block of K, and the route that gave it. The chosen pairs in it must match too."""
        if self.route is at_once:
            inside = (rows.start <= self.i) & (self.i < rows.stop)
            at = self.i[inside] - rows.start, self.j[inside] - columns.start
            K = self._on_arrays(x, x_prime)
            if K is not None and _agree(K[at], self.defined[inside]):
                return K, at_once
            self.route = one_by_one
        return one_by_one(self.k, x, x_prime), one_by_one

    def _on_arrays(self, x: Array, x_prime: Array) -> Array | None:
        guarded = (read_only(points.view(_ManyPoints)) for points in (x, x_prime))
        try:
            with np.errstate(all="ignore"):
                K = watched(at_once, self.k, *guarded)
        except Exception:  # whatever went wrong, single pairs will either work or show it
            return None
        return K if np.isfinite(K).all() else None


def route_for(k: OfPoints, X: Array) -> Route:
    """The route to use throughout a search, which is not to be checked at every step."""
    X = X[:: len(X) // MAX_POINTS + 1]
    check = Check(k, X, X)
    rows = slice(0, min(len(X), 2**15 // len(X) + 2))
    return check.block(X[rows, None], X[None], rows, slice(0, len(X)))[1]


class _ManyPoints(np.ndarray[Any, np.dtype[np.float64]]):
    """An array that no `if` can branch on, since one branch cannot serve every pair."""

    def __bool__(self) -> bool:
        raise TypeError("an `if` needs one pair at a time")


def _agree(found: Array | None, defined: Array) -> bool:
    return found is not None and bool(np.all(np.abs(found - defined) <= 1e-10 * np.abs(defined)))


def _check_symmetry(there: Array, back: Array, left: Array, right: Array) -> None:
    worst = np.abs(there - back).argmax()
    if np.abs(there - back).max() > 1e-8 * np.abs(there).max():
        raise ValueError(
            f"The covariance function is not symmetric: swapping x = {left[worst]} and x_prime = "
            f"{right[worst]} changes its value. Use np.abs(x - x_prime), or its square."
        )


def at_once(k: OfPoints, x: Array, x_prime: Array) -> Array:
    """Make one call on points that broadcast to (n, m, d), and return (n, m)."""
    K = np.asarray(k(x, x_prime)).astype(float, casting="same_kind", copy=False)
    shape = np.broadcast(x, x_prime).shape[:-1]
    if K.shape not in (shape, (*shape, 1)):
        raise ValueError(f"The covariance function returned shape {K.shape}. {_RECIPE}")
    return K.reshape(shape)


def one_by_one(k: OfPoints, x: Array, x_prime: Array) -> Array:
    """The same, with a call for each pair."""
    return watched(_each_pair, k, x, x_prime)


def _each_pair(k: OfPoints, x: Array, x_prime: Array) -> Array:
    *shape, d = np.broadcast(x, x_prime).shape
    # Copies, which the function may edit as it likes.
    left, right = (points.copy().reshape(-1, d) for points in np.broadcast_arrays(x, x_prime))
    try:
        with np.errstate(all="ignore"):
            answers = list(map(k, left, right))
    except Exception as error:
        advice = f"\n{_RECIPE}" if "index" in str(error) or "shape" in str(error) else ""
        raise ValueError(
            f"The covariance function failed on one pair of points, each of shape ({d},): "
            f"{type(error).__name__}: {error}{advice}"
        ) from error
    if set(map(type, answers)) != {np.float64}:
        answers = list(map(_one_number, answers))
    K = np.reshape(answers, shape)
    if not np.isfinite(K).all():
        at = tuple(np.argwhere(~np.isfinite(K))[0])
        a, b = (points[at] for points in np.broadcast_arrays(x, x_prime))
        raise ValueError(
            f"The covariance function gave {K[at]} for x = {a} and x_prime = {b}. "
            "Look for a division by zero, or the root or power of a negative number."
        )
    return K


def _one_number(answer: Any) -> float:
    value = np.asarray(answer)
    if value.size != 1 or value.dtype.kind not in "biuf":
        raise ValueError(
            f"The covariance function returned {answer} for one pair of points, but must return "
            f"one real number. {_RECIPE}"
        )
    return float(value.item())
