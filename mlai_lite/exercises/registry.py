"""Finding exercises. Each lab lists its own as EXERCISES in labN.py, read when first needed."""

import re
from importlib import import_module
from pathlib import Path

from mlai_lite.exercises.kinds import Exercise


def labs() -> list[int]:
    """Return the numbers of the labs that have exercises."""
    return sorted(int(path.stem[3:]) for path in Path(__file__).parent.glob("lab[0-9].py"))


def exercises(lab: int) -> list[Exercise]:
    """Return the exercises of one lab, in the order in which a student meets them."""
    if str(lab) not in map(str, labs()):
        raise ValueError(f"There is no lab {lab!r}. Give one of the numbers {labs()}.")
    return list(import_module(f"mlai_lite.exercises.lab{lab}").EXERCISES)


def find(id: str) -> Exercise:
    """Return the exercise with an id such as "1.3" or "3.5b"."""
    if not (isinstance(id, str) and (match := re.fullmatch(r"(\d)\..+", id))):
        raise ValueError(f'Name the exercise first, in quotes like "1.3", not as {id!r:.40}.')
    known = {exercise.id: exercise for exercise in exercises(int(match[1]))}
    if id not in known:
        raise ValueError(f"There is no exercise {id!r}. Lab {match[1]} has {', '.join(known)}.")
    return known[id]
