"""Writing figures for slides: transparent, unclipped, and the same bytes every time."""

import copy
import io
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from mlai_lite._support.atomic import write_whole
from mlai_lite.plot import page, svg
from mlai_lite.plot.dark import darken

Filename = str | os.PathLike[str]

# No dates and no version numbers: either would change the bytes of an unchanged picture.
_METADATA: dict[str, dict[str, None]] = {
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "png": {"Software": None},
}
_DPI = {"svg": 150, "pdf": 200, "png": 240}  # in SVG and PDF, for rasterized artists only
_SETTINGS: dict[Any, Any] = {
    "savefig.facecolor": "auto",
    "svg.hashsalt": "mlai_lite",
    "svg.fonttype": "path",
    "svg.image_inline": True,
    "pdf.fonttype": 42,
    "text.usetex": False,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
}

# Each is told of every write_figure, which is how `mlai-lite figures` finds a notebook's own files.
listeners: list[Callable[[Path, Figure], None]] = []


def write_figure(
    filename: Filename,
    figure: Figure | None = None,
    *,
    dark: bool = False,
    transparent: bool = True,
) -> None:
    """Write a figure, by default the current one, as SVG, PDF or PNG, creating any folders.

    The picture is cropped to what is drawn. A name that ends in a digit, such as `fit000.svg`, is a
    frame: it keeps fixed margins instead, so that it lines up with `fit001.svg` even if that adds a
    title or a twin axis. `dark=True` recolours for a dark slide, and `transparent=False` keeps the
    paper behind it. The figure is left as it was, and so is an earlier file if the export fails.
    """
    path = Path(filename).expanduser()
    if figure is None:
        figure = _current_figure()
    kind, frame = path.suffix[1:].lower(), path.stem[-1:].isdigit()
    write_whole(path, render(figure, kind, dark=dark, frame=frame, transparent=transparent))
    for listener in listeners:
        listener(path, figure)


def write_frames(
    filenames: Iterable[Filename], figures: Iterable[Figure], *, dark: bool = False
) -> None:
    """Write figures with one page, just large enough for any of them, so that they line up."""
    paths = [Path(name).expanduser() for name in filenames]
    copies = [snapshot(figure) for figure in figures]
    kinds = {path.suffix[1:].lower() for path in paths}
    if len(paths) != len(copies) or len(kinds) != 1:
        raise ValueError(
            f"Give one file name for each figure, all in one format: got {len(copies)} figures, "
            f"and {len(paths)} names in {len(kinds)} formats."
        )
    pictures = render_frames(copies, kinds.pop(), dark=dark)
    for path, picture in zip(paths, pictures, strict=True):
        write_whole(path, picture)


def render(
    figure: Figure,
    kind: str = "svg",
    *,
    dark: bool = False,
    frame: bool = False,
    transparent: bool = True,
) -> bytes:
    """Return what `write_figure` would write, for `kind` "svg", "pdf" or "png"."""
    copies = [snapshot(figure)]
    return render_frames(copies, kind, dark=dark, roomy=frame, transparent=transparent)[0]


def render_frames(
    figures: Sequence[Figure],
    kind: str,
    *,
    dark: bool = False,
    dpi: float | None = None,
    roomy: bool = False,
    transparent: bool = True,
) -> list[bytes]:
    """Render figures on a common page. This alters them, so pass snapshots of any you keep."""
    if kind not in _METADATA:
        raise ValueError(f"Cannot write the format {kind!r}. Choose .svg, .pdf or .png.")
    pictures = []
    with mpl.rc_context(_SETTINGS):
        box = page.common(figures, roomy)
        for figure in figures:
            if dark:
                darken(figure)
            buffer = io.BytesIO()
            figure.savefig(
                buffer,
                format=kind,
                dpi=dpi or _DPI[kind],
                bbox_inches=box,
                transparent=transparent,
                metadata=_METADATA[kind],
            )
            pictures.append(buffer.getvalue())
    return list(map(svg.compact, pictures)) if kind == "svg" else pictures


def snapshot(figure: Figure) -> Figure:
    """Return a copy of the figure that needs no LaTeX, and that pyplot knows nothing of."""
    if not isinstance(figure, Figure):
        raise TypeError(
            f"figure must be a matplotlib Figure, not {type(figure).__name__}. "
            "For an Axes, pass ax.figure."
        )
    manager, figure.canvas.manager = figure.canvas.manager, None
    try:
        twin = copy.deepcopy(figure)
    finally:
        figure.canvas.manager = manager
    FigureCanvasAgg(twin)
    with mpl.rc_context(_SETTINGS):
        for text in twin.findobj(Text):
            text.set_usetex(False)
    return twin


def _current_figure() -> Figure:
    import matplotlib.pyplot as plt

    if not plt.get_fignums():
        raise ValueError(
            "There is no open figure to write. Jupyter closes a figure when its cell ends, so call "
            "write_figure in the cell that draws it, before plt.show(), or pass figure=fig."
        )
    return plt.gcf()
