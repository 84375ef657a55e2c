"""The three functions that a student calls, and what they remember until the kernel restarts."""

from collections import Counter

from mlai_lite.exercises import registry
from mlai_lite.exercises.answers import worked_answer
from mlai_lite.exercises.feedback import Card, Feedback, Status

_latest: dict[str, Status] = {}
_hints_given: Counter[str] = Counter()


def check(id: str, answer: object = None, *more: object) -> Feedback:
    """Say whether an answer is right and, if it is not, what probably went wrong.

    The result is true only for a right answer. A wrong one never raises an exception.
    """
    exercise = registry.find(id)
    verdict = exercise.mark((answer, *more) if more else answer)
    status = _latest[id] = verdict.status
    prose = {
        Status.RIGHT: exercise.why,
        Status.WRONG: verdict.message,
        Status.UNATTEMPTED: "Put your answer in place of `...` and run the cell again. "
        "A function must `return` its answer.",
    }[status]
    heading = f"{status.mark} Exercise {id}: {status.wording}"
    nudge = "" if status is Status.RIGHT else f'For a nudge, run `hint("{id}")`.'
    card = Card(heading, prose, verdict.detail, status.colour, nudge)
    card.show()
    return Feedback(status, card)


def hint(id: str) -> None:
    """Show the next hint for an exercise and, after the last, its worked answer."""
    hints = registry.find(id).hints
    given = _hints_given[id]
    _hints_given[id] += 1
    if given < len(hints):
        following = "another hint" if given + 1 < len(hints) else "the worked answer"
        prose = f"{hints[given]}\nRun this again for {following}."
        Card(f"Exercise {id}: hint {given + 1} of {len(hints)}", prose).show()
    else:
        answer = worked_answer(id) or "See this lab's notebook in the solutions folder."
        Card(f"Exercise {id}: a worked answer", "\n".join(hints), answer).show()


def progress(lab: int) -> None:
    """Show how each exercise of a lab stood when it was last checked."""
    standing = [(e, _latest.get(e.id, Status.UNATTEMPTED)) for e in registry.exercises(lab)]
    right = sum(status is Status.RIGHT for _, status in standing)
    lines = [
        f"{status.mark} {e.id} {e.title}" + (f" ({status.wording})" * (status is Status.WRONG))
        for e, status in standing
    ]
    heading = f"Lab {lab}: {right} of {len(standing)} right"
    if right == len(standing):
        Card(f"{heading}. Well done!", "\n".join(lines), colour=Status.RIGHT.colour).show()
    else:
        Card(heading, "\n".join(lines)).show()
