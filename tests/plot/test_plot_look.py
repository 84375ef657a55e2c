"""The style is opt-in, and its colours can be told apart."""

import itertools
import subprocess
import sys

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.colors import to_rgb

from mlai_lite import plot


def linear_rgb(colour):
    rgb = np.array(to_rgb(colour))
    return np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)


def test_importing_changes_no_setting_and_needs_no_pyplot():
    code = (
        "import sys, matplotlib as mpl; before = dict(dict.items(mpl.rcParams));"
        "import mlai_lite.plot; assert dict(dict.items(mpl.rcParams)) == before;"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_style_lasts_for_a_block_or_for_good():
    with mpl.rc_context({"font.size": 9}):
        with plot.style():
            assert mpl.rcParams["font.size"] >= 14
        assert mpl.rcParams["font.size"] == 9
        plot.use_style()
        assert mpl.rcParams["font.size"] >= 14


@pytest.mark.parametrize("paper", [plot.PAPER, plot.DARK_PAPER])
def test_colours_stand_out_from_light_and_dark_paper(paper):
    def contrast(colour):
        light = [linear_rgb(c) @ [0.2126, 0.7152, 0.0722] + 0.05 for c in (colour, paper)]
        return max(light) / min(light)

    assert min(map(contrast, [*plot.COLORS[:4], plot.GREY])) > 3
    assert min(map(contrast, plot.COLORS)) > 2.2


@pytest.mark.parametrize("red", [0.11238, 0.29275], ids=["protanopia", "deuteranopia"])
def test_colours_differ_without_red_green_vision(red):
    # Red and green collapse into one channel (Viénot, Brettel and Mollon's projection).
    seen = [(linear_rgb(c) @ [[red, 0], [1 - red, 0], [0, 1]]) ** (1 / 2.2) for c in plot.COLORS]
    assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(seen, 2)) > 0.15
