"""Measuring and drawing an axis (its ticks, grid and labels) only when it has changed."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from matplotlib.transforms import Bbox

from mlai_lite.widgets.frames.fingerprint import fingerprint
from mlai_lite.widgets.frames.memory import Memory
from mlai_lite.widgets.frames.svg import Renderer

T = TypeVar("T")

RESERVED_WIDTH = 3.1  # Room for a tick label such as −0.25, in units of its font size.
TICK_PARTS = ("tick1line", "tick2line", "gridline", "label1", "label2")


class QuickAxis:
    """Stands in for some methods of an axis during one frame, answering from memory if it can."""

    def __init__(self, axis: Any, name: str, memory: Memory) -> None:
        self._axis, self._name = axis, name
        self._fingerprint = fingerprint(axis)
        self._this_frame = Memory(size=16)
        self._memory = memory if self._fingerprint else self._this_frame
        self._placed_at = None
        self._ticks: list[Any] = []
        axis.draw = self.draw
        axis.get_tightbbox = self.measure
        axis._update_ticks = self.ticks
        axis._get_ticklabel_bboxes = self.label_boxes
        if axis.axes.name == "rectilinear":
            axis.get_major_ticks = partial(self.enough_ticks, "major")
            axis.get_minor_ticks = partial(self.enough_ticks, "minor")

    def draw(self, renderer: Any) -> None:
        axis = self._axis

        def svg() -> str:
            part = Renderer(axis.get_figure(root=True), self._name)
            type(axis).draw(axis, part.mixed())
            return part.contents()

        if renderer._raster_depth:
            type(axis).draw(axis, renderer)
            return
        if renderer._rasterizing:  # The artist before this one was, and leaves it to us to stop.
            renderer.stop_rasterizing()
            renderer._rasterizing = False
        renderer.insert(self._recall("draw", svg))

    def measure(self, renderer: Any = None, *, for_layout_only: bool = False) -> Bbox | None:
        """Return the box for layout. It also serves titles, which need only its top."""
        axis = self._axis

        def box() -> Bbox | None:
            box = type(axis).get_tightbbox(axis, renderer, for_layout_only=True)
            return box and self._with_room_to_grow(box, renderer)

        return self._recall("measure", box)

    # Matplotlib asks for the next two many times in a frame, and would work them out each time.

    def ticks(self) -> Any:
        axis = self._axis
        if axis.axes.bbox.bounds != self._placed_at:
            self._placed_at, self._ticks = axis.axes.bbox.bounds, type(axis)._update_ticks(axis)
        return self._ticks

    def label_boxes(self, ticks: Any, renderer: Any) -> Any:
        axis = self._axis
        measure = partial(type(axis)._get_ticklabel_bboxes, axis, ticks, renderer)
        return self._this_frame.recall(axis.axes.bbox.bounds, measure)

    def enough_ticks(self, kind: str, number: int | None = None) -> Any:
        """Make one new tick in the usual way, and copy it for the rest, which is far quicker."""
        axis = self._axis
        get_ticks = partial(getattr(type(axis), f"get_{kind}_ticks"), axis)
        ticks = getattr(axis, f"{kind}Ticks")
        if number and number > len(ticks):
            new = get_ticks(len(ticks) + 1)[-1]
            ticks.extend(_copy_of(new) for _ in range(number - len(ticks)))
        return get_ticks(number)

    def _recall(self, job: str, compute: Callable[[], T]) -> T:
        """Return what `compute` gives, and leave the labels where it would leave them."""
        label, offset = self._axis.label, self._axis.offsetText

        def with_side_effects() -> tuple[T, Any, Any, str]:
            return compute(), label.get_position(), offset.get_position(), offset.get_text()

        key = (job, self._name, self._fingerprint, self._axis.axes.bbox.bounds)
        result, label_at, offset_at, offset_text = self._memory.recall(key, with_side_effects)
        label.set_position(label_at)
        offset.set_position(offset_at)
        offset.set_text(offset_text)
        return result

    def _with_room_to_grow(self, box: Bbox, renderer: Any) -> Bbox:
        """Leave room for longer labels on a free y axis, so that the panel holds still."""
        axis = self._axis
        if axis.axis_name != "y" or not axis.axes.get_autoscaley_on():
            return box
        (x0, y0), (x1, y1) = box.get_points()
        left, right = self.label_boxes(self.ticks(), renderer)
        if left or right:
            reserved = RESERVED_WIDTH * self.ticks()[0].label1.get_fontsize()
            x0 -= max(reserved - max((label.width for label in left), default=reserved), 0)
            x1 += max(reserved - max((label.width for label in right), default=reserved), 0)
        return Bbox.from_extents(x0, y0, x1, y1)


def _copy_of(tick: Any) -> Any:
    twin = copy.copy(tick)
    for part in TICK_PARTS:
        setattr(twin, part, copy.copy(getattr(tick, part)))
    return twin
