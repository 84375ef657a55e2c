"""The course's colours, sizes and matplotlib style."""

from contextlib import AbstractContextManager
from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.colors import LinearSegmentedColormap

# After Okabe and Ito's colour-blind-safe hues: a lighter blue for dark slides, and a redder pink.
BLUE = "#0b78bd"
ORANGE = "#d55e00"
GREEN = "#009e73"
PINK = "#d9739a"
GOLD = "#e69f00"
SKY = "#56b4e9"
GREY = "#858b93"
COLORS = (BLUE, ORANGE, GREEN, PINK, GOLD, SKY)

INK, PAPER = "#22272e", "#ffffff"
LIGHT_INK, DARK_PAPER = "#e8eaed", "#16191d"

# White is zero, so that "uncorrelated" looks the same in every covariance image.
SIGNED = LinearSegmentedColormap.from_list(
    "signed", ["#6b2c00", ORANGE, "#f5bd8a", PAPER, "#9ccdee", BLUE, "#08335c"], N=255
)

big_figsize = (6.5, 6.0)
big_wide_figsize = (10.0, 5.0)

STYLE: dict[Any, Any] = {
    "figure.figsize": big_wide_figsize,
    "figure.dpi": 80,
    "figure.facecolor": PAPER,
    "figure.titlesize": 18,
    "figure.labelsize": 17,
    "figure.subplot.left": 0.12,
    "figure.subplot.right": 0.88,
    "figure.subplot.bottom": 0.16,
    "figure.subplot.top": 0.89,
    "figure.subplot.wspace": 0.35,
    "figure.subplot.hspace": 0.5,
    "figure.constrained_layout.wspace": 0.06,
    "figure.constrained_layout.hspace": 0.06,
    "font.family": "DejaVu Sans",  # comes with matplotlib, so every machine draws the same
    "font.size": 15,
    "text.color": INK,
    "text.usetex": False,
    "axes.facecolor": PAPER,
    "axes.edgecolor": INK,
    "axes.labelcolor": INK,
    "axes.labelsize": 17,
    "axes.labelpad": 6,
    "axes.titlesize": 17,
    "axes.titlepad": 10,
    "axes.linewidth": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.prop_cycle": cycler(color=COLORS),
    "xtick.color": INK,
    "ytick.color": INK,
    "xtick.labelsize": 15,
    "ytick.labelsize": 15,
    "xtick.major.size": 5,
    "ytick.major.size": 5,
    "xtick.major.width": 1.0,
    "ytick.major.width": 1.0,
    "grid.color": GREY,
    "grid.alpha": 0.25,
    "lines.linewidth": 2.5,
    "lines.markersize": 8,
    "lines.solid_capstyle": "round",
    "legend.frameon": False,
    "legend.fontsize": 15,
    "legend.handlelength": 1.5,
    "legend.labelspacing": 0.35,
    "image.cmap": "viridis",
}


def use_style() -> None:
    """Give every later figure the course's look."""
    mpl.rcParams.update(STYLE)


def style() -> AbstractContextManager[None]:
    """Give the course's look to the figures made in a `with` block, and to no others."""
    return mpl.rc_context(STYLE)
