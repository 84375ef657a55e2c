"""Controls that live on the picture: points to add, drag and remove, and a position to click."""

from typing import Any

import ipywidgets
import numpy as np
import traitlets
from numpy.typing import ArrayLike

from mlai_lite.widgets.controls import Control
from mlai_lite.widgets.lifetime import made_here

Place = tuple[float, float]


class Pointer(ipywidgets.HBox, ipywidgets.ValueWidget):  # type: ignore[misc]
    """What the pointer does on one panel. Among the controls it shows as a line of instructions."""

    takes_clicks = True  # Whether a press away from every handle means something.
    only_y = False
    value: Any

    def __init__(self, value: Any, panel: int, instructions: str) -> None:
        super().__init__([made_here(ipywidgets.Label(instructions))], value=value)
        self.add_class("mlai-instructions")
        self.panel = panel
        self.description = instructions

    @property
    def places(self) -> Any:
        """Where the handles are, as an (n, 2) array in the units of the data."""
        return np.reshape(self.value, (-1, 2))

    def press(self, place: Place) -> int:
        """Respond to a press away from every handle, and return the handle that is now held."""
        raise NotImplementedError

    def move(self, index: int, place: Place) -> None:
        """Take one handle to a new place."""
        raise NotImplementedError


class Points(Pointer):
    def __init__(self, value: Any, panel: int, instructions: str, only_y: bool) -> None:
        super().__init__(value, panel, instructions)
        self.only_y = only_y
        self.takes_clicks = not only_y

    @traitlets.validate("value")
    def _as_rows(self, proposal: Any) -> Any:
        rows = np.array(proposal.value, dtype=float)
        if rows.size == 0:
            rows = rows.reshape(0, 2)
        if rows.ndim != 2 or rows.shape[1] != 2:
            raise ValueError(f"Points are rows of (x, y), but got shape {rows.shape}.")
        if not np.isfinite(rows).all():
            raise ValueError("Points must be finite, but got NaN or infinity. Drop those rows.")
        return rows

    def press(self, place: Place) -> int:
        self.value = np.vstack([self.value, np.array(place)])
        return len(self.value) - 1

    def move(self, index: int, place: Place) -> None:
        rows = self.value.copy()
        rows[index] = (rows[index, 0], place[1]) if self.only_y else place
        self.value = rows

    def remove(self, index: int) -> None:
        self.value = np.delete(self.value, index, axis=0)


class Position(Pointer):
    @traitlets.validate("value")
    def _as_pair(self, proposal: Any) -> Place:
        pair = np.ravel(np.array(proposal.value, dtype=float))
        if pair.size != 2 or not np.isfinite(pair).all():
            raise ValueError(f"A position is two finite numbers (x, y), but got {proposal.value}.")
        return float(pair[0]), float(pair[1])

    def press(self, place: Place) -> int:
        self.value = place
        return 0

    def move(self, index: int, place: Place) -> None:
        self.value = place


def points(
    x: ArrayLike = (),
    y: ArrayLike = (),
    *,
    only_y: bool = False,
    panel: int = 0,
    label: str | None = None,
) -> Control:
    """Return points that the reader can add (click), drag and remove (double-click).

    `draw` is given an (n, 2) array of (x, y) rows, which may be empty, and must plot them itself.
    Fix the limits of the axes in `draw`, so that they hold still under the pointer.
    With `only_y`, the points slide up and down, and none can be added or removed.
    `panel` counts from 0, row by row. `label` replaces the line of instructions.
    """
    x, y = np.ravel(x), np.ravel(y)
    if len(x) != len(y):
        raise ValueError(f"Points need one y for each x, but got {len(x)} x and {len(y)} y.")
    instructions = (
        "Drag a point up or down."
        if only_y
        else "Click to add a point, drag to move it, double-click to remove it."
    )
    return made_here(Points(np.column_stack([x, y]), panel, label or instructions, only_y))


def position(x: float, y: float, *, panel: int = 0, label: str | None = None) -> Control:
    """Return one position, which the reader sets by clicking or dragging on a panel.

    `draw` is given the tuple (x, y) in the units of that panel's axes, and must mark it itself.
    `panel` counts from 0, row by row. `label` replaces the line of instructions.
    """
    return made_here(Position((x, y), panel, label or "Click or drag on the picture."))
