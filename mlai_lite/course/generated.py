"""The files that a source generates, and how those on disk differ from them. Nothing is run."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from mlai_lite.course import checks, copies, files, fingerprints, sources
from mlai_lite.exercises import records


class Generated:
    """One lab's two notebooks, and their `companions`: its checks, and data for the solutions."""

    def __init__(self, source: Path) -> None:
        notebooks = source.parents[1]
        self.source, self.cells = source, sources.read(source)
        self.student = notebooks / f"{source.stem}.ipynb"
        self.solutions = notebooks / "solutions" / self.student.name
        self.checks = notebooks / records.FOLDER / f"{source.stem}.json"
        self.shown = {
            self.student: copies.student_cells(self.cells),
            self.solutions: copies.solutions_cells(self.cells),
        }
        self.exercises = checks.extract(self.cells)
        named = files.named_in(source.read_text(encoding="utf-8"), notebooks)
        self.data = {self.solutions.parent / path: content for path, content in named.items()}
        self.companions = {self.checks: records.to_bytes(self.exercises), **self.data}

    def edits(self) -> dict[Path, str]:
        """The files that hold work which the source does not, and what to do about each."""
        edits = {}
        for path in filter(Path.exists, self.shown):
            notebook = fingerprints.load(path)
            if notebook is None:
                edits[path] = "is not a readable notebook. Move or delete it, and build again."
            elif fingerprints.is_edited(notebook) and (
                where := _first_difference(notebook.cells, self.shown[path])
            ):
                edits[path] = (
                    f"was edited by hand, and differs from its source at {where}. Make the same "
                    f"change in {self.source.name}, or move or delete it, and build again."
                )
        for path in filter(Path.exists, self.data):
            content = path.read_bytes()
            if content != self.data[path] and not self._was_built(content):
                edits[path] = (
                    f"differs from the {path.name} beside the labs. Keep the version that you want "
                    "there, delete this one, and build again."
                )
        return {path: f"{path} {complaint}" for path, complaint in edits.items()}

    def drift(self) -> Iterator[str]:
        """Each way in which the files differ from what the source gives."""
        edits = self.edits()
        yield from edits.values()
        for path in [*self.shown, *self.companions]:
            if path not in edits and (fault := self._staleness(path)):
                yield f"{path} {fault}. Run `mlai-lite build {self.source.stem}`."

    def _staleness(self, path: Path) -> str | None:
        if not path.exists():
            return "is missing"
        if path in self.companions:
            return "is behind its source" if path.read_bytes() != self.companions[path] else None
        found, expected = nbformat.read(path, 4).cells, self.shown[path]
        if where := _first_difference(found, expected):
            return f"is behind its source, from {where}"
        if _run_state(found) != _run_state(expected):
            return "has been run or cleared since it was built"
        return None

    def _was_built(self, data: bytes) -> bool:
        """Whether a copy of some data is one that a build made, as the solutions record."""
        notebooks = filter(None, map(fingerprints.load, self.solutions.parent.glob("*.ipynb")))
        digest = fingerprints.digest(data)
        return any(digest in (fingerprints.recorded(each, "data") or ()) for each in notebooks)


def orphans(notebooks: Path) -> list[str]:
    """A complaint about each notebook, or file of checks, that no source accounts for."""
    labs = {source.stem for source in sources.find((), notebooks)}
    patterns = ("*.ipynb", "solutions/*.ipynb", f"{records.FOLDER}/*.json")
    found = sorted(path for pattern in patterns for path in notebooks.glob(pattern))
    return [f"{path} has no source. Move or delete it." for path in found if path.stem not in labs]


def _run_state(cells: Sequence[NotebookNode]) -> list[int | None]:
    return [cell.get("execution_count") for cell in cells if cell.source.strip()]


def _first_difference(
    found: Sequence[NotebookNode], expected: Sequence[NotebookNode]
) -> str | None:
    pairs = zip_longest(fingerprints.written(found), fingerprints.written(expected))
    for number, (one, other) in enumerate(pairs, start=1):
        if one != other:
            text = (one or other)[1]
            return f"cell {number} ({text.splitlines()[0][:50]!r})"
    return None
