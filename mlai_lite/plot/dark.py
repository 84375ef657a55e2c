"""Recolouring a finished figure for a dark background."""

from typing import Any

import numpy as np
from matplotlib.collections import Collection
from matplotlib.colors import to_rgb, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text

from mlai_lite.plot.look import DARK_PAPER, LIGHT_INK

_PROPERTIES: dict[Any, tuple[str, ...]] = {
    Text: ("color",),
    Line2D: ("color", "markerfacecolor", "markeredgecolor"),
    Patch: ("facecolor", "edgecolor"),
    Collection: ("facecolor", "edgecolor"),
}


def darken(figure: Figure) -> None:
    """Turn black to light and white to dark, in place. Hues and colour maps keep their meaning."""
    artists = set(figure.findobj())
    for text in figure.findobj(Text):  # findobj misses the boxes and arrows that belong to text
        artists |= {text.get_bbox_patch(), getattr(text, "arrow_patch", None)}  # type: ignore[arg-type]
    # Read everything first, since one colour can default to another.
    changes = [
        (artist, name, _swap(getattr(artist, f"get_{name}")()))
        for kind, names in _PROPERTIES.items()
        for artist in artists
        if isinstance(artist, kind) and getattr(artist, "get_array", lambda: None)() is None
        for name in names
    ]
    for artist, name, colour in changes:
        if colour is not None:
            getattr(artist, f"set_{name}")(colour)


def _swap(colour: Any) -> Any:
    """Return the colour or colours for a dark background, or None if they need no change."""
    rgba = to_rgba_array(colour).copy()
    rgb = rgba[:, :3]
    neutral = (np.ptp(rgb, axis=1) < 0.08) & (rgba[:, 3] > 0)
    if not neutral.any():
        return None
    # INK and anything darker becomes LIGHT_INK, white becomes DARK_PAPER, and greys lie between.
    lightness = np.clip((rgb[neutral].mean(axis=1, keepdims=True) - 0.16) / 0.84, 0, 1)
    rgb[neutral] = (1 - lightness) * to_rgb(LIGHT_INK) + lightness * to_rgb(DARK_PAPER)
    return tuple(rgba[0]) if len(rgba) == 1 else rgba
