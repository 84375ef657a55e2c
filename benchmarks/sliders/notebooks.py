"""Time a frame, in Python, for every control in every notebook."""

import io
import time
from statistics import median

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np

from benchmarks.sliders.picture import draw
from mlai_lite import plot, widgets
from mlai_lite.course import sources
from tests.notebook_views import moves, views_of

STEPS = 15
LIMIT = 50  # milliseconds


def milliseconds(steps):
    """Return the time that each step of an iterator takes."""
    times, start = [], time.perf_counter()
    for _ in steps:
        times.append(1000 * (time.perf_counter() - start))
        start = time.perf_counter()
    return times


def new_figure(step):
    """Do what `interact` does at each step, on a retina screen."""
    figure, ax = plt.subplots()
    draw(ax, step)
    figure.savefig(io.BytesIO(), format="png", dpi=2 * figure.dpi, bbox_inches="tight")
    plt.close(figure)


def main():
    mpl.use("Agg")
    with plot.style():
        view = widgets.explore(draw, step=widgets.slider(0, 0, 100))
        ours = median(milliseconds(moves(view, "step", 101)))
        theirs = median(milliseconds(new_figure(step) for step in np.arange(0, 100, 5)))
    print("| A GP plot, in Python | ms a frame |\n|---|--:|")
    print(f"| `explore` | {ours:.1f} |\n| a new figure | {theirs:.1f} ({theirs / ours:.1f}×) |\n")

    print("| Notebook | Picture | Control | Median ms | Slowest ms |\n|---|---|---|--:|--:|")
    medians = []
    for source in sources.find():
        with views_of(source) as found:
            for title, view, _ in found:
                for name in view.controls:
                    times = milliseconds(moves(view, name, STEPS))
                    medians.append(median(times))
                    cells = source.stem[:2], title, name, f"{medians[-1]:.0f}", f"{max(times):.0f}"
                    print("|", " | ".join(cells), "|", flush=True)
    print(
        f"\n{len(medians)} controls. The middle one takes {median(medians):.0f} ms a frame and the "
        f"slowest {max(medians):.0f} ms; {sum(m > LIMIT for m in medians)} pass {LIMIT} ms.\n"
    )
