"""Pictures of models and kernels in one look, and their export for slides.

Importing this changes no matplotlib setting: `use_style()` opts in. Every helper draws on `ax`,
which defaults to the current axes.
"""

from mlai_lite.plot.animation import write_gif
from mlai_lite.plot.export import render, write_figure, write_frames
from mlai_lite.plot.look import (
    BLUE,
    COLORS,
    DARK_PAPER,
    GOLD,
    GREEN,
    GREY,
    INK,
    LIGHT_INK,
    ORANGE,
    PAPER,
    PINK,
    SKY,
    STYLE,
    big_figsize,
    big_wide_figsize,
    style,
    use_style,
)
from mlai_lite.plot.marks import covariance, data, gpplot, olympic_axes, samples, weights
from mlai_lite.plot.models import basis, kernel, model

__all__ = [
    "BLUE",
    "COLORS",
    "DARK_PAPER",
    "GOLD",
    "GREEN",
    "GREY",
    "INK",
    "LIGHT_INK",
    "ORANGE",
    "PAPER",
    "PINK",
    "SKY",
    "STYLE",
    "basis",
    "big_figsize",
    "big_wide_figsize",
    "covariance",
    "data",
    "gpplot",
    "kernel",
    "model",
    "olympic_axes",
    "render",
    "samples",
    "style",
    "use_style",
    "weights",
    "write_figure",
    "write_frames",
    "write_gif",
]
