"""Run Sphinx, whose Furo theme gives the site its navigation, search and dark mode."""

import tempfile
from collections.abc import Mapping
from html import escape
from pathlib import Path

import font_source_serif_pro
from docutils import nodes
from fontTools.ttLib import TTFont
from sphinx.application import Sphinx
from sphinx.errors import ExtensionError
from sphinx.util.docutils import docutils_namespace, patch_docutils
from sphinx.util.nodes import clean_astext

from mlai_lite import plot
from mlai_lite._support.atomic import write_whole
from mlai_lite.course.errors import CourseError
from mlai_lite.course.figures import static_view
from mlai_lite.course.site import formulas, links
from mlai_lite.course.site.contents import Contents

STATIC = Path(__file__).parent / "static"
SETTINGS = {
    "extensions": ["myst_parser", "sphinx_copybutton", "sphinx.ext.githubpages"],
    # Read Markdown as Jupyter and GitHub do.
    "myst_enable_extensions": ["amsmath", "dollarmath", "gfm_autolink", "strikethrough"],
    "myst_disable_syntax": ["myst_line_comment", "myst_target", "myst_block_break", "myst_role"],
    "myst_dmath_double_inline": True,
    "myst_dmath_allow_digits": False,
    "myst_dmath_allow_labels": False,
    "myst_heading_anchors": 4,
    "myst_all_links_external": True,  # links.py deals with them
    "suppress_warnings": ["myst.header", "myst.strikethrough", "misc.highlighting_failure"],
    "smartquotes_action": "q",  # and leave an --option alone
    "highlight_language": "text",
    "pygments_style": "a11y-high-contrast-light",
    "pygments_dark_style": "github-dark-high-contrast",
    "html_theme": "furo",
    "html_theme_options": {
        "top_of_page_buttons": [],
        "light_css_variables": {"paper": plot.PAPER, "ink": plot.INK},
        "dark_css_variables": {"paper": plot.DARK_PAPER, "ink": plot.LIGHT_INK},
    },
    "html_static_path": [str(STATIC), str(static_view.SCRIPT), str(static_view.STYLE)],
    "html_css_files": [static_view.STYLE.name, "site.css"],
    "html_js_files": [static_view.SCRIPT.name, "site.js"],
    "html_favicon": str(STATIC / "icon.svg"),
    "html_permalinks_icon": "#",
    "html_copy_source": False,
    "html_use_index": False,
    "html_show_copyright": False,
}


def build(contents: Contents, pages: Mapping[Path, str], built: Path) -> None:
    """Make the site in `built`, from the Markdown that each of the course's files gave."""
    origins = {contents.addresses[page].removesuffix(".html"): page for page in pages}
    with tempfile.TemporaryDirectory() as temporary, patch_docutils(), docutils_namespace():
        stage = Path(temporary, "pages")
        for name, page in origins.items():
            write_whole(stage / f"{name}.md", pages[page].encode())
        # Not as overrides, since Furo looks for pygments_dark_style only in this file.
        conf = "".join(f"{name} = {value!r}\n" for name, value in SETTINGS.items())
        write_whole(stage / "conf.py", conf.encode())

        def on_read(app: Sphinx, tree: nodes.document) -> None:
            page = origins[app.env.docname]
            try:
                links.redirect(contents, page, tree, built)
                formulas.typeset(tree)
            except CourseError as error:
                raise CourseError(f"{page}: {error}") from error
            _mark_exercises_and_questions(tree)
            if page == contents.front:
                app.config.html_title = escape(clean_astext(next(tree.findall(nodes.title))))

        app = Sphinx(stage, stage, built, Path(temporary, "trees"), "html", status=None)
        app.connect("doctree-read", on_read, priority=100)  # before Sphinx looks for the images
        try:
            app.build()
        except ExtensionError as error:
            raise error.orig_exc if isinstance(error.orig_exc, CourseError) else error from None
    _write_fonts(built / "_static")


def _mark_exercises_and_questions(tree: nodes.document) -> None:
    """An exercise runs from its heading to its last task, and the answers just after that."""
    for section in list(tree.findall(nodes.section)):
        kinds = [child.get("classes", ()) for child in section.children]
        end = max((index for index, kind in enumerate(kinds) if "task" in kind), default=0)
        if end and section[0].astext().startswith("Exercise"):
            while end + 1 < len(kinds) and "answer" in kinds[end + 1]:
                end += 1
            section["classes"].append("exercise")
            section[1 : end + 1] = [nodes.container("", *section[1 : end + 1], classes=["body"])]
    for words in tree.findall(nodes.strong):
        opens = words.parent.astext().startswith(words.astext())
        if opens and words.astext().rstrip(".") in ("Predict", "Think"):
            words.parent["classes"].append("question")


def _write_fonts(static: Path) -> None:
    """As WOFF2, the fonts take a third of the space."""
    for style in ("Regular", "It", "Semibold"):
        font = TTFont(Path(font_source_serif_pro.font_directory, f"SourceSerifPro-{style}.ttf"))
        font.flavor = "woff2"
        font.save(static / f"serif-{style.lower()}.woff2")
    licence = Path(font_source_serif_pro.font_directory, "LICENSE.txt")
    write_whole(static / "serif-LICENSE.txt", licence.read_bytes())
