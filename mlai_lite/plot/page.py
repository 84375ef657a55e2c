"""Choosing the part of a figure to export, so that nothing is clipped and frames line up."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

PAD = 0.06  # inches
# Room about the axes of a frame, in heights of its tick labels: enough for a title, and on either
# side for a labelled scale, whether or not this frame has them.
SIDE, BELOW, ABOVE = 6.5, 4.5, 3.2


def _panels(figure: Figure) -> list[Axes]:
    """Return the axes, less any that lie over an earlier one, as twins do."""
    panels: dict[object, Axes] = {}
    for ax in figure.axes:
        panels.setdefault(ax.get_subplotspec() or ax, ax)
    return list(panels.values())


def steady(figure: Figure) -> None:
    """Stop automatic layout from moving a frame's axes to suit what this frame happens to show."""
    if figure.get_layout_engine() is None:
        return
    panels = _panels(figure)
    if len(panels) == 1 and (cell := panels[0].get_subplotspec()):
        figure.set_layout_engine(None)
        figure.subplotpars.update(left=0.12, right=0.88, bottom=0.16, top=0.89)
        for ax in figure.axes:
            ax.set_subplotspec(cell)


def settle(figures: Sequence[Figure]) -> None:
    """Lay the figures out for the last time. Those with the same panels follow the first."""
    first = figures[0]
    for figure in figures:
        if figure.get_layout_engine() is None:
            continue
        if figure is not first and len(_panels(figure)) == len(_panels(first)):
            for panel, leader in zip(_panels(figure), _panels(first), strict=True):
                panel.set_position(leader.get_position(original=True))
        else:
            figure.draw_without_rendering()
        figure.set_layout_engine(None)


def tight(figure: Figure) -> Bbox:
    """Return the box, in inches, that holds everything drawn."""
    for parent in [figure, *figure.axes]:
        for artist in parent.get_children():
            # A legend that is kept out of the layout must still be on the page.
            artist.set_in_layout(artist is not figure.patch)
    return figure.get_tightbbox().padded(PAD)


def roomy(figure: Figure) -> Bbox:
    """Return a box that depends only on where the axes are, unless something will not fit in it."""
    panels, drawn = _panels(figure), tight(figure)
    if not panels:
        return Bbox.union([figure.bbox_inches, drawn])
    em = float(panels[0].xaxis.get_major_ticks(1)[0].label1.get_fontsize()) / 72
    box = Bbox.union([ax.bbox for ax in panels]).transformed(figure.dpi_scale_trans.inverted())
    room = Bbox.from_extents(
        box.x0 - SIDE * em, box.y0 - BELOW * em, box.x1 + SIDE * em, box.y1 + ABOVE * em
    )
    return Bbox.union([room, drawn])
