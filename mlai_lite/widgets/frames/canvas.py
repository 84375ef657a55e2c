"""One figure, drawn on again and again."""

import gc
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh

from mlai_lite.widgets.drawing import Drawing
from mlai_lite.widgets.frames.axis import QuickAxis
from mlai_lite.widgets.frames.layout import lay_out
from mlai_lite.widgets.frames.memory import Memory
from mlai_lite.widgets.frames.rewind import Checkpoint
from mlai_lite.widgets.frames.svg import Renderer

MOST_SHAPES = 300  # A collection with more is quicker as pixels.


class Canvas:
    """Turns values into frames."""

    def __init__(self, drawing: Drawing) -> None:
        self._drawing = drawing
        self.figure, self._ax = drawing.blank()
        self.panels: list[Axes] = list(np.ravel(self._ax))
        self._blank = Checkpoint(self.figure)
        self._memory = Memory(size=96)

    @contextmanager
    def frame(self, values: Mapping[str, Any]) -> Iterator[str]:
        """Give the picture at these values as SVG. The figure holds it until the block ends."""
        # Artists that live through a garbage collection soon bring on a full one, which takes
        # longer than many frames. So none happens until this frame's artists are gone.
        collecting = gc.isenabled()
        gc.disable()
        try:
            yield self._render(values)
        finally:
            self._blank.rewind()
            if collecting:
                gc.enable()

    def _render(self, values: Mapping[str, Any]) -> str:
        self._drawing.paint(self.figure, self._ax, values)
        self.figure.dpi = 72  # SVG counts in points.
        for number, ax in enumerate(_with_insets(self.figure.axes)):
            self._hasten(ax, number)
        renderer = Renderer(self.figure)
        self.figure._get_renderer = lambda: renderer  # type: ignore[attr-defined]
        lay_out(self.figure, renderer, self._memory)
        self.figure.draw(renderer.mixed())
        return renderer.document()

    def _hasten(self, ax: Any, number: int) -> None:
        if ax.name != "3d":
            for name, axis in ax._axis_map.items():
                if ax.axison and axis.get_visible():
                    QuickAxis(axis, f"{name}{number}", self._memory)
        if not (ax.axison or ax.child_axes or ax in ax._twinned_axes):
            ax._autotitlepos = False  # Or the title would look for ticks to keep clear of.
        # These are slow to measure, and need no room of their own.
        inside = [ax.patch, *ax.spines.values()]
        if ax.legend_ and ax.legend_._bbox_to_anchor is None:
            inside.append(ax.legend_)
        for artist in inside:
            artist.set_in_layout(False)
        for collection in ax.collections:
            if _shapes(collection) > MOST_SHAPES:
                collection.set_rasterized(True)


def _shapes(collection: Any) -> int:
    if isinstance(collection, QuadMesh):
        return int(np.prod(np.shape(collection.get_coordinates())[:2]))
    return len(collection.get_offsets())


def _with_insets(axes: list[Any]) -> Iterator[Any]:
    for ax in axes:
        yield ax
        yield from _with_insets(ax.child_axes)
