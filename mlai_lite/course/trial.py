"""Run a lab with its worked answers and with none, and see that each check does as it should."""

from collections.abc import Sequence
from functools import partial

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from mlai_lite._support.atomic import write_whole
from mlai_lite.course.errors import CourseError
from mlai_lite.course.execute import execute, scratch_folder
from mlai_lite.course.generated import Generated
from mlai_lite.course.sources import has_tag
from mlai_lite.exercises import page, records
from mlai_lite.exercises.answers import checked_ids
from mlai_lite.exercises.feedback import Status


def with_answers(lab: Generated) -> list[NotebookNode]:
    """Return the cells with their outputs, if the answers pass and each mistake is named."""
    steps = []
    for cell in lab.cells:
        steps.append(cell)
        checks = cell.metadata.get("checks", ())
        for id, check in zip(checked_ids(cell.source), checks, strict=False):
            code = f'__import__("mlai_lite.exercises").exercises.worked.audit("{id}")'
            steps.append(new_code_cell(code, metadata={"origin": check.metadata.origin, "of": id}))
    return [cell for cell in _run(lab, steps, Status.RIGHT) if "of" not in cell.metadata]


def left_blank(lab: Generated) -> None:
    """See that a student's copy runs to its end, with no exercise taken as attempted."""
    try:
        _run(lab, lab.shown[lab.student], Status.UNATTEMPTED)
    except CourseError as error:
        raise CourseError(f"with the answers left blank, {error}") from error


def _run(lab: Generated, cells: Sequence[NotebookNode], expected: Status) -> list[NotebookNode]:
    with scratch_folder(lab.student.parent) as folder:
        write_whole(folder / records.FOLDER / lab.checks.name, lab.companions[lab.checks])
        return execute(cells, folder, after=partial(_inspect, expected=expected))


def _inspect(cell: NotebookNode, expected: Status) -> None:
    origin = cell.metadata.origin
    if "of" in cell.metadata:
        if problems := "".join(output.get("text", "") for output in cell.outputs).strip():
            raise CourseError(f"{origin}: in exercise {cell.metadata.of}, {problems}")
    elif not has_tag(cell, "verify"):
        for mark in page.marks([cell]):
            if mark.status is not expected:
                cards = [output.get("data", {}).get("text/plain", "") for output in cell.outputs]
                said = "".join(f"\n{card}" for card in cards if f"Exercise {mark.id}:" in card)
                raise CourseError(
                    f"{origin}: exercise {mark.id} should be marked as {expected.wording}.{said}"
                )
