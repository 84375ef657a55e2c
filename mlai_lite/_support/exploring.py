"""Where to climb from, so as to find the highest of a GP's many peaks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np

from mlai_lite._support.climbing import Climber, Point, by_height
from mlai_lite._support.guesses import Guesser
from mlai_lite._support.inputs import Array
from mlai_lite._support.landscape import FunctionSpace

MULTIPLES = np.array([2, 3, 1 / 2, 1 / 3])  # a cycle's strongest harmonic need not be its first
NOISES = np.geomspace(1e-13, 10, 29)  # as fractions of the mean of y²


@dataclass
class Explorer:
    """Chooses the starts for a climber on an exact GP."""

    climber: Climber
    landscape: FunctionSpace
    guesser: Guesser

    def __post_init__(self) -> None:
        self.scales = self.guesser.scales
        self.scattered = self.guesser.scattered(np.random.default_rng(0))
        self.group_sizes = cycle([1, 4])

    def explore(self) -> None:
        """Climb from the user's values and from the data's, then look around the highest peak."""
        guesser, scales = self.guesser, self.scales
        self.climb_best([guesser.start])
        self.climb_best(guesser.sweep(), 3, path=True)
        lengths = int(scales.is_length.sum())
        if lengths > 1:
            self.climb_best([guesser.at(0.8)])
        for place in (0.3, 0.6, 0.9) if lengths else (0.6,):
            guess = guesser.at(np.where(scales.is_shape, 0.6, place))
            for i, found in guesser.periods.items():
                self.climb_best(_with(guess, i, self.with_multiples(i, found)), 2)
            for j in np.flatnonzero(scales.is_location):
                self.climb_best(_with(guess, j, self.places(j)), 2, path=True)
        movable = lengths + scales.is_shape.sum() + scales.is_location.sum()
        for _ in range(min(2 * movable, 8) if movable > 1 + len(guesser.periods) else 0):
            self.restart(kept=scales.is_period)
        for _ in range(4):
            before = self.climber.best.height
            self.look_around()
            if not self.climber.best.height > before + 0.1:
                break

    def restart(self, kept: np.ndarray | bool = False) -> None:
        """Climb from a random guess, and next time from the best of a few, which is smoother."""
        guesses = islice(self.scattered, next(self.group_sizes))
        self.climb_best(np.where(kept, self.climber.best.values, guess) for guess in guesses)

    def look_around(self) -> None:
        """Change one thing at a time about the highest peak, and climb from there."""
        scales = self.scales
        for i in np.flatnonzero(scales.is_period):
            self.vary_period(i)
        for i in np.flatnonzero(scales.is_location):
            self.climb_best(_with(self.revived(i), i, self.places(i)), 2, path=True)
        if scales.is_length.sum() + scales.is_period.sum() > 1:
            self.vary_lengths()
        if len(self.guesser.leaves) > 1 and not self.guesser.periods:
            self.drop_each_term()

    def vary_period(self, i: np.intp) -> None:
        """Try its multiples, the same cycle with fine detail in it, and other cycles."""
        scales, guesser = self.scales, self.guesser
        multiples = self.climber.best.values[i] * MULTIPLES ** scales.power_x[i]
        self.climb_best(_with(self.revived(i), i, multiples))
        shapes = scales.is_shape & (scales.leaf_of == scales.leaf_of[i])
        if shapes.any():
            self.climb_best([np.where(shapes, guesser.at(-0.3), self.climber.best.values)])
        if len(guesser.leaves) > 1:
            self.climb_best(self.other_cycles(int(i)), 2)

    def vary_lengths(self) -> None:
        """Try each length at values far from its own, from very short to as good as infinite."""
        power_x = self.scales.power_x
        grid = np.array([self.guesser.at(place) for place in np.linspace(0, 1, 5)])
        for i in np.flatnonzero(self.scales.is_length):
            lengths = np.append(grid[:, i], grid[-1, i] * 30 ** power_x[i])
            away = np.log(lengths / self.climber.best.values[i]) / power_x[i]
            far = np.abs(away) > 1.2
            far[-2:] &= away[-2:] > 0  # past the span of the data, one length is like another
            self.climb_best(_with(self.revived(i), i, lengths[far]))

    def drop_each_term(self) -> None:
        """See whether the other terms of a sum do better alone."""
        alive = self.guesser.variances(self.climber.best.values) > 1e-4 * self.guesser.spread
        for leaf in np.flatnonzero(alive & (self.scales.shares == 1) & (alive.sum() > 1)):
            self.climb_best([self.without(leaf)])

    def places(self, i: np.intp) -> Array:
        """Values for a location, between the data: some all along, and all near the best."""
        x = np.unique(self.scales.X[:, self.scales.columns[i]])
        between = (x[1:] + x[:-1]) / 2
        near = np.argsort(np.abs(between - self.climber.best.values[i]))[:20]
        return np.append(between[:: len(x) // 40 + 1], between[near])

    def without(self, leaf: np.intp) -> Array:
        """The highest peak, with next to nothing left of one term."""
        best = self.climber.best.values
        variances = self.guesser.variances(best)
        variances[leaf] = min(variances[leaf], 1e-6 * self.guesser.spread)
        return self.guesser.balanced(best, variances)

    def other_cycles(self, i: int) -> Iterator[Array]:
        """Guesses with period i at each cycle that the fit leaves unexplained without its term."""
        scales, guesser, best = self.scales, self.guesser, self.climber.best.values
        leaf, model = scales.leaf_of[i], self.landscape.model
        without = self.complete(self.without(leaf)).values
        if self.climber.score(without).height > -np.inf:
            found = guesser.cycles(i, model.X, model.a)  # in C⁻¹y, no frequency is favoured
            periods = self.with_multiples(i, np.append(found, guesser.periods[i]))
            periods = periods[np.abs(periods - best[i]) > scales.strides(best)[i]]
            guess = np.where(scales.leaf_of == leaf, guesser.at(0.6), without)
            variances = guesser.variances(guess)
            variances[leaf] *= max(without[-1], 0.01 * guesser.spread) / guesser.spread
            yield from _with(guesser.balanced(guess, variances), i, periods)

    def with_multiples(self, i: int, periods: Array) -> Array:
        """The periods, with multiples and fractions of the first three."""
        return np.append(periods, np.outer(periods[:3], MULTIPLES ** self.scales.power_x[i]))

    def revived(self, i: np.intp) -> Array:
        """The highest peak, with the term that holds number i brought back if it has vanished."""
        best = self.climber.best.values
        variances, leaf = self.guesser.variances(best), self.scales.leaf_of[i]
        if self.scales.shares[leaf] == 1:
            variances[leaf] = np.clip(
                variances[leaf], 0.03 * self.guesser.spread, 100 * self.guesser.size
            )
        return self.guesser.balanced(best, variances)

    def complete(self, guess: Array) -> Point:
        """Give a guess its best noise, and its best scale c, where θ c^power multiplies K by c.

        The heights of completed guesses compare with each other only.
        """
        landscape, space, powers = self.landscape, self.landscape.space, self.scales.powers
        guess, n, sigma2 = space.inside(guess), landscape.n, space.start[-1]
        scalable = powers.any() and not powers[~space.free].any()
        any_noise = space.free[-1] or (scalable and sigma2 > 0)
        self.climber.progress.tick()
        try:
            noises, misfit, log_det = landscape.ladder(guess, NOISES if any_noise else None)
        except (ValueError, ArithmeticError):
            return Point(guess)
        c = np.ones_like(noises)
        if scalable and sigma2 > 0:  # the best c has a formula, unless the noise is confined
            c = (
                (noises * misfit / n).clip(space.low[-1], space.high[-1])
                if space.free[-1]
                else sigma2
            )
            c = c / noises
        elif scalable:
            c = misfit / n
        heights = -(misfit / c + log_det + n * np.log(c)) / 2
        heights[~np.isfinite(heights)] = -np.inf
        # Of noises that fit about as well, take the largest: a tiny one has no slope to climb by.
        best = np.flatnonzero(heights >= heights.max() - 0.5)[-1]
        values = guess * c[best] ** powers
        values[-1] = c[best] * noises[best]
        return (
            Point(space.inside(values), heights.max()) if heights.max() > -np.inf else Point(guess)
        )

    def climb_best(self, guesses: Iterable[Array], count: int = 1, path: bool = False) -> None:
        """Climb from the most promising guesses. Along a path, only its own peaks count."""
        points = list(map(self.complete, guesses))
        for point in sorted(peaks_along(points) if path else points, key=by_height)[::-1][:count]:
            self.climber.climb(point.values)


def peaks_along(path: list[Point]) -> list[Point]:
    """The points that are higher than their neighbours."""
    heights = [-np.inf, *map(by_height, path), -np.inf]
    return [point for i, point in enumerate(path) if heights[i] < heights[i + 1] >= heights[i + 2]]


def _with(guess: Array, i: int | np.intp, values: Array) -> Iterator[Array]:
    for value in np.unique(values):
        yield np.where(np.arange(len(guess)) == i, value, guess)
