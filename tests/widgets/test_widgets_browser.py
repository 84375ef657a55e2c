"""Views in real JupyterLab."""

import io
import itertools
import time

import live_lab
import nbformat
import numpy as np
import pytest
from live_lab import ask_kernel, command, run_cell
from PIL import Image
from playwright.sync_api import expect

pytestmark = pytest.mark.browser
expect.set_options(timeout=20_000)

SETUP = """
from mlai_lite import plot, widgets
plot.use_style()

def draw(ax, lambd, rows, seed):
    if lambd == 0:
        raise ValueError("<b>no</b> zeros")
    ax.plot(*rows.T, "o")
    ax.set(xlim=(0, 10), ylim=(0, 10), title=f"lambd={lambd} points={len(rows)} seed={seed}.")
"""
VIEW = """
view = widgets.explore(
    draw, lambd=widgets.slider(50, 0, 100), rows=widgets.points([2], [2]), seed=widgets.seed()
)
view
"""
EXACT = """
exact = widgets.explore(
    lambda ax, a, b: ax.set_title(f"a={a} b={b}."),
    a=widgets.slider(8, 1, 1000, log=True), b=widgets.slider(0.123, 0, 5),
)
exact
"""
FILES = """
for number in range(2):
    with open(f"step{number}.svg", "w") as file:
        file.write(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {number + 2} 1"/>')
widgets.display_plots("step{number}.svg", number=(0, 1))
"""
KEYS = """
widgets.explore(
    lambda ax, word, on, n, birds: ax.set_title(f"{word} {on} {n} {birds[:, 2].tolist()}."),
    word=widgets.choice(["poly", "fourier", "radial"]), on=widgets.toggle(),
    n=widgets.slider(0, 0, 5), birds=widgets.points(class_names=["Adélie", "Gentoo"]),
)
"""
BLANK = """
blank = widgets.explore(lambda ax, n: ax.set_title(f"n={n}."), n=widgets.slider(0, 0, 5))
blank.picture.svg = ""
blank
"""
KEPT = """
kept = widgets.points([2], [2], remember="design")
widgets.explore(draw, lambd=widgets.slider(7, 0, 100), rows=kept, seed=widgets.seed())
"""
CELL_TYPES = "jupyterapp.shell.currentWidget.content.widgets.map((cell) => cell.model.type)"


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    with live_lab.serve(tmp_path_factory.mktemp("lab")) as lab:
        yield lab


@pytest.fixture(scope="module")
def page(browser, lab):
    page = lab.open(
        browser, "views.ipynb", [SETUP, VIEW, FILES, EXACT, KEYS, BLANK, KEPT], has_touch=True
    )
    run_cell(page, 0)
    yield page
    page.close()


@pytest.fixture
def cell(page):
    """The cell with the view, freshly run."""
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    cell = run_cell(page, 1)
    shows(page, "lambd=50 points=1 seed=0.")
    yield cell
    assert errors == []


def shows(page, text):
    """Wait until the picture on the screen has this text in it."""
    page.wait_for_function(
        """text => [...document.querySelectorAll(".mlai-frame")].some(
            (frame) => frame.shadowRoot.innerHTML.includes(text))""",
        arg=text,
    )


def comes_to_rest(page):
    """Wait until the browser has asked for an exact frame, and shows it."""
    deadline = time.monotonic() + 20
    while not ask_kernel(page, "view.picture.svg.startswith('<?xml')"):  # A draft has no prolog.
        assert time.monotonic() < deadline, "the view is stuck on a draft"
        page.wait_for_timeout(200)
    shows(page, 'id="matplotlib.axis_2"')  # A draft draws each axis alone, so all are number 1.


def pixel(cell, x, y):
    """Return where a point of the data is on the page."""
    box = cell.locator(".mlai-area").bounding_box()
    return box["x"] + box["width"] * x / 10, box["y"] + box["height"] * (1 - y / 10)


def rows(page):
    return np.array(ask_kernel(page, "view.values['rows'].tolist()"))


def test_the_live_picture_takes_the_place_of_the_still(cell):
    expect(cell.locator(".mlai-frame svg")).to_be_visible()
    expect(cell.locator(".mlai-still")).to_be_hidden()
    expect(cell.locator(".widget-slider .widget-label")).to_have_text("λ")


def test_a_drag_never_blanks_and_ends_on_the_sliders_value(page, cell):
    page.evaluate(
        """() => {
            const frame = document.querySelector(".mlai-frame");
            window.seen = new Set();
            (function look() {
                seen.add(frame.shadowRoot.innerHTML.match(/lambd=\\d+/)?.[0] ?? "blank");
                if (frame.isConnected) requestAnimationFrame(look);
            })();
        }"""
    )
    cell.locator(".noUi-handle").hover()
    track = cell.locator(".noUi-base").bounding_box()
    page.mouse.down()
    for along in (0.6, 0.7, 0.8):
        page.mouse.move(track["x"] + along * track["width"], track["y"], steps=5)
        shows(page, f"lambd={cell.locator('.widget-readout').inner_text()} ")
    page.mouse.move(track["x"] + 0.9 * track["width"], track["y"], steps=20)
    page.mouse.up()
    value = int(cell.locator(".widget-readout").inner_text())
    assert value > 80
    shows(page, f"lambd={value} ")
    seen = page.evaluate("[...seen]")
    assert "blank" not in seen
    assert len(seen) > 3
    comes_to_rest(page)


def test_the_page_holds_just_the_frame_that_was_sent_whatever_came_before(page, cell):
    for change in ["lambd=7", "lambd=8", "rows=[[1, 1], [3, 4]]", "rows=[]", "lambd=100"]:
        svg = ask_kernel(page, f"[view.set({change}), view.picture.svg][1]")
        page.wait_for_function(
            """([frame, svg]) => {
                const sent = Object.assign(document.createElement("div"), {innerHTML: svg});
                return frame.shadowRoot.firstChild.innerHTML === sent.lastElementChild.innerHTML;
            }""",
            arg=[cell.locator(".mlai-frame").element_handle(), svg],
        )


def test_a_draft_that_looks_just_like_the_last_also_comes_to_rest(page, cell):
    ask_kernel(page, "[view.set(), __import__('time').sleep(0.8), view.set()]")
    comes_to_rest(page)


def test_keyboard_new_samples_and_reset(page, cell):
    cell.locator(".noUi-handle").press("ArrowRight")
    shows(page, "lambd=51 ")
    cell.locator(".mlai-area").press("Enter")
    cell.get_by_role("button", name="New samples").press("Enter")
    shows(page, "points=2 seed=1.")
    cell.locator(".mlai-handle").first.press("Delete")
    shows(page, "points=1")
    cell.locator(".mlai-handle").first.press("ArrowUp")
    page.keyboard.press("ArrowUp")
    shows(page, "points=1")
    cell.locator(".noUi-handle").press("ArrowRight")
    shows(page, "lambd=52 ")
    np.testing.assert_allclose(rows(page), [[5, 5.26]], atol=0.03)
    cell.get_by_role("button", name="Reset").click()
    shows(page, "lambd=50 points=1 seed=0.")
    np.testing.assert_allclose(rows(page), [[2, 2]])


def test_points_can_be_aimed_and_deleted_one_after_another_by_keyboard(page, cell):
    cell.locator(".mlai-area").press("Enter")
    for key in ("Shift+ArrowRight", "Shift+ArrowUp", "Shift+ArrowUp", "Enter"):
        page.keyboard.press(key)
    shows(page, "points=3")
    np.testing.assert_allclose(rows(page), [[2, 2], [5, 5], [5.5, 6]], atol=0.01)
    cell.locator(".mlai-handle").last.focus()
    for left in (2, 1, 0):
        page.keyboard.press("Delete")
        expect(cell.locator(".mlai-handle")).to_have_count(left)
    page.keyboard.press("Enter")
    shows(page, "points=1")


def test_every_control_keeps_its_keys_from_jupyterlab(page):
    cell, cells = run_cell(page, 4), page.evaluate(CELL_TYPES)
    shows(page, "poly False 0 [].")
    cell.locator("select").focus()
    for keys, title in [
        (["ArrowDown"], "fourier False 0 []."),
        (["r"], "radial False 0 []."),
        (["Tab", "m", "Space"], "radial True 0 []."),
        (["Tab", "b", "ArrowUp"], "radial True 1 []."),
        (["Tab", "Tab", "Tab", "x", "Enter", "Tab", "a", "Enter"], "radial True 1 [1.0]."),
    ]:
        for key in keys:
            page.keyboard.press(key)
        shows(page, title)
    assert page.evaluate(CELL_TYPES) == cells
    cell.locator("select").click()
    page.keyboard.press("Escape")
    page.keyboard.press("Control+Enter")  # JupyterLab still runs the cell.
    shows(page, "poly False 0 [].")
    command(page, "notebook:clear-cell-output")


def test_a_finger_adds_drags_and_removes_points_and_moves_a_slider(page, cell):
    screen = page.context.new_cdp_session(page)

    clock = itertools.count(time.time(), 0.05)  # So that a busy machine cannot part two taps.

    def swipe(*places):
        kinds = ["touchStart", *["touchMove"] * (len(places) - 1), "touchEnd"]
        for kind, touches in zip(
            kinds, [*([{"x": x, "y": y}] for x, y in places), []], strict=True
        ):
            event = {"type": kind, "touchPoints": touches, "timestamp": next(clock)}
            screen.send("Input.dispatchTouchEvent", event)

    swipe(pixel(cell, 7, 8))
    shows(page, "points=2")
    swipe(*(pixel(cell, 2 + step / 2, 2 + step) for step in range(5)))
    swipe(pixel(cell, 7, 8))
    swipe(pixel(cell, 7.05, 8))
    shows(page, "points=1")
    np.testing.assert_allclose(rows(page), [[4, 6]], atol=0.05)
    track = cell.locator(".noUi-base").bounding_box()
    swipe(*((track["x"] + along * track["width"], track["y"]) for along in (0.5, 0.7, 0.9, 1.1)))
    shows(page, "lambd=100 ")


def test_a_view_recovers_from_any_bad_frame(page):
    cell = run_cell(page, 5)
    shows(page, "n=0.")
    for number, bad in enumerate(["", "<svg><path", '<svg><image href="data:,"/></svg>'], 1):
        ask_kernel(page, f"setattr(blank.picture, 'svg', {bad!r})")
        assert f"n={number - 1}." in cell.locator(".mlai-frame svg").evaluate("s => s.innerHTML")
        cell.locator(".noUi-handle").press("ArrowRight")
        shows(page, f"n={number}.")
    command(page, "notebook:clear-cell-output")


def test_click_drag_and_double_click(page, cell):
    page.mouse.dblclick(*pixel(cell, 7, 8))
    shows(page, "points=2")
    page.mouse.move(*pixel(cell, 2, 2))
    page.mouse.down()
    page.mouse.move(*pixel(cell, 4, 6), steps=20)
    page.mouse.up()
    page.mouse.move(*pixel(cell, 9, 1), steps=3)
    page.mouse.dblclick(*pixel(cell, 7, 8))
    shows(page, "points=1")
    np.testing.assert_allclose(rows(page), [[4, 6]], atol=0.05)


def test_an_error_shows_as_text_and_clears(page, cell):
    cell.locator(".noUi-handle").press("Home")
    expect(cell.locator(".mlai-error")).to_contain_text("ValueError: <b>no</b> zeros")
    expect(cell.locator(".mlai-frame svg")).to_be_visible()
    cell.locator(".noUi-handle").press("End")
    shows(page, "lambd=100 ")
    expect(cell.locator(".mlai-error")).to_be_hidden()


def test_save(lab, cell):
    cell.locator(".noUi-handle").press("End")
    for name in ("figure.svg", "figure (2).svg"):
        cell.get_by_role("button", name="Save figure").click()
        expect(cell.get_by_text(f"Saved {name}")).to_be_visible()
        assert "lambd=100 " in (lab.folder / name).read_text(encoding="utf-8")


def test_enter_saves_a_figure_that_is_legible_in_both_themes(page, cell):
    name = cell.locator(".mlai-tools input")
    name.clear()
    name.press_sequentially("typed quickly.svg\n")
    expect(cell.get_by_text("Saved typed quickly.svg")).to_be_visible()
    command(page, "docmanager:open", path="typed quickly.svg")
    for theme in ("JupyterLab Dark", "JupyterLab Light"):
        command(page, "apputils:change-theme", theme=theme)
        expect(page.locator("body")).to_have_attribute("data-jp-theme-name", theme)
        expect(page.locator("#jupyterlab-splash")).to_have_count(0)
        shot = page.locator(".jp-ImageViewer img").screenshot()
        grey = np.asarray(Image.open(io.BytesIO(shot)).convert("L"))
        assert np.median(grey) == 255
        assert (grey < 80).mean() > 0.003
    command(page, "application:close")


def test_the_picture_fits_a_narrow_cell(page, cell):
    size = page.viewport_size
    page.set_viewport_size({"width": 760, "height": 1000})
    page.wait_for_function(
        """() => [...document.querySelectorAll(".mlai-frame, .mlai-controls > *")].every(
            (part) => part.getBoundingClientRect().right <= 760)"""
    )
    assert 200 < cell.locator(".mlai-frame svg").bounding_box()["width"] < 500
    page.set_viewport_size(size)


def test_display_plots_steps_through_files(page):
    cell = run_cell(page, 2)
    expect(cell.locator(".mlai-frame img")).to_have_js_property("height", 360)
    cell.locator(".noUi-handle").press("ArrowRight")
    expect(cell.locator(".mlai-frame img")).to_have_js_property("height", 240)
    command(page, "notebook:clear-cell-output")


def test_the_browser_does_not_round_a_value_to_its_steps(page):
    cell = run_cell(page, 3)
    readouts = cell.locator(".widget-readout")
    expect(readouts).to_have_text(["8.00", "0.123"])
    assert ask_kernel(page, "exact.values") == {"a": 8, "b": 0.123}
    ask_kernel(page, "exact.set(a=300, b=3.21)")
    expect(readouts).to_have_text(["300", "3.210"])
    cell.locator(".noUi-handle").last.press("End")
    shows(page, "a=300.0 b=5.0.")
    command(page, "notebook:clear-cell-output")


def test_a_saved_notebook_shows_its_stills_on_a_new_kernel(browser, lab, page, cell):
    run_cell(page, 2)
    command(page, "docmanager:save")
    saved = nbformat.read(lab.folder / "views.ipynb", as_version=4)
    assert "image/png" in saved.cells[1].outputs[0].data
    nbformat.write(saved, lab.folder / "tomorrow.ipynb")
    saved.cells[0].source += "# Changed by another hand, and so not trusted."
    nbformat.write(saved, lab.folder / "sent.ipynb")

    tomorrow = lab.open(browser, "tomorrow.ipynb", viewport={"width": 1280, "height": 2000})
    failure = tomorrow.get_by_text("model not found").first
    expect(failure).to_be_attached()  # So the notebook is trusted, and JupyterLab has given up.
    expect(failure).to_be_hidden()
    expect(tomorrow.locator(".mlai-still").first).to_be_visible()
    command(tomorrow, "docmanager:open", path="sent.ipynb")
    stills = tomorrow.locator(".jp-NotebookPanel:not(.lm-mod-hidden) .mlai-still img")
    expect(stills).to_have_count(2)
    for still in stills.all():
        expect(still).not_to_have_js_property("naturalWidth", 0)
    tomorrow.close()


def test_after_a_restart_the_stills_advice_brings_back_the_view_and_its_points(page):
    cell = run_cell(page, 6)
    cell.locator(".mlai-area").press("Enter")
    shows(page, "lambd=7 points=2")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(cell.locator(".mlai-still")).to_contain_text("run the cells above", use_inner_text=True)
    expect(cell.locator(".mlai-still")).to_be_visible()
    expect(cell.locator(".mlai-frame")).to_be_hidden()
    live_lab.wait_until_idle(page)
    command(page, "notebook:run-all-cells")
    expect(cell.locator(".mlai-frame svg")).to_be_visible()
    expect(page.locator(".mlai-frame svg")).to_have_count(5)
    np.testing.assert_allclose(ask_kernel(page, "kept.value.tolist()"), [[2, 2], [5, 5]])
