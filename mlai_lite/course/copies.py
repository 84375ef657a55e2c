"""Turn a source's cells into the student copy and the solutions copy."""

from collections.abc import Sequence
from copy import deepcopy

import nbformat
from nbformat import NotebookNode

from mlai_lite.course import fingerprints
from mlai_lite.course.errors import reported
from mlai_lite.course.sources import PASSED_TAGS, code, has_tag
from mlai_lite.exercises.answers import blank, solved


def student_cells(cells: Sequence[NotebookNode]) -> list[NotebookNode]:
    """The cells that a student sees, with every answer blanked."""
    shown = _shown(cells)
    for cell in code(shown):
        with reported(f"{cell.metadata.origin}: "):
            cell.source = blank(cell.source)
    return shown


def solutions_cells(cells: Sequence[NotebookNode]) -> list[NotebookNode]:
    """The same cells with their answers, numbered as though no hidden cell had run between."""
    shown = _shown(cells)
    for count, cell in enumerate(code(shown), start=1):
        cell.source = solved(cell.source)
        for numbered in (cell, *cell.outputs):
            if "execution_count" in numbered:
                numbered.execution_count = count
    return shown


def to_bytes(cells: Sequence[NotebookNode], **recorded: object) -> bytes:
    """A notebook file that depends on nothing but the cells and what is `recorded` with them."""
    cells = deepcopy(list(cells))
    ids = fingerprints.cell_ids(cells)
    for cell, id in zip(cells, ids, strict=True):
        cell.id = id
        tags = [tag for tag in PASSED_TAGS if has_tag(cell, tag)]
        passed = {"tags": tags, "slideshow": cell.metadata.get("slideshow")}
        cell.metadata = {key: value for key, value in passed.items() if value}
    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
        # From the ids, `update` learns what a student's copy held when it was handed out.
        fingerprints.KEY: {
            "cells": fingerprints.fingerprint(cells),
            "ids": " ".join(ids),
            **recorded,
        },
    }
    notebook = nbformat.v4.new_notebook(cells=cells, metadata=nbformat.from_dict(metadata))
    return f"{nbformat.writes(notebook)}\n".encode()


def _shown(cells: Sequence[NotebookNode]) -> list[NotebookNode]:
    """Copies of the cells, without those tagged verify, and with model answers folded."""
    shown = [deepcopy(cell) for cell in cells if not has_tag(cell, "verify")]
    for cell in shown:
        if has_tag(cell, "answer"):
            cell.metadata.tags.remove("answer")
            summary = cell.metadata.get("summary", "Show the answer")
            cell.source = f"<details>\n<summary>{summary}</summary>\n\n{cell.source}\n\n</details>"
    return shown
