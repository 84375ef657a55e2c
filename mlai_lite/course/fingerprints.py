"""Tell a notebook that someone has edited from one that has only been run or saved again.

A generated notebook carries a fingerprint of its cells in its metadata, which Jupyter preserves.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

KEY = "mlai_lite"
# What editors note in a cell as it is run or viewed, and the options that only a source has.
_NOT_WRITTEN = {
    *("collapsed", "scrolled", "jupyter", "trusted", "execution", "ExecuteTime", "vscode"),
    *("tags", "origin", "checks", "summary", "figure", "sweep", "alt"),
}
_DEFAULTS = {
    "editable": True,
    "deletable": True,
    "slideshow": {"slide_type": ""},
    "raw_mimetype": "",
}


def digest(content: bytes) -> str:
    """A short name for some bytes."""
    return hashlib.sha256(content).hexdigest()[:12]


def cell_id(source: str, occurrence: int = 1) -> str:
    """An id made from a cell's text, so that it stays put when other cells come and go."""
    return digest(f"{occurrence} {source}".encode())


def cell_ids(cells: Iterable[NotebookNode]) -> list[str]:
    """The id of each cell. Cells with the same text are told apart by counting."""
    occurrences = defaultdict[str, Iterator[int]](lambda: count(1))
    return [cell_id(cell.source, next(occurrences[cell.source])) for cell in cells]


def written(cells: Iterable[NotebookNode]) -> list[list[Any]]:
    """What a person wrote or set in the cells. Shift-Enter adds an empty one, so those are out."""
    return [
        [
            cell.cell_type,
            cell.source.strip(),
            sorted(cell.metadata.get("tags", ())),
            *(
                [key, value]
                for key, value in sorted(cell.metadata.items())
                if key not in _NOT_WRITTEN and value != _DEFAULTS.get(key)
            ),
        ]
        for cell in cells
        if cell.source.strip()
    ]


def fingerprint(cells: Iterable[NotebookNode]) -> str:
    """Changes when cells are edited, added, removed or moved, and only then."""
    return digest(json.dumps(written(cells), sort_keys=True).encode())


def recorded(notebook: NotebookNode, name: str = "cells") -> Any:
    """What the notebook was generated with, by default its fingerprint, if it was generated."""
    return notebook.metadata.get(KEY, {}).get(name)


def is_edited(notebook: NotebookNode) -> bool:
    """Whether the cells have changed since the notebook was generated."""
    return bool(fingerprint(notebook.cells) != recorded(notebook))


def load(path: Path) -> NotebookNode | None:
    """The notebook at `path`, or None if the file holds something else."""
    try:
        notebook: NotebookNode = nbformat.reads(path.read_text(encoding="utf-8"), as_version=4)
        written(notebook.cells)
        recorded(notebook)
    except (ValueError, TypeError, KeyError, AttributeError, nbformat.ValidationError):
        return None
    return notebook
