"""Drawing arrays: points, bands, paths, matrices and bars.

These run in every frame of a slider, so each adds as few artists as it can.
"""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, MaxNLocator
from matplotlib.typing import ColorType
from numpy.typing import ArrayLike

from mlai_lite._support.inputs import Array
from mlai_lite.plot.axes import Limits, current, label_axes, numbers, vectors
from mlai_lite.plot.look import BLUE, COLORS, GOLD, INK, PAPER, SIGNED
from mlai_lite.plot.scales import colour_bar, scale_on_right


def olympic_axes(
    ax: Axes | None = None, *, xlim: Limits = (1890, 2030), ylim: Limits | None = (2.5, 5.5)
) -> None:
    """Label and limit the axes for the marathon data. With `ylim=None` the pace is left free."""
    ax = current(ax)
    ax.set(xlim=xlim, xlabel="year", ylabel="pace (min/km)")
    if ylim is not None:
        ax.set_ylim(ylim)


def data(
    x: ArrayLike, y: ArrayLike, ax: Axes | None = None, *, color: ColorType = INK, **options: Any
) -> None:
    """Draw observations as dots, above any curves. Other keywords go to `ax.plot`."""
    x, y = vectors(x=x, y=y)
    crowded = len(x) > 100
    dots: dict[str, Any] = {
        "linestyle": "none",
        "marker": "o",
        "markersize": 3 if crowded else 8.5,
        "markeredgewidth": 0 if crowded else 0.8,
        "markeredgecolor": PAPER,
        "zorder": 3,
    }
    if len(x) > 5000:  # as shapes, these would hide the curve and make a file of many megabytes
        dots |= {"markersize": 1.5, "alpha": 0.3, "zorder": 0.9, "rasterized": True}
        color = "0.65" if color is INK else color
    options = normalize_kwargs(options, Line2D)
    color = options.pop("color", color)  # given as c=
    if "marker" in options or "markerfacecolor" in options:  # crosses and rings are all edge
        dots |= {"markeredgecolor": color, "markeredgewidth": 1 if crowded else 1.8}
    current(ax).plot(x, y, color=color, **dots | options)


def rug(x: Array, ax: Axes, **look: Any) -> None:
    """Mark places along the foot of the axes."""
    foot = ax.get_xaxis_transform()
    ax.plot(x, np.full_like(x, 0.025), ls="none", transform=foot, rasterized=len(x) > 5000, **look)


def shade(x: Array, edges: Array, ax: Axes, color: ColorType, alpha: float = 0.22) -> None:
    """Fill between two curves, which are the rows of `edges`."""
    ax.fill_between(x, edges[0], edges[1], color=color, alpha=alpha, linewidth=0)


def gpplot(
    x: ArrayLike,
    mean: ArrayLike,
    lower: ArrayLike,
    upper: ArrayLike,
    ax: Axes | None = None,
    *,
    color: ColorType = BLUE,
    **options: Any,
) -> None:
    """Draw a mean inside a shaded band. Other keywords, such as `label`, go to the line."""
    ax, color = current(ax), options.pop("c", color)
    curves = np.array(vectors(x=x, mean=mean, lower=lower, upper=upper))
    curves = curves[:, np.argsort(curves[0], kind="stable")]
    shade(curves[0], curves[2:], ax, color)
    ax.plot(curves[0], curves[1], color=color, **options)


def samples(
    x: ArrayLike,
    paths: ArrayLike,
    ax: Axes | None = None,
    *,
    color: ColorType | None = None,
    **options: Any,
) -> None:
    """Draw each column of `paths`, (m, number), against x: in turn of colour, or all in `color`.

    The more paths, the finer they are. Other keywords go to the one `LineCollection`.
    """
    ax = current(ax)
    (x,) = vectors(x=x)
    paths = numbers(paths, "paths")
    if paths.ndim not in (1, 2) or len(paths) != len(x):
        raise ValueError(
            f"paths has shape {paths.shape}, but x has {len(x)} values. "
            f"Pass one path in each column: shape ({len(x)}, number)."
        )
    order = np.argsort(x, kind="stable")
    lines = [np.column_stack([x[order], path[order]]) for path in np.atleast_2d(paths.T)]
    width, alpha = (2.0, 0.9) if len(lines) <= 6 else (1.4, 0.7) if len(lines) <= 25 else (1, 0.35)
    look: dict[str, Any] = {"linewidth": width, "alpha": alpha, "zorder": 1.8}
    look["colors"] = COLORS if color is None else color
    look |= normalize_kwargs(options, LineCollection)
    ax.add_collection(LineCollection(lines, **look))
    ax.autoscale_view()


def covariance(
    K: ArrayLike,
    ax: Axes | None = None,
    *,
    x: ArrayLike | None = None,
    limit: float | None = None,
    label: str = "covariance",
    colorbar: bool = True,
) -> None:
    """Show a matrix as an image: blue where positive, white at zero and orange where negative.

    Entry (i, j) is drawn at (j, i). Give the inputs `x` to mark the ticks with them. `limit` is
    the size of the darkest entry; fix it to compare pictures, or under a slider.
    """
    ax = current(ax)
    if hasattr(K, "K"):
        raise TypeError("K must be a matrix, but is a kernel. Pass kernel.K(X).")
    K = numbers(K, "K")
    if K.ndim != 2 or not K.size:
        raise ValueError(f"K must be a matrix, such as kernel.K(X), but has shape {K.shape}.")
    if limit is None:
        limit = float(np.nanmax(np.abs(K))) or 1.0
    image = ax.imshow(K, cmap=SIGNED, vmin=-limit, vmax=limit, interpolation="none")
    ax.spines[:].set_visible(True)
    if x is None:
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
        label_axes(ax, "column", "row")
    else:
        _tick_with_inputs(ax, x, K.shape)
        label_axes(ax, "x′", "x")
    if colorbar:
        low = -limit if np.nanmin(K) < -0.01 * limit else 0
        colour_bar(ax, image, np.linspace(low, limit, 128), (low, limit), label)


def _tick_with_inputs(ax: Axes, x: ArrayLike, shape: tuple[int, ...]) -> None:
    (x,) = vectors(x=x)
    if shape != (len(x), len(x)):
        raise ValueError(f"K has shape {shape}, so it cannot be labelled by {len(x)} inputs x.")
    rows = np.arange(len(x), dtype=float)
    if len(x) > 5 and np.all(np.diff(x) > 0):
        values = np.asarray(MaxNLocator(4, steps=[1, 2, 4, 5, 10]).tick_values(x[0], x[-1]))
        values = values[(x[0] <= values) & (values <= x[-1])]
        places = np.interp(values, x, rows)
    else:
        step = -(-len(x) // 5)
        places, values = rows[::step], x[::step]
    label = partial(_tick, dict(zip(places, values, strict=True)))
    for axis in (ax.xaxis, ax.yaxis):  # set_ticks would make every tick now, which is slow
        axis.set_major_locator(FixedLocator(places.tolist()))
        axis.set_major_formatter(label)


def _tick(values: dict[float, float], place: float, _: int) -> str:
    return f"{values[place]:g}".replace("-", "−") if place in values else ""


def weights(
    x: ArrayLike,
    s: ArrayLike,
    ax: Axes | None = None,
    *,
    top: float | None = None,
    width: float | None = None,
    color: ColorType = GOLD,
    label: str = "weight",
) -> Axes:
    """Draw the weight of each point as a bar, against a right-hand axis, which is returned.

    That axis runs from 0 to `top`. By default the tallest bar reaches a quarter of the way up, to
    keep clear of the data. `width` is in the units of x.
    """
    ax = current(ax)
    x, s = vectors(x=x, s=s)
    known = np.isfinite(x) & np.isfinite(s)
    x, s = x[known], s[known]
    if width is None:
        gaps = np.diff(np.unique(x))
        width = 0.6 * float(np.median(gaps)) if len(gaps) else 0.6
    if top is None:
        top = 4 * float(s.max(initial=0)) or 1.0
    twin = _twin(ax)
    corners = np.stack(
        [x[:, None] + width * np.array([-0.5, -0.5, 0.5, 0.5]), s[:, None] * [0, 1, 1, 0]], axis=-1
    )
    twin.add_collection(PolyCollection(list(corners), facecolor=color, alpha=0.6, linewidth=0))
    twin.autoscale_view(scaley=False)
    scale_on_right(twin, label, (0, top))
    return twin


def _twin(ax: Axes) -> Axes:
    """Return the axes for the weights, made once only, so that all bars share one scale."""
    siblings: list[Axes] = ax.get_shared_x_axes().get_siblings(ax)
    for other in siblings:
        if other.get_label() == "_weights" and other.get_subplotspec() == ax.get_subplotspec():
            return other
    was_current = ax.figure.gca()
    twin = ax.twinx()
    twin.grid(False)
    twin.set_label("_weights")
    twin.set_zorder(ax.get_zorder() - 1)  # bars go behind the data
    ax.patch.set_visible(False)
    ax.figure.sca(was_current)  # or the next helper would draw against the weights' scale
    return twin
