"""`mlai-lite update`, on a small course and on a copy that 0.1.0 handed out."""

import gzip
import json
import os
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from mlai_lite._support import materials
from mlai_lite._support.atomic import write_whole
from mlai_lite.course import copies, server
from mlai_lite.course.cli import main
from mlai_lite.exercises import records

COURSE, LABS = Path("course/notebooks"), Path("my-labs")
LAB = LABS / "01_demo.ipynb"
FIRST = ["x = 1 # the first cell", "y = ...", "z = 3"]
SECOND = ["x = 2 # the first cell", "y = ...", "z = 3"]
MERGED = ["x = 2 # the first cell", "y = 42", "z = 3"]


def publish(texts, name=LAB.name):
    for folder in (COURSE, COURSE / "solutions"):
        write_whole(folder / name, copies.to_bytes([new_code_cell(text) for text in texts]))


def texts(path=LAB):
    return [cell.source for cell in nbformat.read(path, 4).cells]


def contents():
    files = (path for path in LABS.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def save_in_another_editor(path, *, ids=True, metadata=True):
    notebook = json.loads(path.read_bytes())
    if not ids:
        notebook["nbformat_minor"] = 0
        for cell in notebook["cells"]:
            del cell["id"]
    if not metadata:
        notebook["metadata"] = {}
    path.write_text(json.dumps(notebook), encoding="utf-8")


@pytest.fixture(autouse=True)
def private(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path / "runtime"))


@pytest.fixture
def answered():
    publish(FIRST)
    write_whole(COURSE / "data.csv", b"old")
    assert main(["lab", "--from", "course", "--copy-only", "--no-solutions"]) == 0
    LAB.write_bytes(LAB.read_bytes().replace(b"y = ...", b"y = 42"))
    publish(SECOND)


def test_it_merges_keeps_a_backup_and_does_nothing_the_second_time(answered, capsys):
    before = LAB.read_bytes()
    assert main(["update"]) == 0
    assert "01_demo.ipynb: cells: 1 corrected." in capsys.readouterr().out
    assert texts() == MERGED
    assert [path.read_bytes() for path in LABS.glob("backups/*/*")] == [before]
    after = contents()
    assert main(["update"]) == 0
    assert contents() == after


def test_new_labs_arrive_but_solutions_only_once_released(answered):
    publish(["new"], "02_next.ipynb")
    main(["update"])
    assert texts(LABS / "02_next.ipynb") == ["new"]
    assert not (LABS / "solutions").exists()
    main(["lab", "--copy-only"])
    publish(["newer"], "02_next.ipynb")
    main(["update"])
    assert texts(LABS / "solutions/02_next.ipynb") == ["newer"]


def test_checks_are_sealed_until_the_solutions_are_released_and_go_with_their_lab(answered):
    checks = (materials.NOTEBOOKS / "checks/01_bayesian_regression.json").read_bytes()
    write_whole(COURSE / "checks/01_demo.json", checks)
    main(["update"])
    assert all(record.sealed for record in records.read(LABS / "checks/01_demo.json").values())
    main(["lab", "--copy-only"])
    (COURSE / "checks/01_demo.json").rename(COURSE / "checks/01_renamed.json")
    main(["update"])
    assert {path.name: path.read_bytes() for path in LABS.glob("checks/*")} == {
        "01_renamed.json": checks
    }


def test_data_is_replaced_unless_the_student_changed_it(answered, capsys):
    write_whole(COURSE / "data.csv", b"new")
    main(["update"])
    assert (LABS / "data.csv").read_bytes() == b"new"
    write_whole(LABS / "data.csv", b"mine")
    main(["update"])
    assert len(list(LABS.glob("*.csv"))) == 1
    write_whole(COURSE / "data.csv", b"newer")
    main(["update"])
    assert (LABS / "data.csv").read_bytes() == b"mine"
    assert [path.read_bytes() for path in LABS.glob("data-new-*.csv")] == [b"newer"]
    assert "To use ours, rename yours and run this again" in capsys.readouterr().out
    (LABS / "data.csv").rename(LABS / "mine.csv")
    main(["update"])
    assert (LABS / "data.csv").read_bytes() == b"newer"


@pytest.mark.parametrize(("ours", "theirs"), [(b"\n", b"\r\n"), (b"\r\n", b"\n")])
def test_new_line_endings_are_no_change_of_the_students(answered, ours, theirs):
    write_whole(COURSE / "data.csv", ours.join([b"x", b"1"]))
    main(["update"])
    write_whole(LABS / "data.csv", theirs.join([b"x", b"1"]))
    main(["update"])
    assert theirs.join([b"x", b"1"]) == (LABS / "data.csv").read_bytes()
    write_whole(COURSE / "data.csv", b"corrected")
    main(["update"])
    assert [path.read_bytes() for path in LABS.glob("*.csv")] == [b"corrected"]


def test_it_works_from_inside_the_folder(answered, monkeypatch):
    monkeypatch.chdir(LABS)
    assert main(["update"]) == 0
    assert texts(LAB.name) == MERGED


def test_a_stale_window_that_saves_over_the_update_is_updated_again(answered):
    stale = LAB.read_bytes()
    main(["update"])
    LAB.write_bytes(stale.replace(b"42", b"43"))
    main(["update"])
    assert texts() == [SECOND[0], "y = 43", "z = 3"]


def test_a_save_during_the_update_is_kept(answered, monkeypatch, capsys):
    def save(folder):
        LAB.write_bytes(LAB.read_bytes().replace(b"42", b"43"))
        return set()

    monkeypatch.setattr(server, "open_notebooks", save)
    assert main(["update"]) == 1
    assert "saved during the update" in capsys.readouterr().err
    assert texts() == [FIRST[0], "y = 43", "z = 3"]


@pytest.mark.parametrize("lost", ["ids", "metadata"])
def test_it_needs_only_one_of_the_ids_and_the_metadata(lost, answered):
    save_in_another_editor(LAB, **{lost: False})
    assert main(["update"]) == 0
    assert texts() == MERGED
    nbformat.validate(json.loads(LAB.read_bytes()))


def test_with_neither_it_says_why_and_updates_the_rest(answered, capsys):
    save_in_another_editor(LAB, ids=False, metadata=False)
    before = LAB.read_bytes()
    write_whole(COURSE / "data.csv", b"new")
    assert main(["update"]) == 1
    assert "01_demo.ipynb: nothing in it tells" in capsys.readouterr().err
    assert LAB.read_bytes() == before
    assert (LABS / "data.csv").read_bytes() == b"new"


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_a_private_notebook_stays_private(answered):
    LAB.chmod(0o600)
    main(["update"])
    assert (texts(), LAB.stat().st_mode & 0o777) == (MERGED, 0o600)


def test_two_courses_are_not_mixed(answered, capsys):
    before = contents()
    for command in (["update"], ["lab", "--copy-only"]):
        assert main([*command, "--from", str(materials.ROOT)]) == 1
        assert "holds another course" in capsys.readouterr().err
    assert contents() == before


def test_a_folder_from_before_there_was_a_record_is_updated_after_lab(answered):
    (LABS / ".mlai-lite.json").unlink()
    write_whole(COURSE / "more.csv", b"new")
    assert main(["lab", "--from", "course", "--copy-only", "--no-solutions"]) == 0
    assert main(["update"]) == 0
    assert texts() == MERGED


def test_a_folder_with_no_labs_is_not_filled(capsys):
    assert main(["update", "typo"]) == 1
    assert "no labs in" in capsys.readouterr().err
    assert not Path("typo").exists()


@pytest.mark.parametrize("ids", [True, False])
def test_a_copy_from_the_first_release_is_brought_up_to_date(ids):
    path = LABS / "05_your_own_data.ipynb"
    released = gzip.decompress(Path(__file__).with_name("lab5_0.1.0.ipynb.gz").read_bytes())
    write_whole(path, released.replace(b"# Your answer here", b"# My answer"))
    answers = [text for text in texts(path) if "# My answer" in text]
    save_in_another_editor(path, ids=ids)
    assert main(["lab", "--copy-only", "--no-solutions"]) == 0
    assert main(["update"]) == 0
    assert "Exercise 5.1 has been revised" in "".join(texts(path))  # its check was too lenient
    assert answers and [text for text in texts(path) if "# My answer" in text] == answers

    ours = texts(materials.NOTEBOOKS / path.name)
    rest = [text for text in texts(path) if text not in answers and "Course update" not in text]
    assert rest == [text for text in ours if text in rest]
    assert all("# Your answer here" in text for text in ours if text not in rest)
