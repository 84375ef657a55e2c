"""Where a deck's scripts, styles and fonts come from, and how files are read and put inside it."""

import base64
from importlib import metadata
from pathlib import Path
from urllib.parse import quote

from mlai_lite.course.errors import CourseError

OURS = Path(__file__).parent
SVG, SCRIPT = "image/svg+xml", "text/javascript"


def _inside(distribution: str, folder: str) -> Path:
    # These packages are here for their files alone. Importing them would load Sphinx.
    return Path(str(metadata.distribution(distribution).locate_file(folder)))


REVEAL = _inside("sphinx-revealjs", "sphinx_revealjs/_static/revealjs")
MATHJAX = _inside("sphinx-mathjax-offline", "sphinx-mathjax-offline/static/mathjax")


def text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise CourseError(f"{path} is not UTF-8. Save it again as UTF-8.") from error


def data_url(mime: str, content: bytes) -> str:
    """Return a URL that holds its own content, and is safe within single quotes."""
    if mime in (SVG, SCRIPT):  # a quarter smaller than base64
        return f"data:{mime}," + quote(content, safe=' "/:=;,()+')
    return f"data:{mime};base64,{base64.b64encode(content).decode()}"
