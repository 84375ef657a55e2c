"""An exercise's way from a lecturer's source to a student's notebook."""

import re
import shutil
from pathlib import Path

import pytest

from mlai_lite._support import materials
from mlai_lite.course import checks, sources
from mlai_lite.course.cli import main
from mlai_lite.course.errors import CourseError
from mlai_lite.exercises import check, hint, records, worked

MANUAL = (materials.ROOT / "docs" / "exercises.md").read_text(encoding="utf-8")
EXAMPLE = "\n".join(re.findall(r"(?ms)^```py\n(.*?)^```$", MANUAL))
SMALL = """\
# %%
from pathlib import Path

from mlai_lite.exercises import check

n = int(Path("data/n.txt").read_text())

# %% [markdown]
# ### Exercise 1.1: doubling

# %%
# BEGIN ANSWER
doubled = 2 * n
# END ANSWER
check("1.1", doubled)

# %% tags=["check"]
from mlai_lite.exercises.kinds import Value

Value(hints=["Add it to itself."], mistakes={"That is the square.": {"2 *": "n *"}})
"""


def course_of(folder, text, name="01_own.py"):
    source = folder / "notebooks" / "source" / name
    source.parent.mkdir(parents=True, exist_ok=True)
    source.write_text(text, encoding="utf-8")
    (folder / "notebooks" / "data").mkdir(exist_ok=True)
    (folder / "notebooks" / "data" / "n.txt").write_text("21", encoding="utf-8")
    return source


def extracted(folder, text):
    return checks.extract(sources.read(course_of(folder, text)))


def changed(text, old, new):
    assert old in text
    return text.replace(old, new)


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    course_of(folder, SMALL)
    assert main(["build", "--from", str(folder)]) == 0
    return folder


def test_the_manuals_examples_make_a_lab(tmp_path):
    course_of(tmp_path, EXAMPLE, "09_example.py")
    assert main(["build", "9", "--from", str(tmp_path)]) == 0
    student = (tmp_path / "notebooks" / "09_example.ipynb").read_text(encoding="utf-8")
    assert "mean = ..." in student
    assert not re.search(r"y\.std|mistakes|NumPy has", student)
    found = records.in_folder(tmp_path / "notebooks")
    assert len(found) == 6 and found["9.1"].title == "The spread of the pace"


@pytest.mark.parametrize("where", [".", "solutions"])
def test_a_copy_finds_its_own_courses_checks(own, where, tmp_path, monkeypatch, capsys):
    assert main(["lab", str(tmp_path), "--from", str(own), "--copy-only"]) == 0
    monkeypatch.chdir(tmp_path / where)
    worked.load.cache_clear()
    assert check("1.1", 42)
    assert "That is the square." in str(check("1.1", 441))
    assert check("4.2", "loss")  # a lab that it lacks comes from the installed course
    hint("1.1"), hint("1.1")
    assert "doubled = 2 * n" in capsys.readouterr().out


def test_sealed_checks_mark_but_give_nothing_away(own, tmp_path, monkeypatch, capsys):
    shutil.copytree(own / "notebooks", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    path = Path("checks/01_own.json")
    path.write_bytes(records.sealed(path))
    assert check("1.1", 42) and not check("1.1", 441)
    hint("1.1"), hint("1.1"), hint("1.1")
    shown = capsys.readouterr().out
    assert "Add it to itself." in shown
    assert "2 * n" not in shown + path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("= 2 * n", "= str(2 * n)", ":11: exercise 1.1 should be marked as right"),
        ('"n *"', '"4 / 2 *"', ":17: in exercise 1.1, the mistake 'That is the square.' is marked"),
        ('check("1.1", doubled)', 'check("1.1", doubled, n)', "with the answers left blank"),
    ],
)
def test_build_stops_at_a_faulty_exercise(tmp_path, capsys, old, new, words):
    course_of(tmp_path, changed(SMALL, old, new))
    assert main(["build", "--from", str(tmp_path)]) == 1
    assert words in capsys.readouterr().err
    assert not list(tmp_path.rglob("*.ipynb")) and not list(tmp_path.rglob("*.json"))


@pytest.mark.parametrize(
    ("id", "old", "new", "words"),
    [
        ("9.1", "y.mean(), y.std()", "y.mean(), y.var()", "has no 'std' to replace"),
        ("9.1", '{"y.": "x."}', '{"std": "var"}', "is taken for another"),
        ("9.2", '{"@": "*"}', '{"Phi": "Psi"}', "NameError"),
        (
            "9.2",
            "    return np.sum((y - Phi @ w)",
            "    return np.sum((y @ Phi @ w)",
            "itself fails",
        ),
        ("9.3", "np.sqrt(9), 1000", "np.sqrt(9), 999", "must ask for 1000 draws"),
        ("9.5", "slowest = 1904", "slowest = 1905", "Choose from"),
        ("9.6", "also=[1942]", "also=[1948]", "of `also` fails the check"),
        ("9.6", "[2028, 1904]", "[2028, 1905]", "the mistake 2 is marked as right"),
    ],
)
def test_a_slip_in_a_check_is_found(tmp_path, id, old, new, words):
    exercise = worked.load(extracted(tmp_path, changed(EXAMPLE, old, new))[id])
    verdict = exercise.mark(exercise.answer_from(exercise.solution))
    assert words in " ".join([verdict.message, verdict.detail, *worked.problems(exercise)])


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"1.1"', '"one"', "an id of its own"),
        ("doubled)\n", 'doubled)\ncheck("1.1", n)\n', "an id of its own"),
        ("doubled)\n", 'doubled)\ncheck("1.99", n)\n', "say how to mark 1.99"),
        ('check("1.1", doubled)', "", "after the cell of its exercise"),
        ("# BEGIN ANSWER\ndoubled = 2 * n\n# END ANSWER", "doubled = 2 * n", "BEGIN ANSWER"),
        ('["Add it to itself."]', '"Add it to itself."', "plain strings"),
        ('"Add it to itself."', "str(n)", "plain strings"),
        ("Value(hints", "mine = Value(hints", "end a check cell with its kind"),
        ("Value(hints", "Value((hints", "not Python"),
    ],
)
def test_a_misshapen_exercise_gets_advice(tmp_path, old, new, words):
    with pytest.raises(CourseError, match=rf"01_own.py:\d+: .*{words}"):
        extracted(tmp_path, changed(SMALL, old, new))


def test_two_labs_cannot_share_an_id(own, tmp_path, capsys):
    shutil.copytree(own, tmp_path, dirs_exist_ok=True)
    course_of(tmp_path, SMALL, "02_copy.py")
    assert main(["build", "2", "--from", str(tmp_path)]) == 1
    assert "both have an exercise 1.1" in capsys.readouterr().err


def test_the_version_follows_the_marking_and_not_the_hints(tmp_path):
    def version(old, new):
        return extracted(tmp_path, changed(SMALL, old, new))["1.1"].version

    first = version("", "")
    assert version("Add it to", "Sum it with") == version("doubling", "twice") == first
    assert first not in (version("= 2 * n", "= n + n"), version("Value(h", "Value(rtol=0.1, h"))


def test_the_version_follows_the_data_whoever_extracts_it(own, tmp_path):
    built = records.in_folder(own / "notebooks")["1.1"].version
    cells = sources.read(course_of(tmp_path, SMALL))
    assert checks.extract(cells)["1.1"].version == built
    (tmp_path / "notebooks/data/n.txt").write_text("22", encoding="utf-8")
    assert checks.extract(cells)["1.1"].version != built


@pytest.mark.parametrize("command", [["lab", "--copy-only", "--no-solutions"], ["build"]])
def test_damaged_checks_are_named(own, command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(own, tmp_path / "course"))
    Path("notebooks/checks/02_other.json").write_text("<<<<<<< HEAD", encoding="utf-8")
    assert main(command) == 1
    assert "02_other.json is damaged" in capsys.readouterr().err


def test_an_exercise_with_no_check_cell_is_the_installed_courses(tmp_path, capsys):
    cell = '# BEGIN ANSWER\ngrowth = 15 / 14\n# END ANSWER\ncheck("4.8", growth)\n'
    course_of(tmp_path, f"# %%\nfrom mlai_lite.exercises import check\n\n{cell}", "04_old.py")
    assert main(["build", "--from", str(tmp_path)]) == 0
    assert "as in the installed course: 4.8" in capsys.readouterr().out
    assert records.in_folder(tmp_path / "notebooks")["4.8"].title == "Why it runs away"
