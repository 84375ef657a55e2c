"""Split a deck's Markdown into slides, columns and builds. docs/slides.md gives the syntax."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from mlai_lite.course.errors import CourseError
from mlai_lite.course.slides import assets
from mlai_lite.course.slides.syntax import DEFINITION

_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_HEADING = re.compile(r"(##?) +(.*)")
_PREAMBLE = re.compile(rf"(?:\s|\$|\\[(\[]|%.*)*+{DEFINITION}(?s:.*?)(?=^##? |^---|\Z)", re.M)
_COLUMNS = re.compile(r"\|\|\|(?: +([1-9]\d)%?)?")


@dataclass
class Slide:
    """One slide. Each column is a list of Markdown texts, one for each step of its build."""

    number: int
    line: int
    heading: str = ""
    is_title: bool = False
    columns: list[list[str]] = field(default_factory=lambda: [[""]])
    left_percent: int = 50
    notes: str | None = None
    macros: str = ""  # the definitions that come before a deck's first slide

    def fault(self, deck: Path, problem: object) -> CourseError:
        """Return an error that says where this slide is."""
        heading = f' ("{self.heading}")' if self.heading else ""
        return CourseError(f"{deck}:{self.line}: slide {self.number}{heading}: {problem}")

    @property
    def is_empty(self) -> bool:
        return not self.heading and self.columns == [[""]] and self.notes is None

    def add(self, line: str) -> None:
        if self.notes is not None:
            self.notes += line + "\n"
        elif line.strip() or self.columns[-1][-1]:
            self.columns[-1][-1] += line + "\n"


def read(deck: Path) -> list[Slide]:
    """Return the slides of a Markdown file."""
    source = assets.text(deck)
    macros = preamble[0] if (preamble := _PREAMBLE.match(source)) else ""
    slides, fence = [Slide(1, 1, macros=macros)], ""
    for number, line in enumerate(source[len(macros) :].split("\n"), 1 + macros.count("\n")):
        slide, text = slides[-1], line.rstrip()
        if slide.is_empty:
            slide.line = number
        if fence:
            slide.add(line)
            fence = "" if text.strip().startswith(fence) else fence
        elif opening := _FENCE.match(line):
            slide.add(line)
            fence = opening[1]
        elif re.fullmatch(r"-{3,}", text):
            if not slide.is_empty:
                slides.append(Slide(slide.number + 1, number))
        elif slide.notes is not None:
            slide.add(line)
        elif text.startswith("Notes:"):
            slide.notes = line.removeprefix("Notes:").lstrip() + "\n"
        elif text == ". . .":
            slide.columns[-1].append("")
        elif text.startswith("|||"):
            if len(slide.columns) == 2 or not (split := _COLUMNS.fullmatch(text)):
                raise slide.fault(deck, "make two columns with one line like '|||' or '||| 35'.")
            slide.columns.append([""])
            slide.left_percent = int(split[1] or 50)
        elif slide.is_empty and (heading := _HEADING.fullmatch(text)):
            slide.is_title, slide.heading = heading[1] == "#", heading[2]
        else:
            slide.add(line)
    if fence:
        raise slides[-1].fault(deck, f"a block of code is never closed. End it with {fence}.")
    if slides[0].is_empty:
        raise CourseError(f"{deck} has no slides. Start it with '# A title'.")
    return [slide for slide in slides if not slide.is_empty]
