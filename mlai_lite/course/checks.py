"""Extract each exercise's check from the cells of a source."""

import ast
import builtins
import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

from mlai_lite._support import materials
from mlai_lite.course import files, fingerprints, sources
from mlai_lite.course.errors import CourseError, reported
from mlai_lite.exercises import records
from mlai_lite.exercises.answers import blank, checked_ids, edited, up_to_check
from mlai_lite.exercises.page import ID
from mlai_lite.exercises.records import Record
from mlai_lite.exercises.statements import FUNCTIONS, assigned, inputs, needed, read

_WORDS = ("title", "why", "hints")


def extract(cells: Sequence[NotebookNode]) -> dict[str, Record]:
    """The exercises among the cells that `sources.read` gives, by id and in order. Nothing is run.

    One with no check cell is marked as the installed course's exercise of that id is.
    """
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    code = sources.code(cells)
    parsed = [_parse(cell) for cell in code]
    found: dict[str, Record] = {}
    helpers: list[ast.stmt] = []
    for index, cell in enumerate(code):
        before = [statement for each in parsed[:index] for statement in each]
        after = [statement for each in parsed[index + 1 :] for statement in each]
        checks = iter(cell.metadata.get("checks", ()))
        for id in checked_ids(cell.source):
            if id in found or not re.fullmatch(ID, id):
                raise CourseError(
                    f'{cell.metadata.origin}: give "{id}" an id of its own: the number of the '
                    'lab, a full stop, and more, as in "9.1" or "9.2b".'
                )
            if check := next(checks, None):
                record = _record(id, cell, check, before, helpers, prose)
                helpers += _parse(check)[:-1]
            else:
                record = _installed(id, cell)
            functions = [each for each in before if isinstance(each, FUNCTIONS)]
            given = assigned(*before).union(dir(builtins)) - assigned(*parsed[index])
            keep = (inputs(after) | read(*functions)) & given
            found[id] = replace(record, keep=tuple(sorted(keep)))
    return found


def _record(
    id: str,
    cell: NotebookNode,
    check: NotebookNode,
    before: list[ast.stmt],
    helpers: list[ast.stmt],
    prose: str,
) -> Record:
    statements = _parse(check)
    words, marking = _words(statements, check)
    with reported(f"{cell.metadata.origin}: "):
        is_exercise = blank(cell.source) != cell.source and up_to_check(cell.source, id)[1]
    if not is_exercise:
        raise CourseError(
            f"{cell.metadata.origin}: put the worked answer to {id} between # BEGIN ANSWER and "
            f'# END ANSWER, and hand it in with check("{id}", answer).'
        )
    # What a check cell reads may come from earlier check cells, this cell, or the cells above.
    shared = needed(helpers, inputs(statements))
    wanted = inputs([*shared, *statements])
    used: set[ast.stmt] = set()
    for variant in _variants(cell.source, [*shared, *statements]):
        own, handed_in = up_to_check(variant, id)
        used.update(needed([*before, *own], read(*handed_in) | wanted))
    setup = _text([statement for statement in before if statement in used])
    heading = re.search(rf"(?m)^#+ Exercise {re.escape(id)}: *(.)(.*)", prose)
    return Record(
        id=id,
        title=words.get("title") or (heading[1].upper() + heading[2] if heading else ""),
        why=words.get("why", ""),
        hints=tuple(words.get("hints", ())),
        version=_version(" ".join([setup, cell.source, _text(shared), marking]), cell),
        keep=(),
        setup=setup,
        cell=cell.source,
        check=_text([*shared, *statements]),
    )


def _version(marked_by: str, cell: NotebookNode) -> str:
    """A digest of the code that marks an exercise, and of any data file that it names."""
    source = Path(cell.metadata.origin.rpartition(":")[0])
    version = fingerprints.digest(" ".join(marked_by.split()).encode())
    for data in files.named_in(marked_by, source.parent.parent).values():
        version = fingerprints.digest(version.encode() + data)
    return version


def _words(statements: list[ast.stmt], check: NotebookNode) -> tuple[dict[str, Any], str]:
    """The title, why and hints, which are shown without running anything, and the cell's rest."""
    match statements[-1:]:
        case [ast.Expr(value=ast.Call(keywords=keywords))]:
            words, rest = {}, check.source
            with contextlib.suppress(ValueError):
                for keyword in keywords:
                    if keyword.arg in _WORDS:
                        words[keyword.arg] = ast.literal_eval(keyword.value)
                        rest = rest.replace(ast.get_source_segment(check.source, keyword), "")
                if isinstance(words.get("hints", []), list | tuple):
                    return words, rest
    raise CourseError(
        f"{check.metadata.origin}: end a check cell with its kind, as in "
        'Value(why="...", hints=["..."]), and write the title, why and hints as plain strings.'
    )


def _variants(worked: str, check: list[ast.stmt]) -> Iterator[str]:
    """The cell, and each edit of it that the check spells out, since an edit may read new names."""
    yield worked
    for node in ast.walk(ast.Module(check, [])):
        if isinstance(node, ast.Dict):
            # Any other dict is passed over here. `build` finds a faulty edit when it tries it.
            with contextlib.suppress(ValueError, TypeError, SyntaxError):
                variant = edited(worked, ast.literal_eval(node))
                ast.parse(variant)
                yield variant


def _installed(id: str, cell: NotebookNode) -> Record:
    if record := records.in_folder(materials.NOTEBOOKS).get(id):
        return record
    raise CourseError(
        f'{cell.metadata.origin}: say how to mark {id}, in a cell marked # %% tags=["check"] '
        "after this one."
    )


def _parse(cell: NotebookNode) -> list[ast.stmt]:
    """A cell's statements. Each keeps its text, since `ast.unparse` varies between Pythons."""
    python = TransformerManager().transform_cell(cell.source)  # in which %magics become calls
    try:
        statements = ast.parse(python).body
    except SyntaxError as error:
        raise CourseError(f"{cell.metadata.origin}: this cell is not Python: {error}") from error
    lines = python.split("\n")
    for statement in statements:
        decorators = getattr(statement, "decorator_list", [])
        above = lines[decorators[0].lineno - 1 : statement.lineno - 1] if decorators else []
        vars(statement)["text"] = "\n".join(
            [*above, str(ast.get_source_segment(python, statement))]
        )
    return statements


def _text(statements: list[ast.stmt]) -> str:
    return "\n".join(vars(statement)["text"] for statement in statements)
