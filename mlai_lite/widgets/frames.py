"""Frames: exact ones for a view at rest, and drafts while a control moves.

An exact frame is a new figure, saved by matplotlib. Most of its cost is in the layout and the
ticks. So a draft calls `draw` on a copy of a blank figure, puts the panels where an exact frame
had them, and reuses the drawing of each axis that reads the same as before. It can miss a change
of styling, such as one tick label's colour, until the control rests.
"""

import gc
import io
import pickle
from collections.abc import Hashable, Iterator, Mapping
from contextlib import ExitStack, suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from mlai_lite.widgets.drawing import (
    IMAGE_DPI,
    NO_METADATA,
    Drawing,
    as_svg,
    rasterize_crowds,
    styled,
)
from mlai_lite.widgets.touch import Panel

MOST_KEPT = 100  # Drawings of an axis, at about 10 kB each.


class Frame(NamedTuple):
    svg: str
    panels: list[Panel]


class Frames:
    """Turns values into frames, in the style that it was given."""

    def __init__(self, drawing: Drawing, style: Mapping[str, Any]) -> None:
        self._drawing, self._style = drawing, style
        self._blank = b""
        self._layouts: dict[Hashable, tuple[list[Any], list[Any]]] = {}
        self._kept: dict[Hashable, str] = {}  # The SVG of an axis, by how it read.

    def exact(self, values: Mapping[str, Any]) -> Frame:
        """Return the picture of a new figure, and learn from it for the drafts to come."""
        with styled(self._style):
            figure, ax = self._drawing.blank()
            panels = self._drawing.paint(figure, ax, values)
            # Learning is only for speed, so nothing that goes wrong in it may lose the frame.
            with suppress(Exception):
                readings, plan = _survey(figure)
            frame = Frame(as_svg(figure), [Panel(figure, panel) for panel in panels])
            with suppress(Exception):
                figure.set_dpi(72)
                for number, axis in enumerate(readings):
                    self._axis_svg(number, axis, readings[axis], afresh=True)
                self._blank = self._blank or _pickled(*self._drawing.blank())
                if not figure.subfigs:  # They have a layout of their own.
                    boxes = [each.get_position(original=True) for each in figure.axes]
                    self._layouts[plan] = boxes, [text.get_position() for text in _titles(figure)]
            return frame

    def draft(self, values: Mapping[str, Any]) -> Frame:
        """Return nearly the same picture, far sooner. Raises if it needs an exact frame."""
        # Given a height, a title does not measure the ticks to find its own.
        style = {**self._style, "axes.titley": self._style["axes.titley"] or 1.0}
        with styled(style), ExitStack() as afterwards:
            if gc.isenabled():  # A figure that outlives a collection brings on a full, slow one.
                gc.disable()
                afterwards.callback(gc.enable)
            return self._draft(values)

    def _draft(self, values: Mapping[str, Any]) -> Frame:
        figure, ax = pickle.loads(self._blank)
        panels = self._drawing.paint(figure, ax, values)
        readings, plan = _survey(figure)
        boxes, places = self._layouts[plan]
        figure.set(layout_engine="none", dpi=72)
        for each, box in zip(figure.axes, boxes, strict=True):
            each.set_position(box)
        for title, place in zip(_titles(figure), places, strict=True):
            title.set_position(place)
        rasterize_crowds(figure, most=300)

        for number, axis in enumerate(readings):
            axis.set_visible(False)
            axis.axes.add_artist(_Gap(f"gap-{number}", axis.zorder))
        svg = _svg_of(figure, figure)
        for number, (axis, reading) in enumerate(readings.items()):
            axis.set_visible(True)
            svg = svg.replace(f'<g id="gap-{number}"/>', self._axis_svg(number, axis, reading))
        return Frame(svg[svg.index("<svg") :], [Panel(figure, panel) for panel in panels])

    def _axis_svg(self, number: int, axis: Any, reading: Hashable, afresh: bool = False) -> str:
        """Return the SVG of an axis, which is drawn only if it has not lately read the same."""
        spines = [spine for spine in axis.axes.spines.values() if spine.axis is axis]
        places = [spine.get_spine_transform().get_matrix().tobytes() for spine in spines]
        key = number, reading, *axis.get_view_interval(), axis.axes.bbox.bounds, *places
        svg = self._kept.pop(key, None)
        if afresh or svg is None:
            svg = _svg_of(axis, axis.get_figure(root=True))
            svg = svg[svg.index("<g ") : svg.rindex("</svg>")]
        self._kept[key] = svg
        if len(self._kept) > MOST_KEPT:
            del self._kept[next(iter(self._kept))]  # The one that has gone longest unused.
        return svg


class _Gap(Artist):
    """An empty group, which keeps an axis's place among the other artists."""

    def __init__(self, name: str, zorder: float) -> None:
        super().__init__()
        self.name, self.zorder = name, zorder

    def draw(self, renderer: Any) -> None:
        renderer.open_group("gap", gid=self.name)
        renderer.close_group("gap")


class _Renderer(RendererSVG):
    """Measures each piece of text once, and not once in every frame."""

    _measure = staticmethod(lru_cache(2048)(text_to_path.get_text_width_height_descent))

    def get_text_width_height_descent(self, s: str, prop: Any, ismath: Any) -> Any:
        return self._measure(s, prop.copy(), ismath)


def _pickled(figure: Figure, ax: Any) -> bytes:
    """Pickle a blank figure without its ticks, which are half of it and are made on demand."""
    for axis in figure.findobj(Axis):
        del axis.majorTicks, axis.minorTicks
    return pickle.dumps((figure, ax))


def _svg_of(artist: Any, figure: Figure) -> str:
    """Draw an artist just as it is, on a page of the figure's size."""
    svg, (width, height) = io.StringIO(), figure.get_size_inches()
    renderer: Any = _Renderer(72 * width, 72 * height, svg, None, IMAGE_DPI, metadata=NO_METADATA)  # type: ignore[no-untyped-call]
    artist.draw(MixedModeRenderer(figure, width, height, IMAGE_DPI, renderer))  # type: ignore[no-untyped-call]
    renderer.finalize()
    return svg.getvalue()


def _survey(figure: Figure) -> tuple[dict[Any, Hashable], Hashable]:
    """Return what each axis says, and a plan of what takes up room. One plan has one layout."""
    readings: dict[Any, Hashable] = {}
    plan: list[Hashable] = [figure.bbox_inches.bounds, len(figure.legends)]
    plan += [(ax.get_position(original=True).bounds, ax.get_aspect()) for ax in figure.axes]
    plan += [(text.get_position(), len(text.get_text().splitlines())) for text in _titles(figure)]
    # Polar and 3D axes are drawn afresh every time.
    flat = [ax for ax in _with_insets(figure.axes) if ax.name == "rectilinear" and ax.axison]
    for axis in (axis for ax in flat for axis in (ax.xaxis, ax.yaxis) if axis.get_visible()):
        low, high = sorted(axis.get_view_interval())
        ticks, formatter = np.asarray(axis.get_majorticklocs()), axis.get_major_formatter()
        labels = zip(ticks.tolist(), formatter.format_ticks(ticks), strict=True)
        shown = {tick: label for tick, label in labels if low <= tick <= high}
        words = axis.get_label_text(), formatter.get_offset(), shown
        style = axis.get_tick_params(), axis.label.get_color(), type(axis.get_minor_locator())
        readings[axis] = repr((words, style, axis.get_scale()))
        width = max(map(len, shown.values()), default=0) if axis is axis.axes.yaxis else 0
        plan += [*map(bool, words), width]
    return readings, tuple(plan)


def _with_insets(axes: list[Any]) -> Iterator[Any]:
    for ax in axes:
        yield ax
        yield from _with_insets(ax.child_axes)


def _titles(figure: Figure) -> list[Text]:
    """Return the text that a layout moves: the figure's own, and the titles of its axes."""
    titles = list(figure.texts)
    for ax in _with_insets(figure.axes):
        notes = set(ax.texts)
        titles += [c for c in ax.get_children() if isinstance(c, Text) and c not in notes]
    return titles
