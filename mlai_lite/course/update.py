"""`mlai-lite update`: bring a student's copy of the labs up to date, keeping all their work."""

import argparse
import json
import os
import re
import shutil
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from mlai_lite._support.atomic import write_whole
from mlai_lite.course import fingerprints, handout, server
from mlai_lite.course.errors import CourseError
from mlai_lite.course.fingerprints import KEY, digest
from mlai_lite.course.handout import LABS, Handout, is_checks
from mlai_lite.course.merge import merge

add_arguments = handout.add_arguments
# Version 0.1.0 kept no record. This holds the digests of its files, the ids of their cells, and
# the exercises whose checks have since changed their verdict on some answer.
FIRST_RELEASE = json.loads(Path(__file__).with_name("first_release.json").read_bytes())
_AFRESH = "To get a fresh one beside it, rename it and run this again."


class Unsure(Exception):
    """Why a file must be left as it is."""


@dataclass
class Step:
    """One file to write or, with no content, to remove."""

    name: str
    content: bytes | None
    news: str
    replaces: bytes | None = None


def run(arguments: argparse.Namespace) -> None:
    """Update every file that can be, and fail at the end if any could not."""
    copy = Handout.open(arguments.folder, arguments.course)
    if not (copy.given or any(copy.folder.glob(LABS))):
        raise CourseError(
            f"there are no labs in {copy.folder}. Name your folder, or run `mlai-lite lab`."
        )
    originals = copy.originals(solutions=copy.has_solutions())
    copy.prepare()
    # The checks of a lab that has been renamed would clash with its new ones.
    withdrawn = [name for name in copy.given if is_checks(name) and name not in originals]
    backups, left = copy.folder / "backups" / f"{datetime.now():%Y-%m-%d_%H%M%S_%f}", []
    for name in [*originals, *withdrawn]:
        try:
            if step := plan(copy, name, originals.get(name)):
                _take(step, copy.folder, backups)
        except (Unsure, OSError) as error:
            left.append(f"{name}: {getattr(error, 'strerror', error)}")
            continue
        if name in originals:
            copy.given[name] = digest(originals[name])
        else:
            del copy.given[name]
        copy.save()

    if backups.exists():
        print(f"Your files as they were are in {backups}.")
        print("Outputs are from before the update: restart each lab's kernel, and run all cells.")
    if left:
        raise CourseError("\n  ".join(["these were left as they are:", *left]))
    print(f"Your labs in {copy.folder} are up to date with {copy.course}.")


def plan(copy: Handout, name: str, ours: bytes | None) -> Step | None:
    """What would bring one file up to date, if anything. Nothing is written."""
    path = copy.folder / name
    if not os.path.lexists(path):
        return None if ours is None else Step(name, ours, "added.")
    if not path.is_file():
        raise Unsure(f"this is not a file. {_AFRESH}")
    theirs, given = path.read_bytes(), copy.given.get(name) or FIRST_RELEASE["files"].get(name)
    # An editor may change the line endings, with no one asking.
    forms = {theirs, *(re.sub(rb"\r?\n", end, theirs) for end in (b"\n", b"\r\n"))}
    if ours in forms:
        return None
    if ours is None or given in map(digest, forms) or is_checks(name):
        return Step(name, ours, "removed." if ours is None else "updated.", theirs)
    if path.suffix == ".ipynb":
        return _merged(copy, name, theirs)
    if digest(ours) == given:
        return None
    beside = Path(name).with_stem(f"{path.stem}-new-{digest(ours)[:6]}").as_posix()
    news = (
        f"our new {name}. You had changed yours, so it stays, and the labs and their checks still "
        "read it. To use ours, rename yours and run this again."
    )
    return None if os.path.lexists(copy.folder / beside) else Step(beside, ours, news)


def _merged(copy: Handout, name: str, content: bytes) -> Step | None:
    original = copy.course / "notebooks" / name
    theirs, ours = fingerprints.load(copy.folder / name), fingerprints.load(original)
    if ours is None:
        raise Unsure(f"the course's own {original} is not a readable notebook.")
    if theirs is None:
        raise Unsure(f"this is not a readable notebook. {_AFRESH}")
    record = theirs.metadata.get(KEY)
    if record is None:  # an editor has discarded it
        if digest(original.read_bytes()) == copy.given.get(name):
            return None
    elif "ids" not in record and record.get("cells") in FIRST_RELEASE["ids"]:
        record["ids"] = FIRST_RELEASE["ids"][record["cells"]]
        record["exercises"] = dict.fromkeys(FIRST_RELEASE["marked differently now"], "0.1.0")
    elif _edition(theirs) == _edition(ours):
        return None
    merged, changes = merge(_base(theirs), theirs, ours)
    return Step(name, f"{nbformat.v4.writes(merged)}\n".encode(), str(changes), content)


def _edition(notebook: NotebookNode) -> list[object]:
    return [fingerprints.recorded(notebook, name) for name in ("cells", "exercises")]


def _base(notebook: NotebookNode) -> list[str]:
    """The ids of the cells that a notebook was handed out with.

    They are kept inside it, so they stay true if it is restored, or saved from a stale window.
    """
    if listed := fingerprints.recorded(notebook, "ids"):
        return str(listed).split()
    # With no list, cells that still have our ids will do. Any that were deleted will come back.
    ids = [cell.id for cell in notebook.cells if re.fullmatch("[0-9a-f]{12}", cell.get("id", ""))]
    if set(ids) & set(fingerprints.cell_ids(notebook.cells)):
        return ids
    raise Unsure(f"nothing in it tells the course's cells from yours. {_AFRESH}")


def _take(step: Step, folder: Path, backups: Path) -> None:
    """Take a step, after a backup, unless someone may be working on the file."""
    path, backup = folder / step.name, backups / step.name
    if step.replaces is not None:
        if path in server.open_notebooks(folder):
            raise Unsure(
                "it is open in Jupyter, perhaps with unsaved work. With it in front, save, choose "
                "File > Close and Shut Down Notebook, and run this again."
            )
        backup.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, backup)
        if path.read_bytes() != step.replaces:
            raise Unsure("it was saved during the update. Close it, and run this again.")
    if step.content is None:
        path.unlink()
    else:
        write_whole(path, step.content)
        if backup.exists():
            shutil.copymode(backup, path)
    print(f"{step.name}: {step.news}")
