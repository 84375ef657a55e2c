"""The files that `build` writes in checks/, and finding an exercise among them."""

import base64
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from mlai_lite._support import materials
from mlai_lite.exercises import page, standing

FOLDER = "checks"
FILES = "[0-9]*.json"
_CODE = ("setup", "cell", "check")


@dataclass(frozen=True)
class Record:
    """All that is needed to mark an exercise, away from its source."""

    id: str
    title: str
    why: str
    hints: tuple[str, ...]
    version: str  # changes with the worked answer or the marking
    keep: tuple[str, ...]  # the lab's names that later cells rely on
    setup: str  # the statements from earlier cells that the rest need
    cell: str  # the exercise's cell, with its worked answer
    check: str  # the check cell
    sealed: bool = False


def to_bytes(records: Mapping[str, Record]) -> bytes:
    """Return the file for one lab."""
    entries = {id: asdict(record) for id, record in records.items()}
    for entry in entries.values():
        if entry["sealed"]:
            entry |= {part: base64.b64encode(entry[part].encode()).decode() for part in _CODE}
    return f"{json.dumps(entries, indent=1, ensure_ascii=False)}\n".encode()


def read(path: Path) -> dict[str, Record]:
    """Return the exercises in a lab's file, by id, or raise a ValueError that says what to do."""
    try:
        entries = json.loads(path.read_bytes())
        for entry in entries.values():
            entry |= {part: tuple(entry[part]) for part in ("hints", "keep")}
            if entry["sealed"]:
                entry |= {part: base64.b64decode(entry[part]).decode() for part in _CODE}
        return {id: Record(**entry) for id, entry in entries.items()}
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise ValueError(
            f"{path} is damaged. Delete it, and get another with `mlai-lite lab` or, in a course's "
            "own folder, `mlai-lite build`."
        ) from error


def sealed(path: Path) -> bytes:
    """Return a lab's file so that neither a glance nor `hint` shows a worked answer."""
    return to_bytes({id: replace(record, sealed=True) for id, record in read(path).items()})


def in_folder(notebooks: Path) -> dict[str, Record]:
    """Return the exercises of all the labs in a folder, by id."""
    found: dict[str, Record] = {}
    for path in sorted((notebooks / FOLDER).glob(FILES)):
        records = read(path)
        if shared := found.keys() & records.keys():
            raise ValueError(
                f"Two labs in {path.parent} have an exercise {min(shared)}. Keep each course in a "
                "folder of its own, or delete the file of a lab that you no longer have."
            )
        found |= records
    return found


def of_lab(lab: object) -> list[Record]:
    """Return a lab's exercises from beside the notebook, a folder up, or the installed course."""
    return list(_search(lab)[0].values())


def find(id: str) -> Record:
    """Return an exercise such as "3.5b", but never the installed course's in place of another."""
    if not (isinstance(id, str) and "." in id):
        raise ValueError(f'Name the exercise first, in quotes like "1.3", not as {id!r:.40}.')
    known, is_nearby = _search(_lab_of(id))
    if id not in known:
        raise ValueError(f"There is no exercise {id!r}. Lab {_lab_of(id)} has {', '.join(known)}.")
    built_with = None if is_nearby else page.versions(Path(standing.own_notebook())).get(id)
    if built_with not in (None, known[id].version):
        raise ValueError(
            f"This notebook's exercise {id} is not the installed course's. Put the folder "
            f"called {FOLDER}, from the same course as the notebook, beside it."
        )
    return known[id]


def _search(lab: object) -> tuple[dict[str, Record], bool]:
    labs, nearby = set(), (Path.cwd(), Path.cwd().parent)
    for folder in (*nearby, materials.NOTEBOOKS):
        records = in_folder(folder)
        if found := {id: record for id, record in records.items() if _lab_of(id) == str(lab)}:
            return found, folder in nearby
        labs |= set(map(_lab_of, records))
    raise ValueError(
        f"There is no lab {lab!r}. The labs are {', '.join(sorted(labs))}. To be marked, this one "
        f"needs its folder called {FOLDER} beside the notebook. Your lecturer has one."
    )


def _lab_of(id: str) -> str:
    return id.partition(".")[0]
