"""The files that a lab's page offers: its notebook, and what that needs beside it."""

import zipfile
from collections.abc import Iterator
from html import escape
from pathlib import Path
from urllib.parse import quote

from nbformat.v4 import new_code_cell

from mlai_lite._support import materials
from mlai_lite._support.atomic import write_whole
from mlai_lite.course import checks, copies, files, sources
from mlai_lite.course.site.contents import Contents, unanswered
from mlai_lite.exercises import records

_GUARD = """import os

checks_file = {!r}
assert os.path.isfile(checks_file), (
    f"Without {{checks_file}}, check and hint would use another course's exercises. "
    "It is in this lab's zip or, if not, your lecturer has it."
)"""


def links(contents: Contents, source: Path, built: Path) -> Iterator[str]:
    """Write each file, and give a link to it. They come from the source, so are never behind it."""
    cells = sources.read(source)
    exercises = checks.extract(cells)
    given = copies.student_cells(cells) if contents.solutions else unanswered(source)
    versions = {id: exercise.version for id, exercise in exercises.items()}
    checks_file = f"{records.FOLDER}/{source.stem}.json"
    installed = records.in_folder(materials.NOTEBOOKS)
    # Without its own checks, `check` would mark an exercise as it does ours of the same id.
    clash = any(installed[id].version != versions[id] for id in versions.keys() & installed.keys())
    guard = [new_code_cell(_GUARD.format(checks_file))] if clash else []
    notebook = copies.to_bytes([*guard, *given], exercises=versions)
    write_whole(built / "labs" / f"{source.stem}.ipynb", notebook)
    yield _link(f"{source.stem}.ipynb", "Notebook", "download")

    text = "\n".join(cell.source for cell in given)
    named = files.named_in(text, contents.notebooks)
    beside = {path.as_posix(): content for path, content in named.items()}
    needs = ["data"] if beside else []
    if exercises and contents.solutions:  # a check holds its worked answer
        beside[checks_file] = records.to_bytes(exercises)
        needs.append("checks")
    if beside:
        path = built / "labs" / f"{source.stem}.zip"
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in {f"{source.stem}.ipynb": notebook, **beside}.items():
                archive.writestr(name, content)
        yield _link(f"{source.stem}.zip", f"With its {' and '.join(needs)} (zip)", "download")
    if deck := contents.deck(source):
        yield _link(f"../{contents.addresses[deck]}", "Slides")


def _link(address: str, text: str, attribute: str = "") -> str:
    return f'<a href="{quote(address)}" {attribute}>{escape(text)}</a>'
