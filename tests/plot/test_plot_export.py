"""Exported figures are whole, transparent, repeatable and aligned."""

import io
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from mlai_lite import plot


@pytest.fixture(autouse=True)
def no_open_figures():
    plt.close("all")
    yield
    plt.close("all")


def picture(**options):
    """A figure with a pure red square that fills the middle of its axes."""
    figure = Figure(**{"figsize": (4, 3)} | options)
    ax = figure.subplots()
    ax.fill([1, 1, 2, 2], [1, 2, 2, 1], color="#ff0000")
    ax.set(xlim=(0, 3), ylim=(0, 3), xlabel="year", ylabel="pace")
    return figure, ax


def pixels(path):
    return np.asarray(Image.open(path).convert("RGBA")).astype(int)


def red_square(path):
    image = pixels(path)
    rows, columns = np.nonzero((image == [255, 0, 0, 255]).all(axis=-1))
    return image.shape, rows.min(), rows.max(), columns.min(), columns.max()


def has_clear_border(path):
    alpha = pixels(path)[..., 3]
    return not (alpha[[0, -1]].any() or alpha[:, [0, -1]].any())


def test_two_processes_write_the_same_bytes(tmp_path):
    code = (
        "import sys; from mlai_lite import plot; plot.use_style();"
        "plot.covariance([[2, 1], [1, 2]]); plot.data([0, 1], [0, 1]);"
        "[plot.write_figure(f'{sys.argv[1]}/é x/k.{kind}') for kind in ('svg', 'pdf', 'png')]"
    )
    for run in "12":
        environment = os.environ | {"PYTHONHASHSEED": run, "SOURCE_DATE_EPOCH": run * 9}
        subprocess.run([sys.executable, "-c", code, tmp_path / run], env=environment, check=True)
    for kind, start in [("svg", b"<?xml"), ("pdf", b"%PDF"), ("png", b"\x89PNG")]:
        first, second = ((tmp_path / run / f"é x/k.{kind}").read_bytes() for run in "12")
        assert first.startswith(start)
        assert first == second


@pytest.mark.parametrize("name", ["still.png", "frame000.png"])
def test_nothing_is_clipped_and_the_background_is_clear(tmp_path, name):
    figure, ax = picture()
    ax.text(6, 5, "far outside", color="#0000ff", size=20, in_layout=False)
    plot.write_figure(tmp_path / name, figure)
    image = pixels(tmp_path / name)
    assert (image == [0, 0, 255, 255]).all(axis=-1).any()
    assert has_clear_border(tmp_path / name)
    assert (image[..., 3] == 0).mean() > 0.9


def test_a_still_is_cropped_to_the_drawing(tmp_path):
    figure, _ = picture(figsize=(8, 6))
    plot.write_figure(tmp_path / "still.png", figure)
    image = Image.open(tmp_path / "still.png")
    left, top, right, bottom = image.getbbox()
    assert max(left, top, image.width - right, image.height - bottom) < 0.02 * image.width


@pytest.mark.parametrize("layout", [None, "constrained", "tight"])
@pytest.mark.parametrize("settings", [{}, plot.STYLE], ids=["default", "ours"])
def test_frames_line_up_when_one_adds_a_twin_axis_and_a_title(tmp_path, layout, settings):
    with mpl.rc_context(settings):
        figure, ax = picture(layout=layout)
        plot.write_figure(tmp_path / "fit000.png", figure)
        plot.weights([0.2, 2.8], [0.01, 0.04], ax=ax)
        ax.set_title("with weights")
        plot.write_figure(tmp_path / "fit001.png", figure)
    assert red_square(tmp_path / "fit000.png") == red_square(tmp_path / "fit001.png")
    assert has_clear_border(tmp_path / "fit001.png")


@pytest.mark.parametrize("layout", [None, "constrained"])
def test_frames_written_together_line_up_whatever_they_add(tmp_path, layout):
    (plain, _), (busy, ax) = picture(layout=layout), picture(layout=layout)
    ax.twinx().set_ylabel("a\nvery\nwide\nlabel\nindeed")
    paths = [tmp_path / "a.png", tmp_path / "b.png"]
    plot.write_frames(paths, [plain, busy])
    assert red_square(paths[0]) == red_square(paths[1])
    assert has_clear_border(paths[1])


def test_one_figure_that_changes_between_frames_gives_different_frames(tmp_path):
    def stages():
        figure, ax = picture()
        yield figure
        ax.set_xlim(0, 6)
        yield figure

    paths = [tmp_path / "a.png", tmp_path / "b.png"]
    plot.write_frames(paths, stages())
    assert red_square(paths[0]) != red_square(paths[1])


def test_the_figure_and_pyplot_are_left_as_they_were(tmp_path):
    def shown():
        buffer = io.BytesIO()
        figure.savefig(buffer, format="raw")
        return buffer.getvalue()

    figure, ax = plt.subplots(layout="tight")
    ax.plot([1, 2], "k")
    before, engine = shown(), figure.get_layout_engine()
    plot.write_figure(tmp_path / "frame000.pdf", dark=True)
    assert shown() == before
    assert figure.get_layout_engine() is engine
    assert plt.get_fignums() == [figure.number]


def test_dark_lightens_the_ink_and_keeps_the_colours():
    with plot.style():
        figure, ax = picture()
        plot.data([1], [1], ax=ax, label="data")
        plot.samples([0, 1], np.eye(2), ax=ax, color="black")
        ax.annotate("here", (1, 1), (2, 2), arrowprops={"color": plot.INK})
        ax.legend()
        light, dark = (plot.render(figure, dark=dark).decode() for dark in (False, True))
    ElementTree.fromstring(dark)
    assert plot.INK in light
    assert plot.INK not in dark
    assert "#000000" not in dark
    assert plot.LIGHT_INK in dark
    assert "#ff0000" in dark


def test_dark_leaves_alone_what_is_written_on_an_image():
    figure = Figure()
    plot.covariance(np.eye(2), ax=figure.subplots())
    figure.axes[0].text(0, 1, "on white", color="#010101")
    assert b"#010101" in plot.render(figure, dark=True)


@pytest.mark.browser
def test_compact_svg_looks_the_same(browser):
    rng = np.random.default_rng(0)
    figure = Figure()
    left, right = figure.subplots(1, 2)
    plot.covariance(np.cov(rng.normal(size=(5, 9))), ax=left)
    plot.samples(range(30), rng.normal(size=(30, 3)), ax=right, label="$x^2$ paths")
    plot.data(range(30), rng.normal(size=30), ax=right)
    right.scatter(range(30), rng.normal(size=30), c=np.arange(30) // 10, alpha=0.5)
    plot.weights(range(30), rng.random(30), ax=right)
    right.legend()
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg")
    plain, compact = buffer.getvalue(), plot.svg.compact(buffer.getvalue())
    page, shots = browser.new_page(), []
    for svg in (plain, compact):
        page.set_content(svg.decode())
        shots.append(pixels(io.BytesIO(page.locator("svg").screenshot())))
    page.close()
    assert len(compact) < 0.85 * len(plain)
    assert np.abs(shots[0] - shots[1]).max() < 96  # edges move by part of a pixel, no more
    assert np.abs(shots[0] - shots[1]).mean() < 0.2


def test_latex_is_never_needed(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with mpl.rc_context({"text.usetex": True}):
        figure, ax = picture()
        ax.set_title(r"$\lambda$ without TeX")
        plot.write_figure(tmp_path / "a.svg", figure)
    assert ax.title.get_usetex()
    assert "DejaVuSans" in (tmp_path / "a.svg").read_text(encoding="utf-8")


def test_a_failure_leaves_the_earlier_file_and_nothing_else(tmp_path, monkeypatch):
    def fill_the_disk(path, content):
        path.write_text("half", encoding="utf-8")
        raise OSError(28, "No space left on device")

    path = tmp_path / "a.svg"
    path.write_bytes(b"earlier")
    figure, ax = picture()
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(OSError, match=r"No space.*a\.svg"):
        plot.write_figure(path, figure)
    ax.set_title(r"$\nonsense$")
    with pytest.raises(ValueError, match="nonsense"):
        plot.write_figure(path, figure)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"earlier"


@pytest.mark.parametrize(("dark", "paper"), [(False, "ffffffff"), (True, "16191dff")])
def test_a_gif_runs_there_and_back_on_solid_paper(tmp_path, dark, paper):
    figures = []
    for title in "abc":
        figure, ax = picture()
        ax.set_title(title)
        figures.append(figure)
    plot.write_gif(tmp_path / "a.gif", figures, dark=dark)
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames == 4
        assert bytes(gif.convert("RGBA").getpixel((0, 0))).hex() == paper


def test_mistakes_are_explained(tmp_path):
    figure, ax = picture()
    with pytest.raises(ValueError, match=r"\.svg, \.pdf or \.png"):
        plot.write_figure(tmp_path / "a.jpg", figure)
    with pytest.raises(ValueError, match=r"'jpg'.*\.svg, \.pdf or \.png"):
        plot.render(figure, "jpg")
    with pytest.raises(ValueError, match="no open figure"):
        plot.write_figure(tmp_path / "a.svg")
    with pytest.raises(TypeError, match=r"ax\.figure"):
        plot.write_figure(tmp_path / "a.svg", ax)
    with pytest.raises(ValueError, match="one file name for each"):
        plot.write_frames([tmp_path / "a.svg"], [figure, figure])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("dark", "paper"), [(False, plot.PAPER), (True, plot.DARK_PAPER)])
def test_a_figure_can_keep_its_paper(dark, paper, tmp_path):
    figure = Figure()
    figure.subplots().plot([0, 1])
    plot.write_figure(tmp_path / "a.png", figure, dark=dark, transparent=False)
    picture = Image.open(tmp_path / "a.png")
    assert picture.getextrema()[3] == (255, 255)
    assert "#{:02x}{:02x}{:02x}".format(*picture.getpixel((0, 0))) == paper
