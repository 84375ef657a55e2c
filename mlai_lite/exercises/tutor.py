"""The three functions that a student calls."""

from collections import Counter

from mlai_lite.exercises import records, standing, worked
from mlai_lite.exercises.answers import solved
from mlai_lite.exercises.attempts import is_blank
from mlai_lite.exercises.feedback import Card, Feedback, Status
from mlai_lite.exercises.kinds import UNATTEMPTED
from mlai_lite.exercises.running import RunningCell

_cell = RunningCell()
_hints_given: Counter[str] = Counter()


def check(id: str, answer: object = None, *more: object) -> Feedback:
    """Say whether an answer is right and, if it is not, what probably went wrong.

    The result is true only for a right answer. A wrong one never raises an exception.
    """
    record = records.find(id)
    answer = (answer, *more) if more else answer
    verdict = UNATTEMPTED if is_blank(answer) else worked.load(record).mark(answer)
    status = verdict.status
    _cell.checked(id, status)
    prose = {
        Status.RIGHT: record.why,
        Status.WRONG: verdict.message,
        Status.UNATTEMPTED: "Put your answer in place of `...` and run the cell again. "
        "A function must `return` its answer.",
    }[status]
    heading = f"{status.mark} Exercise {id}: {status.wording}"
    offer = "a nudge" if record.hints else "" if record.sealed else "the worked answer"
    nudge = f'For {offer}, run `hint("{id}")`.' if offer and status is not Status.RIGHT else ""
    card = Card(heading, prose, verdict.detail, status.colour, nudge)
    card.show(title=record.title, named=verdict.named)
    return Feedback(status, card)


def hint(id: str) -> None:
    """Show the next hint for an exercise and, after the last, its worked answer."""
    record = records.find(id)
    hints, given = record.hints, _hints_given[id]
    _hints_given[id] += 1
    if given < len(hints):
        last = "" if record.sealed else "Run this again for the worked answer."
        footer = "Run this again for another hint." if given + 1 < len(hints) else last
        Card(f"Exercise {id}: hint {given + 1} of {len(hints)}", hints[given], footer=footer).show()
    elif record.sealed:
        footer = "The worked answer will come with the solutions."
        Card(f"Exercise {id}: all the hints", "\n".join(hints), footer=footer).show()
    else:
        Card(f"Exercise {id}: a worked answer", "\n".join(hints), solved(record.cell)).show()


def progress(lab: int) -> None:
    """Show how each exercise of a lab stands in your notebook."""
    titles = {record.id: record.title for record in records.of_lab(lab)}
    statuses = standing.of(list(titles))
    right = sum(status is Status.RIGHT for status in statuses.values())
    lines = [
        f"{status.mark} {id} {titles[id]}" + (f" ({status.wording})" * (status is Status.WRONG))
        for id, status in statuses.items()
    ]
    heading = f"Lab {lab}: {right} of {len(titles)} right"
    if right == len(titles):
        Card(f"{heading}. Well done!", "\n".join(lines), colour=Status.RIGHT.colour).show()
    else:
        Card(heading, "\n".join(lines)).show()
