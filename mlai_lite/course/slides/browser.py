"""Open built decks in Chromium, to print them, photograph them and find crowded slides."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from mlai_lite._support.atomic import write_whole
from mlai_lite.course.errors import CourseError

_BROWSERS = ("chromium", "chromium-browser", "google-chrome")
_BY_HAND = "Or open the deck in Chrome and press E to print it."
_SMALLEST = 75  # per cent of its usual size: smaller text is hard to read from the back


def convert(decks: Sequence[Path], *, pdf: bool, png: bool) -> None:
    """Write NAME.pdf or NAME-png/NN.png beside each deck. Fail if any slide is crowded."""
    try:
        from playwright.sync_api import Error, sync_playwright
    except ImportError as error:
        raise CourseError(f"--pdf and --png need: pip install playwright. {_BY_HAND}") from error
    crowded = []
    with sync_playwright() as playwright:
        try:
            path = next(filter(None, map(shutil.which, _BROWSERS)), None)
            browser = playwright.chromium.launch(executable_path=path)
        except Error as error:
            remedy = f"Run: playwright install chromium. {_BY_HAND}"
            raise CourseError(f"cannot start Chromium. {remedy}") from error
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        for deck in decks:
            folder = deck.with_name(f"{deck.stem}-png")
            for old in folder.glob("[0-9][0-9].png") if png else []:
                old.unlink()
            for number, size in enumerate(visit(page, deck), start=1):
                if size < _SMALLEST:
                    crowded.append(f"{deck.stem}: slide {number} fits only at {size}% of its size")
                if png:
                    write_whole(folder / f"{number:02}.png", page.screenshot())
            if png:
                print(f"Wrote a picture of each slide in {folder}")
            if pdf:
                write_whole(deck.with_suffix(".pdf"), page.pdf(prefer_css_page_size=True))
                print(f"Wrote {deck.with_suffix('.pdf')}")
    if crowded:
        raise CourseError("\n  ".join(["shorten or split these slides:", *crowded]))


def visit(page: Any, deck: Path) -> Iterator[int]:
    """Show each slide in turn, fully built, and yield the percentage to which it was shrunk."""
    page.goto(deck.resolve().as_uri())
    page.wait_for_function("Reveal.isReady()")
    page.add_style_tag(content="* { transition: none !important }")
    for index in range(page.evaluate("Reveal.getTotalSlides()")):
        page.evaluate("index => Reveal.slide(index, 0, 999)", index)
        yield int(page.get_attribute(".present .slide", "data-shrunk") or 100)
