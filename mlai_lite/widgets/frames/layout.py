"""Constrained layout, solved again only when the labels round a panel need different room.

The room is rounded up. So the panels hold still under a slider, the same few layouts come up again
and again, and a frame depends only on its own values, never on the frames before it.
"""

from functools import partial
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.transforms import Bbox

from mlai_lite.widgets.frames.memory import Memory

# In units of the font size. The least room, to the left, below, to the right and above, is enough
# for the end of a tick label to slide past a corner.
STEP = 0.25
LEAST_ROOM = np.array([0.5, 0.5, 1.25, 0.5])


def lay_out(figure: Any, renderer: Any, memory: Memory) -> None:
    """Place the axes, and switch off the figure's own layout engine."""
    engine = figure.get_layout_engine()
    if type(engine) is not ConstrainedLayoutEngine or figure.subfigs:
        return  # `draw` has made its own arrangements.
    axes = figure.axes
    titles = [t for t in (figure._suptitle, figure._supxlabel, figure._supylabel) if t]
    plan = _plan(figure, titles, renderer)

    def solve(rooms: Any) -> tuple[list[Bbox], list[Any]]:
        for ax, room in zip(axes, rooms, strict=True):
            ax.get_tightbbox = partial(_box_with_room, ax, room)
        engine.execute(figure)
        for ax in axes:
            del ax.get_tightbbox
        return [ax.get_position(True) for ax in axes], [t.get_position() for t in titles]

    # Moving the axes can change their ticks, so look again at what they need once they have moved.
    rooms = np.zeros((len(axes), 4))
    for attempt in range(2):
        needed = np.reshape([_room(ax, renderer) for ax in axes], (-1, 4))
        if attempt and (needed <= rooms).all():
            break
        rooms = np.maximum(rooms, needed)
        boxes, places = memory.recall((plan, rooms.tobytes()), partial(solve, rooms))
        for ax, box in zip(axes, boxes, strict=True):
            ax._set_position(box)
        for title, place in zip(titles, places, strict=True):
            title.set_position(place)
    figure._layout_engine = None


def _plan(figure: Any, titles: list[Any], renderer: Any) -> str:
    """Describe everything that the layout depends on, apart from the room round each panel."""
    engine = figure.get_layout_engine()
    parts = [engine.get(), engine._compress, figure.bbox.bounds]
    for ax in figure.axes:
        parts += [ax.get_position(True).bounds, ax.get_in_layout(), ax.get_visible()]
        if bar := getattr(ax, "_colorbar_info", None):
            parts += [{**bar, "parents": [figure.axes.index(p) for p in bar["parents"]]}]
        if engine._compress:
            parts += [ax.get_position().bounds]
    for title in titles:
        box = title.get_window_extent(renderer)
        thickness = box.width if title is figure._supylabel else box.height
        parts += [title.get_position(), title.get_in_layout(), round(thickness)]
    for legend in figure.legends:
        parts += [legend._outside_loc, legend.get_window_extent(renderer).bounds]
    return repr(parts)


def _room(ax: Any, renderer: Any) -> Any:
    """Return how far the labels stick out of each side of a panel, in points."""
    box = ax.get_tightbbox(renderer, for_layout_only=True)
    if box is None:
        return np.zeros(4)
    em = mpl.rcParams["font.size"]
    room = np.maximum((box.extents - ax.bbox.extents) * (-1, -1, 1, 1) / em, LEAST_ROOM)
    return np.ceil(room / STEP - 1e-6) * STEP * em


def _box_with_room(ax: Any, room: Any, *args: Any, **kwargs: Any) -> Bbox:
    is_colour_bar = hasattr(ax, "_colorbar_info")
    box = ax.get_position(original=not is_colour_bar).transformed(ax.figure.transFigure)
    return Bbox.from_extents(*(box.extents + room * (-1, -1, 1, 1)))
