"""Set LaTeX as SVG with MathJax, once, at build time. Mistakes show then, and not in a lecture."""

import re
from functools import cache
from html import escape
from typing import Any

import dukpy

from mlai_lite import plot
from mlai_lite.course.slides import assets
from mlai_lite.course.slides.deck import SlideError

_PARTS = (
    "loader",
    "core",
    "adaptors/liteDOM",
    "input/tex-full",
    "output/svg",
    "output/svg/fonts/tex",
)
_COLOUR = re.compile(r'(fill|stroke)="(blue|orange|green|pink|gold|sky|grey)"')


@cache
def _mathjax() -> Any:
    engine = dukpy.JSInterpreter()
    engine.evaljs("var global = globalThis; null")
    for path in [*(assets.MATHJAX / f"{part}.js" for part in _PARTS), assets.OURS / "maths.js"]:
        engine.evaljs(assets.text(path) + "\n;null")
    return engine


@cache
def typeset(tex: str, display: bool) -> str:
    """Return the HTML for one formula."""
    result = _mathjax().evaljs("typeset(dukpy.tex, dukpy.display)", tex=tex, display=display)
    if "error" in result:
        raise SlideError(f"bad maths: {result['error']}, in ${' '.join(tex.split())}$")
    svg = _COLOUR.sub(lambda m: f'{m[1]}="{getattr(plot, m[2].upper())}"', result["svg"])
    svg = re.sub(r' data-(c|mml-node|mjx-texclass)="\w*"', "", svg)
    kind = "maths display" if display else "maths"
    return f'<span class="{kind}" role="img" aria-label="{escape(tex.strip())}">{svg}</span>'
