"""A student's folder: what the course has for it, and the record of what it has been given."""

import argparse
import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from mlai_lite._support import materials
from mlai_lite._support.atomic import write_whole
from mlai_lite.course import folder as course_folder
from mlai_lite.course.errors import CourseError, reported
from mlai_lite.course.files import beside
from mlai_lite.exercises import records

RECORD = ".mlai-lite.json"
LABS = "[0-9]*.ipynb"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments that `Handout.open` takes."""
    parser.add_argument(
        "folder", nargs="?", metavar="DIR", help="your copy of the labs (default: my-labs)"
    )
    course_folder.add_argument(parser)


def is_checks(name: str) -> bool:
    """Whether a file holds a lab's checks, and so can hold nothing of the student's."""
    return Path(name).parent == Path(records.FOLDER) and name.endswith(".json")


@dataclass
class Handout:
    """A student's folder, the course that it comes from, and a digest of each file as given."""

    folder: Path
    course: Path
    given: dict[str, str]

    @classmethod
    def open(cls, name: str | None, course: Path | None) -> "Handout":
        """The folder called `name`. It remembers its course, so `course` is needed only once."""
        if name is None:  # JupyterLab's terminal starts inside the folder
            name = "." if Path(RECORD).exists() else "my-labs"
        folder = Path(os.path.realpath(os.path.expanduser(name)))
        if not (folder / RECORD).is_file():
            found = course_folder.locate(course)
            # Our labs follow the installed package, and not a download that it came from.
            ours = course is None and (found / materials.PACKAGE.name).is_dir()
            return cls(folder, materials.ROOT if ours else found, {})
        try:
            record = json.loads((folder / RECORD).read_bytes())
            remembered, given = Path(record["course"] or materials.ROOT), dict(record["files"])
        except (ValueError, TypeError, KeyError) as error:
            raise CourseError(f"{folder / RECORD} is damaged. Delete it, and try again.") from error
        course = course_folder.locate(course) if course else remembered
        labs = [course / "notebooks" / name for name in given if name.endswith(".ipynb")]
        if course != remembered and labs and not any(lab.exists() for lab in labs):
            raise CourseError(f"{folder} holds another course. Name a new folder for this one.")
        return cls(folder, course, given)

    def originals(self, *, solutions: bool) -> dict[str, bytes]:
        """The labs, their data and their checks, by their names in the student's folder."""
        notebooks = self.course / "notebooks"
        if not notebooks.is_dir():
            raise CourseError(f"the course is not in {self.course}. Say where it is, with --from.")
        paths = sorted(notebooks.glob(LABS))
        if not paths:
            raise CourseError(
                f"there are no notebooks in {notebooks}. Run `mlai-lite build` first."
            )
        paths += [notebooks / path for path in beside(notebooks)]
        if solutions:
            solved = notebooks / "solutions"
            paths += [*sorted(solved.glob(LABS)), *(solved / path for path in beside(solved))]
        files = {path.relative_to(notebooks).as_posix(): path.read_bytes() for path in paths}
        if not (solutions or self.has_solutions()):
            with reported():
                files |= {
                    name: records.sealed(notebooks / name) for name in filter(is_checks, files)
                }
        return files

    def has_solutions(self) -> bool:
        """Whether the solutions have been released to this folder."""
        return (self.folder / "solutions").is_dir()

    def prepare(self) -> None:
        """Make the folder, and learn now, not after an hour's work, if nothing can be saved."""
        if self.folder.is_relative_to(self.course / "notebooks"):
            raise CourseError(
                f"{self.folder} is among the course's originals. Name another folder."
            )
        if self.folder.is_file():
            raise CourseError(f"{self.folder} is a file. Name a folder for the labs.")
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.folder).close()
        except OSError as error:
            raise CourseError(
                f"cannot save in {self.folder}: {error.strerror}. "
                "Name a folder that you can write to."
            ) from error

    def save(self) -> None:
        """Write the record, if it has changed."""
        course = None if self.course == materials.ROOT else str(self.course)
        content = json.dumps({"course": course, "files": self.given}, indent=1).encode()
        path = self.folder / RECORD
        if not path.exists() or path.read_bytes() != content:
            write_whole(path, content)
