"""Maths is set while the site is built, so a page needs no script for it, and never jumps."""

import re
from html import unescape

from docutils import nodes

from mlai_lite.course.slides.maths import Typesetter

_OPENS = re.compile(r"(?<!\\)\{|\\(?:begin|left)\b")
_CLOSES = re.compile(r"(?<!\\)\}|\\(?:end|right)\b")


def typeset(tree: nodes.document) -> None:
    """Replace each of a page's formulas by HTML."""
    typesetter = Typesetter()
    for node in list(tree.findall(lambda node: isinstance(node, nodes.math | nodes.math_block))):
        display = isinstance(node, nodes.math_block)
        parts = _equations(node.astext()) if display else [node.astext()]
        html = "".join(typesetter.formula(part, display) for part in parts)
        if display and html:
            html = f'<span class="display">{html}</span>'
        if isinstance(node.parent, nodes.title):  # it is also shown in menus and search results
            node.parent.replace(node, nodes.Text(unescape(re.sub(r"\s*<[^>]*>\s*", "", html))))
        else:
            node.parent.replace(node, nodes.raw("", html, format="html"))
    tree += nodes.raw("", typesetter.glyphs(), format="html")


def _equations(tex: str) -> list[str]:
    r"""Split at each ", \qquad" that is inside nothing, so that a phone can stack the parts."""
    parts = re.split(r"(?<=,)\s*\\qquad(?![a-zA-Z])", tex)
    whole = (len(_OPENS.findall(part)) == len(_CLOSES.findall(part)) for part in parts)
    return parts if all(whole) else [tex]
