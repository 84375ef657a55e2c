"""Drawing a fitted model over several inputs at once."""

from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.contour import ContourSet
from matplotlib.ticker import MaxNLocator
from matplotlib.typing import ColorType
from numpy.typing import ArrayLike

from mlai_lite import GPClassifier, SparseGP
from mlai_lite._support.inputs import Array
from mlai_lite._support.model import Model
from mlai_lite.plot import inputs, marks
from mlai_lite.plot.axes import Limits, current, label_axes, numbers, require
from mlai_lite.plot.inputs import Column, Point
from mlai_lite.plot.look import BLUE, INK, ORANGE, SIGNED
from mlai_lite.plot.scales import colour_bar

# Parts of one colour map, pale enough for dots to show on them.
_RAMPS = {
    name: LinearSegmentedColormap.from_list(name, SIGNED(np.linspace(*part, 21)))
    for name, part in {"mean": (0.5, 0.85), "sd": (0.5, 0.2), "probability": (0.3, 0.7)}.items()
}


def chance_of(model: GPClassifier) -> str:
    """Return the label for a classifier's probability."""
    return f"probability of {model.classes[1]}".replace("$", r"\$")


def contour(
    model: Model,
    columns: tuple[Column, Column] = (0, 1),
    ax: Axes | None = None,
    *,
    show: Literal["mean", "sd"] = "mean",
    at: Point = None,
    xlim: Limits | None = None,
    ylim: Limits | None = None,
    levels: ArrayLike | None = None,
    label: str | None = None,
    data: bool = True,
    colorbar: bool = True,
    points: int = 50,
) -> ContourSet:
    """Map the mean or sd of f over two inputs, with any others at `at` or at their medians.

    In place of its mean, a classifier shows its probability, with a line at one half. `levels` is a
    count, or a list to compare pictures or under a slider. The grid has `points` to a side.
    """
    require(model, Model, "mlai.GP(X, y, kernel)")
    ax, pair = current(ax), [inputs.position(model, column) for column in columns]
    if len(set(pair)) != 2 or show not in ("mean", "sd"):
        raise ValueError("Give two different columns, and show='mean' or show='sd'.")
    xlim = xlim or (inputs.span(model, pair[0]) if ax.get_autoscalex_on() else ax.get_xlim())
    ylim = ylim or (inputs.span(model, pair[1]) if ax.get_autoscaley_on() else ax.get_ylim())
    across, up = np.meshgrid(np.linspace(*xlim, points), np.linspace(*ylim, points))
    X = inputs.held(model, at, points**2, pair)
    X[:, pair] = np.column_stack([across.ravel(), up.ravel()])

    kind, usual = str(show), {"mean": "mean", "sd": "standard deviation"}[show]
    if show == "mean" and isinstance(model, GPClassifier):
        values, kind, usual = model.probability(X), "probability", chance_of(model)
        levels = np.linspace(0, 1, 11) if levels is None else levels
    else:
        mean, variance = model.predict(X)
        if show == "sd" and variance is None:
            raise ValueError(f"{type(model).__name__} has no variance. Use show='mean'.")
        values = mean if show == "mean" or variance is None else np.sqrt(variance)
    values = values.reshape(points, points)
    if levels is None or isinstance(levels, int):  # a count, as for matplotlib's own contours
        levels = MaxNLocator(levels or 12).tick_values(values.min(), values.max())
    steps = numbers(levels, "levels")
    filled = ax.contourf(across, up, values, steps, cmap=_RAMPS[kind], extend="both")
    if kind == "probability" and values.min() < 0.5 < values.max():
        ax.contour(across, up, values, [0.5], colors=INK, linewidths=1.5)
    if colorbar:
        layer = np.searchsorted(steps[1:-1], np.linspace(steps[0], steps[-1], 240))
        strip = (steps[layer] + steps[layer + 1]) / 2
        colour_bar(ax, filled, strip, (steps[0], steps[-1]), label or usual)
    if data:
        _points(model, pair, ax)
    ax.set(xlim=xlim, ylim=ylim)
    label_axes(ax, *(inputs.name(model, j) for j in pair))
    return filled


def _points(model: Model, pair: list[int], ax: Axes) -> None:
    X = model.X[:, pair]
    if isinstance(model, GPClassifier):
        size = 5.5 if len(X) > 100 else 8.5
        for i, (color, marker) in enumerate([(ORANGE, "s"), (BLUE, "o")]):
            x1, x2 = X[model.y[:, 0] == i].T
            look = {"marker": marker, "ms": size, "mec": "white", "mew": 0.6}
            marks.data(x1, x2, ax, color=color, label=str(model.classes[i]), **look)
    else:
        marks.data(X[:, 0], X[:, 1], ax)
    if isinstance(model, SparseGP):
        z1, z2 = model.Z[:, pair].T
        marks.data(z1, z2, ax, color=ORANGE, marker="^", markersize=7)


def relevance(model: Model, ax: Axes | None = None, *, color: ColorType = BLUE) -> Array:
    """Draw a bar for how much each input moves the prediction, and return the bars' lengths.

    Each is the standard deviation of the mean of f as that input alone ranges over its values in
    the data, estimated by shuffling it among 2,000 copies of the rows. It is in the units of y.
    """
    require(model, Model, "mlai.GP(X, y, kernel)")
    ax, rng, width = current(ax), np.random.default_rng(0), model.X.shape[1]
    X, others = (model.X[np.resize(rng.permutation(len(model.X)), 2000)] for _ in range(2))
    others, mean = rng.permutation(others), model.predict(X)[0]
    moved = (model.predict(np.where(np.arange(width) == j, others, X))[0] for j in range(width))
    sizes = np.array([np.sqrt(np.mean((each - mean) ** 2) / 2) for each in moved])
    ax.barh(range(width), sizes, 0.6, color=color)
    ax.set_yticks(range(width), [inputs.name(model, j) for j in range(width)])
    ax.set_ylim(width - 0.5, -0.5)
    label_axes(ax, "effect on the prediction (sd)", "")
    return sizes
