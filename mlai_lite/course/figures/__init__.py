"""`mlai-lite figures`: run the notebooks, and write the figures that they name."""

import argparse
import os
from pathlib import Path

from mlai_lite._support import materials
from mlai_lite.course import folder, sources
from mlai_lite.course.errors import CourseError
from mlai_lite.course.figures import running


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("notebooks", nargs="*", metavar="NOTEBOOK", help="such as 2 or 02_gaussian (default: all)")
    add("--out", type=Path, metavar="DIR", help="where to write (default: slides/diagrams)")
    add(
        "--format",
        action="append",
        choices=["svg", "pdf", "png", "gif"],
        help="svg unless given; repeat for several; gif is for --sweep",
    )
    add("--dark", action="store_true", help="for a dark background, in slides/diagrams-dark")
    add("--only", default="*", metavar="NAME", help="one figure, or a pattern such as 'gp/eq*'")
    add("--sweep", metavar="CONTROL", help="write frames along this slider, in slides/sweeps")
    add("--frames", type=int, default=21, metavar="N", help="frames in a sweep (default: 21)")
    folder.add_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    formats = tuple(dict.fromkeys(arguments.format or ["svg"]))
    if "gif" in formats and not arguments.sweep:
        raise CourseError("a GIF shows a slider moving. Name one, as in --sweep lengthscale.")
    if not 2 <= arguments.frames <= 200:
        raise CourseError(f"--frames is {arguments.frames}, but must be from 2 to 200.")
    only, sweep, dark = arguments.only.removesuffix(".svg"), arguments.sweep, arguments.dark
    course, kind = folder.locate(arguments.course), "sweeps" if sweep else "diagrams"
    out = arguments.out or slides_folder(course) / (f"{kind}-dark" if dark else kind)

    notebooks = sources.find(arguments.notebooks, course / "notebooks")
    names = running.named_cells(notebooks)
    if only in names:
        notebooks = [names[only]]
    prepare(out)
    job = running.Job("files", str(out.resolve()), formats, dark, only, sweep, arguments.frames)
    runs = dict(running.run({lab: sources.read(lab) for lab in notebooks}, job)).values()
    count = sum(each.files for each in runs)
    if not count and sweep:
        views = [view for each in runs for view in each.controls.items()]
        choices = "".join(f"\n  {name}: {', '.join(controls)}" for name, controls in views)
        raise CourseError(f"found no slider {sweep!r} in figures {only!r}. There are:{choices}")
    if not count and only != "*":
        raise CourseError(f"no figure is called {only!r}. Choose from {', '.join(names)}.")
    print(f"Wrote {count} file{'s' * (count != 1)} in {out}")


def prepare(out: Path) -> None:
    """Make the folder, and find out before the long wait if it cannot be written to."""
    out.mkdir(parents=True, exist_ok=True)
    if not os.access(out, os.W_OK):
        raise CourseError(f"cannot write in {out}. Choose another folder with --out.")


def slides_folder(course: Path) -> Path:
    """Where output belongs: the course's slides/, but never inside an installed package."""
    return Path("slides") if course.is_relative_to(materials.PACKAGE) else course / "slides"
