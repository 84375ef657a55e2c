"""Each lab's outputs, figures and frames, for the site and the decks. A lab is run only once."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import metadata
from pathlib import Path

import nbformat
import platformdirs
from nbformat import NotebookNode

from mlai_lite._support import materials
from mlai_lite._support.atomic import write_whole
from mlai_lite.course import sources
from mlai_lite.course.figures.running import Job, Recording, checks_of, run
from mlai_lite.course.files import beside
from mlai_lite.exercises import records

_OPTIONS = ("figure", "sweep", "tags")  # those of a cell that bear on its recording
_KEPT = 3  # recordings of each lab: the decks', and the site's with and without answers


def of(labs: Mapping[Path, Sequence[NotebookNode]], *, site: bool = False) -> dict[Path, Recording]:
    """A recording of each source's cells. They run again if they, the data or the package change.

    Only for the `site` is every figure and view drawn where it is shown, with all its controls.
    """
    kept = {lab: _folder(lab) / f"{_key(lab, cells)}.site" for lab, cells in labs.items()}
    for lab, path in kept.items():
        if not site and not path.is_file():  # the site's recording serves the decks too
            kept[lab] = path.with_suffix(".decks")
    missing = {lab: cells for lab, cells in labs.items() if not kept[lab].is_file()}
    for lab, recording in run(missing, Job("site" if site else "decks")):
        write_whole(kept[lab], json.dumps(recording).encode())
        for stale in sorted(kept[lab].parent.iterdir(), key=os.path.getmtime)[:-_KEPT]:
            stale.unlink()
    return {lab: Recording(*nbformat.from_dict(json.loads(kept[lab].read_bytes()))) for lab in labs}


def _folder(notebook: Path) -> Path:
    course = notebook.resolve().parents[2]
    installed = course.is_relative_to(materials.PACKAGE)
    folder = platformdirs.user_cache_path("mlai-lite") if installed else course / ".figure_cache"
    return folder / notebook.stem


def _key(notebook: Path, cells: Sequence[NotebookNode]) -> str:
    code = [(c.source, [c.metadata.get(key) for key in _OPTIONS]) for c in sources.code(cells)]
    digest = hashlib.sha256(_software() + json.dumps(code).encode() + checks_of(notebook))
    for path in beside(notebook.parents[1]):
        if path.parts[0] != records.FOLDER:
            digest.update(os.fsencode(path) + (notebook.parents[1] / path).read_bytes())
    return digest.hexdigest()[:20]


@cache
def _software() -> bytes:
    """A digest of the libraries' versions, and of all of this package that a kernel runs."""
    digest = hashlib.sha256()
    for library in ("matplotlib", "numpy", "pandas", "scipy"):
        digest.update(metadata.version(library).encode())
    for path in sorted(materials.PACKAGE.rglob("*.*")):
        parts = path.relative_to(materials.PACKAGE).parts
        runs = parts[0] not in ("course", "shipped") or parts[1] == "figures"
        if runs and path.is_file() and path.suffix not in (".pyc", ".js", ".css"):
            digest.update(path.read_bytes())
    return digest.digest()
