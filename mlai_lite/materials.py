"""Where the notebooks and slides are: inside the wheel, or beside the package in a clone."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_SHIPPED = _PACKAGE / "shipped"
_ROOT = _SHIPPED if _SHIPPED.is_dir() else _PACKAGE.parent

NOTEBOOKS = _ROOT / "notebooks"
SLIDES = _ROOT / "slides"
