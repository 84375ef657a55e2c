"""Turn a slide's Markdown into HTML, with its maths set and its figures inside."""

import json
import re
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pygments
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from mlai_lite.course.slides.deck import SlideError
from mlai_lite.course.slides.maths import typeset
from mlai_lite.course.slides.pictures import Pictures

_RAW_TEX = re.compile(r"\$|\\[A-Za-z]{2,}")
_DISPLAYED = {"math_inline": False, "math_inline_double": True, "math_block": True}


class Markup:
    """Renders the Markdown of one deck."""

    def __init__(self, deck: Path, pictures: Pictures) -> None:
        self._deck, self._pictures = deck, pictures
        options = {"html": False, "typographer": True, "highlight": _highlight}
        self._markdown = MarkdownIt("commonmark", options).enable(["table", "smartquotes"])
        self._markdown.use(dollarmath_plugin, allow_labels=False, double_inline=True)
        self._markdown.disable("text_join")  # keeps an escaped dollar apart from a stray one

    def block(self, text: str) -> str:
        return self._render(self._markdown.parse(text))

    def inline(self, text: str) -> str:
        return self._render(self._markdown.parseInline(text))

    def _render(self, tokens: list[Token]) -> str:
        for index, token in enumerate(tokens):
            parts = [t for t in token.children or [] if t.type != "softbreak"]
            _refuse_raw_tex(parts)
            if parts and all(part.type == "image" for part in parts) and token.level == 1:
                _make_html(token, self._figure(parts))
                tokens[index - 1].hidden = tokens[index + 1].hidden = True
            elif token.type == "list_item_open" and token.markup == "+":
                token.attrSet("class", "fragment")
            for part in [token, *(token.children or [])]:
                _finish(part)
        html: str = self._markdown.renderer.render(tokens, self._markdown.options, {})
        return html

    def _figure(self, images: Sequence[Token]) -> str:
        frames = []
        for image in images:
            name, _, control = unquote(str(image.attrs["src"])).partition("?")
            description = escape(image.content)
            if control and len(images) > 1:
                raise SlideError("put a slider in a paragraph of its own.")
            if control:
                return _slider(self._pictures.slider(name, control), description)
            frames += [(url, description) for url in self._pictures.frames(self._deck, name)]
        tags = [
            f"<img class='{'fragment' if number else ''}' alt='{description}' src='{url}'>"
            for number, (url, description) in enumerate(frames)
        ]
        return f'<figure><div class="picture">{"".join(tags)}</div></figure>'


def _refuse_raw_tex(parts: Sequence[Token]) -> None:
    text = "".join(t.content for t in parts if t.type.startswith("text") and t.markup != r"\$")
    if _RAW_TEX.search(text):
        raise SlideError(
            f"bad maths: '{text.strip()}' would show as raw TeX. Close each $, leave a blank line "
            r"before $$, and write a dollar sign as \$."
        )


def _finish(token: Token) -> None:
    if token.type in _DISPLAYED:
        _make_html(token, typeset(token.content, _DISPLAYED[token.type]))
    elif token.type == "text_special":
        token.type = "text"
    elif token.type == "image":
        raise SlideError(f"put the figure {token.attrs['src']} in a paragraph of its own.")


def _make_html(token: Token, html: str) -> None:
    token.type, token.content, token.children = "html_inline", html, None


def _slider(slider: dict[str, Any], description: str) -> str:
    start, last = slider["start"], len(slider["frames"]) - 1
    frames = json.dumps([slider["frames"], slider["readouts"]]).replace("<", r"\u003c")
    return (
        '<figure class="sweep">'
        f"<div class='picture'><img alt='{description}' src='{slider['frames'][start]}'></div>"
        f"<label data-prevent-swipe><span>{escape(slider['label'])}</span>"
        f'<input type="range" min="0" max="{last}" value="{start}" autocomplete="off">'
        f"<output>{escape(slider['readouts'][start])}</output></label>"
        f'<script type="application/json">{frames}</script></figure>'
    )


def _highlight(code: str, language: str, attributes: str) -> str:
    try:
        lexer = get_lexer_by_name(language)
    except ClassNotFound:
        return ""  # plain text
    html: str = pygments.highlight(code, lexer, HtmlFormatter(nowrap=True))
    return html
