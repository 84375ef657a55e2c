"""A deck in the room, in the speaker's window and on paper."""

import io
import subprocess
import sys

import numpy as np
import pypdfium2
import pytest
from PIL import Image
from playwright.sync_api import expect
from toy_lectures import built_course

from mlai_lite.course.cli import main
from mlai_lite.course.slides import browser as chromium

pytestmark = pytest.mark.browser

READOUT = ".present .view-readout"


@pytest.fixture
def page(browser, tmp_path_factory):
    context, errors = browser.new_context(viewport={"width": 1280, "height": 720}), []
    context.on("weberror", lambda error: errors.append(error.error))
    page = context.new_page()
    page.goto((built_course(tmp_path_factory) / "slides/01_toy.html").as_uri())
    page.wait_for_function("Reveal.isReady()")
    yield page
    context.close()
    assert not errors


def speaker_of(page):
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    opened.value.wait_for_selector(".where:not(:empty)")
    return opened.value


def on(heading, *windows):
    for window in windows:
        expect(window.locator(".present h2")).to_have_text(heading)


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("L")).astype(int)


def test_text_stays_text_and_builds_and_frames_come_in_order(page):
    assert page.inner_text("h1").startswith("A <b>toy</b>")
    shown = []
    for _ in range(4):
        page.keyboard.press("ArrowRight")
        shown.append(page.locator(".present .fragment.visible").all_text_contents())
    assert shown[:3] == [[], ["one costs $5"], ["one costs $5", "two"]]
    assert page.locator(".present .step.visible .maths > svg").count() == 1
    expect(page.locator(".present .maths svg svg").first).to_have_css("overflow", "hidden")

    page.evaluate("Reveal.slide(3)")
    frames = page.locator(".present .frame").all()
    assert [frame.is_visible() for frame in frames] == [True, False]
    page.keyboard.press("ArrowRight")
    assert [frame.is_visible() for frame in frames] == [False, True]


def test_the_page_turns_however_a_slider_was_touched(page):
    for part in ("label > span:first-child", "input", ".view-readout"):
        for key in ("ArrowRight", "Space", "PageDown"):
            page.evaluate("Reveal.slide(2)")
            page.click(f".present {part}")
            page.keyboard.press(key)
            on("Frames", page)
    page.evaluate("Reveal.slide(2)")
    assert page.inner_text(READOUT) == "2"

    for _ in range(3):
        if page.evaluate("document.activeElement.type") != "range":
            page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    assert page.inner_text(READOUT) == "3"
    page.keyboard.press("PageDown")
    on("Frames", page)


def test_the_speaker_and_the_room_keep_together_whichever_is_moved(page):
    page.evaluate("Reveal.slide(2)")
    page.keyboard.press("ArrowUp")
    speaker = speaker_of(page)
    windows = (page, speaker)

    def agree(readout):
        for window in windows:
            expect(window.locator(READOUT)).to_have_text(readout)
        assert len({window.inner_html(".present .view-frame svg") for window in windows}) == 1
        on("Slider", *windows)

    agree("3")
    speaker.click(".present input", position={"x": 3, "y": 10})
    agree("1")
    page.keyboard.press("ArrowUp")
    agree("2")
    speaker.keyboard.press("ArrowUp")
    agree("3")
    page.reload()
    agree("3")

    for key in ("PageDown", "PageDown", "PageDown", "d", "b"):
        speaker.keyboard.press(key)
    on("Last", *windows)
    page.wait_for_function("Reveal.isPaused() && document.documentElement.dataset.theme == 'dark'")
    page.evaluate("Reveal.togglePause(); Reveal.slide(1, 0, 0)")
    on("Builds", *windows)
    assert speaker.inner_text(".where") == "Slide 2 of 5, with 2 more steps"
    assert speaker.inner_text(".said").startswith("Say")
    assert speaker.locator(".said svg").count() == 1
    assert speaker.inner_text(".next h2") == "Slider"


def test_the_dark_theme_follows_the_system_until_one_is_chosen(page):
    def look():
        showing = page.locator(".present img:visible").get_attribute("class")
        return showing, pixels(page.screenshot())[5, 5] > 128

    page.evaluate("Reveal.slide(4)")
    assert look() == ("light", True)
    page.emulate_media(color_scheme="dark")
    assert look() == ("dark", False)
    page.keyboard.press("d")
    assert look() == ("light", True)


def test_the_browsers_print_gives_each_slide_as_it_is_on_screen(page):
    page.add_style_tag(content="* { transition: none !important }")
    page.evaluate("Reveal.slide(2)")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("o")  # the overview, which must not reach the paper
    paper = pypdfium2.PdfDocument(page.pdf(prefer_css_page_size=True))
    assert len(paper) == 5
    for index, sheet in enumerate(paper):
        page.evaluate("index => Reveal.slide(index, 0, 999)", index)
        pair = sheet.render(scale=4 / 3).to_pil(), Image.open(io.BytesIO(page.screenshot()))
        printed, seen = (
            np.asarray(each.convert("L").crop((0, 0, 1280, 704)).reduce(8)) for each in pair
        )
        assert np.abs(printed.astype(int) - seen).max() < 48, index


def test_ten_bullets_fit_and_a_crowded_slide_shrinks_until_it_does(page, tmp_path):
    slides = ["## Ten\n" + "- a\n" * 10, "## Tall\n" + "- a\n" * 20, "$$" + "x+" * 40 + "x$$"]
    (tmp_path / "talk.md").write_text("\n---\n".join(slides), encoding="utf-8")
    assert main(["slides", str(tmp_path / "talk.md")]) == 0
    sizes = []
    for size in chromium.visit(page, tmp_path / "talk.html"):
        sizes.append(size)
        box = page.locator(".present :is(li, svg)").last.bounding_box()
        assert box["x"] + box["width"] < 1230
        assert box["y"] + box["height"] < 690
    assert sizes[0] == 100
    assert all(30 < size < 75 for size in sizes[1:])


def test_pdf_and_png_are_written_and_a_crowded_slide_is_named(browser, tmp_path):
    (tmp_path / "talk.md").write_text("# Hi\n---\n## Tall\n" + "- a\n" * 20, encoding="utf-8")
    (tmp_path / "talk-png").mkdir()
    (tmp_path / "talk-png/03.png").write_bytes(b"of a longer deck")
    # In a process of its own, since Playwright is running in this one.
    command = [sys.executable, "-m", "mlai_lite", "slides", "talk.md", "--pdf", "--png"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert "talk: slide 2 fits only at" in done.stderr
    assert sorted(path.name for path in tmp_path.glob("talk-png/*")) == ["01.png", "02.png"]
    assert len(pypdfium2.PdfDocument(tmp_path / "talk.pdf")) == 2
