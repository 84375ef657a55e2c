"""Find and read the notebooks' sources, which are Jupytext percent scripts."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import jupytext
from nbformat import NotebookNode, ValidationError

from mlai_lite._support import materials
from mlai_lite.course.errors import CourseError
from mlai_lite.exercises.answers import checked_ids

_CELL_MARKER = re.compile(r"\s*# ?%%(\s|$)")
_OPTIONS = ("tags", "summary", "figure", "sweep", "alt", "slideshow")
PASSED_TAGS = ("nbval-ignore-output", "raises-exception")  # to the notebooks, for nbval and Jupyter
_TAGS = {"markdown": ("answer",), "code": ("check", "verify")}


def find(names: Sequence[str] = (), notebooks: Path | None = None) -> list[Path]:
    """The sources that `names` pick, or all of them. "3", "03_gp" and a path each name lab 3."""
    folder = (notebooks or materials.NOTEBOOKS) / "source"
    sources = sorted(folder.glob("[0-9]*.py"))
    if not sources:
        raise CourseError(f"there are no sources in {folder}. Name them like 01_first_lab.py.")
    picked: set[Path] = set()
    for name in names:
        start = Path(name).stem.zfill(2)
        matches = [source for source in sources if source.stem.startswith(start)]
        if not matches:
            known = ", ".join(source.stem for source in sources)
            raise CourseError(f"no notebook is called {name!r}. Choose from {known}.")
        picked.update(matches)
    return sorted(picked) or sources


def read(source: Path) -> list[NotebookNode]:
    """The cells of a source. Each has its marker's options as metadata, and "origin": file:line.

    A check cell is no part of the notebook. It is listed in "checks" of its exercise's cell.
    """
    try:
        lines = source.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise CourseError(f"{source} is not UTF-8. Save it again as UTF-8.") from error
    starts = [number for number, line in enumerate(lines) if _CELL_MARKER.match(line)]
    if not starts or any(line.strip() for line in lines[: starts[0]]):
        raise CourseError(f"{source}:1: start the file with '# %%' or '# %% [markdown]'.")

    cells: list[NotebookNode] = []
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        text = "\n".join(lines[start:end]).strip() + "\n"
        cell = _parse_cell(text, origin=f"{source}:{start + 1}")
        if has_tag(cell, "check"):
            _attach(cell, code(cells))
        elif cell.source.strip():
            cells.append(cell)
    return cells


def has_tag(cell: NotebookNode, tag: str) -> bool:
    """Whether the cell's marker says tags=[..., tag, ...]."""
    return tag in cell.metadata.get("tags", ())


def code(cells: Iterable[NotebookNode]) -> list[NotebookNode]:
    """The code cells that students see."""
    return [cell for cell in cells if cell.cell_type == "code" and not has_tag(cell, "verify")]


def _attach(check: NotebookNode, above: list[NotebookNode]) -> None:
    if not above or len(above[-1].metadata.get("checks", ())) >= len(checked_ids(above[-1].source)):
        raise CourseError(
            f"{check.metadata.origin}: put each check cell after the cell of its exercise, "
            'which calls check("9.1", answer).'
        )
    above[-1].metadata.setdefault("checks", []).append(check)


def _parse_cell(text: str, origin: str) -> NotebookNode:
    """A misspelt option or tag, which Jupytext would ignore, could put an answer in plain view."""
    advice = CourseError(
        f'{origin}: write a cell\'s options like tags=["verify"] or figure="gp/name". '
        f"They are {', '.join(_OPTIONS)}."
    )
    try:
        cell: NotebookNode = jupytext.reads(text, fmt="py:percent").cells[0]
    except ValidationError as error:
        raise advice from error
    cell.metadata.pop("lines_to_next_cell", None)
    if not cell.metadata.keys() <= set(_OPTIONS):
        raise advice
    for tag in cell.metadata.get("tags", ()):
        if tag not in (*_TAGS.get(cell.cell_type, ()), *PASSED_TAGS):
            raise CourseError(
                f"{origin}: a {cell.cell_type} cell cannot have the tag {tag!r}. "
                f"Markdown takes 'answer'; code takes one of {[*_TAGS['code'], *PASSED_TAGS]}."
            )
    cell.metadata.origin = origin
    return cell
