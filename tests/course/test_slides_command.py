"""`mlai-lite slides`: what it takes, what it refuses, and where it writes."""

import io
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from PIL import Image
from toy_lectures import built_course

from mlai_lite._support import materials
from mlai_lite._support.atomic import write_whole
from mlai_lite.course.cli import main
from mlai_lite.course.errors import CourseError
from mlai_lite.course.slides.maths import Typesetter

SVG = b'<svg xmlns="http://www.w3.org/2000/svg" id="mine"/>'


@pytest.fixture
def course(tmp_path_factory, monkeypatch):
    monkeypatch.chdir(built_course(tmp_path_factory))
    return built_course(tmp_path_factory)


@pytest.fixture
def build(course, tmp_path):
    """Build a deck of one's own, and return its slides' HTML."""

    def build(text):
        (tmp_path / "talk.md").write_bytes(text.encode())
        assert main(["slides", str(tmp_path / "talk.md")]) == 0
        return (
            (tmp_path / "talk.html")
            .read_text(encoding="utf-8")
            .split("<main")[1]
            .split("</main>")[0]
        )

    return build


def photo(kind="JPEG"):
    content = io.BytesIO()
    Image.effect_noise((64, 64), 50).save(content, kind)
    return content.getvalue()


def formulas(html):
    return re.findall(
        r'(<span class="display">)?(<span class="maths.*?)<span class="spoken"', html, re.S
    )


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (r"$\alfa$", r"bad maths: Undefined control sequence \alfa"),
        (r"$$\frac{a}{b$$", "bad maths: Missing close brace"),
        (r"$\begin{foo}x\end{foo}$", "bad maths: Unknown environment"),
        (r"$\eqref{a}$", "no numbers to refer to"),
        ("half $x open", "raw TeX"),
        (r"half \(x open", "raw TeX"),
        (r"no dollars on \lambda", "raw TeX"),
        ("Notes: $x^$", "bad maths"),
        ("![](toy/stil)", "no figure toy/stil. Did you mean toy/still"),
        ("![](toy/none*)", "no figure toy/none*"),
        ("![](toy/line?slop)", "Write toy/line?slope or toy/line?offset."),
        ("![](toy/still?slope)", "Write toy/still, as it has none."),
        ("![](no photo.png)", "there is no file"),
        ("![](https://example.org/a.png)", "must work offline"),
        ("see ![](toy/still)", "a paragraph of its own"),
        ("![never closed](toy/still", "would show as text"),
        ("|||\n|||", "two columns"),
        ("```python", "never closed"),
    ],
)
def test_a_fault_names_its_slide(course, tmp_path, capsys, body, message):
    talk = tmp_path / "talk.md"
    talk.write_text(f"# Title\n\n---\n\n## The bad one\n\n{body}\n", encoding="utf-8")
    assert main(["slides", str(talk)]) == 1
    error = capsys.readouterr().err
    assert 'talk.md:5: slide 2 ("The bad one")' in error
    assert message in error
    assert not talk.with_suffix(".html").exists()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cut.jpg", photo()[:1000]),
        ("cut.png", photo("PNG")[:1000]),
        ("empty.gif", b""),
        ("scan.tiff", photo("TIFF")),
        ("cut.svg", SVG[:-5]),
        ("bare.svg", b"<svg/>"),
        ("linked.svg", SVG[:-2] + b'><image href="photo.png"/></svg>'),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_picture_that_cannot_be_shown_stops_the_build(course, tmp_path, capsys, name, content):
    (tmp_path / name).write_bytes(content)
    (tmp_path / "talk.md").write_text(f"![]({name})", encoding="utf-8")
    assert main(["slides", str(tmp_path / "talk.md")]) == 1
    assert f"cannot show {tmp_path / name}" in capsys.readouterr().err


@pytest.mark.parametrize(
    "link",
    ["my photos/café (2).jpg", "<my photos/café (2).jpg>", "my%20photos/caf%C3%A9%20(2).jpg"],
)
def test_a_deck_finds_the_pictures_beside_it(build, tmp_path, link):
    for name, content in {"diagrams/mine.svg": SVG, "my photos/café (2).jpg": photo("PNG")}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_bytes(content)
    html = build(f"\ufeff# Hi\r\n---\r\n![](mine)\r\n![A café]({link})\r\n")
    assert "<h1>Hi</h1>" in html
    assert 'id="mine"' in html
    assert "alt='A café' src='data:image/png;base64," in html


def test_any_control_can_be_a_slider_with_no_lab_run_again(build, capsys):
    assert 'aria-label="offset"' in build("![](toy/line?offset)")
    assert "Running" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (r"so \(a_1 * b_2 * c\) is", "so $a_1 * b_2 * c$ is"),
        (r"so \[a \\[2pt] b\] is", r"so $$a \\[2pt] b$$ is"),
        ("so\n\\[\na\n+ b\n=\nc\n\\]\nis", "$$a+b=c$$"),
        ("so\n$$\na\n- b\n$$\nis", "$$a-b$$"),
        ("- so\n  \\[\n  a\n  + b\n  \\]", "$$a+b$$"),
        (
            "so\n\\begin{align}\na &= b \\\\\n- c &= d\n\\end{align}",
            r"$$\begin{align}a&=b\\-c&=d\end{align}$$",
        ),
        ("$\\newcommand{\\v}[1]{\\mathbf{#1}}$\n\n---\n\n$\\v{x}$", r"$\mathbf{x}$"),
        (
            "## A\n\\newcommand*{\\R}{\n  \\mathbb{R}\n}\n\\def\\n{2}\n\n$\\R^\\n$",
            r"$\mathbb{R}^2$",
        ),
        (
            "\\usepackage[a]{bm}\n\\DeclarePairedDelimiter{\\abs}{\\lvert}{\\rvert}\n# $\\abs{x}$",
            r"$\lvert x\rvert$",
        ),
        ("% mine\n\\DeclareMathOperator{\\tr}{tr}\n\n# $\\tr A$", r"$\operatorname{tr} A$"),
        ("$$\n\\providecommand{\\w}{\\bm{w}}\n$$\n\n---\n# $\\w$", r"$\boldsymbol{w}$"),
    ],
)
def test_a_lecturers_latex_is_set_as_its_plain_form_is(build, typed, meant):
    expected = formulas(build(meant))
    assert len(expected) == 1
    assert formulas(build(typed)) == expected


def test_macros_before_the_title_leave_it_the_title(build):
    html = build("\\newcommand{\\x}{x}\n\n# Hi")
    assert html.count("<section>") == 1
    assert 'class="slide title"' in html


def test_a_macro_stays_in_its_own_deck():
    first = Typesetter()
    first.formula(r"\newcommand{\mine}{x}\renewcommand{\alpha}{y}", display=False)
    second = Typesetter()
    with pytest.raises(CourseError, match="Undefined"):
        second.formula(r"\mine", display=False)
    assert "&#x3B1;" in second.formula(r"\alpha", display=False)
    assert "<mi>x</mi>" in first.formula(r"\mine", display=False)


@pytest.mark.parametrize("command", ["text", "textbf", "textit", "mathrm", "operatorname"])
def test_an_accent_leaves_a_word_as_wide_as_it_was(command):
    plain, accented = (
        ElementTree.fromstring(Typesetter().formula(f"\\{command}{{{word}}}", display=False))
        for word in ("Matern", "Matérn")
    )
    assert len(accented.findall(".//use")) == 6
    widths = [float(each[0].get("viewBox").split()[2]) for each in (plain, accented)]
    assert widths[1] == pytest.approx(widths[0], abs=90)  # thousandths of an em


def test_a_deck_of_ones_own_replaces_no_other_file(course, tmp_path, capsys):
    theirs, mine = course / "slides/01_toy.html", tmp_path / "01_toy.md"
    before = theirs.read_bytes()
    mine.write_text("# Mine", encoding="utf-8")
    assert main(["slides", str(mine)]) == 0
    assert "<h1>Mine</h1>" in mine.with_suffix(".html").read_text(encoding="utf-8")
    assert main(["slides", str(mine), "--out", str(theirs.parent)]) == 1
    assert main(["slides", "1", str(mine), "--out", str(tmp_path / "both")]) == 1
    assert capsys.readouterr().err.count("Rename one") == 2
    assert theirs.read_bytes() == before

    mine.with_suffix(".pdf").write_bytes(b"%PDF from Beamer")
    assert main(["slides", str(mine), "--pdf"]) == 1
    assert "01_toy.pdf was not made from a deck" in capsys.readouterr().err


def test_make_slides_leaves_git_clean_whatever_drew_the_kept_figures(course, tmp_path):
    clone = shutil.copytree(course, tmp_path / "clone", ignore=shutil.ignore_patterns("*.html"))
    for name in ("Makefile", ".gitignore"):
        shutil.copy(materials.ROOT / name, clone)
    write_whole(clone / "slides/diagrams/toy/still.svg", SVG)

    def run(*command):
        return subprocess.run(command, cwd=clone, check=True, stdout=subprocess.PIPE).stdout

    run("git", "init")
    run("git", "add", ".")
    # `make test` hands its own ARGS down to any make that it starts.
    recipe = run("make", "--silent", "--dry-run", "-o.venv/has-slides", "slides", "ARGS=")
    for line in recipe.splitlines():
        assert main([*line.decode().split()[1:], "--from", str(clone)]) == 0
    assert (clone / "slides/01_toy.html").is_file()
    assert run("git", "ls-files", "--modified", "--others", "--exclude-standard") == b""


def test_a_rebuild_gives_the_same_bytes(course, tmp_path):
    moved = shutil.copytree(course, tmp_path / "moved")
    (moved / "slides/01_toy.html").unlink()
    assert main(["slides", "1", "--from", str(moved)]) == 0
    assert len({(each / "slides/01_toy.html").read_bytes() for each in (course, moved)}) == 1
