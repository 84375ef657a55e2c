"""A view at rest is the picture of a new figure, and a draft is all but that."""

import base64
import gc
import io
import pickle

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.axis import Axis
from pictures import PICTURES, TOUCHES, wave, x
from PIL import Image
from scipy.ndimage import uniform_filter

from mlai_lite import plot, widgets
from mlai_lite.widgets import frames
from mlai_lite.widgets.still import SVG, data_url

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

SIZE = (8, 4)
ALIKE = 45  # Out of 255. Smoothing the edges of the same shapes in two ways stays below this.


@pytest.fixture(autouse=True, scope="module")
def course_style():
    with plot.style():
        yield


def view_of(draw, panels=1, t=0.0):
    return widgets.explore(draw, panels=panels, figsize=SIZE, t=widgets.slider(t, 0, 1))


def fresh(draw, panels, t):
    """Return the SVG that pyplot alone makes."""
    shape = (1, panels) if isinstance(panels, int) else panels
    figure, ax = plt.subplots(*shape, figsize=SIZE, layout="constrained")
    draw(ax, t)
    svg = io.StringIO()
    figure.savefig(svg, format="svg", dpi=120)
    plt.close(figure)
    return svg.getvalue()


def is_draft(svg):
    return not svg.startswith("<?xml")


@pytest.fixture(scope="module")
def difference(browser):
    """Return a function that gives the largest local difference between two SVGs, out of 255."""
    page = browser.new_page()
    rasterise = """async (url) => {
        const image = Object.assign(new Image(), {src: url});
        await image.decode();
        const canvas = Object.assign(document.createElement("canvas"), {width: 576, height: 288});
        canvas.getContext("2d").drawImage(image, 0, 0, 576, 288);
        return canvas.toDataURL().split(",")[1];
    }"""

    def pixels(svg):
        png = base64.b64decode(page.evaluate(rasterise, data_url(SVG, svg.encode())))
        return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), dtype=float)

    yield lambda a, b: uniform_filter(np.abs(pixels(a) - pixels(b)), (2, 2, 1)).max()
    page.close()


def rest(view):
    """Do what the browser does when no new frame has come for a while."""
    view.picture._handle_custom_msg({"type": "rest", "number": view.picture.number}, [])


fractions = st.integers(0, 20).map(lambda n: n / 20)


@pytest.mark.browser
@settings(max_examples=20)
@given(
    touches=st.dictionaries(st.sampled_from(list(TOUCHES)), fractions, min_size=3, max_size=7),
    moves=st.lists(st.tuples(fractions, st.booleans()), min_size=2, max_size=4, unique=True),
)
def test_a_view_at_rest_is_a_new_figure_whatever_came_before(difference, touches, moves):
    def draw(ax, t):
        ax.plot(x, 2 + (1 + 2 * t) * wave(t) / 2, label="wave")
        for name, threshold in touches.items():
            if t >= threshold:
                TOUCHES[name](ax, t)

    view = view_of(draw, t=0.5)
    for t, pause in moves:
        view.controls["t"].value = t
        if pause:
            rest(view)
    rest(view)
    assert view.picture.error == ""
    assert difference(view.picture.svg, fresh(draw, 1, t)) < 2
    assert view.frame == view.picture.svg


@pytest.mark.browser
@pytest.mark.parametrize("name", PICTURES)
def test_a_draft_and_the_frame_look_like_a_new_figure(name, difference):
    draw, panels = PICTURES[name]
    view = view_of(draw, panels, t=1.0)
    first, new = view.frame, fresh(draw, panels, 0.4)
    assert difference(first, new) > 2 * ALIKE, "different frames should be told apart"
    view.set(t=0.4)
    assert difference(view.frame, new) < 2
    view.set(t=0.4)
    assert is_draft(view.picture.svg)
    assert difference(view.picture.svg, new) < ALIKE


@pytest.mark.browser
def test_with_fixed_limits_nothing_moves_when_the_slider_rests(difference):
    view = view_of(*PICTURES["band_legend_and_title"])
    view.set(t=0.7)
    draft = view.picture.svg
    assert is_draft(draft)
    assert difference(draft, view.frame) < ALIKE


def ellipse(ax, t):
    ax.plot(np.cos(x), (1 + 2 * t) * np.sin(x))
    ax.axis("equal")


def test_equal_axes_are_ticked_for_the_present_frame():
    view = view_of(ellipse)
    assert "<!-- −4 -->" not in view.frame
    view.set(t=1)
    assert "<!-- −6 -->" in view.frame


def titled(ax, t):
    print("drawn")
    ax.plot(x, wave(t), "o-")
    ax.set(xlim=(0, 11), ylim=(-2, 2), title=f"t = {t}")


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        (pickle, "loads"),
        (pickle, "dumps"),
        (Axis, "get_label_text"),
        (frames, "MixedModeRenderer"),
        (frames._Renderer, "_measure"),
    ],
)
@pytest.mark.parametrize("when", ["before", "after"])
def test_whatever_breaks_a_draft_leaves_exact_frames(monkeypatch, owner, name, when):
    view = view_of(titled) if when == "after" and name != "dumps" else None
    monkeypatch.setattr(owner, name, None)
    view = view or view_of(titled)
    view.set(t=1)
    assert "<!-- t = 1.0 -->" in view.picture.svg
    assert (view.picture.error, view.picture.printed) == ("", "drawn\n")


def test_drafts_survive_a_change_to_a_private_method_of_matplotlib(monkeypatch):
    update, draw = Axis._update_ticks, Axis.draw

    def draw_with_the_new_keyword(axis, renderer):
        axis._update_ticks(new=True)
        draw(axis, renderer)

    monkeypatch.setattr(Axis, "_update_ticks", lambda axis, *, new=False: update(axis))
    monkeypatch.setattr(Axis, "draw", draw_with_the_new_keyword)
    view = view_of(titled)
    view.set(t=1)
    assert is_draft(view.picture.svg)


@pytest.mark.parametrize(
    ("draw", "changed"),
    [
        (titled, []),
        (lambda ax, t: ax.set_ylim(0, 1 + t), ["y"]),
        (lambda ax, t: ax.grid(t > 0.95, axis="x"), ["x"]),
        (ellipse, ["x", "y"]),
    ],
)
def test_a_draft_draws_just_the_axes_that_have_changed(monkeypatch, draw, changed):
    view, drawn = view_of(draw, t=0.9), []
    draw_axis = Axis.draw

    def note_and_draw(axis, renderer):
        drawn.extend(axis.axis_name * axis.get_visible())
        draw_axis(axis, renderer)

    monkeypatch.setattr(Axis, "draw", note_and_draw)
    view.set(t=0.96)
    assert is_draft(view.picture.svg)
    assert drawn == changed


def test_an_axis_that_comes_back_is_not_drawn_again_until_it_is_forgotten(monkeypatch):
    monkeypatch.setattr(frames, "MOST_KEPT", 3)
    view, drawn = view_of(lambda ax, t: ax.set(xlim=(0, 1 + t), ylim=(0, 1))), []
    svg_of = frames._svg_of
    monkeypatch.setattr(frames, "_svg_of", lambda *given: drawn.append(given[0]) or svg_of(*given))
    counts = []
    for t in (1, 0, 1, 0.5, 0):
        drawn.clear()
        view.set(t=t)
        counts.append(sum(isinstance(artist, Axis) for artist in drawn))
    assert counts == [1, 0, 0, 1, 1]


def test_a_rest_that_a_later_move_has_overtaken_is_ignored():
    view = view_of(titled)
    view.set(t=0.5)
    late = {"type": "rest", "number": view.picture.number}
    view.set(t=1)
    view.picture._handle_custom_msg(late, [])
    assert is_draft(view.picture.svg)
    rest(view)
    assert not is_draft(view.picture.svg)


def test_a_view_keeps_the_style_that_it_was_made_in():
    view = view_of(titled)
    before = view.frame
    with mpl.rc_context({"lines.linewidth": 9, "xtick.color": "red"}):
        view.set(t=0.0)
        assert view.frame == before
        assert mpl.rcParams["lines.linewidth"] == 9
    with mpl.rc_context({"savefig.bbox": "tight", "savefig.transparent": True}):
        assert view_of(titled).frame == before


def test_drafts_leave_nothing_behind():
    view = view_of(lambda ax, t: plot.weights(x, 1 + wave(0), ax))

    def objects_after(drafts):
        for _ in range(drafts):
            view.set(t=0.5)
        gc.collect()
        return len(gc.get_objects())

    before = objects_after(3)
    assert objects_after(20) - before < 100
    assert gc.isenabled()
