"""The search for the parameters with the highest marginal likelihood.

It minimises E = -log p(y) over the logarithms of the parameters, which keeps them positive and
makes a step mean the same in any units.
"""

import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize

from mlai_lite.arrays import Array, as_count
from mlai_lite.model import Model
from mlai_lite.parameters import flatten, unflatten

QUIET_SECONDS = 2.0
REACH = 100.0  # how far a logarithm may move from its start, so that nothing overflows


class Evidence(NamedTuple):
    """2E = misfit + log_det + constant, at one setting of the parameters."""

    misfit: float
    log_det: float
    gradient: Callable[[], Array]  # dE / d log θ; call it at most once
    values: Array  # as used, which is with the noise raised if it was `floored`
    floored: bool  # the noise was below what arithmetic can resolve


class Problem:
    """A model's marginal likelihood, as a function of its parameters in one flat array."""

    n: int
    size: float  # the mean of y²
    powers: Array  # multiplying each θ by c^power multiplies the covariance of y by c

    def evidence(self, values: Array) -> Evidence:
        """Evaluate, or raise ValueError where the covariance is not valid."""
        raise NotImplementedError

    def guesses(self, restarts: int | None, rng: np.random.Generator) -> list[list[Array]]:
        """For each start, some candidates on the scale of the data."""
        raise NotImplementedError

    def cheaper(self, rng: np.random.Generator) -> "Problem":
        """A smaller problem with much the same optima, on which to try the starts."""
        return self


@dataclass
class Peak:
    """The best point of one climb so far."""

    values: Array
    error: float = np.inf
    slope: float = np.inf
    floored: bool = False
    exhausted: bool = False


def optimize(
    model: Model, problem: Problem, restarts: int | None, fixed: str | None, max_iterations: int
) -> None:
    """Search, and leave the model at the best point found, even if the search is interrupted."""
    restarts = None if restarts is None else as_count(restarts, "restarts", least=0)
    before = model.parameters
    held = [] if fixed is None else model._matches(fixed)
    current = flatten(before)
    free = (
        flatten({n: np.full(np.shape(v), n not in held) for n, v in before.items()}) * current > 0
    )
    if not free.any():
        return
    search = Search(problem, current, free, as_count(max_iterations, "max_iterations"), Progress())
    try:
        with np.errstate(all="ignore"):
            search.run(restarts)
    finally:
        search.progress.finish()
        model._assign(unflatten(np.where(free, search.best.values, current), before))
    if search.best.error == np.inf:
        model.fit()  # no point could be evaluated; this raises the reason
    if search.best.exhausted or (search.best.slope > search.flat and not search.best.floored):
        warnings.warn(
            "optimize() did not converge; the model holds the best parameters found. Call it "
            "again to go on, raise max_iterations, or hold awkward parameters with fixed=.",
            stacklevel=3,
        )


class Search:
    """Climbs from several starts with L-BFGS, and remembers every peak."""

    def __init__(
        self,
        problem: Problem,
        current: Array,
        free: np.ndarray,
        max_iterations: int,
        progress: "Progress",
    ) -> None:
        self.problem, self.current, self.free = problem, current, free
        self.max_iterations, self.progress = max_iterations, progress
        self.flat = 0.05 * np.sqrt(problem.n)  # a smaller slope than this leaves nothing to gain
        self.peaks = [Peak(current)]

    @property
    def best(self) -> Peak:
        return min(reversed(self.peaks), key=lambda peak: peak.error)

    def run(self, restarts: int | None) -> None:
        """Climb from starts on the scale of the data, then from the current values."""
        if restarts != 0:
            self.peaks[0].error = self.screen(self.current, rescale=False)[0]
            for start in self.starts(restarts):
                self.climb(start)
        self.climb(self.current)
        for _ in range(3):  # L-BFGS can stall on stale curvature; a fresh climb forgets it
            best = self.best
            if best.slope < self.flat or best.exhausted or best.error == np.inf:
                break
            self.peaks = [Peak(best.values, best.error, best.slope, best.floored)]
            self.climb(best.values, merge=False)
            if self.best.error > best.error - 1e-3:
                break

    def starts(self, restarts: int | None) -> list[Array]:
        """The most likely candidate of each group, already climbed on less data if that is due."""
        rng = np.random.default_rng(0)
        groups = self.problem.guesses(restarts, rng)
        smaller = self.problem.cheaper(rng)
        smaller.powers = self.problem.powers
        scout = Search(smaller, self.current, self.free, self.max_iterations, self.progress)
        chosen = [min(map(scout.screen, group), key=_error) for group in groups]
        starts = [values for _, values in sorted(chosen, key=_error)]
        if smaller is self.problem:
            return starts
        for start in starts:
            scout.climb(start)
        distinct: list[Peak] = []
        for peak in sorted(scout.peaks[1:], key=lambda peak: peak.error):
            if not any(peak.error < other.error + 0.3 for other in distinct):
                distinct.append(peak)
        found = sorted((self.screen(peak.values) for peak in distinct), key=_error)
        return [values for error, values in found if error <= found[0][0] + 0.1 * self.problem.n]

    def screen(self, guess: Array, rescale: bool = True) -> tuple[float, Array]:
        """Return E and the values, after the best change of overall scale, which has a formula."""
        values = np.where(self.free, guess, self.current)
        self.progress.tick()
        try:
            evidence = self.problem.evidence(values)
        except ValueError:
            return np.inf, values
        if not rescale:
            return self.error(evidence.misfit, evidence.log_det), values
        n, powers = self.problem.n, self.problem.powers
        scalable = evidence.misfit > 0 and not np.any((powers * values)[~self.free])
        c = evidence.misfit / n if scalable else 1.0
        error = self.error(evidence.misfit / c, evidence.log_det + n * np.log(c))
        return error, values * c**powers

    def error(self, misfit: float, log_det: float) -> float:
        """E, measured from a level that makes it the same in any units of y."""
        error = float(misfit + log_det - self.problem.n * np.log(self.problem.size)) / 2
        return error if np.isfinite(error) else np.inf

    def climb(self, start: Array, merge: bool = True) -> None:
        """Run L-BFGS from one start. With `merge`, stop on joining a climb that was made before."""
        known = [peak for peak in self.peaks if merge and peak.slope < self.flat]
        self.peaks.append(peak := Peak(start))
        first: list[float] = []

        def error_and_slope(steps: Array) -> tuple[float, Array]:
            values = start.copy()
            values[self.free] *= np.exp(steps.clip(-REACH, REACH))
            self.progress.tick()
            try:
                evidence = self.problem.evidence(values)
                error = self.error(evidence.misfit, evidence.log_det)
                slope = evidence.gradient()[self.free] * (np.abs(steps) < REACH)
                steepest = float(np.abs(slope).max())
            except ValueError:
                error = steepest = np.inf
            if not error + steepest < np.inf:  # a finite wall, from which L-BFGS can back away
                return (first[0] + 1 if first else 0.0), 0 * steps
            first.append(error)
            if error < peak.error:
                peak.values, peak.error, peak.slope = evidence.values, error, steepest
                peak.floored = evidence.floored
            return error, slope

        def stop_on_joining(intermediate_result: Any) -> None:
            for other in known:
                near = np.abs(np.log(peak.values / other.values)[self.free]).max() < 0.3
                if near and peak.error > other.error:
                    raise StopIteration

        result = minimize(
            error_and_slope,
            np.zeros(self.free.sum()),
            jac=True,
            method="L-BFGS-B",
            callback=stop_on_joining if known else None,
            options={"maxiter": self.max_iterations, "maxcor": 20},
        )
        peak.exhausted = result.status == 1


def _error(scored: tuple[float, Array]) -> float:
    return scored[0]


class Progress:
    """One line on standard error, which appears only once a search has kept the user waiting."""

    def __init__(self) -> None:
        self.began = self.shown = time.monotonic()
        self.tried = 0

    def tick(self) -> None:
        """Count one evaluation."""
        self.tried += 1
        now = time.monotonic()
        if now - self.began > QUIET_SECONDS and now - self.shown > 0.5:
            self.shown = now
            line = f"\roptimize: {self.tried} settings tried in {now - self.began:.0f} s"
            print(line, end="", file=sys.stderr, flush=True)

    def finish(self) -> None:
        """End the line, if there is one."""
        if self.shown > self.began:
            print(file=sys.stderr)
