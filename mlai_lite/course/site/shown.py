"""What a cell showed when it ran: figures, views, tables and printed text."""

import base64
import hashlib
import re
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

from nbformat import NotebookNode

from mlai_lite._support.atomic import write_whole
from mlai_lite.course.figures import static_view
from mlai_lite.course.figures.running import FIGURE, VIEW
from mlai_lite.course.outputs import repeatable
from mlai_lite.course.site import myst

_IMAGES = {"image/svg+xml": ".svg", "image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif"}
_PICTURES = {FIGURE, VIEW, *_IMAGES}
_SIZE = re.compile(r'viewBox="\S+ \S+ ([\d.]+) ([\d.]+)"')
_PANEL = re.compile(r'<clipPath[^>]*>\s*<rect x="(\S+)" y="(\S+)" width="(\S+)" height="(\S+)"')
# Words, and the ticks and frame of a panel. All that is drawn within it is clipped.
_FURNITURE = "[id^=text_], [id^=legend_], [id*=tick_], [id^=patch_] > :not([clip-path])"


def has_picture(outputs: Sequence[NotebookNode]) -> bool:
    """Whether any of the outputs is a picture."""
    return any(_PICTURES & output.get("data", {}).keys() for output in outputs)


class Gallery:
    """Keeps pictures as files of the site, for a page from which `root` leads to its top."""

    def __init__(self, built: Path, root: str) -> None:
        self._built, self._root = built, root

    def blocks(self, cell: NotebookNode, outputs: Sequence[NotebookNode]) -> Iterator[str]:
        """A block of the page for each output."""
        alt = str(cell.metadata.get("alt", ""))
        for output in repeatable(outputs):
            data = output.get("data", {})
            if view := data.get(VIEW):
                src = self._keep(static_view.frames_file(view), ".js")
                yield _figure(static_view.html(view, alt or view["description"], src=src))
            elif still := data.get(FIGURE):
                yield _figure(self._both_themes(still, alt or still["description"]))
            elif kind := next((kind for kind in _IMAGES if kind in data), None):
                content = data[kind].encode() if "svg" in kind else base64.b64decode(data[kind])
                src, words = self._keep(content, _IMAGES[kind]), escape(alt or "A picture")
                yield _figure(f'<img class="on-white" src="{src}" alt="{words}" loading="lazy">')
            elif "text/html" in data:
                yield myst.group("result", myst.html(data["text/html"]))
            elif prose := data.get("text/markdown") or data.get("text/latex"):
                yield myst.group("result", prose)
            elif text := output.get("text") or data.get("text/plain") or output.get("traceback"):
                printed = escape("".join(text).rstrip())
                yield myst.group("result", myst.html(f"<pre>{printed}</pre>"))

    def thumbnail(self, still: dict[str, str], description: str) -> str:
        """A figure's largest panel, without its axes or its words."""
        cropped = {theme: _largest_panel(svg) for theme, svg in still.items()}
        return myst.group("thumbnail", myst.html(self._both_themes(cropped, description)))

    def _both_themes(self, still: dict[str, str], description: str) -> str:
        """A browser fetches only the one that is shown, and only once it comes near."""
        width, height = (
            round(float(points) * 4 / 3) for points in _SIZE.findall(still["light"])[0]
        )
        return "".join(
            f'<img class="only-{theme}" src="{self._keep(still[theme].encode(), ".svg")}" '
            f'alt="{escape(description)}" width="{width}" height="{height}" loading="lazy">'
            for theme in ("light", "dark")
        )

    def _keep(self, content: bytes, suffix: str) -> str:
        """Named by its content, so that a browser's cache never pairs a page with old frames."""
        name = f"pictures/{hashlib.sha256(content).hexdigest()[:16]}{suffix}"
        write_whole(self._built / name, content)
        return self._root + name


def _largest_panel(svg: str) -> str:
    panels = _PANEL.findall(svg) or [("0", "0", *_SIZE.findall(svg)[0])]
    box = " ".join(max(panels, key=lambda panel: round(float(panel[2]) * float(panel[3]))))
    sized = f'viewBox="{box}" preserveAspectRatio="xMidYMid slice"'
    svg = re.sub(r'width="[^"]*" height="[^"]*" viewBox="[^"]*"', sized, svg, count=1)
    return svg.replace("</svg>", f"<style>{_FURNITURE} {{display: none}}</style></svg>")


def _figure(markup: str) -> str:
    return myst.html(f'<figure class="picture">{markup}</figure>')
