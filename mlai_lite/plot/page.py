"""Choosing the part of a figure to export, so that nothing is clipped and frames line up."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

PAD = 0.06  # inches
# Room about the axes of a frame, in heights of its tick labels: enough for a title, and on either
# side for a labelled scale, whether or not this frame has them.
SIDE, BELOW, ABOVE = 6.5, 4.5, 3.2


def common(figures: Sequence[Figure], roomy: bool) -> Bbox:
    """Lay the figures out for the last time, and return a box, in inches, that holds any of them.

    A `roomy` box depends only on where the axes are, unless something will not fit in it.
    """
    first, boxes = figures[0], []
    for figure in figures:
        if figure.get_layout_engine() is not None:
            _settle(figure, first, roomy)
        boxes += [_drawn(figure), _room(figure)] if roomy else [_drawn(figure)]
    return Bbox.union(boxes)


def _panels(figure: Figure) -> list[Axes]:
    """Return the axes, less any that lie over an earlier one, as twins do."""
    panels: dict[object, Axes] = {}
    for ax in figure.axes:
        panels.setdefault(ax.get_subplotspec() or ax, ax)
    return list(panels.values())


def _settle(figure: Figure, first: Figure, roomy: bool) -> None:
    """Stop automatic layout from moving a frame's axes to suit what this frame happens to show."""
    panels = _panels(figure)
    if roomy and len(panels) == 1 and (cell := panels[0].get_subplotspec()):
        figure.subplotpars.update(left=0.12, right=0.88, bottom=0.16, top=0.89)
        for ax in figure.axes:
            ax.set_subplotspec(cell)
    elif figure is not first and len(panels) == len(_panels(first)):
        for panel, leader in zip(panels, _panels(first), strict=True):
            panel.set_position(leader.get_position(original=True))
    else:
        figure.draw_without_rendering()
    figure.set_layout_engine(None)


def _drawn(figure: Figure) -> Bbox:
    for parent in [figure, *figure.axes]:
        for artist in parent.get_children():
            # A legend that is kept out of the layout must still be on the page.
            artist.set_in_layout(artist is not figure.patch)
    return figure.get_tightbbox().padded(PAD)


def _room(figure: Figure) -> Bbox:
    if not (panels := _panels(figure)):
        return figure.bbox_inches
    em = float(panels[0].xaxis.get_major_ticks(1)[0].label1.get_fontsize()) / 72
    box = Bbox.union([ax.bbox for ax in panels]).transformed(figure.dpi_scale_trans.inverted())
    return Bbox.from_extents(
        box.x0 - SIDE * em, box.y0 - BELOW * em, box.x1 + SIDE * em, box.y1 + ABOVE * em
    )
