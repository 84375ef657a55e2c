"""What a course's site holds, and the address of each part."""

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from nbformat import NotebookNode

from mlai_lite.course import copies, sources
from mlai_lite.course.slides.assets import text

_LINK_TO_MARKDOWN = re.compile(r"\]\(<?([^():#>]+\.md)[#>)]")


class Contents:
    """The `labs`, `decks` and `manual` found in a course's folder, each as a list of files."""

    def __init__(self, course: Path, names: Sequence[str], solutions: bool) -> None:
        self.course, self.solutions = course.resolve(), solutions
        self.notebooks = self.course / "notebooks"
        self.readme = self.course / "README.md"
        self.front = self.notebooks / "source" / "front_page.py"
        self.labs = sources.find(names, self.notebooks)
        self.sources = [self.front, *self.labs] if self.front.is_file() else self.labs
        every_deck = sorted(self.course.glob("slides/[0-9]*.md"))
        chosen = {lab.stem for lab in self.labs}
        # A lecture works through its lab's exercises, so a deck counts as an answer.
        self.decks = [d for d in every_deck if solutions and (d.stem in chosen or not names)]
        self._is_whole = solutions and not names
        self.manual = self._manual(every_deck)

        self.addresses = {self.front: "index.html"}
        for lab in self.labs:
            self.addresses[lab] = f"labs/{lab.stem}.html"
        for deck in self.decks:
            self.addresses[deck] = f"slides/{deck.stem}.html"
        for page in self.manual:
            name = page.relative_to(self.course).with_suffix(".html").as_posix()
            self.addresses[page] = f"manual/{name}" if page.parent == self.course else name

    def deck(self, lab: Path) -> Path | None:
        """The deck that has a lab's name."""
        return next((deck for deck in self.decks if deck.stem == lab.stem), None)

    def cells_to_run(self, source: Path) -> list[NotebookNode]:
        """Any cell might show a result of an earlier answer, so without solutions none is run."""
        if self.solutions:
            return sources.read(source)
        front = text(self.front) if self.front.is_file() else ""
        cells = unanswered(source)
        for cell in cells:  # a named figure must appear, but one may wait for a right answer
            if f"({cell.metadata.get('figure')})" not in front:
                cell.metadata.pop("figure", None)
        return cells

    def may_publish(self, path: Path) -> bool:
        """Whether a link to this file may bring it into the site."""
        if not (path.is_file() and path.is_relative_to(self.course)):
            return False
        parts = path.relative_to(self.course).parts
        may_hold_answers = parts[0] in ("notebooks", "slides")
        hidden = any(part.startswith(".") for part in parts)
        return not hidden and (self._is_whole or not may_hold_answers)

    def _manual(self, decks: Sequence[Path]) -> list[Path]:
        """The README, the pages that it links to in that order, and then the rest of docs/."""
        pages: list[Path] = []
        for start in [self.readme, *sorted(self.course.glob("docs/**/*.md"))]:
            waiting = [start]
            for page in waiting:
                if page not in pages and page not in decks and self.may_publish(page):
                    pages.append(page)
                    # The last link to each counts, since a list of contents follows any mentions.
                    links = [*dict.fromkeys(_LINK_TO_MARKDOWN.findall(text(page))[::-1])][::-1]
                    waiting += [(page.parent / unquote(link)).resolve() for link in links]
        return pages


def unanswered(source: Path) -> list[NotebookNode]:
    """The cells that a student is given, less the folded answers."""
    cells = [cell for cell in sources.read(source) if not sources.has_tag(cell, "answer")]
    return copies.student_cells(cells)
