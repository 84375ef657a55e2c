"""Starting points for the search, on the scale of the data, for any kernel.

Nothing here relies on what a parameter is called. Its units are found by experiment, so a
student's `ell`, `gamma` or `amplitude` is scaled as well as our `lengthscale` and `variance`.
"""

import copy

import numpy as np

from mlai_lite.arrays import Array
from mlai_lite.kernels import STEP, Kernel, Product, Sum, kernel

STARTS_PER_LENGTH = 4
MOST_STARTS = 12
DRAWS_PER_START = 6


def units(leaf: kernel, X: Array) -> tuple[Array, Array]:
    """Return the powers of x and of y² in the units of each number in a kernel's parameters.

    Stretching x by c and each θ by c^power_x leaves K as it was; multiplying each θ by c^power_y
    multiplies K by c. To first order both are linear equations in dK / d log θ.
    """
    values = leaf.flat()
    probe = copy.copy(leaf)
    probe.load(np.ones_like(values))
    points = np.random.default_rng(0).uniform(0.1, 0.9, (6, X.shape[1])) / np.sqrt(X.shape[1])

    def change(stretch: float, log_values: Array) -> Array:
        Ks = []
        for sign in (STEP, -STEP):
            probe.load(np.exp(sign * log_values))
            Ks.append(probe.block(*[points * np.exp(sign * stretch)] * 2)[0].ravel())
        return (Ks[0] - Ks[1]) / (2 * STEP)

    try:
        wanted = np.column_stack([probe.block(points, points)[0].ravel()] * 2)
        wanted[:, 0] = -change(1.0, 0 * values)
        slopes = np.array([change(0.0, row) for row in np.eye(len(values))]).reshape(-1, 36).T
    except ValueError:  # the function is not defined on our points
        return 0 * values, 0 * values
    powers = np.round(4 * np.linalg.lstsq(slopes, wanted, rcond=1e-8)[0]) / 4
    solved = np.abs(slopes @ powers - wanted).max(axis=0) <= 1e-4 * np.abs(wanted).max(axis=0)
    power_x, power_y = (powers * solved).T
    return power_x, power_y


class Guesser:
    """Draws values of [*kernel parameters, sigma2] that could plausibly have made the data."""

    def __init__(self, whole: Kernel, X: Array, y: Array) -> None:
        self.whole, self.X = copy.copy(whole), X
        self.leaves = self.whole.leaves()
        self.current = [leaf.flat() for leaf in self.leaves]
        self.units = [units(leaf, X) for leaf in self.leaves]
        self.shares = _shares(self.whole)
        self.powers = np.concatenate(
            [*(share * y for share, (_, y) in zip(self.shares, self.units, strict=True)), [1.0]]
        )
        self.size = float(np.mean(y**2)) or 1.0
        self.spread = max(float(np.var(y)), 1e-16 * self.size)
        spans = np.ptp(X, axis=0)
        self.spans = np.where(spans > 0, spans, spans.max() or np.abs(X).max() or 1.0)
        self.finest = _typical_gap(X / self.spans)

    def guesses(self, restarts: int | None, rng: np.random.Generator) -> list[list[Array]]:
        """Return a few candidates for each start. Each start has its own band of lengths."""
        lengths = sum(bool(np.any(x * (y == 0))) for x, y in self.units)
        restarts = restarts or int(np.clip(STARTS_PER_LENGTH * lengths, 2, MOST_STARTS))
        bands = np.array([rng.permutation(restarts) for _ in self.leaves]).T
        noise_levels = np.geomspace(1e-3, 0.5, DRAWS_PER_START)
        return [
            [
                self._guess((band + rng.random(len(band))) / restarts, level, rng)
                for level in noise_levels
            ]
            for band in bands
        ]

    def _guess(self, places: Array, noise_level: float, rng: np.random.Generator) -> Array:
        """`places` puts each kernel's lengths between the finest gap (0) and twice the span (1)."""
        parts = []
        for leaf, current, (power_x, power_y), share, place in zip(
            self.leaves, self.current, self.units, self.shares, places, strict=True
        ):
            fraction = self.finest * (2 / self.finest) ** place
            spans = [
                self.spans if np.ndim(value) else [np.linalg.norm(self.spans)]
                for value in leaf._values.values()
            ]
            values = (fraction * np.concatenate([[], *spans])) ** power_x
            values = np.where((power_x == 0) & (power_y == 0), current, values)
            leaf.load(values)
            variance = float(leaf._diag(self.X[:: len(self.X) // 30 + 1]).mean())
            # A long or constant term may have to carry the level of y; a short one, only detail.
            lengthy = np.any(power_x * (power_y == 0))
            wanted = self.spread * (self.size / self.spread) ** (place**2 if lengthy else 1)
            if len(self.whole.terms) > 1 and lengthy:
                wanted *= 10 ** rng.uniform(-2 * (1 - place), 0)
            parts.append(values * (wanted**share / variance if variance > 0 else 1) ** power_y)
        return np.concatenate([*parts, [noise_level * self.spread]])


def _shares(whole: Kernel) -> list[float]:
    """The power of y² that each leaf carries: the factors of a product share one between them."""
    if not isinstance(whole, Sum | Product):
        return [1.0]
    split = 2 if isinstance(whole, Product) else 1
    return [share / split for part in whole.parts for share in _shares(part)]


def _typical_gap(Z: Array) -> float:
    """The median distance from a point to its nearest neighbour, as a fraction of the diagonal."""
    squares = ((Z[:: len(Z) // 30 + 1, None] - Z) ** 2).mean(axis=-1)
    return float(np.sqrt(np.median(np.where(squares > 0, squares, 1.0).min(axis=1))))


def informative_subset(X: Array, rng: np.random.Generator) -> np.ndarray:
    """Choose rows that show both the detail and the trend: a few neighbourhoods, and a scatter."""
    n = len(X)
    size = int(np.clip(n // 3, 150, 600))
    if n <= 1.5 * size:
        return np.arange(n)
    Z = (X - X.min(axis=0)) / np.where(np.ptp(X, axis=0) > 0, np.ptp(X, axis=0), 1)
    order = np.lexsort(X.T[::-1])  # so that the choice does not depend on the order of the rows
    rows = [order[rng.choice(n, size // 2, replace=False)]]
    for centre in Z[order[[n // 6, n // 2, 5 * n // 6]]]:
        distances = ((Z[order] - centre) ** 2).sum(axis=1).round(12)
        rows.append(order[np.argsort(distances, kind="stable")[: size // 5]])
    return np.unique(np.concatenate(rows))
