"""Drawing a fitted model along one input."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.typing import ColorType
from numpy.typing import ArrayLike
from scipy.special import expit

from mlai_lite import GP, GPClassifier, SparseGP
from mlai_lite._support.inputs import Array
from mlai_lite._support.model import Model
from mlai_lite.plot import inputs, maps, marks
from mlai_lite.plot.axes import Limits, current, label_axes, require
from mlai_lite.plot.inputs import Column, Point
from mlai_lite.plot.look import BLUE, COLORS, GREY, INK, ORANGE

Weights = ArrayLike | Callable[[Array], ArrayLike] | None


def model(
    model: Model,
    ax: Axes | None = None,
    *,
    xlim: Limits | None = None,
    data: bool = True,
    noise: bool = False,
    **options: Any,
) -> None:
    """Draw a model's mean, a band of two standard deviations of f about it, and its data.

    `noise=True` adds a paler band for y. Rows with their own weights or error bars get bars of two
    standard deviations instead. LM and LML have no band. A classifier shows its probability, and a
    sparse GP its Z.

    The curve spans `xlim`: by default the limits set on the axes, or else a little more than the
    data. Other keywords, such as `color`, `label`, `band`, `s` and `points`, go to `slice`.
    """
    require(model, Model, "mlai.GP(X, y, kernel)")
    ax = current(ax)
    if isinstance(model, GPClassifier) and model.X.shape[1] == 2:
        maps.contour(model, ax=ax, xlim=xlim, data=data)
        return
    if model.X.shape[1] != 1:
        raise ValueError(
            f"plot.model draws a model with one input, but this has {model.X.shape[1]}. "
            "Use plot.slice(model, column) or plot.contour(model, columns)."
        )
    variance = _own_noise(model)
    slice(model, 0, ax, xlim=xlim, data=False, noise=noise and variance is None, **options)
    if isinstance(model, SparseGP):
        marks.rug(model.Z[:, 0], ax, color=ORANGE, marker="^", markersize=9)
    if data:
        if variance is not None:
            low, high = _two_sd(model.y, variance)
            ax.vlines(model.X, low, high, INK, alpha=0.45, linewidth=1.2)
        marks.data(model.X, model.y, ax)


def slice(
    model: Model,
    column: Column = 0,
    ax: Axes | None = None,
    *,
    at: Point = None,
    xlim: Limits | None = None,
    color: ColorType = BLUE,
    data: bool = True,
    band: bool = True,
    noise: bool = False,
    s: Weights = None,
    points: int = 200,
    **options: Any,
) -> None:
    """Draw a model as one input varies, with the others held at `at`, or else at their medians.

    The data do not lie in the slice, so they are shown only as ticks along the axis. The curve has
    `points` points, and other keywords go to it. `band` is for f and `noise` for y, as in `model`.
    If the rows have their own weights or error bars, the band for y needs the new rows' weights
    `s`: a number, or a function of x.
    """
    require(model, Model, "mlai.GP(X, y, kernel)")
    ax, j, color = current(ax), inputs.position(model, column), options.pop("c", color)
    X = inputs.line(model, j, ax, xlim, points, at)
    x, (mean, variance) = X[:, j], model.predict(X)
    if isinstance(model, GPClassifier):
        if band:
            marks.shade(x, expit(_two_sd(mean, variance)), ax, color)
        ax.plot(x, model.probability(X), color=color, **options)
        label_axes(ax, inputs.name(model, j), maps.chance_of(model))
    else:
        if variance is not None and (noise or s is not None):
            of_y = model.predict(X, noise=True, s=s(X) if callable(s) else s)
            marks.shade(x, _two_sd(*of_y), ax, color, alpha=0.12)
        if variance is not None and band:
            marks.shade(x, _two_sd(mean, variance), ax, color)
        ax.plot(x, mean, color=color, **options)
        label_axes(ax, inputs.name(model, j), "y")
    if data:
        marks.rug(model.X[:, j], ax, color=GREY, marker="|", markersize=10)


def components(
    model: GP,
    axes: Sequence[Axes] | None = None,
    *,
    xlim: Limits | None = None,
    points: int = 400,
) -> list[Axes]:
    """Draw each term of a GP's sum of kernels, ± 2 sd, on its own axes, and return those.

    A term is drawn against the first input that it acts on, with any others at their medians.
    Without `axes`, this makes a new figure.
    """
    require(model, GP, "mlai.GP(X, y, kernel + other_kernel)")
    terms, one_input = model.kernel.terms, model.X.shape[1] == 1
    panels = list(np.ravel(_panels(len(terms), one_input) if axes is None else np.array(axes)))
    if len(panels) != len(terms):
        raise ValueError(
            f"The kernel has {len(terms)} terms. Give as many axes, not {len(panels)}."
        )
    labels = {id(owner): label for label, _, owner in model.kernel._named().values()}
    for i, (term, ax) in enumerate(zip(terms, panels, strict=True)):
        acts_on = [c for leaf in term.leaves() for c in leaf.active_dims or ()]
        j = inputs.position(model, acts_on[0] if acts_on else 0)
        seen = None if one_input else (model.X[:, j].min(), model.X[:, j].max())
        X = inputs.line(model, j, ax, xlim or seen, points, at=None)
        mean, variance = model.components(X)[i]
        color = COLORS[i % len(COLORS)]
        marks.shade(X[:, j], _two_sd(mean, variance), ax, color)
        ax.plot(X[:, j], mean, color=color, linewidth=1.8)
        if not ax.get_title():
            ax.set_title(" × ".join(labels[id(leaf)] for leaf in term.leaves()))
        if not one_input or ax is panels[-1]:
            label_axes(ax, inputs.name(model, j), "")
    return panels


def _panels(count: int, stacked: bool) -> Any:
    import matplotlib.pyplot as plt

    if stacked:
        return plt.subplots(count, figsize=(10, 2.4 * count), sharex=True, layout="constrained")[1]
    rows, across = -(-count // 3), min(count, 3)
    figure = plt.figure(figsize=(12, 3.8 * rows), layout="constrained")
    for i in range(count):
        figure.add_subplot(rows, across, i + 1, sharey=figure.axes[0] if i else None)
    return figure.axes


def _two_sd(mean: Array, variance: Any) -> Array:
    """Return a band's lower and upper edges, as two rows."""
    return np.hstack([mean - 2 * np.sqrt(variance), mean + 2 * np.sqrt(variance)]).T


def _own_noise(model: Model) -> Array | None:
    """Return each row's noise variance, if the user gave the rows weights or error bars."""
    given = vars(model)
    if "sigma2" not in given or (given.get("s") is None and np.ndim(given["sigma2"]) == 0):
        return None
    weights = np.where(model.s > 0, model.s, np.nan)  # a row of no weight gets no bar
    return np.reshape(getattr(model, "sigma2"), (-1, 1)) / weights  # noqa: B009
