"""Frames for the live picture."""

import io
from collections.abc import Mapping
from typing import Any

from mlai_lite.widgets.drawing import Drawing


class Canvas:
    def __init__(self, drawing: Drawing) -> None:
        self.drawing = drawing

    def frame(self, values: Mapping[str, Any]) -> str:
        self.figure = self.drawing.figure(values)
        self.panels = self.figure.axes
        text = io.StringIO()
        self.figure.savefig(text, format="svg", metadata={"Date": None})
        return text.getvalue()
