"""Putting a figure back exactly as it was.

`Axes.clear` is slow, and forgets neither twin axes, colour bars, spines nor much else. Copying back
the contents of every object in the figure undoes whatever `draw` did, with no list to keep up.
"""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib import RcParams
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure


class Checkpoint:
    """The state of a figure at one moment."""

    def __init__(self, figure: Figure) -> None:
        self._axes = figure.axes
        self._unordered: list[tuple[Any, Any]] = []
        self._ordered: list[tuple[Any, Any]] = []
        seen: dict[int, Any] = {}
        waiting: list[Any] = [figure]
        while waiting:
            item = waiting.pop()
            if id(item) not in seen:
                seen[id(item)] = item
                waiting.extend(self._record(item))

    def rewind(self) -> None:
        # Which axes are twinned or shared is kept outside the figure, by the Axes class.
        for ax in self._axes:
            for group in (ax._twinned_axes, *ax._shared_axes.values()):  # type: ignore[attr-defined]
                if ax in group:
                    group.remove(ax)
        for container, contents in self._unordered:
            container.clear()
            container.update(contents)
        for container, contents in self._ordered:
            container[:] = contents

    def _record(self, item: Any) -> Any:
        """Save what could change in `item`, and return the objects that it holds."""
        if isinstance(item, RcParams | RendererBase | type):
            return ()
        if isinstance(item, dict | WeakKeyDictionary):
            self._unordered.append((item, dict(item)))
            return item.values()
        if isinstance(item, set):
            self._unordered.append((item, set(item)))
        elif isinstance(item, list):
            self._ordered.append((item, list(item)))
            return item
        elif isinstance(item, tuple):
            return item
        elif isinstance(item, np.ndarray):
            if item.flags.writeable and item.ndim:
                self._ordered.append((item, item.copy()))
        elif type(item).__module__.startswith("matplotlib") and hasattr(item, "__dict__"):
            return [vars(item)]
        return ()
