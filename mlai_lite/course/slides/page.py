"""Put a deck's slides, reveal.js and the theme together as one page."""

import re
from html import escape
from pathlib import Path
from string import Template

from mlai_lite import plot
from mlai_lite.course.errors import CourseError
from mlai_lite.course.figures import static_view
from mlai_lite.course.slides import assets
from mlai_lite.course.slides.deck import Slide, read
from mlai_lite.course.slides.markup import Markup
from mlai_lite.course.slides.pictures import Pictures

_FONTS = assets.REVEAL / "dist/theme/fonts/source-sans-pro"


def build(deck: Path, pictures: Pictures, *, dark: bool = False) -> str:
    """Return the HTML of a deck. A fault raises a CourseError that names the slide."""
    slides, markup = read(deck), Markup(deck, pictures)
    sections = []
    for slide in slides:
        try:
            markup.define(slide.macros)
            sections.append(_section(slide, markup))
        except CourseError as problem:
            raise slide.fault(deck, problem) from problem
    ours = [static_view.SCRIPT, assets.OURS / "present.js", assets.OURS / "speaker.js"]
    return Template(assets.text(assets.OURS / "page.html")).substitute(
        title=escape(slides[0].heading or deck.stem),
        theme=' data-theme="dark"' * dark,
        styles=_styles(),
        slides="\n".join(sections),
        glyphs=markup.typesetter.glyphs(),
        scripts="\n".join(_script(path) for path in [assets.REVEAL / "dist/reveal.js", *ours]),
    )


def _section(slide: Slide, markup: Markup) -> str:
    level = "h1" if slide.is_title else "h2"
    heading = f"<{level}>{markup.inline(slide.heading)}</{level}>" if slide.heading else ""
    columns = ""
    shares = (slide.left_percent, 100 - slide.left_percent)
    for (first, *later), share in zip(slide.columns, shares, strict=False):
        steps = "".join(f'<div class="step fragment">{markup.block(s)}</div>' for s in later if s)
        columns += f'<div class="column" style="flex: {share}">{markup.block(first)}{steps}</div>'
    notes = f'<aside class="notes">{markup.block(slide.notes)}</aside>' if slide.notes else ""
    kind = "plain" if not slide.is_title else "title" if slide.number == 1 else "title part"
    return (
        f'<section><div class="slide {kind}" data-number="{slide.number}">{heading}'
        f'<div class="columns">{columns}</div></div>{notes}</section>'
    )


def _styles() -> str:
    ours = [static_view.STYLE, assets.OURS / "theme.css", assets.OURS / "windows.css"]
    css = Template("\n".join(map(assets.text, ours))).substitute(vars(plot))
    for font in re.findall(r"url\((.*?)\)", css):
        css = css.replace(font, assets.data_url("font/woff", (_FONTS / font).read_bytes()))
    return assets.text(assets.REVEAL / "dist/reveal.css") + css


def _script(path: Path) -> str:
    return f"<script>{assets.text(path).partition('//# sourceMappingURL')[0]}</script>"
