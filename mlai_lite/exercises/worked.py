"""Running an exercise's worked answer, apart from the student's variables, to make its check."""

import ast
import copy
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from types import ModuleType
from typing import Any

from mlai_lite.exercises import records
from mlai_lite.exercises.answers import edited, up_to_check
from mlai_lite.exercises.attempts import describe, quietly
from mlai_lite.exercises.feedback import Status
from mlai_lite.exercises.kinds import Code, Condition, Exercise, Value
from mlai_lite.exercises.records import Record
from mlai_lite.exercises.statements import inputs, needed, read

Namespace = dict[str, Any]


@cache
def load(record: Record) -> Exercise:
    """Return an exercise whose solution, other right answers and mistakes are all code."""
    setup: Namespace = {"__name__": "__check__"}
    *helpers, last = ast.parse(record.check).body
    assert isinstance(last, ast.Expr)
    with quietly():
        _execute(ast.parse(record.setup).body, setup)
        namespace, worked = _run(record.cell, record.id, setup, inputs([*helpers, last]))
        _execute(helpers, namespace)
        written: Exercise = _evaluate(last.value, namespace)

    def run(edit: Mapping[str, str], numbers: Mapping[int, int] | None = None) -> Any:
        if not (edit or numbers):
            return worked
        return _run(edited(record.cell, edit), record.id, setup, set(), numbers)[1]

    def code(variant: Any) -> Code:
        if isinstance(variant, dict):
            return written.code_from(partial(run, variant))
        return variant if callable(variant) else lambda: variant

    mistakes = written.mistakes
    exercise = replace(
        written,
        solution=code(written.solution or {}),
        also=[code(variant) for variant in written.also],
        mistakes={
            message: code(variant)
            for message, variant in (
                mistakes.items() if isinstance(mistakes, Mapping) else enumerate(mistakes, 1)
            )
        },
    )
    _, handed_in = up_to_check(record.cell, record.id)
    if isinstance(exercise, Value) and not exercise.names and len(handed_in) > 1:
        exercise.names = [ast.unparse(part) for part in handed_in]
    return exercise


def audit(id: str) -> None:
    """Print whatever is amiss with an exercise's other right answers and its mistakes."""
    for problem in problems(load(records.find(id))):
        print(problem)


def problems(exercise: Exercise) -> Iterator[str]:
    """Yield a sentence for each right answer that fails, and each mistake that is not named."""
    rights = [(f"right answer {n} of `also`", None, c) for n, c in enumerate(exercise.also, 1)]
    wrongs = [(f"the mistake {m!r}", m, code) for m, code in exercise.mistakes.items()]
    for name, message, code in rights + wrongs:
        try:
            with quietly():
                verdict = exercise.mark(exercise.answer_from(code))
        except Exception as error:
            yield f"{name} cannot be run. {describe(error)}"
            continue
        told = f"{verdict.message} {verdict.detail}".strip()
        if message is None:
            if verdict.status is not Status.RIGHT:
                yield f"{name} fails the check: {told}"
        elif verdict.status is not Status.WRONG:
            yield f"{name} is marked as {verdict.status.wording}."
        elif "NameError" in verdict.detail:  # a mistake may raise, but this is a slip in writing it
            yield f"{name} cannot be run. {verdict.detail}"
        elif isinstance(message, int) and not isinstance(exercise, Condition):
            yield f"{name} needs a message. Write `mistakes` as a dict."
        elif not verdict.named or (isinstance(message, str) and verdict.message != message):
            yield f"{name} is taken for another: {told}"


def _run(
    cell: str,
    id: str,
    setup: Namespace,
    wanted: set[str],
    numbers: Mapping[int, int] | None = None,
) -> tuple[Namespace, Any]:
    """Run as much of a cell as its answer needs, on copies, with some `numbers` changed."""
    statements, handed_in = up_to_check(cell, id)
    modules = {name for name, value in setup.items() if isinstance(value, ModuleType)}
    statements = needed(statements, read(*handed_in) | wanted, modules)
    for node in (node for statement in statements for node in ast.walk(statement)):
        if numbers and isinstance(node, ast.Constant) and type(node.value) is int:
            node.value = numbers.get(node.value, node.value)
    used = (read(*statements, *handed_in) & setup.keys()) - modules
    namespace = setup | copy.deepcopy({name: setup[name] for name in used})
    _execute(statements, namespace)
    answer = tuple(_evaluate(part, namespace) for part in handed_in)
    return namespace, answer[0] if len(answer) == 1 else answer


def _execute(statements: list[ast.stmt], namespace: Namespace) -> None:
    exec(compile(ast.Module(statements, []), "<check>", "exec"), namespace)


def _evaluate(expression: ast.expr, namespace: Namespace) -> Any:
    return eval(compile(ast.Expression(expression), "<check>", "eval"), namespace)
