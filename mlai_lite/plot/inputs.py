"""Choosing among a model's inputs: which to vary, over what range, and where to hold the rest."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from mlai_lite._support.inputs import Array
from mlai_lite._support.model import Model
from mlai_lite.plot.axes import Limits, grid, numbers

Column = Hashable
Point = Mapping[Any, float] | ArrayLike | None


def position(model: Model, column: Column) -> int:
    """Return the position of an input that is given by name or by position."""
    names, width = model.columns or [], model.X.shape[1]
    if column in names:
        return names.index(column)
    if isinstance(column, int | np.integer) and -width <= column < width:
        return int(column % width)
    raise ValueError(f"The model has no input {column!r}. It has {names or list(range(width))}.")


def name(model: Model, j: int) -> str:
    """Return an input's label, in which a $ is money and not mathematics."""
    if model.columns:
        return str(model.columns[j]).replace("$", r"\$")
    subscript = str(j + 1).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))
    return f"x{subscript}" if model.X.shape[1] > 1 else "x"


def span(model: Model, j: int) -> Limits:
    """Return a little more than the range of an input."""
    low, high = float(model.X[:, j].min()), float(model.X[:, j].max())
    margin = 0.1 * (high - low) or 0.1 * abs(low) or 1.0
    return low - margin, high + margin


def held(model: Model, at: Any, rows: int, varied: list[int]) -> Array:
    """Return copies of one point: `at`, with medians for any inputs that it leaves out."""
    point = np.median(model.X, axis=0)
    if hasattr(at, "items"):  # a dict, or a row of a table
        for column, value in at.items():
            if np.size(value) != 1:
                raise ValueError(f"at has {np.size(value)} values for {column!r}. Give just one.")
            point[position(model, column)] = numbers(value, "at").item()
    elif at is not None:
        if np.size(at) != len(point):
            raise ValueError(f"at needs a value for each of {len(point)} inputs, or to be a dict.")
        point = numbers(at, "at").ravel()
    if not np.isfinite(np.delete(point, varied)).all():
        raise ValueError(f"at is {point}. Give finite values, or leave an input out of a dict.")
    return np.tile(point, (rows, 1))


def line(model: Model, j: int, ax: Axes, xlim: Limits | None, points: int, at: Point) -> Array:
    """Return inputs that run along column j, across the axes."""
    X = held(model, at, points, [j])
    X[:, j] = grid(ax, xlim, span(model, j), points)[:, 0]
    return X
