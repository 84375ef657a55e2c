"""`mlai-lite build`, on a course of one small lab."""

import base64
import io
import shutil
import subprocess
import sys
from copy import deepcopy
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_output
from PIL import Image

from mlai_lite.course import build, trial
from mlai_lite.course.cli import main

SOURCE = """\
# %% [markdown]
# # Doubling σ

# %% figure="demo/square"
import warnings
from pathlib import Path

from PIL import Image

Path("litter.txt").write_text(Path("data.csv").read_text())
warnings.warn("take care")
print(object())
Image.new("RGB", (4, 4), "red")


# %%
def double(x):
    # BEGIN ANSWER
    return 2 * x
    # END ANSWER


# %% tags=["verify"]
assert double(3) == 6

# %% [markdown] tags=["answer"]
# It doubles.

# %%
print(double(21))
"""


def line_of(text):
    return SOURCE.split("\n").index(text) + 1


class Course:
    """A notebooks folder, and shorthand for changing it."""

    def __init__(self, folder):
        self.folder = folder
        self.source = folder / "source" / "01_demo.py"
        self.student = folder / "01_demo.ipynb"
        self.solutions = folder / "solutions" / "01_demo.ipynb"

    def snapshot(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def rewrite(self, old, new):
        assert old in SOURCE
        self.source.write_text(SOURCE.replace(old, new), encoding="utf-8")


def resave(path, change):
    notebook = nbformat.read(path, 4)
    change(notebook)
    nbformat.write(notebook, path)


def png(colour):
    file = io.BytesIO()
    Image.new("RGB", (4, 4), colour).save(file, "PNG")
    return base64.b64encode(file.getvalue()).decode()


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("cours été") / "notebooks")
    course.source.parent.mkdir(parents=True)
    course.source.write_text(SOURCE, encoding="utf-8")
    (course.folder / "data.csv").write_text("x\n1\n", encoding="utf-8")
    build.build(course.source)
    return course


@pytest.fixture
def course(built, tmp_path, monkeypatch):
    shutil.copytree(built.folder, tmp_path / "notebooks")
    monkeypatch.chdir(tmp_path)
    return Course(tmp_path / "notebooks")


@pytest.fixture
def refusal(course, capsys):
    """Run a command that must fail and change no file, and return its message."""

    def run(*arguments):
        before = course.snapshot()
        assert main(arguments) == 1
        assert course.snapshot() == before
        return capsys.readouterr().err

    return run


def test_the_student_copy_has_no_answers_or_outputs(built):
    cells = nbformat.read(built.student, 4).cells
    assert cells[0].source == "# Doubling σ"
    assert cells[2].source == "def double(x):\n    # Your answer here\n    return ..."
    assert cells[3].source.startswith("<details>") and "\nIt doubles.\n" in cells[3].source
    assert len(cells) == 5
    assert not any(cell.get("outputs") or cell.metadata for cell in cells)


def test_the_solutions_are_run_and_show_no_sign_of_the_verify_cell(built):
    code = [cell for cell in nbformat.read(built.solutions, 4).cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == [1, 2, 3]
    assert code[1].source == "def double(x):\n    # Worked answer\n    return 2 * x"
    assert code[2].outputs[0].text == "42\n"
    assert "image/png" in code[0].outputs[-1].data


def test_data_is_copied_for_the_solutions_and_nothing_else_is_left(built):
    names = {path.relative_to(built.folder).as_posix() for path in built.snapshot()}
    copies = {"01_demo.ipynb", "data.csv", "solutions/01_demo.ipynb", "solutions/data.csv"}
    assert names == {"source/01_demo.py", "checks/01_demo.json", *copies}


def test_a_build_from_nothing_gives_the_same_bytes_whoever_runs_it(course, tmp_path, monkeypatch):
    startup = tmp_path / "ipython" / "profile_default" / "startup"
    startup.mkdir(parents=True)
    (startup / "mine.py").write_text("print = str", encoding="utf-8")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    before = course.snapshot()
    course.student.unlink()
    shutil.rmtree(course.solutions.parent)
    assert main(["build", "1"]) == 0
    assert course.snapshot() == before


def test_pictures_are_redrawn_when_our_code_or_data_change_and_not_otherwise(course):
    def draw_elsewhere(notebook):
        notebook.cells[1].outputs[-1].data["image/png"] = png("blue")

    resave(course.solutions, draw_elsewhere)
    before = course.snapshot()
    assert main(["build"]) == 0
    assert course.snapshot() == before

    (course.folder / "data.csv").write_text("x\n2\n", encoding="utf-8")
    assert main(["build", "--check"]) == 1
    assert main(["build"]) == 0
    assert (course.folder / "solutions" / "data.csv").read_text(encoding="utf-8") == "x\n2\n"
    stored = nbformat.read(course.solutions, 4).cells[1].outputs[-1].data["image/png"]
    picture = Image.open(io.BytesIO(base64.b64decode(stored))).convert("RGB")
    assert picture.getpixel((0, 0)) == (255, 0, 0)


def test_running_or_saving_a_copy_is_not_an_edit(course, refusal):
    def save(notebook):
        notebook.metadata.language_info.version = "3.99"
        notebook.cells[1].metadata.update(scrolled=True, tags=[], editable=True)
        notebook.cells[2].metadata.update(slideshow={"slide_type": ""})
        notebook.cells.append(new_code_cell(""))

    def run(notebook):
        notebook.cells[4].execution_count = 7
        notebook.cells[4].outputs = [new_output("stream", text="43\n")]

    before = course.snapshot()
    for path in (course.student, course.solutions):
        resave(path, save)
    assert main(["build", "--check"]) == 0
    for path in (course.student, course.solutions):
        resave(path, run)
    assert refusal("build", "--check").count("has been run") == 2
    assert main(["build"]) == 0
    assert course.snapshot() == before


EDITS = {
    "change": lambda notebook: notebook.cells[0].update(source="# Mine"),
    "add": lambda notebook: notebook.cells.append(new_code_cell("mine = 1")),
    "remove": lambda notebook: notebook.cells.pop(),
    "move": lambda notebook: notebook.cells.reverse(),
    "tag": lambda notebook: notebook.cells[0].metadata.update(tags=["mine"]),
    "slide": lambda notebook: notebook.cells[0].metadata.update(slideshow={"slide_type": "slide"}),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("copy", ["student", "solutions"])
def test_an_edit_by_hand_is_never_discarded(course, refusal, copy, edit):
    resave(getattr(course, copy), EDITS[edit])
    course.rewrite("21", "22")
    expected = f"{getattr(course, copy)} was edited by hand"
    assert expected in refusal("build")
    assert expected in refusal("build", "--check")


def test_an_edit_saved_during_a_build_is_kept(course, monkeypatch):
    def save_meanwhile(cells, folder, after):
        resave(course.student, EDITS["change"])
        return deepcopy(cells)

    monkeypatch.setattr(trial, "execute", save_meanwhile)
    assert main(["build"]) == 1
    assert nbformat.read(course.student, 4).cells[0].source == "# Mine"


def test_an_edit_is_accepted_once_the_source_has_it_too(course):
    resave(course.student, EDITS["change"])
    resave(course.student, EDITS["slide"])
    course.rewrite("\n# # Doubling σ", ' slideshow={"slide_type": "slide"}\n# # Mine')
    assert main(["build"]) == 0
    assert main(["build", "--check"]) == 0
    assert nbformat.read(course.solutions, 4).cells[0].source == "# Mine"
    assert nbformat.read(course.student, 4).cells[0].metadata.slideshow.slide_type == "slide"


NO_CELLS = b'{"cells": null, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}'


@pytest.mark.parametrize("content", [b"<<<<<<< HEAD\n", b"", b"[]", b"{}", b"\xff\xfe", NO_CELLS])
def test_a_file_that_is_not_a_notebook_is_left_alone(course, refusal, content):
    course.student.write_bytes(content)
    assert "not a readable notebook" in refusal("build")


def test_an_edited_copy_of_the_data_is_left_alone(course, refusal):
    (course.folder / "solutions" / "data.csv").write_text("mine", encoding="utf-8")
    assert "data.csv differs" in refusal("build")


def test_check_finds_each_kind_of_drift(course, refusal):
    assert main(["build", "--check"]) == 0
    course.rewrite("2 * x", "x + x")
    course.student.rename(course.folder / "02_stray.ipynb")
    message = refusal("build", "--check")
    assert f"{course.solutions} is behind its source, from cell 3" in message
    assert f"{course.student} is missing" in message
    assert "02_stray.ipynb has no source" in message


VERIFY = '# %% tags=["verify"]'


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("== 6", "== 7", line_of(VERIFY), "AssertionError"),
        ("double(21)", "double(21) + 1", line_of("print(double(21))") - 1, "answers left blank"),
        ("assert double(3) == 6", "import os; os._exit(1)", line_of(VERIFY), "kernel died"),
        ("    # END ANSWER\n", "", line_of("def double(x):") - 1, "END ANSWER"),
        ('"verify"', '"verfy"', line_of(VERIFY), "'verfy'"),
        ('"verify"', '"answer"', line_of(VERIFY), "a code cell cannot"),
        ('["verify"]', "verify", line_of(VERIFY), "options like"),
        ('["verify"]', '"verify"', line_of(VERIFY), "options like"),
        ('tags=["verify"]', 'tag=["verify"]', line_of(VERIFY), "options like"),
        ("# %% [markdown]\n", "", 1, "start the file"),
    ],
)
def test_an_error_names_the_cell(course, refusal, old, new, line, cause):
    course.rewrite(old, new)
    message = refusal("build")
    assert f"01_demo.py:{line}: " in message
    assert cause in message


def test_solutions_that_are_too_large_are_refused(course, refusal):
    course.rewrite("print(double(21))", "print('x' * 2_000_000)")
    assert f"01_demo.py:{line_of('print(double(21))') - 1}: 2000 kB" in refusal("build")


def test_an_unknown_name_lists_the_known_ones(refusal):
    assert "Choose from 01_demo" in refusal("build", "2")


def test_nbval_fails_the_cell_whose_number_has_changed_and_a_false_assertion(course, tmp_path):
    resave(course.solutions, lambda notebook: notebook.cells[4].outputs[0].update(text="43\n"))
    course.rewrite("== 6", "== 7")
    shutil.copy(Path(__file__).parents[2] / "conftest.py", tmp_path)
    before = course.snapshot()
    command = [sys.executable, "-m", "pytest", "--nbval", course.solutions]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "01_demo.ipynb::Cell 2" in report and "2 failed, 2 passed" in report
    assert f"01_demo.ipynb::verify, line {line_of(VERIFY)}" in report
    assert course.snapshot() == before
