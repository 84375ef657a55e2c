"""The front page: an opening, a card for each lab, the decks, and the tables of contents."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import quote

from mlai_lite.course import sources
from mlai_lite.course.figures.running import Recording, named_cells
from mlai_lite.course.site import lab, myst
from mlai_lite.course.site.contents import Contents
from mlai_lite.course.site.shown import Gallery
from mlai_lite.course.slides import assets
from mlai_lite.course.slides.syntax import DEFINITION

_NAMED_FIGURE = re.compile(r"(?m)^!\[(.*)\]\(([\w/-]+)\) *$")
_ABOUT_DECKS = (
    "Each deck is one file, which you can save and show with no network. "
    "The arrow keys turn the pages, and S opens the speaker's notes."
)


def markdown(contents: Contents, runs: Mapping[Path, Recording], built: Path) -> str:
    """It opens with the course's front_page.py if there is one, or else as its README does."""
    gallery = Gallery(built, "")
    if run := runs.get(contents.front):
        text = "\n\n".join(lab.blocks(contents, contents.front, run, gallery))
    else:
        readme = assets.text(contents.readme) if contents.readme.is_file() else ""
        text = "# {}\n\n{}".format(*myst.opening(readme, contents.course.name))

    drawn_by = named_cells(sources.find([], contents.notebooks))
    placed = set()

    def as_card(line: re.Match[str]) -> str:
        """A line that shows one of a lab's figures stands for that lab."""
        alt, name = line.groups()
        if name not in drawn_by:
            return line[0]
        if (source := drawn_by[name]) not in runs:
            return ""
        placed.add(source)
        return _card(source, gallery.thumbnail(runs[source].stills[name], alt))

    blocks = [myst.titled(_NAMED_FIGURE.sub(as_card, text), contents.course.name)]
    if rest := [source for source in contents.labs if source not in placed]:
        blocks += ["## More labs" if placed else "## The labs", *map(_card, rest)]
    if contents.decks:
        decks = myst.group("decks", "\n".join(map(_deck, contents.decks)))
        blocks += ["## The lectures", _ABOUT_DECKS, decks]
    return "\n\n".join(["---\nhide-toc: true\n---", *blocks, *_tables_of_contents(contents)])


def _card(source: Path, picture: str = "") -> str:
    prose = lab.prose(source)
    title, paragraph = myst.opening(prose, source.stem)
    macros = re.findall(rf"\$+\s*{DEFINITION}[^$]*\$+", prose)  # which the paragraph may use
    title = re.sub(r"^(Lab \d+)[:.] +", r"**\1** ", title)
    words = myst.group("words", f"[{title}]({quote(source.stem)}.ipynb)", *macros, paragraph)
    return myst.group("card", words, picture)


def _deck(deck: Path) -> str:
    title, _ = myst.opening(assets.text(deck), deck.stem)
    return f"- [{title}](../slides/{quote(deck.name)})"


def _tables_of_contents(contents: Contents) -> Iterator[str]:
    """The theme makes its sidebar from these."""
    for caption, pages in {"Labs": contents.labs, "Manual": contents.manual}.items():
        lines = [":hidden:", f":caption: {caption}", ""]
        for page in pages:
            name = contents.addresses[page].removesuffix(".html")
            lines.append(f"About the course <{name}>" if page == contents.readme else name)
        yield myst.fence("{toctree}", "\n".join(lines))
