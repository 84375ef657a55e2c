"""Time a slider in JupyterLab in Chromium, from input to pixels, beside `interact` and ipympl."""

import inspect
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.sliders import picture
from tests import live_lab

KEY_PRESSES = 50
DRAG_SECONDS = 8

SETUP = inspect.getsource(picture) + "\nimport ipywidgets, matplotlib.pyplot as plt"
CONTENDERS = {
    "`explore`": """
from mlai_lite import widgets
plot.use_style()
widgets.explore(draw, step=widgets.slider(0, 0, 100))
""",
    "`interact`, inline retina figure": """
%matplotlib inline
%config InlineBackend.figure_format = "retina"
plot.use_style()

@ipywidgets.interact(step=ipywidgets.IntSlider(0, 0, 100))
def show(step):
    draw(plt.subplots()[1], step)
    plt.show()
""",
    "ipympl, keeping its axes": """
%matplotlib widget
plot.use_style()
with plt.ioff():
    figure, ax = plt.subplots()
slider = ipywidgets.IntSlider(0, 0, 100)

def update(change=None):
    for artist in [*ax.lines, *ax.collections]:
        artist.remove()
    draw(ax, slider.value)
    figure.canvas.draw_idle()

slider.observe(update, "value")
update()
ipywidgets.VBox([slider, figure.canvas])
""",
    "The floor: a picture with nothing to draw": """
from mlai_lite.widgets.picture import Picture
slider, picture = ipywidgets.IntSlider(0, 0, 100), Picture(width=700)

def update(change=None):
    square = f'<path d="M0 0H1V1H0z" fill="rgb({255 - slider.value},255,255)"/>'
    picture.svg = f'<svg viewBox="0 0 2 1"><path/>{square}</svg>'

slider.observe(update, "value")
update()
ipywidgets.VBox([slider, picture])
""",
}

# At every screen refresh, read which step the picture shows from the colour of its background:
# a pixel of an image or a canvas, or the fill of the SVG that this refresh is about to paint.
WATCH = """() => {
    const probe = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
    const pictures = ".jp-OutputArea :is(.mlai-frame, img:not(.mlai-still *), canvas)";
    window.watch = {frames: [], blanks: 0, input: 0, step: null};
    for (const type of ["keydown", "pointermove"])
        addEventListener(type, (event) => (watch.input = event.timeStamp), true);
    function note(red) {
        if (255 - red !== watch.step) watch.frames.push(performance.now());
        watch.step = 255 - red;
    }
    let source;
    (function look() {
        requestAnimationFrame(look);
        const picture = document.querySelector(pictures);
        const background = picture?.shadowRoot?.querySelectorAll("path")[1];
        if (background) {
            probe.fillStyle = getComputedStyle(background).fill;
            return note(parseInt(probe.fillStyle.slice(1, 3), 16));
        }
        const isImage = picture?.tagName == "IMG";
        if (!picture?.width || (isImage && !picture.complete)) return (watch.blanks += 1);
        if (isImage && picture.src == source) return;
        source = picture.src;
        probe.drawImage(picture, -0.6 * 200, -0.2 * 100, 200, 100);
        note(probe.getImageData(0, 0, 1, 1).data[0]);
    })();
}"""

# Move the pointer at every screen refresh, as a mouse does. Playwright's own moves each wait for
# the page, which would set the pace.
DRAG = """async ([track, seconds]) => {
    Object.assign(watch, {frames: [], blanks: 0});
    const start = performance.now();
    let moves = 0;
    for (let time = 0; time < seconds; time = (performance.now() - start) / 1000, moves++) {
        const along = 0.2 + 0.7 * Math.abs(((time + 1) % 2) - 1); // There and back in two seconds.
        const place = {clientX: track.x + along * track.width, clientY: track.y};
        const move = new MouseEvent("mousemove", {...place, buttons: 1, bubbles: true});
        document.body.dispatchEvent(move);
        await new Promise(requestAnimationFrame);
    }
    return [moves, watch.frames.length, watch.blanks];
}"""


def wait_for(page, step):
    """Return the milliseconds from the last input until the picture shows `step`."""
    page.wait_for_function("step => watch.step === step", arg=step)
    return page.evaluate("watch.frames.at(-1) - watch.input")


def measure(page):
    """Return ms a step, frames and moves a second in a drag, blank frames, and ms to settle."""
    live_lab.run_cell(page, 0)
    cell = live_lab.run_cell(page, 1)
    handle = cell.locator(".noUi-handle")
    handle.focus()
    page.wait_for_timeout(3000)
    page.evaluate(WATCH)
    wait_for(page, 0)
    delays = []
    for step in range(1, KEY_PRESSES + 1):
        page.keyboard.press("ArrowRight")
        delays.append(wait_for(page, step))
        page.wait_for_timeout(200 + step % 17)  # So that presses fall all through a refresh.

    track = cell.locator(".noUi-base").bounding_box()
    handle.hover()
    page.mouse.down()
    moves, frames, blanks = page.evaluate(DRAG, [track, DRAG_SECONDS])
    page.mouse.move(track["x"] + track["width"] + 20, track["y"])
    page.mouse.up()
    return median(delays), frames / DRAG_SECONDS, moves / DRAG_SECONDS, blanks, wait_for(page, 100)


def measure_each(browser, contenders, plain):
    results = {}
    with tempfile.TemporaryDirectory() as root, live_lab.serve(Path(root), plain) as lab:
        for number, (name, code) in enumerate(contenders.items()):
            page = lab.open(browser, f"{number}.ipynb", [SETUP, code.strip()])
            page.add_style_tag(content=".jp-Cell-inputWrapper {display: none}")
            results[name] = measure(page)
            page.close()
    return results


def main():
    chromium = shutil.which("chromium") or sys.exit("This benchmark needs chromium on the PATH.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        results = measure_each(browser, CONTENDERS, plain=False)
        elsewhere = {"`explore`, under a plain `jupyter lab`": CONTENDERS["`explore`"]}
        results |= measure_each(browser, elsewhere, plain=True)

    print(
        "| In JupyterLab | ms a step | Frames/s in a drag | Moves/s | Blank frames | ms to settle |"
    )
    print("|---|--:|--:|--:|--:|--:|")
    for name, (delay, rate, moves, blanks, settle) in results.items():
        print(f"| {name} | {delay:.0f} | {rate:.1f} | {moves:.0f} | {blanks} | {settle:.0f} |")
    ours, interact, *_ = results.values()
    print(
        f"\nBeside `interact`, `explore` is {interact[0] / ours[0]:.1f}× as quick from input to "
        f"pixels, and shows {ours[1] / interact[1]:.1f}× the frames.\n"
    )
