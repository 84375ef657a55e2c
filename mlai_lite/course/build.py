"""`mlai-lite build`: make each source into a student copy, executed solutions, and checks."""

import argparse
import time
from pathlib import Path

from nbformat import NotebookNode

from mlai_lite._support import materials
from mlai_lite._support.atomic import write_whole
from mlai_lite.course import copies, fingerprints, folder, outputs, sources, trial
from mlai_lite.course.errors import CourseError, reported
from mlai_lite.course.generated import Generated, orphans
from mlai_lite.exercises import records
from mlai_lite.exercises.answers import checked_ids

MAX_BYTES = 2_000_000  # so that GitHub shows the notebook, and shows it quickly


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Describe the command's arguments."""
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="a notebook's number or name (default: all)"
    )
    parser.add_argument(
        "--check",
        action="store_true",
        help="run and write nothing, but fail if the copies do not match their sources",
    )
    folder.add_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    """Build or check the notebooks asked for."""
    notebooks = folder.locate(arguments.course) / "notebooks"
    chosen = sources.find(arguments.names, notebooks)
    if not arguments.check:
        for source in chosen:
            build(source)
        return
    problems = [problem for source in chosen for problem in Generated(source).drift()]
    if not arguments.names:
        problems += orphans(notebooks)
    if problems:
        raise CourseError("\n  ".join(["the notebooks do not match their sources:", *problems]))
    print(f"Up to date: {', '.join(source.stem for source in chosen)}")


def build(source: Path) -> None:
    """Run both copies of a source, and only if both run to the end, write what has changed."""
    print(f"{source.stem}: running ...")
    start = time.perf_counter()
    lab = Generated(source)
    _refuse_edits(lab)
    _refuse_shared_ids(lab)
    solved = copies.solutions_cells(trial.with_answers(lab))
    trial.left_blank(lab)

    versions = {id: record.version for id, record in lab.exercises.items()}
    files = {
        lab.student: copies.to_bytes(lab.shown[lab.student], exercises=versions),
        lab.solutions: _solutions_file(lab, solved, versions),
        **lab.companions,
    }
    _refuse_edits(lab)  # again, since Jupyter may have saved one in the meantime
    changed = [path for path in files if not path.exists() or path.read_bytes() != files[path]]
    for path in changed:
        write_whole(path, files[path])
    print(
        f"{source.stem}: {'built' if changed else 'unchanged'} "
        f"({time.perf_counter() - start:.0f} s; the solutions take "
        f"{len(files[lab.solutions]) / 1e6:.2f} MB)"
    )
    unwritten = [cell for cell in sources.code(lab.cells) if "checks" not in cell.metadata]
    if ids := [id for cell in unwritten for id in checked_ids(cell.source)]:
        print(f"  With no check cell, and so marked as in the installed course: {', '.join(ids)}")


def _refuse_edits(lab: Generated) -> None:
    if edits := lab.edits():
        raise CourseError("\n".join(edits.values()))


def _refuse_shared_ids(lab: Generated) -> None:
    for other in sorted(set(lab.checks.parent.glob(records.FILES)) - {lab.checks}):
        with reported():
            shared = lab.exercises.keys() & records.read(other).keys()
        if shared:
            raise CourseError(
                f"{lab.source.name} and {other} both have an exercise {min(shared)}. Give this one "
                "another id or, if that lab has been renamed, delete that file."
            )


def _solutions_file(lab: Generated, cells: list[NotebookNode], versions: dict[str, str]) -> bytes:
    """The bytes to store for executed cells: the present file, if it shows the same results."""
    for cell in cells:
        outputs.tidy(cell)
    inputs = _inputs_fingerprint(lab)
    data = list(map(fingerprints.digest, lab.data.values()))
    old = fingerprints.load(lab.solutions) if lab.solutions.exists() else None
    if old and fingerprints.written(old.cells) == fingerprints.written(cells):
        # Each version of matplotlib draws slightly different pixels. While our code and data are
        # what they were, that is all that a difference between two pictures can be.
        old_inputs = fingerprints.recorded(old, "inputs") or inputs
        whole = old_inputs != inputs
        if outputs.summary(old.cells, whole=whole) == outputs.summary(cells, whole=whole):
            return copies.to_bytes(old.cells, inputs=old_inputs, data=data, exercises=versions)

    content = copies.to_bytes(cells, inputs=inputs, data=data, exercises=versions)
    if len(content) > MAX_BYTES:
        sizes = sorted((len(str(cell.get("outputs"))), cell.metadata.origin) for cell in cells)
        largest = "".join(f"\n  {origin}: {size // 1000} kB" for size, origin in sizes[:-4:-1])
        raise CourseError(
            f"{lab.solutions.name} would take {len(content) / 1e6:.2f} MB, and the limit is "
            f"{MAX_BYTES / 1e6:g} MB. Draw fewer or smaller pictures. The largest are:{largest}"
        )
    return content


def _inputs_fingerprint(lab: Generated) -> str:
    """A fingerprint of what can change a picture besides the cells: the package and the data."""
    package = materials.PACKAGE
    contents = [
        path.read_bytes()
        for path in sorted(package.rglob("*.*"), key=Path.as_posix)
        if path.suffix in {".py", ".csv", ".mplstyle"}
        and path.relative_to(package).parts[0] not in {"course", "shipped"}
    ]
    return fingerprints.digest(b"".join([*contents, *lab.data.values()]))
