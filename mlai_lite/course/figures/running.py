"""Run labs with a recorder inside each one's kernel, and collect what their cells put out."""

import os
import re
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from mlai_lite._support.atomic import write_whole
from mlai_lite.course import checks, execute, sources
from mlai_lite.course.errors import CourseError
from mlai_lite.exercises import records

# The recorder's outputs: a figure or a view, where it was shown; and what it made of named ones.
FIGURE = "application/vnd.mlai-lite.figure+json"
VIEW = "application/vnd.mlai-lite.view+json"
NAMED = "application/vnd.mlai-lite.named+json"

_NAME = re.compile(r"[\w-]+(/[\w-]+)*")
_MOST_KERNELS = 4


class Job(NamedTuple):
    """What to record. The rest of the fields are the options of `mlai-lite figures`."""

    purpose: str  # "files", "decks", or "site", which takes in all that the decks need
    out: str = ""
    formats: tuple[str, ...] = ("svg",)
    dark: bool = False
    only: str = "*"
    sweep: str | None = None
    frames: int = 21


class Recording(NamedTuple):
    """What one lab put out."""

    outputs: list[list[NotebookNode]]  # of each cell in `sources.code`
    files: int  # how many it wrote
    stills: dict[str, dict[str, str]]  # a "light" and a "dark" SVG, by the figure's name
    controls: dict[str, dict[str, Any]]  # by view and control: a static view, or its like for files


def named_cells(notebooks: Iterable[Path]) -> dict[str, Path]:
    """The notebook that draws each `figure=` name."""
    found: dict[str, Path] = {}
    for notebook in notebooks:
        for cell in sources.read(notebook):
            name, origin = cell.metadata.get("figure"), cell.metadata.origin
            if name is None:
                continue
            if not isinstance(name, str) or not _NAME.fullmatch(name) or cell.cell_type != "code":
                raise CourseError(f'{origin}: name a code cell\'s figure like figure="gp/name".')
            if name in found:
                raise CourseError(f"{origin}: {found[name].name} has a figure {name} already.")
            found[name] = notebook
    return found


def checks_of(notebook: Path) -> bytes:
    """The file that `check` reads, from the source, since the lab's build may be behind."""
    return records.to_bytes(checks.extract(sources.read(notebook)))


def run(labs: Mapping[Path, Sequence[NotebookNode]], job: Job) -> Iterator[tuple[Path, Recording]]:
    """Run labs side by side, and give each one's recording in turn. A failure stops them all."""
    stop = threading.Event()
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_KERNELS)) as pool:
        try:
            recordings = pool.map(lambda lab: _run(lab, sources.code(labs[lab]), job, stop), labs)
            yield from zip(labs, recordings, strict=True)
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def _run(
    notebook: Path, code: Sequence[NotebookNode], job: Job, stop: threading.Event
) -> Recording:
    def ours(text: str, origin: str) -> NotebookNode:
        cell: NotebookNode = new_code_cell(text, metadata={"origin": origin})
        return cell

    def carry_on(cell: NotebookNode) -> None:
        if stop.is_set():
            raise CancelledError

    print(f"Running {notebook.stem}\n", end="", flush=True)  # in one piece, as threads take turns
    start = (
        "from mlai_lite.course.figures.recorder import Recorder as _Recorder\n"
        f"_recorder = _Recorder(get_ipython(), {tuple(job)!r})"
    )
    cells = [ours(start, str(notebook))]
    for cell in code:
        origin = cell.metadata.origin
        place = f"{notebook.stem}/line-{origin.rpartition(':')[2]}"
        favoured = re.findall(r"\w+", str(cell.metadata.get("sweep", "")))
        before = f"_recorder.begin{(cell.metadata.get('figure'), place, favoured)!r}"
        cells += [ours(before, origin), cell, ours("_recorder.end()", origin)]
    cells.append(ours("_recorder.finish()", str(notebook)))
    with execute.scratch_folder(notebook.parents[1]) as folder:
        write_whole(folder / records.FOLDER / f"{notebook.stem}.json", checks_of(notebook))
        done = execute.execute(cells, folder, after=carry_on)
    return Recording([cell.outputs for cell in done[2:-1:3]], **done[-1].outputs[-1].data[NAMED])
