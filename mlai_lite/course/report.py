"""`mlai-lite report`: tabulate the ticks and crosses in a class's saved notebooks."""

import argparse
import ast
import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from mlai_lite._support.atomic import write_whole
from mlai_lite.course import folder
from mlai_lite.course.errors import CourseError, reported
from mlai_lite.course.submissions import Submissions
from mlai_lite.exercises import page, records
from mlai_lite.exercises.feedback import Status
from mlai_lite.exercises.page import Mark
from mlai_lite.exercises.records import Record

SHOWN = 10
_WORDS = {Status.RIGHT: "right", Status.WRONG: "wrong", Status.UNATTEMPTED: ""}
Class = Mapping[str, Mapping[str, Mark]]  # by student, and then by exercise


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Describe the command's arguments."""
    parser.add_argument(
        "directory", metavar="DIR", type=Path, help="holds a folder, or notebooks, for each student"
    )
    parser.add_argument(
        "--out",
        metavar="FILE.csv",
        type=Path,
        help="where to write the table (default: report.csv, or report-2.csv if that is taken)",
    )
    folder.add_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    """Write the table, and print what the class finds hard."""
    if not arguments.directory.is_dir():
        raise CourseError(f"{arguments.directory} is not a folder. If it is a download, unzip it.")
    if arguments.out and arguments.out.suffix.lower() != ".csv":
        raise CourseError(f"the table is a CSV file, so end its name in .csv: {arguments.out}")
    notebooks = folder.locate(arguments.course) / "notebooks"
    with reported():
        exercises = records.in_folder(notebooks)
    handed_in = Submissions(arguments.directory, [path.stem for path in notebooks.glob("*.ipynb")])
    marks = read(handed_in)
    if not any(marks.values()):
        message = f"no notebook in {arguments.directory} has an exercise."
        raise CourseError("\n".join([message, *_listed(handed_in.unread)]))

    names = (Path(f"report-{n}.csv" if n > 1 else "report.csv") for n in itertools.count(1))
    out = arguments.out or next(path for path in names if not path.exists())
    write_whole(out, table(marks))
    print(f"Wrote {out}. Students: {len(marks)}. Exercises: {len(_ids(marks))}.")
    every = [mark for theirs in marks.values() for mark in theirs.values()]
    sections = {
        "Hardest exercises": _hardest(every, exercises),
        "Commonest named mistakes": _commonest(every, exercises),
        "Doubtful names (rename a file to say whose it is)": _listed(handed_in.doubtful),
        "Not read": _listed(handed_in.unread),
    }
    for heading, lines in sections.items():
        if lines:
            print(f"\n{heading}", *lines, sep="\n")
    print("\nThis shows what the students last saved. It is a guide for teaching, and no exam.")


def read(handed_in: Submissions) -> Class:
    """Each student's marks. A damaged file joins the `unread`. No notebook is run."""
    marks = {}
    for student, paths in handed_in.by_student.items():
        found = []
        for path in paths:
            try:
                found += page.read(path)
            except (ValueError, OSError) as error:
                handed_in.unread[path] = getattr(error, "strerror", None) or str(error)
        if found or handed_in.unread.keys() & paths:
            marks[student] = page.best(found)
    return marks


def table(marks: Class) -> bytes:
    """A CSV file with a row for each student, and a column for each exercise."""
    ids, text = _ids(marks), io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["student", *ids])
    for student, theirs in marks.items():
        name = re.sub(r"^(?=\s*[=+\-@])", "'", _printable(student))  # or a spreadsheet would run it
        writer.writerow([name, *(_WORDS[theirs[id].status] if id in theirs else "" for id in ids)])
    return text.getvalue().encode("utf-8-sig")  # the mark by which Excel knows UTF-8


def _ids(marks: Class) -> list[str]:
    ids = {id for theirs in marks.values() for id in theirs}
    return sorted(ids, key=lambda id: re.sub(r"\d+", lambda number: number[0].zfill(9), id))


def _hardest(marks: list[Mark], exercises: Mapping[str, Record]) -> list[str]:
    """The exercises that most students have left wrong."""
    titles = {id: record.title for id, record in exercises.items()}
    titles |= {mark.id: str(mark.notes["title"]) for mark in marks if "title" in mark.notes}
    right = Counter(mark.id for mark in marks if mark.status is Status.RIGHT)
    wrong = Counter(mark.id for mark in marks if mark.status is Status.WRONG)
    return [
        _printable(f"  {id:5} {wrong[id]:3} wrong, {right[id]:3} right  {titles.get(id, '')}")
        for id in sorted(wrong, key=lambda id: (-wrong[id], right[id], id))[:SHOWN]
    ]


def _commonest(marks: list[Mark], exercises: Mapping[str, Record]) -> list[str]:
    """The messages, written by the exercises' authors, that most students were last shown."""
    # A cross saved by 0.1.0 does not say whether its message is an author's, so look for it.
    nodes = (node for record in exercises.values() for node in ast.walk(ast.parse(record.check)))
    written = {node.value for node in nodes if isinstance(node, ast.Constant)}
    crosses = (mark for mark in marks if mark.status is Status.WRONG and mark.message)
    named = (mark for mark in crosses if mark.notes.get("named", mark.message in written))
    counts = Counter(sorted((mark.id, mark.message) for mark in named))
    return [_printable(f"  {id:5} {n:3} × {text}") for (id, text), n in counts.most_common(SHOWN)]


def _listed(remarks: Mapping[Path, str]) -> list[str]:
    return [_printable(f"  {path}: {remark}") for path, remark in sorted(remarks.items())]


def _printable(text: str) -> str:
    """Text from a student's files, with nothing in it that could steer a terminal."""
    return "".join(each if each.isprintable() else " " for each in text).rstrip()
