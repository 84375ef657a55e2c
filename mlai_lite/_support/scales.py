"""The role of each number in a search, and the size that the data give it."""

from typing import TYPE_CHECKING

import numpy as np

from mlai_lite._support.inputs import Array
from mlai_lite._support.landscape import FunctionSpace
from mlai_lite._support.roles import Role, roles_of

if TYPE_CHECKING:
    from mlai_lite.kernels import Kernel, kernel


class Scales:
    """Each array here has an entry for each number in the `Space`."""

    def __init__(self, landscape: FunctionSpace) -> None:
        self.landscape, self.space, self.X = landscape, landscape.space, landscape.model.X
        count = len(self.space.start)
        self.leaf_of, self.spans = np.full(count, -1), np.ones(count)
        self.columns: list[list[int]] = [[]] * count  # those that each number acts on
        self.roles = [Role()] * count
        for index, leaf in enumerate(landscape.leaves):
            self._measure(index, leaf)
        self.power_x, self.power_y, self.cycle, is_location = np.array(self.roles).T
        self.shares = np.array(_shares(landscape.model.kernel))
        self.powers = self.power_y * self.shares[self.leaf_of]  # θ c^power gives the kernel cK
        free = self.space.free & (self.leaf_of >= 0)
        self.is_period, self.is_location = free & (self.cycle > 0), free & (is_location > 0)
        plain = free & (self.power_y == 0) & ~self.is_period & ~self.is_location
        self.is_length, self.is_shape = plain & (self.power_x != 0), plain & (self.power_x == 0)

    def _measure(self, index: int, leaf: "kernel") -> None:
        """Fill in the entries for one leaf's numbers, from the columns that it reads."""
        X, read = leaf._columns.of(self.X), leaf._columns.indices(self.X.shape[1])
        spans, roles = np.ptp(X, axis=0), roles_of(leaf, len(read))
        spans = np.where(spans > 0, spans, spans.max() or np.abs(X).max() or 1.0)
        for slot in (slot for slot in self.space.slots if slot.leaf == index):
            for j, i in enumerate(slot.indices):
                self.leaf_of[i], self.roles[i] = index, roles[slot.key]
                if isinstance(slot.at, slice):  # one for each column
                    self.columns[i], self.spans[i] = [read[j]], spans[j] * len(spans) ** 0.5
                else:
                    self.columns[i], self.spans[i] = read, np.hypot.reduce(spans)

    def period(self, i: int, value: float) -> float:
        """The period that number i gives at this value."""
        return float(self.cycle[i] * abs(value) ** (1 / self.power_x[i]))

    def strides(self, values: Array) -> Array:
        """The change in each θ that counts as one step, so that all matter about equally."""
        strides, signed = np.abs(values), self.space.signed
        if signed.any():
            natural = self.spans**self.power_x * self.landscape.size**self.power_y
            strides = np.where(signed, np.maximum(strides, natural / 10), strides)
        for i in np.flatnonzero(self.is_location):
            strides[i] = min(self.spans[i] / 10, np.inf if signed[i] else values[i])
        for i in np.flatnonzero(self.is_period & (values != 0)):
            # Over many cycles, a small change in a period moves the last cycle a long way.
            strides[i] /= 1 + 5 * self.spans[i] / self.period(int(i), values[i])
        return strides


def _shares(whole: "Kernel") -> list[float]:
    """The power of y² that each leaf carries: the factors of a product share one between them."""
    parts = getattr(whole, "parts", ())
    split = 1 if len(whole.terms) > 1 else 2
    return [share / split for part in parts for share in _shares(part)] or [1.0]
