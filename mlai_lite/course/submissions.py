"""Find a class's notebooks in a folder, and work out whose each one is."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

_NOT_THEIR_WORK = ("solutions", "backups", "__MACOSX")
# How course-management systems name a student's file or folder in a download.
_DOWNLOADS = (
    r"(?P<name>.+)_(?P<number>\d+)_assignsubmission_.*",  # Moodle
    r".*_(?P<name>[^_]+)_attempt_\d{4}-.*",  # Blackboard
    r"(?P<name>[^_]+)(_LATE|_late)?_(?P<number>\d+)_\d{3,}_.*",  # Canvas
    r"(?P<number>\d+)-\d+ - (?P<name>.+?) ?- .*",  # Brightspace
)
# What people, browsers, Jupyter, Colab and file managers add to the name of a second copy.
_COPY = re.compile(r"^(copy of )+|([ _-]*(\(\d+\)|(?<![a-z])(copy ?\d*|final|v\d+)))+$", re.I)
_NOTEBOOK = re.compile(r"\.ipynb(\..*)?$", re.I)  # a browser may add .json or .txt


class Submissions:
    """A folder's notebooks: `by_student`, oldest first, with what is `unread` or `doubtful`.

    A student is a subfolder, or a loose notebook's name without that of any of the `labs`.
    """

    def __init__(self, folder: Path, labs: Sequence[str]) -> None:
        self.unread: dict[Path, str] = {}
        self.doubtful: dict[Path, str] = {}
        paths = sorted(self._search(folder), key=lambda path: (path.stat().st_mtime, path))
        owners = _owners([path.relative_to(folder).parts for path in paths], labs)
        namesakes = Counter(name for name, _ in set(owners))
        # With no name but the lab's, copies are as likely to be several students' downloads.
        students = {name.casefold(): name for name, number in sorted(owners) if name and not number}
        found = defaultdict(list)
        for path, (name, number) in zip(paths, owners, strict=True):
            original = _COPY.sub("", name)
            student = students.get(original.casefold(), name) or folder.resolve().name
            if number:
                student = f"{name} ({number})" if namesakes[name] > 1 else name
            elif name and student != name:
                self.doubtful[path] = f"counted as {student}'s"
            elif original != name or (students and not name):
                self.doubtful[path] = f"given its own row, {student!r}"
            found[student].append(path)
        self.by_student = dict(sorted(found.items(), key=lambda item: item[0].casefold()))

    def _search(self, folder: Path, *, top: bool = True) -> Iterator[Path]:
        """Links to folders are followed only at the top, where a hub may link to each home."""
        for path in sorted(folder.iterdir()):
            if path.name.startswith(".") or path.name in _NOT_THEIR_WORK:
                continue
            try:
                if path.is_dir():
                    if top or not path.is_symlink():
                        yield from self._search(path, top=False)
                elif path.suffix.lower() == ".zip":
                    self.unread[path] = "unzip it, if it holds notebooks"
                elif _NOTEBOOK.search(path.name):
                    if path.is_file():
                        yield path
                    else:
                        self.unread[path] = "it is not a file"
            except OSError as error:
                self.unread[path] = str(error.strerror)


def _owners(places: list[tuple[str, ...]], labs: Sequence[str]) -> list[tuple[str, str]]:
    """Whose each notebook is, looking inside any folder that only wraps the whole class."""
    inner = places
    while len({place[0] for place in inner}) == 1 and all(len(place) > 1 for place in inner):
        inner = [place[1:] for place in inner]
    if all(len(place) > 1 or _download(place[0]) for place in inner):
        places = inner if len({_owner(place, labs) for place in inner}) > 1 else places
    return [_owner(place, labs) for place in places]


def _download(name: str) -> re.Match[str] | None:
    return next(filter(None, (re.fullmatch(pattern, name) for pattern in _DOWNLOADS)), None)


def _owner(place: Sequence[str], labs: Sequence[str]) -> tuple[str, str]:
    """A name, and any number that tells namesakes apart."""
    if match := _download(place[0]):
        return match["name"], match.groupdict().get("number", "")
    if len(place) > 1:
        return place[0], ""
    lab = "|".join([*map(re.escape, labs), r"(?<![a-z])lab[ _-]?\d+"])
    pieces = re.split(rf"\((?:{lab})\)|{lab}", _NOTEBOOK.sub("", place[0]), flags=re.IGNORECASE)
    return " ".join(piece.strip(" ._-") for piece in pieces).strip(), ""
