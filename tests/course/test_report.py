"""`mlai-lite report`, on classes laid out as hubs and course-management systems lay them out."""

import csv
import json
import os
from pathlib import Path

import pytest

from mlai_lite.course.cli import main

VARIANCES = "Those are variances. Take their square roots."  # a named mistake of 1.4


def cell(id, wording=None, message="", **notes):
    """A saved cell. Without `notes` it is as 0.1.0 saved it."""
    mark = {"right": "✓", "not right yet": "✗"}.get(wording, "○")
    card = {
        "output_type": "display_data",
        "data": {"text/plain": [f"{mark} Exercise {id}: {wording}\n", f"{message}\n", "A nudge."]},
        "metadata": {"mlai_lite": notes} if notes else {},
    }
    outputs = [{"output_type": "error"}] if wording == "raised" else [card] * bool(wording)
    source = ['open("was_run", "w")\n', f'check("{id}", answer)']
    return {"cell_type": "code", "source": source, "outputs": outputs}


def save(path, *cells):
    path = Path("class", path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"cells": cells or [cell("1.1", "right")]}), encoding="utf-8")


def rows(name="report.csv"):
    with open(name, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_table_has_what_each_student_last_saved():
    save("ann/my-labs/01.ipynb", cell("1.10", "right"), cell("1.2", "raised"), cell("1.4"))
    save("ann/my-labs/03.ipynb", cell("3.1a", "not attempted"), cell("3.1a", "not right yet"))
    save("Zoë/01.ipynb", cell("1.2", "right"), cell("1.2", "not attempted"), cell("1.4"))
    for folder in ("solutions", "backups", ".ipynb_checkpoints"):
        save(f"Zoë/{folder}/01.ipynb", cell("1.4", "right"))
    assert main(["report", "class"]) == 0
    assert rows() == [
        ["student", "1.2", "1.4", "1.10", "3.1a"],
        ["ann", "wrong", "", "right", "wrong"],
        ["Zoë", "right", "", "", ""],
    ]
    assert not list(Path().rglob("was_run"))


def test_the_summary_ranks_exercises_and_named_mistakes(capsys):
    for student in range(6):
        message = VARIANCES if student < 3 else "Your answer is too large."
        own = cell("9.1", "not right yet", "Ours.\x1b[2J", title="Our own", named=student < 1)
        cells = [cell("1.1", "right"), cell("1.4", "not right yet", message)]
        save(f"{student}/lab.ipynb", *cells, own if student < 2 else cell("9.1", "right"))
    assert main(["report", "class"]) == 0
    _, hardest, commonest, caveat = capsys.readouterr().out.split("\n\n")
    assert [" ".join(line.split()) for line in f"{hardest}\n{commonest}".splitlines()] == [
        "Hardest exercises",
        "1.4 6 wrong, 0 right Why raw years explode",
        "9.1 2 wrong, 4 right Our own",
        "Commonest named mistakes",
        f"1.4 3 × {VARIANCES}",
        "9.1 1 × Ours. [2J",
    ]
    assert "no exam" in caveat


LAB, OTHER = "01_bayesian_regression.ipynb", "02_gaussian_processes.ipynb"


@pytest.mark.parametrize(
    ("files", "students"),
    [
        ([f"ann/labs/{LAB}", f"ann/labs/{OTHER}"], ["ann"]),
        ([f"Week 1/all/ann/{LAB}", f"Week 1/all/bo/{LAB}"], ["ann", "bo"]),
        ([LAB, OTHER], ["class"]),
        (["ann.ipynb", f"bo_{LAB}", f"bo_{OTHER}", "Lab1-cy.ipynb"], ["ann", "bo", "cy"]),
        (
            ["dee_lab09.ipynb.json", "eve_lab9.ipynb.ipynb", "kim (lab 9).ipynb", "lu.lab9.IPYNB"],
            ["dee", "eve", "kim", "lu"],
        ),
        (["Xi_Lab1.ipynb", "xi_lab3.ipynb"], ["xi"]),
        (["student_01_lab1.ipynb", "student_02_lab1.ipynb"], ["student_01", "student_02"]),
        (
            [f"Jo Li_{n}_assignsubmission_file/{LAB}" for n in (7, 8)]
            + [f"Al Ng_9_assignsubmission_file_{LAB}"],
            ["Al Ng", "Jo Li (7)", "Jo Li (8)"],
        ),
        (
            [f"lijo_51_7001_{LAB}", f"lijo_LATE_51_7002_{OTHER}", f"ng_52_7003_{LAB}"],
            ["lijo", "ng"],
        ),
        ([f"Lab 1_{n}_attempt_2026-02-01-09-30-00_{LAB}" for n in ("a1", "b2")], ["a1", "b2"]),
        ([f"51-900 - Jo Li - Feb 1, 2026 930 AM/{LAB}"], ["Jo Li"]),
        ([f"=1+1/{LAB}", f"@a, b/{LAB}"], ["'=1+1", "'@a, b"]),
    ],
)
def test_students_are_told_apart(files, students):
    for file in files:
        save(file)
    assert main(["report", "class", "--out", "out/marks.csv"]) == 0
    assert [row[0] for row in rows("out/marks.csv")[1:]] == students


@pytest.mark.parametrize(
    "copy",
    [
        "ana_{} (1)",
        "ana_{}(2) (1)",
        "ana_{}-Copy1",
        "Copy of ana_{}",
        "ana_{} - Copy",
        "ana copy 2",
        "ana_{}_FINAL",
        "Ana_{}",
    ],
)
def test_a_stray_copy_is_its_students_and_is_listed(copy, capsys):
    copy = f"{copy.format(Path(LAB).stem)}.ipynb"
    save(f"ana_{LAB}", cell("1.1", "right"), cell("1.2", "not right yet"))
    save(copy, cell("1.1"), cell("1.2", "right"))
    assert main(["report", "class"]) == 0
    assert rows()[1:] == [["ana", "right", "right"]]
    assert f"{copy}: counted as ana's" in capsys.readouterr().out


def test_a_copy_of_nobodys_notebook_keeps_its_row_and_is_listed(capsys):
    for name in ("lab1", "lab1 (1)", "student (1)", "student (2)"):
        save(f"{name}.ipynb")
    assert main(["report", "class"]) == 0
    assert [row[0] for row in rows()[1:]] == ["(1)", "class", "student (1)", "student (2)"]
    assert capsys.readouterr().out.count("given its own row") == 4  # the nameless one too


def test_a_lecturers_exercise_does_not_take_the_title_of_ours(capsys):
    Path("own/notebooks").mkdir(parents=True)
    save("ann/a.ipynb", cell("1.4", "raised"))
    assert main(["report", "class", "--from", "own"]) == 0
    assert "1 wrong,   0 right\n" in capsys.readouterr().out


def test_unreadable_files_are_listed_and_the_rest_are_read(capsys):
    save("ann/good.ipynb")
    bad = [b"", b"\xff\xfe\x00", b"[]", b'{"cells": null}', b'{"cells": [1]}', b"[" * 100_000]
    for number, content in enumerate(bad):
        Path(f"class/ann/bad{number}.ipynb").write_bytes(content)
    Path("class/ann/work.zip").touch()
    os.symlink("nowhere", "class/ann/gone.ipynb")
    os.symlink("..", "class/ann/loop")
    assert main(["report", "class"]) == 0
    listed = capsys.readouterr().out.partition("Not read\n")[2].partition("\n\n")[0]
    assert len(listed.splitlines()) == len(bad) + 2 and "good" not in listed
    assert rows()[1:] == [["ann", "right"]]


def test_an_earlier_report_is_kept():
    save("ann/a.ipynb")
    Path("report.csv").write_text("my notes", encoding="utf-8")
    assert main(["report", "class"]) == 0
    assert rows() == [["my notes"]] and rows("report-2.csv")[1] == ["ann", "right"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["class.zip"], "unzip it"),
        (["."], "no notebook"),
        ([".", "--out", "a.ipynb"], "end its name in .csv"),
    ],
)
def test_a_slip_gets_advice_and_writes_nothing(arguments, words, capsys):
    assert main(["report", *arguments]) == 1
    assert words in capsys.readouterr().err and not list(Path().iterdir())
