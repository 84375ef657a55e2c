"""A quick frame must be the picture that matplotlib would draw from nothing."""

import base64
import gc
import io
import time

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from pictures import PICTURES, wave, x
from PIL import Image
from scipy.ndimage import uniform_filter

from mlai_lite import plot, widgets
from mlai_lite.widgets.drawing import Drawing
from mlai_lite.widgets.frames.canvas import Canvas
from mlai_lite.widgets.frames.svg import IMAGE_DPI
from mlai_lite.widgets.still import data_url

pytestmark = pytest.mark.filterwarnings("ignore:The figure layout has changed")


@pytest.fixture(autouse=True)
def course_style():
    with plot.style():
        yield


def drawing_of(name):
    draw, panels = PICTURES[name]
    return Drawing(draw, (1, panels) if isinstance(panels, int) else panels, (10, 5))


def frame(canvas, t):
    with canvas.frame({"t": t}) as svg:
        return svg


def full_redraw(drawing, t, laid_out):
    """Return matplotlib's own SVG of a new figure, with its axes where the frame has them."""
    figure = drawing.figure({"t": t})
    figure.set_layout_engine("none")
    for ax, twin in zip(figure.axes, laid_out.axes, strict=True):
        ax._set_position(twin.get_position(original=True))
    for text, twin in zip(figure.texts, laid_out.texts, strict=True):
        text.set_position(twin.get_position())
    svg = io.StringIO()
    figure.savefig(svg, format="svg", dpi=IMAGE_DPI)
    return figure, svg.getvalue()


@pytest.fixture(scope="module")
def difference(browser):
    """Return a function that gives the largest local difference between two SVGs, out of 255."""
    page = browser.new_page()
    rasterise = """async (url) => {
        const image = Object.assign(new Image(), {src: url});
        await image.decode();
        const canvas = Object.assign(document.createElement("canvas"), {width: 720, height: 360});
        canvas.getContext("2d").drawImage(image, 0, 0, 720, 360);
        return canvas.toDataURL().split(",")[1];
    }"""

    def pixels(svg):
        png = base64.b64decode(page.evaluate(rasterise, data_url("image/svg+xml", svg.encode())))
        return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), dtype=float)

    yield lambda a, b: uniform_filter(np.abs(pixels(a) - pixels(b)), (2, 2, 1)).max()
    page.close()


@pytest.mark.browser
@pytest.mark.parametrize("name", PICTURES)
def test_a_frame_looks_like_a_full_redraw(name, difference):
    drawing = drawing_of(name)
    canvas = Canvas(drawing)
    first = frame(canvas, 0.0)
    for t in (1.0, 0.4):
        with canvas.frame({"t": t}) as quick:
            _, full = full_redraw(drawing, t, canvas.figure)
        assert difference(quick, full) < 30
    assert difference(first, full) > 60, "the comparison should tell different frames apart"


@pytest.mark.parametrize("name", PICTURES)
def test_a_frame_does_not_depend_on_the_frames_before(name):
    canvas = Canvas(drawing_of(name))
    first = frame(canvas, 0.0)
    frame(canvas, 1.0)
    assert frame(canvas, 0.6) == frame(Canvas(drawing_of(name)), 0.6)
    assert frame(canvas, 0.0) == first


@pytest.mark.parametrize(
    "name",
    ["free_limits", "twin_axes", "image_and_colour_bar", "course_helpers", "annotations"],
)
def test_nothing_is_clipped_and_panels_do_not_collide(name):
    drawing = drawing_of(name)
    canvas = Canvas(drawing)
    frame(canvas, 0.0)
    with canvas.frame({"t": 0.7}):
        figure, _ = full_redraw(drawing, 0.7, canvas.figure)
    boxes = [ax.get_tightbbox(for_layout_only=True) for ax in figure.axes]
    assert all(figure.bbox.count_contains(box.get_points()) == 2 for box in boxes)
    if drawing.shape == (1, 2):
        assert boxes[0].x1 < boxes[1].x0


def test_a_panel_holds_still_while_its_tick_labels_change():
    canvas = Canvas(Drawing(lambda ax, t: ax.plot(x, t * wave(0)), (1, 1), (10, 5)))
    places = set()
    for t in (0.5, 1, 3, 20, 100):
        with canvas.frame({"t": t}):
            places.add(canvas.panels[0].bbox.bounds)
    assert len(places) == 1


def test_a_view_keeps_the_style_that_it_was_made_in():
    view = widgets.explore(lambda ax, t: ax.plot(x, wave(t)), t=widgets.slider(0.0, 0, 1))
    before = view.frame
    with mpl.rc_context({"lines.linewidth": 9, "xtick.color": "red"}):
        view.set(t=0.0)
        assert mpl.rcParams["lines.linewidth"] == 9
    assert view.frame == before


def band(ax, t):
    plot.gpplot(x, wave(t), wave(t) - 1, wave(t) + 1, ax)
    plot.data(x[::3], wave(0)[::3], ax)
    ax.set(xlim=(0, 11), ylim=(-3, 3), xlabel="x", ylabel="f")


def test_a_frame_costs_a_tenth_of_a_new_figure():
    view = widgets.explore(band, t=widgets.slider(0.0, 0, 1))

    def least_time(action, repeats):
        times = []
        for t in np.linspace(0, 1, repeats):
            start = time.process_time()
            action(t)
            times.append(time.process_time() - start)
        return min(times)

    def new_figure(t):  # As the inline backend makes one for a retina screen.
        figure, ax = plt.subplots()
        band(ax, t)
        figure.savefig(io.BytesIO(), format="png", dpi=2 * figure.dpi, bbox_inches="tight")
        plt.close(figure)

    assert least_time(lambda t: view.set(t=t), 30) < least_time(new_figure, 4) / 10


def test_frames_leave_nothing_behind():
    canvas = Canvas(drawing_of("twin_axes"))

    def objects_after(frames):
        for _ in range(frames):
            frame(canvas, 0.5)
        gc.collect()
        return len(gc.get_objects())

    before = objects_after(3)
    assert objects_after(20) - before < 100
    assert gc.isenabled()
