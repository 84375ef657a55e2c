"""The still: the picture that a reader sees wherever there is no kernel."""

import base64
import html
import io
from typing import Any

from IPython.display import display
from matplotlib.figure import Figure
from PIL import Image

PNG = "image/png"  # A notebook that is not yet trusted shows no SVG.
WIDGET = "application/vnd.jupyter.widget-view+json"
SHARPNESS = 1.5  # Pixels of the still for each pixel of the page.

# A saved notebook remembers a widget that a new kernel does not have. JupyterLab would put "model
# not found" in its place, so the output after a still is hidden unless it holds a live picture.
HIDE_DEAD_WIDGET = (
    "<style>.jp-OutputArea-child:has(.mlai-still) + .jp-OutputArea-child"
    ":is(:not(:has(.mlai-picture)), :has(.jupyter-widgets-disconnected)){display:none}</style>"
)


def small_png(figure: Figure) -> bytes:
    """Return the figure as a PNG with a palette, a third of the usual size."""
    full, small = io.BytesIO(), io.BytesIO()
    figure.savefig(
        full,
        format="png",
        dpi=SHARPNESS * figure.dpi,
        pil_kwargs={"compress_level": 0},
        facecolor="white",
        transparent=False,
        bbox_inches=figure.bbox_inches,
    )
    image = Image.open(full).convert("RGB")
    image.quantize(256, Image.Quantize.MAXCOVERAGE).save(small, format="png")
    return small.getvalue()


def data_url(mime: str, image: bytes) -> str:
    return f"data:{mime};base64,{base64.b64encode(image).decode()}"


def show(widget: Any, name: str, png: bytes, width: int, description: str) -> None:
    """Display a still and then the live widget, which hides the still called `name`."""
    url = data_url(PNG, png)
    still = (
        f'{HIDE_DEAD_WIDGET}<div class="mlai-still {name}"><img alt="{html.escape(description)}" '
        f'style="width:{width}px;max-width:100%;background:white" src="{url}">'
        "<br><small>A still picture. Run this cell in Jupyter to get its controls.</small></div>"
    )
    bundle = {PNG: base64.b64encode(png).decode(), "text/html": still, "text/plain": description}
    display(bundle, metadata={PNG: {"width": width}}, raw=True)
    if widget.comm is not None:
        live = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
        display({WIDGET: live, "text/html": ""}, raw=True)
