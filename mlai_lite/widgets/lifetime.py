"""When widgets are let go, and when a frame is drawn: all that depends on the Jupyter kernel.

ipywidgets keeps every widget alive until it is closed. So each of ours is noted against the cell
that made it, and is closed when that cell runs again.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import ipywidgets
from IPython.core.getipython import get_ipython

W = TypeVar("W")

# For each cell: the request that last ran it, and the widgets which that run made.
_cells: dict[str, tuple[str, list[Any]]] = {}


def made_here(widget: W) -> W:
    """Note that the running cell made `widget`, and close what its previous run made."""
    request = _request()
    if not request:  # With no kernel there is no browser to talk to, and no need to be kept.
        for part in _parts(widget):
            ipywidgets.widgets.widget._instances.pop(part.model_id, None)
            part.comm.on_msg(None)
    elif request["header"]["msg_type"] == "execute_request":
        cell = request["metadata"].get("cellId") or request["content"]["code"]
        run = request["header"]["msg_id"]
        last_run, made = _cells.get(cell, (run, []))
        if last_run != run:
            while made:
                for part in _parts(made.pop()):
                    part.close()
        _cells[cell] = (run, [*made, widget])
    return widget


def soon(action: Callable[[], None]) -> None:
    """Do `action` now, or, if the browser asked for it, just after the kernel has answered.

    The browser sends a slider's next value only once the last is answered, so answering first
    lets it travel while we draw. It also keeps matplotlib on the kernel's main thread.
    """
    request = _request()
    if request and request["header"]["msg_type"] == "comm_msg":
        _kernel().io_loop.add_callback(action)
    else:
        action()


def _kernel() -> Any:
    return getattr(get_ipython(), "kernel", None)


def _request() -> Any:
    """Return the message that the kernel is handling, if there is a kernel."""
    return _kernel() and _kernel().get_parent()


def _parts(widget: Any) -> list[Any]:
    """Return a widget with its layout and style, which are widgets too."""
    parts = [widget, widget.layout, getattr(widget, "style", None)]
    return [part for part in parts if part is not None and part.comm is not None]
