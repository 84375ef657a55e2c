"""Matplotlib's SVG renderer, with quicker text, markers and images."""

# Matplotlib's SVG backend has no annotations.
# mypy: allow-untyped-calls

import io
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D
from PIL import Image

from mlai_lite.widgets.still import data_url

IMAGE_DPI = 120
NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])


class Renderer(RendererSVG):
    """Writes one document, or a part for one. Parts with different names share no ids."""

    def __init__(self, figure: Figure, name: str = "") -> None:
        self._figure, self._name, self._ids = figure, name, 0
        self._text = io.StringIO()
        width, height = figure.get_size_inches() * 72
        super().__init__(width, height, self._text, image_dpi=IMAGE_DPI, metadata=NO_METADATA)
        self._header = self._text.tell()

    def mixed(self) -> Any:
        """Return this renderer, wrapped so that it can rasterise the artists which ask for it."""
        width, height = self._figure.get_size_inches()
        return MixedModeRenderer(self._figure, width, height, IMAGE_DPI, self)

    def document(self) -> str:
        self.finalize()
        return self._text.getvalue()

    def contents(self) -> str:
        """Return what was drawn, to `insert` in another document."""
        return self.document()[self._header :].rpartition("</svg>")[0]

    def insert(self, svg: str) -> None:
        self.writer._XMLWriter__flush()  # type: ignore[attr-defined]
        self._text.write(svg)

    def _make_id(self, kind: str, content: object) -> str:
        self._ids += 1
        return f"{kind}{self._name}-{self._ids}"

    def open_group(self, s: str, gid: str | None = None) -> None:
        """Groups only name things, and each one costs the browser time."""

    def close_group(self, s: str) -> None:
        pass

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> Any:
        return _text_size(s, prop.copy(), ismath)

    def _draw_text_as_path(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: Any,
        angle: float,
        ismath: Any,
        mtext: Any = None,
    ) -> None:
        scale = prop.get_size_in_points() / text_to_path.FONT_SCALE
        opacity = gc.get_alpha() if gc.get_forced_alpha() else gc.get_rgb()[3]
        self.writer.comment(s)
        self.insert(
            f'<path transform="translate({x:.3f} {y:.3f}) rotate({-angle:g}) '
            f'scale({scale:g} {-scale:g})" fill="{to_hex(gc.get_rgb())}" opacity="{opacity:g}" '
            f'd="{_outline(s, prop.copy(), ismath)}"/>\n'
        )

    def draw_markers(
        self, gc: Any, marker: Path, marker_trans: Any, path: Any, trans: Any, face: Any = None
    ) -> None:
        places = trans.transform(path.vertices) * (1, -1) + (0, self.height)
        places = places[(np.abs(places) < 1e6).all(axis=1)]
        if not len(places):
            return
        name = self._make_id("m", None)
        shape = self._convert_path(marker, marker_trans + Affine2D().scale(1, -1), simplify=False)
        self.writer.start("g", **self._get_clip_attrs(gc))
        self.insert(
            f'<defs><path id="{name}" d="{shape}" style="{self._get_style(gc, face)}"/></defs>\n'
            + "".join(
                f'<use xlink:href="#{name}" x="{x:.2f}" y="{y:.2f}"/>' for x, y in places.tolist()
            )
        )
        self.writer.end("g")

    def draw_image(self, gc: Any, x: float, y: float, im: Any, transform: Any = None) -> None:
        height, width = im.shape[:2]
        if not (height and width):
            return
        style = ""
        if transform is None:  # Already resampled, with its bottom row first.
            transform = Affine2D().scale(72 / IMAGE_DPI)
        else:
            transform = Affine2D().scale(1 / width, 1 / height) + transform
            style = f"image-rendering:pixelated;opacity:{gc.get_alpha():g}"
        to_page = transform + Affine2D().translate(x, y).scale(1, -1).translate(0, self.height)
        matrix = " ".join(f"{entry:g}" for entry in to_page.get_matrix()[:2].T.flat)
        png = io.BytesIO()
        Image.fromarray(im).save(png, format="png", compress_level=1)
        self.writer.start("g", **self._get_clip_attrs(gc))
        self.insert(
            f'<image width="{width}" height="{height}" style="{style}" '
            f'transform="matrix({matrix})" '
            f'xlink:href="{data_url("image/png", png.getvalue())}"/>\n'
        )
        self.writer.end("g")


@lru_cache(maxsize=2048)
def _text_size(text: str, font: FontProperties, ismath: Any) -> tuple[float, float, float]:
    return text_to_path.get_text_width_height_descent(text, font, ismath)


@lru_cache(maxsize=512)
def _outline(text: str, font: FontProperties, ismath: Any) -> str:
    """Return the shapes of a line of text as one SVG path, 100 units to the em."""
    vertices, codes = text_to_path.get_text_path(font, text, ismath)
    path = Path(np.round(np.reshape(vertices, (-1, 2)), 1), codes)
    outline: str = RendererSVG._convert_path(None, path)  # type: ignore[arg-type]
    return outline.replace("\n", "")
