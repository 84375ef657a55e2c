"""A lab's page: its prose and pictures in view, with drawing code, hints and answers folded."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

from nbformat import NotebookNode

from mlai_lite.course import checks, copies, sources
from mlai_lite.course.figures.running import Recording
from mlai_lite.course.site import downloads, myst
from mlai_lite.course.site.contents import Contents, unanswered
from mlai_lite.course.site.shown import Gallery, has_picture
from mlai_lite.exercises import feedback
from mlai_lite.exercises.answers import checked_ids, solved
from mlai_lite.exercises.records import Record

_DRAWS = re.compile(r"\b(plt|plot|ax)\.")
_NEEDS_A_STUDENT = re.compile(r"(progress|hint)\(.*\)")


def markdown(contents: Contents, source: Path, run: Recording, built: Path) -> str:
    """The page, with links to the lab's files under its title."""
    title, _ = myst.opening(prose(source), source.stem)
    text = "\n\n".join(blocks(contents, source, run, Gallery(built, "../")))
    untitled = re.sub(rf"(?m)^# +{re.escape(title)} *$", "", text, count=1)
    links = "".join(downloads.links(contents, source, built))
    files = myst.html(f'<p class="files">{links}<span>Code runs only in the notebook.</span></p>')
    return "\n\n".join([f"# {title}", files, untitled])


def prose(source: Path) -> str:
    """A lab's Markdown, less its answers."""
    cells = unanswered(source)
    return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def blocks(contents: Contents, source: Path, run: Recording, gallery: Gallery) -> Iterator[str]:
    """The blocks of the page, cell by cell."""
    cells = sources.read(source)
    exercises = checks.extract(cells)
    cells = [cell for cell in cells if not sources.has_tag(cell, "verify")]
    results = iter(run.outputs)
    for cell, asked in zip(cells, copies.student_cells(cells), strict=True):
        ran = next(results) if cell.cell_type == "code" else []
        if sources.has_tag(cell, "answer"):
            if contents.solutions:
                summary = str(cell.metadata.get("summary", "Show the answer"))
                yield myst.fold("answer", summary, cell.source)
        elif cell.cell_type == "markdown":
            yield cell.source
        elif cell.cell_type == "code" and not _NEEDS_A_STUDENT.fullmatch(cell.source):
            # A tick for our own answer would tell the reader nothing.
            outputs = [output for output in ran if _notes(output) is None]
            listings = [output for output in ran if (_notes(output) or {}).get("shows_answer")]
            shown = gallery.blocks(cell, outputs)
            code = myst.fence("ipython3", solved(cell.source))
            if asked.source != solved(cell.source):
                checked = [exercises[id] for id in checked_ids(cell.source)]
                folds = _help(checked, [code, *shown] if contents.solutions else [])
                yield myst.group("task", myst.fence("ipython3", asked.source), *folds)
            elif has_picture(outputs):
                yield from [*shown, myst.fold("drawing", "Code for this picture", code)]
            elif _DRAWS.search(cell.source) and not outputs:
                yield myst.fold("drawing", "Code that sets things up", code)
            else:
                yield from [code, *shown]
            if listings and contents.solutions:
                yield myst.fold("answer", "With the worked answer", *gallery.blocks(cell, listings))


def _notes(output: NotebookNode) -> dict[str, object] | None:
    """What the exercises recorded about an output, if it is one of theirs."""
    notes: dict[str, object] | None = output.get("metadata", {}).get(feedback.KEY)
    return notes


def _help(exercises: Sequence[Record], answer: Sequence[str]) -> Iterator[str]:
    """Each hint in a fold of its own, and then the answer, if there is one to give."""
    hints = [hint for exercise in exercises for hint in exercise.hints]
    for number, hint in enumerate(hints, start=1):
        yield myst.fold("hint", f"Hint {number}" if len(hints) > 1 else "Hint", _paragraph(hint))
    if answer:
        reasons = [_paragraph(exercise.why) for exercise in exercises if exercise.why]
        yield myst.fold("answer", "Worked answer", *answer, *reasons)


def _paragraph(text: str) -> str:
    """A hint is plain text, in which backticks mark code."""
    return myst.html("<p>" + re.sub("`([^`]+)`", r"<code>\1</code>", escape(text)) + "</p>")
