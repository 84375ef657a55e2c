"""Bring a new version of a notebook into a student's copy, keeping all that they typed.

The result follows our order. A cell that they added or moved stays behind the cell that it follows.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import date
from uuid import uuid4

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from mlai_lite.course.fingerprints import KEY, cell_ids, recorded
from mlai_lite.course.pairing import Pair, pair, text
from mlai_lite.exercises.answers import checked_ids
from mlai_lite.exercises.feedback import Status
from mlai_lite.exercises.page import marks, verdict

MARK = "Course update"
_NOTE = re.compile(rf"> \*\*{MARK}, [\d-]+\.\*\* (.*)")
_BOTH = (
    "We changed a cell that you had changed too. Below is our new version, and then yours. "
    "Carry your work into ours, and delete yours when you no longer need it."
)
_WITHDRAWN = "The course no longer has the next cell. It is still here because you had changed it."
_REVISED = "Exercise {} has been revised since you answered it. Read it again, and run it again."


@dataclass
class Changes:
    """What a merge did, to tell the student."""

    corrected: int = 0
    added: int = 0
    removed: int = 0
    marked: int = 0
    revised: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        counts = {
            "corrected": self.corrected,
            "added": self.added,
            "removed": self.removed,
            f'of yours kept, and marked "{MARK}"': self.marked,
        }
        cells = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
        revised = f"\n  Revised since you answered: {', '.join(self.revised)}."
        return (f"cells: {cells}." if cells else "no cell changed.") + revised * bool(self.revised)


def merge(
    base: Sequence[str], theirs: NotebookNode, ours: NotebookNode
) -> tuple[NotebookNode, Changes]:
    """Their notebook, with what we have changed since we handed out the cells called `base`."""
    merged, ours, changes = deepcopy(theirs), deepcopy(ours), Changes()
    pairs, new = pair(base, merged.cells, ours.cells)
    remarked = _marked_differently(theirs, ours)
    revised = (remarked | _reworded(ours, new)) & _answered(pairs)
    _drop_verdicts(merged.cells, remarked)
    _give_ids(merged.cells, ours.cells)

    def cells_for(one: Pair) -> list[NotebookNode]:
        """What stands in the place of one of their cells."""
        exercises = [id for id in checked_ids(one.cell.source) if id in revised]
        revised.difference_update(exercises)
        changes.revised += exercises
        remarks = [_REVISED.format(id) for id in exercises]
        cells = [one.cell]
        if one.place is None:
            if one.untouched:
                changes.removed += 1
                cells = []
            elif one.origin:
                changes.marked += 1
                remarks.append(_WITHDRAWN)
        elif one.place not in new or text(one.cell) == text(ours.cells[one.place]):
            one.cell.id = ours.cells[one.place].id
        elif one.untouched:
            changes.corrected += 1
            cells = [_corrected(one.cell, ours.cells[one.place])]
        else:
            # Ours runs first: later cells get any name that it adds, and their answer still stands.
            changes.marked += 1
            remarks.append(_BOTH)
            cells = [ours.cells[one.place], one.cell]
        note = f"> **{MARK}, {date.today()}.** {' '.join(remarks)}"
        return [new_markdown_cell(note), *cells] if remarks else cells

    at: defaultdict[int, list[NotebookNode]] = defaultdict(list)
    added = new - {one.place for one in pairs}
    changes.added = len(added)
    for place in added:
        at[place].append(ours.cells[place])
    last = -1
    for one in pairs:
        if one.place is not None and not one.moved:
            last = one.place
            at[last][:0] = cells_for(one)
            continue
        while one.origin and one.place is None and last + 1 in added:
            last += 1  # what followed a withdrawn cell now follows those that replace it
        at[last] += cells_for(one)

    merged.cells = _said_once([cell for place in sorted(at) for cell in at[place]])
    merged.metadata[KEY] = {**ours.metadata.get(KEY, {}), "ids": " ".join(cell_ids(ours.cells))}
    merged.nbformat_minor = max(theirs.nbformat_minor, ours.nbformat_minor)
    return merged, changes


def _said_once(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Drop a note from an earlier update, if the next cell says just the same."""
    notes = [match and match[1] for match in (_NOTE.fullmatch(cell.source) for cell in cells)]
    following = [*notes[1:], None]
    return [c for c, a, b in zip(cells, notes, following, strict=False) if not a or a != b]


def _give_ids(theirs: Sequence[NotebookNode], ours: Sequence[NotebookNode]) -> None:
    """Make ids unique across both notebooks."""
    for cell, id in zip(ours, cell_ids(ours), strict=True):
        cell.id = id
    taken = {None, *(cell.id for cell in ours)}
    for cell in theirs:
        if cell.get("id") in taken:
            cell.id = str(uuid4())
        taken.add(cell.id)


def _corrected(theirs: NotebookNode, ours: NotebookNode) -> NotebookNode:
    """Our text in their cell. As after any edit, its output stays until it is run again."""
    ours.metadata = {**theirs.metadata, **ours.metadata}
    if ours.cell_type == "code" and not ours.outputs:
        ours.outputs = theirs.outputs
    return ours


def _answered(pairs: Sequence[Pair]) -> set[str]:
    """Some exercises are answered by placing points, which shows only in a cell's output."""
    return {
        mark.id
        for one in pairs
        for mark in marks([one.cell])
        if not one.untouched or mark.status is not Status.UNATTEMPTED
    }


def _marked_differently(theirs: NotebookNode, ours: NotebookNode) -> set[str]:
    """The exercises with a new worked answer or a new check."""
    before, now = (recorded(one, "exercises") or {} for one in (theirs, ours))
    return {id for id in now if before.get(id, now[id]) != now[id]}


def _reworded(ours: NotebookNode, new: set[int]) -> set[str]:
    """The exercises with a new cell, or a new question above that cell."""
    return {
        id
        for place, cell in enumerate(ours.cells)
        if place in new or (place - 1 in new and ours.cells[place - 1].cell_type == "markdown")
        for id in checked_ids(cell.source)
    }


def _drop_verdicts(cells: Sequence[NotebookNode], ids: set[str]) -> None:
    """Remove the ticks and crosses of an old check, which `progress` and `report` would count."""
    for cell in cells:
        if cell.cell_type == "code":
            cell.outputs = [
                output
                for output in cell.outputs
                if not ((card := verdict(output)) and card[1] in ids)
            ]
