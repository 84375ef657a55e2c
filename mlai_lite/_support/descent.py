"""Taking turns between a fit and its weights: when to stop, and when to start again."""

import inspect
import warnings
from typing import Any

import numpy as np

from mlai_lite._support.cache import is_ours, watched
from mlai_lite._support.inputs import Array

TOLERANCE = 1e-8
MAX_SWEEPS = 1000


class NotConverged(UserWarning):
    """A loop or a search ran out of steps."""


class Descent:
    """Follows the weights s and an objective that never rises, until both have settled."""

    def __init__(self, s: Array, tolerance: float = TOLERANCE) -> None:
        self.s, self.change, self.settled, self.tolerance = s, np.inf, False, tolerance
        self.objectives: list[float] = []

    def record(self, s: Array, objective: float) -> None:
        """Take note of one sweep."""
        fall = self.objectives[-1] - objective if self.objectives else np.inf
        change = float(np.abs(s - self.s).max() / s.max())
        # Tiny weights can hide a large relative change, so the objective must settle too.
        converged = change <= self.tolerance and abs(fall) < 1e-6 * len(s)
        only_rounding = fall <= 0 and 1e-3 > change >= self.change
        self.s, self.change, self.settled = s, change, converged or only_rounding
        self.objectives.append(objective)
        if len(self.objectives) == MAX_SWEEPS and not self.settled:
            self.settled = True
            message = f"The weights did not converge in {MAX_SWEEPS} sweeps. Allow for more noise."
            warnings.warn(message, NotConverged, stacklevel=2)


def watch_rule(model: Any) -> None:
    """Keep a fit only while a user's own `update_s` gives the same for its losses."""
    if not is_ours(inspect.unwrap(model.update_s)):
        losses = model.losses
        watched(lambda: np.append(*model.update_s(losses.copy())))
