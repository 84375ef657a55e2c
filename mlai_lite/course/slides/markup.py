"""Turn a slide's Markdown into HTML, with its maths set and its figures inside."""

import re
from collections.abc import Sequence
from html import escape
from pathlib import Path
from urllib.parse import unquote

import pygments
from markdown_it import MarkdownIt
from markdown_it.token import Token
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from mlai_lite.course.errors import CourseError
from mlai_lite.course.figures import static_view
from mlai_lite.course.slides.assets import SCRIPT, data_url
from mlai_lite.course.slides.maths import Typesetter
from mlai_lite.course.slides.pictures import Pictures
from mlai_lite.course.slides.syntax import lecturers_markdown

_RAW_TEX = re.compile(r"\$|\\[(\[]|\\[A-Za-z]{2,}")


class Markup:
    """Renders the Markdown of one deck."""

    def __init__(self, deck: Path, pictures: Pictures) -> None:
        self._deck, self._pictures = deck, pictures
        self.typesetter = Typesetter()
        options = {"html": False, "typographer": True, "highlight": _highlight}
        self._markdown = MarkdownIt("commonmark", options).enable(["table", "smartquotes"])
        self._markdown.use(lecturers_markdown)
        self._markdown.disable("text_join")  # keeps an escaped dollar apart from a stray one

    def define(self, macros: str) -> None:
        """Take in a preamble, whether or not its definitions are inside delimiters."""
        tex = re.sub(r"(?m)^\s*(\$+|\\[(\[])|(\$+|\\[)\]])\s*$", "", macros)
        if self.typesetter.formula(tex, display=True):
            raise CourseError("only definitions may come between a deck's macros and its heading.")

    def block(self, text: str) -> str:
        return self._render(self._markdown.parse(text))

    def inline(self, text: str) -> str:
        return self._render(self._markdown.parseInline(text))

    def _render(self, tokens: list[Token]) -> str:
        for index, token in enumerate(tokens):
            parts = [t for t in token.children or [] if t.type != "softbreak"]
            _refuse_raw_markup(parts)
            if parts and all(part.type == "image" for part in parts) and token.level == 1:
                _make_html(token, self._figure(parts))
                tokens[index - 1].hidden = tokens[index + 1].hidden = True
            elif token.type == "list_item_open" and token.markup == "+":
                token.attrSet("class", "fragment")
            for part in [token, *(token.children or [])]:
                self._finish(part)
        html: str = self._markdown.renderer.render(tokens, self._markdown.options, {})
        return re.sub(r"<p>\s*</p>", "", html)  # one that only defined macros

    def _figure(self, images: Sequence[Token]) -> str:
        html = ""
        for image in images:
            name, _, control = unquote(str(image.attrs["src"])).partition("?")
            if control and len(images) > 1:
                raise CourseError("put a slider in a paragraph of its own.")
            if control:
                view = self._pictures.slider(name, control)
                src = data_url(SCRIPT, static_view.frames_file(view))
                slider = static_view.html(view, image.content, src)
                return f"<figure data-prevent-swipe>{slider}</figure>"
            for picture in self._pictures.frames(self._deck, name):
                tags = "".join(
                    f"<img class='{kind}' alt='{escape(image.content)}' src='{url}'>"
                    for kind, url in picture.items()
                )
                html += f'<div class="frame{" fragment" * bool(html)}">{tags}</div>'
        return f'<figure><div class="picture">{html}</div></figure>'

    def _finish(self, token: Token) -> None:
        if token.type.startswith("math_"):
            display = token.type != "math_inline"
            html = self.typesetter.formula(token.content, display)
            _make_html(token, f'<span class="display">{html}</span>' if display and html else html)
        elif token.type == "text_special":
            token.type = "text"
        elif token.type == "image":
            raise CourseError(f"put the figure {token.attrs['src']} in a paragraph of its own.")


def _refuse_raw_markup(parts: Sequence[Token]) -> None:
    texts = [t for t in parts if t.type.startswith("text") and t.markup != r"\$"]
    text = "".join(t.markup if t.markup in (r"\(", r"\[") else t.content for t in texts)
    if _RAW_TEX.search(text):
        raise CourseError(
            f"bad maths: '{text.strip()}' would show as raw TeX. Close each $, \\( and \\[, "
            r"and write a dollar sign as \$."
        )
    if any("![" in t.content for t in texts):
        raise CourseError(
            f"'{text.strip()}' would show as text. Put ![words](file) in a paragraph of its own."
        )


def _make_html(token: Token, html: str) -> None:
    token.type, token.content, token.children = "html_inline", html, None


def _highlight(code: str, language: str, attributes: str) -> str:
    try:
        lexer = get_lexer_by_name(language)
    except ClassNotFound:
        return ""  # plain text
    html: str = pygments.highlight(code, lexer, HtmlFormatter(nowrap=True))
    return html
