"""An exercise's cell, in which the worked answer lies between two markers."""

import ast
import re
from collections.abc import Mapping

from mlai_lite.exercises.statements import FUNCTIONS, in_scope, name_bound, reads

BEGIN, END = "# BEGIN ANSWER", "# END ANSWER"
PROMPT = "# Your answer here"


def blank(cell_source: str) -> str:
    """Return a code cell as the student first sees it.

    Each answer block becomes a prompt, then `name = ...` for each name that it assigns and the
    rest of the cell uses, then `return ...` if it returns. An indented block with neither
    becomes `...`, since it may be the whole body of a loop.
    """
    lines = cell_source.split("\n")
    blocks = _blocks(lines)
    if not blocks:
        return cell_source
    tree = ast.parse(cell_source)
    for block in reversed(blocks):
        indent = lines[block.start - 1].removesuffix(lines[block.start - 1].lstrip())
        stub = [PROMPT, *(_placeholders(tree, block, blocks) or ["..."] * bool(indent))]
        lines[block.start - 1 : block.stop - 1] = [indent + line for line in stub]
    return "\n".join(lines)


def solved(cell_source: str) -> str:
    """Return a code cell as the solutions show it."""
    marked = re.sub(rf"(?m)^( *){BEGIN} *$", r"\1# Worked answer", cell_source)
    return re.sub(rf"(?m)\n *{END} *$", "", marked)


def edited(cell_source: str, edit: Mapping[str, str]) -> str:
    """Return a code cell in whose answer each key of `edit` is replaced by its value."""
    pieces = re.split(rf"(?s)(?<={BEGIN})(.*?)(?={END})", cell_source)
    for old, new in edit.items():
        if not any(old in answer for answer in pieces[1::2]):
            raise ValueError(f"The worked answer has no {old!r} to replace.")
        pieces[1::2] = [answer.replace(old, new) for answer in pieces[1::2]]
    return "".join(pieces)


def checked_ids(source: str) -> list[str]:
    """Return the id of every call to `check` in some code."""
    return re.findall(r"""\bcheck\(\s*["']([^"']+)["']""", re.sub("#.*", "", source))


def up_to_check(cell_source: str, id: str) -> tuple[list[ast.stmt], list[ast.expr]]:
    """Return the statements of a cell that come before it checks `id`, and what it hands in."""
    statements = ast.parse(cell_source).body
    for index, statement in enumerate(statements):
        for node in ast.walk(statement):
            match node:
                case ast.Call(ast.Name("check"), [ast.Constant(found), *answer]) if found == id:
                    return statements[:index], answer
    raise ValueError(f'This cell does not call check("{id}", ...).')


def _blocks(lines: list[str]) -> list[range]:
    """Return the line numbers, counted from 1, of each answer block with its two markers."""
    marks = [(n, line.strip()) for n, line in enumerate(lines, 1) if line.strip() in (BEGIN, END)]
    if [mark for _, mark in marks] != [BEGIN, END] * (len(marks) // 2):
        cell = "\n".join(lines)
        raise ValueError(f"Each {BEGIN!r} needs its own {END!r} after it, in this cell:\n{cell}")
    numbers = [n for n, _ in marks]
    return [range(begin, end + 1) for begin, end in zip(numbers[::2], numbers[1::2], strict=True)]


def _placeholders(tree: ast.Module, block: range, blocks: list[range]) -> list[str]:
    """Return the statements that stand in for one block."""
    scope: ast.AST = tree
    for node in ast.walk(tree):  # outermost first, so the innermost function is kept
        if isinstance(node, FUNCTIONS) and node.lineno < block.start <= (node.end_lineno or 0):
            scope = node
    inside = [node for node in in_scope(scope) if getattr(node, "lineno", 0) in block]
    names = reads(ast.iter_child_nodes(scope))
    used = {name.id for name in names if not any(name.lineno in b for b in blocks)}
    assigned = dict.fromkeys(filter(None, map(name_bound, inside)))
    statements = [f"{name} = ..." for name in assigned if name in used]
    if any(isinstance(node, ast.Return) for node in inside):
        statements.append("return ...")
    return statements
