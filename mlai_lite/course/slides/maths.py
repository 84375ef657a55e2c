"""Set LaTeX as SVG with MathJax, once, at build time. Mistakes show then, and not in a lecture."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import dukpy
import matplotlib as mpl
from fontTools.pens.boundsPen import BoundsPen
from fontTools.pens.svgPathPen import SVGPathPen
from fontTools.ttLib import TTFont

from mlai_lite import plot
from mlai_lite.course.errors import CourseError
from mlai_lite.course.slides import assets

_PARTS = (
    "loader",
    "core",
    "adaptors/liteDOM",
    "input/tex-full",
    "output/svg",
    "output/svg/fonts/tex",
)
_COLOUR = re.compile(r'(fill|stroke)="(blue|orange|green|pink|gold|sky|grey)"')
# HTML has no use for namespaces, nor a reader for MathJax's notes to itself.
_UNUSED = re.compile(r' (data-(c|mml-node|mjx-texclass)|xmlns(:xlink)?)="[^"]*"|xlink:')
_SPARE_FONTS = {"normal": "STIXGeneral", "bold": "STIXGeneralBol", "italic": "STIXGeneralItalic"}


class Typesetter:
    """Sets the formulas of one page, in order. A macro lasts from its definition to the end."""

    def __init__(self) -> None:
        self._page = _mathjax().evaljs("startPage()")

    def formula(self, tex: str, display: bool) -> str:
        """SVG for the eye and MathML for a screen reader, or nothing if it only defines macros."""
        result = _mathjax().evaljs(
            "typeset(dukpy.page, dukpy.tex, dukpy.display, dukpy.spares)",
            page=self._page,
            tex=_for_mathjax(tex),
            display=display,
            spares=[glyph for letter in set(tex) if ord(letter) > 127 for glyph in _spare(letter)],
        )
        if "(???)" in result.get("mathml", ""):
            result["error"] = r"equations have no numbers to refer to. Use \tag{1}, and write (1)"
        if "error" in result:
            raise CourseError(f"bad maths: {result['error']}, in ${' '.join(tex.split())}$")
        if result["mathml"].count("<") <= 2:
            return ""
        svg = _COLOUR.sub(lambda m: f'{m[1]}="{_colour(m[2])}"', result["svg"])
        svg = _UNUSED.sub("", svg).replace("<svg", '<svg aria-hidden="true"', 1)
        width = re.findall(r' width="([^"]*)"', svg)[0]
        spoken = f'<span class="spoken">{result["mathml"]}</span>'
        return f'<span class="maths" style="--width: {width}">{svg}{spoken}</span>'

    def glyphs(self) -> str:
        """The outlines that the formulas so far refer to, which their page must hold."""
        outlines = _mathjax().evaljs("glyphs(dukpy.page)", page=self._page)
        return f'<svg class="glyphs" aria-hidden="true">{outlines}</svg>'


def _colour(name: str) -> str:
    """The figures' colour, but that their blue is too dim for thin strokes on a dark page."""
    return f"light-dark({plot.BLUE},{plot.SKY})" if name == "blue" else getattr(plot, name.upper())


def _for_mathjax(tex: str) -> str:
    """It knows no starred definitions, and would split an operator's name at an accent."""
    tex = re.sub(r"(\\(?:re)?newcommand)\*", r"\1", tex)
    return re.sub(r"(?<=\\operatorname)\{[A-Za-z]*[À-ɏ]\w*\}", r"{\\text\g<0>}", tex)


@cache
def _mathjax() -> Any:
    engine = dukpy.JSInterpreter()
    engine.evaljs("var global = globalThis; null")
    for path in [*(assets.MATHJAX / f"{part}.js" for part in _PARTS), assets.OURS / "maths.js"]:
        engine.evaljs(assets.text(path) + "\n;null")
    return engine


@cache
def _spare(letter: str) -> list[Any]:
    """A letter's shapes, from matplotlib's fonts, in case TeX's lack it.

    They have no é, and with no browser to measure one MathJax could only guess its width.
    """
    shapes = []
    for style, name in _SPARE_FONTS.items():
        with TTFont(Path(mpl.get_data_path(), "fonts", "ttf", f"{name}.ttf"), lazy=True) as font:
            glyphs = font.getGlyphSet()
            if (key := font.getBestCmap().get(ord(letter))) is None:
                continue
            outline, extent = SVGPathPen(glyphs), BoundsPen(glyphs)
            glyphs[key].draw(outline)
            glyphs[key].draw(extent)
            _, bottom, _, top = extent.bounds or (0, 0, 0, 0)
            size = [length / 1000 for length in (top, -bottom, glyphs[key].width)]  # in ems
            shapes.append([style, ord(letter), [*size, {"p": outline.getCommands()[1:-1]}]])
    return shapes
