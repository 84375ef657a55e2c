"""The static slider: which frames are drawn ahead, and how a page shows them."""

import io
import itertools
import math

import numpy as np
import pytest
from PIL import Image
from resvg_py import svg_to_bytes

from mlai_lite import plot, widgets
from mlai_lite.course.figures import grid, static_view
from mlai_lite.course.figures.camera import Camera


def view_of(draw=lambda ax, **values: ax.axis("off"), **controls):
    with plot.style():
        return widgets.explore(draw, figsize=(4, 2), **controls)


def film(view):
    return Camera(view).together([])


@pytest.fixture
def open_page(browser, tmp_path):
    page = browser.new_page(viewport={"width": 390, "height": 700})

    def open_page(recorded, above=""):
        (tmp_path / "frames.js").write_bytes(static_view.frames_file(recorded))
        (tmp_path / "page.html").write_text(
            f'<!doctype html><meta charset="utf-8"><link rel="stylesheet" '
            f'href="{static_view.STYLE.as_uri()}"><script src="{static_view.SCRIPT.as_uri()}">'
            '</script><body style="color-scheme: light dark">'
            + above
            + static_view.html(recorded, "A <picture>", "frames.js"),
            encoding="utf-8",
        )
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield open_page
    page.close()


def pixels(page):
    png = page.locator(".view-frame").screenshot()
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)


def test_a_slider_of_whole_numbers_keeps_every_one():
    assert grid.axes(view_of(races=widgets.slider(1, 0, 30)))["races"].values == list(range(31))


@pytest.mark.parametrize(
    ("start", "low", "high", "options"),
    [
        (0.9, -0.98, 0.98, {"step": 0.02}),
        (2.0, 1, 5, {"step": 1.0}),
        (8, 1, 1000, {"log": True}),
        (1e-8, 1e-9, 10, {"log": True}),
    ],
)
def test_a_stop_is_just_what_its_readout_says(start, low, high, options):
    stops = grid.axes(view_of(a=widgets.slider(start, low, high, **options)))["a"]
    assert stops.values == pytest.approx([float(text) for text in stops.readouts], rel=1e-9)
    assert stops.values == sorted(set(stops.values))
    assert [stops.values[i] for i in (0, stops.start, -1)] == pytest.approx([low, start, high])


def test_a_coarser_grid_keeps_every_option_and_favours_the_main_slider():
    sliders = {name: widgets.slider(0.3, 0.0, 1.0) for name in "ab"}
    view = view_of(**sliders, menu=widgets.choice("wxyz"), seed=widgets.seed())
    axes = grid.axes(view)
    kept = grid.coarsened(axes, 400, ["b"])
    for name, stops in kept.items():
        assert stops == sorted({0, axes[name].start, len(axes[name].values) - 1, *stops})
    counts = {name: len(stops) for name, stops in kept.items()}
    assert 300 < math.prod(counts.values()) <= 400
    assert counts["menu"] == 4
    assert counts["b"] > 2 * counts["a"] >= 6
    assert counts["seed"] >= 2


def test_a_view_that_needs_a_click_is_a_still_and_says_so():
    html = static_view.html(film(view_of(at=widgets.position(0.5, 0.5))), "", "frames.js")
    assert "A still picture" in html
    assert "<svg" in html
    assert "frames.js" not in html
    assert "click or drag" in static_view.html(
        film(view_of(at=widgets.points(), on=widgets.toggle())), "", "frames.js"
    )


@pytest.mark.browser
def test_every_combination_shows_its_own_picture_by_keyboard(open_page):
    def draw(ax, red, green, blue, seed):
        ax.set_facecolor((red / 2, green, 0.2 + 0.6 * blue))
        ax.set(xticks=[], yticks=[])
        print(f"<seed {seed}>")

    view = view_of(
        draw,
        red=widgets.slider(1, 0, 2),
        green=widgets.choice({"<none>": 0.0, "all": 1.0}),
        blue=widgets.toggle(),
        seed=widgets.seed(5),
    )
    page = open_page(film(view))
    page.wait_for_selector("fieldset:enabled")
    slider = page.get_by_role("slider", name="red")
    for step, (red, green, blue) in enumerate(itertools.product([0, 2], [0, 1], [True, False])):
        slider.press("End" if red else "Home")
        page.get_by_role("combobox", name="green").press("End" if green else "Home")
        page.get_by_role("checkbox", name="blue").press("Space")
        assert page.inner_text("pre") == f"<seed {5 + step % 6}>"
        assert (
            slider.get_attribute("aria-valuetext") == page.inner_text(".view-readout") == str(red)
        )
        expected = [127.5 * red, 255 * green, 51 + 153 * blue]
        assert pixels(page)[60, 187] == pytest.approx(expected, abs=1)
        page.get_by_role("button", name="New samples").press("Enter")
    assert page.get_by_role("img", name="A <picture>").count() == 1
    assert page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.mark.browser
def test_each_frame_looks_like_a_new_figure_even_where_a_draft_would_not(open_page):
    def draw(ax, n):
        x = np.linspace(0, 10, 400)
        ax.fill_between(x, np.sin(n * x), 3 * np.sin(x), alpha=0.3, hatch="/" * (n == 3))
        ax.plot(x, np.sin(n * x))
        ax.set(xticks=[2, 5, 8], ylim=(-2, 2), title=f"n = {n}")
        ax.get_xticklabels()[n % 3].set_color("red")

    def blurred(image):
        return np.asarray(image.convert("RGB").resize((94, 47), Image.BOX)).astype(int)

    view = view_of(draw, n=widgets.slider(0, 0, 4))
    page = open_page(film(view))
    page.add_style_tag(content="body { margin: 0; width: 376px } fieldset { order: 1 }")
    for n in range(5):
        page.evaluate("n => document.querySelector('static-view').show([n])", n)
        seen = Image.open(io.BytesIO(page.locator(".view-frame").screenshot()))
        view.set(n=n)
        exact = Image.open(io.BytesIO(bytes(svg_to_bytes(view.frame, width=376, dpi=96))))
        assert np.abs(blurred(seen) - blurred(exact)).max() < 48, n


@pytest.mark.browser
def test_a_move_leaves_in_place_what_has_not_changed(open_page):
    def draw(ax, n):
        ax.plot([0, 1], [0, n], "o-")
        ax.set(xticks=[0], yticks=[], ylim=(0, 2), title="ab" * n)

    page = open_page(film(view_of(draw, n=widgets.slider(0, 0, 2))))
    page.wait_for_selector("fieldset:enabled")
    page.press("input", "ArrowRight")
    ground, before = page.query_selector("svg g path"), pixels(page)
    tags = page.inner_html("svg").split()
    page.press("input", "ArrowRight")
    assert np.abs(pixels(page) - before).max() > 128
    page.press("input", "ArrowLeft")
    assert page.inner_html("svg").split() == tags
    assert np.abs(pixels(page) - before).max() < 48  # a part painted alone is smoothed afresh
    assert ground.evaluate("element => element.isConnected")


@pytest.mark.browser
def test_where_draw_fails_the_error_takes_the_pictures_place(open_page):
    page = open_page(film(view_of(lambda ax, n: ax.plot([1 / n]), n=widgets.slider(1, 0, 1))))
    page.wait_for_selector("fieldset:enabled")
    page.press("input", "Home")
    assert page.inner_text("pre").startswith("ZeroDivisionError")
    assert page.locator("svg").count() == 0


@pytest.mark.browser
def test_frames_load_when_near_and_the_controls_wait_for_them(open_page, tmp_path):
    recorded = film(view_of(on=widgets.toggle()))
    page = open_page(recorded, above='<div style="height: 3000px"></div>')
    page.screenshot()  # so that a frame has been drawn, and the page knows what is near
    assert page.is_disabled("input")
    assert page.locator("svg").count() == 1
    (tmp_path / "frames.js").unlink()
    page.locator("static-view").scroll_into_view_if_needed()
    page.get_by_text("could not be loaded").wait_for()
    assert page.is_disabled("input")


@pytest.mark.browser
def test_ink_turns_light_in_the_dark_unless_it_lies_on_an_image(open_page):
    def draw(axes, on):
        axes[1].imshow([[1.0]], cmap="gray", vmin=0, vmax=1, aspect="auto")
        for ax in axes:
            ax.plot([0], [0], "s", color=plot.INK, markersize=40)
            ax.set(xticks=[], yticks=[])

    page = open_page(film(view_of(draw, panels=2, on=widgets.toggle())))
    ink, light_ink, white, night = [34, 39, 46], [232, 234, 237], [255] * 3, [22, 25, 29]
    for theme, expected in [
        ("light", [white, ink, white, ink]),
        ("dark", [night, light_ink, white, ink]),
    ]:
        page.emulate_media(color_scheme=theme)
        assert pixels(page)[93, [30, 90, 230, 284]].tolist() == expected
