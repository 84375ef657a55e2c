"""Sliders and pictures that you can touch.

Write an ordinary matplotlib function, and hand it to `explore` with one control for each argument:

    def draw(ax, lengthscale, seed):
        ...

    widgets.explore(draw, lengthscale=widgets.slider(20, 1, 200, log=True), seed=widgets.seed())
"""

from mlai_lite.widgets.controls import Sweep, choice, seed, slider, toggle
from mlai_lite.widgets.flipbook import display_plots
from mlai_lite.widgets.pointers import points, position
from mlai_lite.widgets.view import View, explore

__all__ = [
    "Sweep",
    "View",
    "choice",
    "display_plots",
    "explore",
    "points",
    "position",
    "seed",
    "slider",
    "toggle",
]
