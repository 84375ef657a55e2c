"""Find the figures and sliders that a deck asks for, running the labs that draw them."""

import difflib
import io
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from PIL import Image

from mlai_lite._support import materials
from mlai_lite.course import sources
from mlai_lite.course.errors import CourseError
from mlai_lite.course.figures import recordings
from mlai_lite.course.figures.running import Recording, named_cells
from mlai_lite.course.slides.assets import SVG, data_url, text

_IN_SVG = "{http://www.w3.org/2000/svg}"

Picture = dict[str, str]  # a URL for each class of <img>: light and dark, or on-paper, or none


class Pictures:
    """The figures of one course, some of whose labs may have been `recorded` already."""

    def __init__(self, course: Path, recorded: Mapping[Path, Recording] | None = None) -> None:
        self._course = course
        self._recordings = dict(recorded or {})

    def prepare(self, decks: Iterable[Path]) -> None:
        """Run side by side the labs that these decks will need."""
        names = re.findall(r"!\[.*\]\(([\w/-]+)[?)]", "".join(map(text, decks)))
        self._recorded({self._named[name] for name in names if name in self._named})

    def frames(self, deck: Path, name: str) -> list[Picture]:
        """Return one picture, or each frame if the name ends in a star."""
        if "://" in name:
            raise CourseError(
                f"a deck must work offline. Save {name} beside it, and give its path."
            )
        if Path(name).suffix:
            return [_from_file(deck.parent / Path(name.replace("\\", "/")).expanduser())]
        stem = name.removesuffix("*")
        wanted = re.compile(re.escape(stem) + r"\d+" * name.endswith("*"))
        # What a lab writes with write_figure is known for sure only once it has run.
        labs = {lab for each, lab in self._named.items() if wanted.fullmatch(each)} or {
            lab
            for lab in self._labs
            if lab.stem == deck.stem or f"diagrams/{stem}".encode() in lab.read_bytes()
        }
        drawn = {name: still for run in self._recorded(labs) for name, still in run.stills.items()}
        if found := sorted(filter(wanted.fullmatch, drawn)):
            return [_in_both_themes(drawn[each]) for each in found]
        known = {*self._named, *drawn}
        for slides in (deck.parent, self._course / "slides", materials.SLIDES):
            folder = slides / "diagrams"
            saved = {f.relative_to(folder).as_posix()[:-4]: f for f in folder.rglob("*.svg")}
            if found := sorted(filter(wanted.fullmatch, saved)):
                return [_from_file(saved[each]) for each in found]
            known |= set(saved)
        raise _missing(name, known)

    def slider(self, name: str, control: str) -> dict[str, Any]:
        """Return a static view in which this control moves."""
        if name not in self._named:
            raise _missing(name, set(self._named))
        (recording,) = self._recorded({self._named[name]})
        views: dict[str, dict[str, Any]] = recording.controls.get(name, {})
        if control not in views:
            choices = " or ".join(f"{name}?{each}" for each in views) or f"{name}, as it has none"
            raise CourseError(f"{name} has no slider {control!r}. Write {choices}.")
        return views[control]

    def _recorded(self, labs: set[Path]) -> list[Recording]:
        new = sorted(labs - set(self._recordings))
        self._recordings |= recordings.of({lab: sources.read(lab) for lab in new})
        return [self._recordings[lab] for lab in sorted(labs)]

    @cached_property
    def _labs(self) -> list[Path]:
        notebooks = self._course / "notebooks"
        return sources.find([], notebooks) if any(notebooks.glob("source/[0-9]*.py")) else []

    @cached_property
    def _named(self) -> dict[str, Path]:
        return named_cells(self._labs)


def _in_both_themes(still: dict[str, str]) -> Picture:
    return {theme: data_url(SVG, svg.encode()) for theme, svg in still.items()}


def _from_file(path: Path) -> Picture:
    """Read a picture to its end, so that what a browser could not show stops the build."""
    if not path.is_file():
        raise CourseError(
            f"there is no file {path}. Give its path from the deck, or name a notebook's figure "
            "without its ending, like gp/name."
        )
    content = path.read_bytes()
    try:
        if path.suffix.lower() == ".svg":
            _check_svg(path, ElementTree.fromstring(content))
            return {"on-paper": data_url(SVG, content)}
        with Image.open(io.BytesIO(content), formats=["PNG", "JPEG", "GIF", "WEBP"]) as image:
            image.load()
            kind = "jpeg" if image.format == "MPO" else str(image.format).lower()  # from a phone
            return {"on-paper" * image.has_transparency_data: data_url(f"image/{kind}", content)}
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise CourseError(
            f"cannot show {path}: it is damaged, too large or of another kind. "
            "Save it again as an SVG, PNG, JPEG, GIF or WebP file."
        ) from error


def _check_svg(path: Path, root: ElementTree.Element) -> None:
    if root.tag != f"{_IN_SVG}svg":
        raise CourseError(f'cannot show {path}. Start it <svg xmlns="{_IN_SVG[1:-1]}" ...>.')
    for image in root.iter(f"{_IN_SVG}image"):
        for key, link in image.items():
            if key.endswith("href") and not link.strip().startswith("data:"):
                raise CourseError(f"cannot show {path}, which links to {link}. Embed that in it.")


def _missing(name: str, known: set[str]) -> CourseError:
    close = difflib.get_close_matches(name, sorted(known))
    remedy = f"Did you mean {' or '.join(close)}?" if close else f'Mark a cell figure="{name}".'
    return CourseError(f"there is no figure {name}. {remedy}")
