"""`mlai-lite site`: make a course's labs, decks and manual into a static website."""

import argparse
import tempfile
from pathlib import Path

from mlai_lite._support.atomic import write_whole
from mlai_lite.course import folder
from mlai_lite.course.site import output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Describe the command's arguments."""
    add = parser.add_argument
    add("labs", nargs="*", metavar="LAB", help="only these labs and their decks, such as 2")
    add("--out", type=Path, default="site", metavar="DIR", help="where to write (default: site)")
    add("--no-solutions", action="store_true", help="leave out every answer, and the decks")
    folder.add_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    """Write each page as Markdown in a temporary folder, and have Sphinx make them into a site."""
    from mlai_lite.course.figures import recordings
    from mlai_lite.course.site import front, generator, lab, myst
    from mlai_lite.course.site.contents import Contents
    from mlai_lite.course.slides import assets, page, pictures

    contents = Contents(folder.locate(arguments.course), arguments.labs, not arguments.no_solutions)
    output.prepare(arguments.out)
    runs = recordings.of({s: contents.cells_to_run(s) for s in contents.sources}, site=True)
    with tempfile.TemporaryDirectory(prefix="mlai-lite-") as temporary:
        built = Path(temporary, "site")
        pages = {contents.front: front.markdown(contents, runs, built)}
        pages |= {each: lab.markdown(contents, each, runs[each], built) for each in contents.labs}
        pages |= {each: myst.titled(assets.text(each), each.stem) for each in contents.manual}
        generator.build(contents, pages, built)
        figures = pictures.Pictures(contents.course, runs)
        for deck in contents.decks:
            write_whole(built / contents.addresses[deck], page.build(deck, figures).encode())
        size = output.replace(arguments.out, built)
    print(f"Wrote {size / 1e6:.0f} MB. To read it, open {arguments.out / 'index.html'}")
