"""Views in real JupyterLab."""

import live_lab
import nbformat
import numpy as np
import pytest
from live_lab import ask_kernel, command, run_cell
from playwright.sync_api import expect

pytestmark = pytest.mark.browser
expect.set_options(timeout=30_000)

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


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    with live_lab.serve(tmp_path_factory.mktemp("lab")) as lab:
        yield lab


@pytest.fixture(scope="module")
def page(browser, lab):
    page = lab.open(browser, "views.ipynb", [SETUP, VIEW, FILES, EXACT])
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
    page.mouse.move(track["x"] + 0.9 * track["width"], track["y"], steps=40)
    page.mouse.up()
    value = int(cell.locator(".widget-readout").inner_text())
    assert value > 80
    shows(page, f"lambd={value} ")
    seen = page.evaluate("[...seen]")
    assert "blank" not in seen
    assert len(seen) > 3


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


def test_click_drag_and_double_click(page, cell):
    page.mouse.click(*pixel(cell, 7, 8))
    shows(page, "points=2")
    page.mouse.move(*pixel(cell, 2, 2))
    page.mouse.down()
    page.mouse.move(*pixel(cell, 4, 6), steps=20)
    page.mouse.up()
    page.mouse.move(*pixel(cell, 9, 1), steps=3)
    page.wait_for_timeout(500)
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


def test_a_saved_notebook_shows_its_picture_on_a_new_kernel(browser, lab, page, cell):
    command(page, "docmanager:save")
    saved = nbformat.read(lab.folder / "views.ipynb", as_version=4)
    assert "image/png" in saved.cells[1].outputs[0].data
    nbformat.write(saved, lab.folder / "tomorrow.ipynb")
    tomorrow = lab.open(browser, "tomorrow.ipynb")
    failure = tomorrow.get_by_text("model not found")
    expect(failure).to_be_attached()  # So the notebook is trusted, and JupyterLab has given up.
    expect(failure).to_be_hidden()
    expect(tomorrow.locator(".mlai-still")).to_be_visible()
    tomorrow.close()


def test_the_still_comes_back_when_the_kernel_restarts(page, cell):
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(cell.locator(".mlai-still")).to_be_visible()
    expect(cell.locator(".mlai-frame")).to_be_hidden()
    live_lab.wait_until_idle(page)
    run_cell(page, 0)
    run_cell(page, 1)
    expect(cell.locator(".mlai-frame svg")).to_be_visible()
