"""`check`, `hint` and `progress` in a notebook that is run, saved and restarted."""

import os
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from nbformat.v4 import new_code_cell, new_notebook, new_output

from mlai_lite.exercises import check, hint, progress, records, running, standing, tutor

RIGHT, WRONG, BLANK = (f'check("4.2", {answer})' for answer in ('"loss"', '"both"', "..."))
OTHER = 'check("4.8", 30 / 28)'


class Page:
    """A notebook in an editor, with the kernel behind it."""

    def __init__(self, monkeypatch):
        self.monkeypatch, self.cells = monkeypatch, {}
        self.restart()

    def restart(self):
        InteractiveShell.clear_instance()
        self.shell = InteractiveShell.instance(user_ns={"check": check, "progress": progress})
        self.monkeypatch.setattr(standing, "_entries", [])
        self.monkeypatch.setattr(tutor, "_cell", running.RunningCell())

    def run(self, code, cell="a"):
        with capture_output() as captured:
            result = self.shell.run_cell(code, store_history=True, cell_id=cell)
        outputs = [new_output("display_data", output.data) for output in captured.outputs]
        if not result.success:
            outputs.append(new_output("error", ename="", evalue="", traceback=[]))
        self.cells[cell] = new_code_cell(code, id=cell, outputs=outputs)
        return [output.data["text/plain"] for output in captured.outputs]

    def save(self, name="lab.ipynb"):
        nbformat.write(new_notebook(cells=list(self.cells.values())), name)

    def marks(self):
        """What `progress` shows for 4.2 and 4.8."""
        lines = self.run("progress(4)", "last")[0].splitlines()
        assert lines[0] == f"Lab 4: {sum(line[0] == '✓' for line in lines)} of 13 right"
        return lines[2][0] + lines[8][0]


@pytest.fixture
def page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setenv("JPY_SESSION_NAME", str(tmp_path / "lab.ipynb"))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython swaps it
    yield Page(monkeypatch)
    InteractiveShell.clear_instance()


def test_progress_survives_a_restart_whether_saved_or_not(page):
    page.run(RIGHT)
    page.save()
    page.run(OTHER, "b")
    page.restart()
    assert page.marks() == "✓✓"
    page.run(WRONG)
    page.restart()
    assert page.marks() == "✗✓"


def test_the_ticks_travel_with_the_notebook(page):
    page.run(RIGHT)
    page.save("renamed.ipynb")
    Path(".ipynb_checkpoints/progress.jsonl").unlink()
    page.restart()
    assert page.marks() == "✓○"


def test_a_tick_that_is_cleared_from_the_page_is_gone(page):
    page.run(RIGHT)
    page.cells["a"].outputs = []
    page.save()
    later = Path("lab.ipynb").stat().st_mtime + 1  # a file's clock is coarser than the kernel's
    os.utime("lab.ipynb", (later, later))
    assert page.marks() == "○○"


def test_another_copy_of_the_lab_has_its_own_progress(page, monkeypatch):
    page.run(BLANK)
    page.save("copy.ipynb")
    page.run(RIGHT)
    page.save()
    monkeypatch.setenv("JPY_SESSION_NAME", "copy.ipynb")
    page.restart()
    assert page.marks() == "○○"


@pytest.mark.parametrize("slip", ["1 / 0", "def oops(:"])
def test_a_cell_that_raises_loses_its_tick(page, slip):
    page.run(RIGHT)
    page.save()
    page.run(f"{slip}\n{RIGHT}")
    assert page.marks() == "✗○"
    page.run(f"{RIGHT}\n1 / 0")
    assert page.marks() == "✓○"


def test_a_blank_in_another_cell_takes_no_tick_away(page):
    page.run(RIGHT)
    page.run(BLANK, "b")
    assert page.marks() == "✓○"


def test_an_answer_cannot_take_a_name_that_later_cells_need(page):
    page.run("U = 'the cells'")
    card, note = page.run('U = 58\naverage = U\ncheck("3.6a", average)')
    assert card.startswith("✓") and "`U`" in note
    assert page.shell.user_ns["U"] == "the cells" and page.shell.user_ns["average"] == 58
    page.run("U = 'mine'")
    assert page.shell.user_ns["U"] == "mine"


def test_an_answer_cannot_take_a_builtin_that_later_cells_need(page):
    assert "`sum`" in page.run('sum = 58\ncheck("3.6a", sum)')[1]
    assert page.run("assert sum([1, 2]) == 3") == [] and not page.cells["a"].outputs


def test_an_interrupted_cell_says_to_run_it_again(page):
    assert "Run it again" in page.run("raise KeyboardInterrupt")[0]


def test_another_courses_exercise_is_not_marked_as_ours(page):
    def save_as_built_with(version):
        metadata = {"mlai_lite": {"exercises": {"4.2": version}}}
        nbformat.write(new_notebook(metadata=metadata), "lab.ipynb")

    save_as_built_with(records.find("4.2").version)
    assert check("4.2", "loss")
    save_as_built_with("a lecturer's own")
    for call in (check, hint):
        with pytest.raises(ValueError, match=r"not the installed course's.*checks"):
            call("4.2")


def test_feedback_shows_once(page):
    for code in [WRONG, f"result = {WRONG}", "result"]:
        assert len(page.run(code)) == 1


def test_hints_come_one_at_a_time_before_the_answer(capsys, monkeypatch):
    monkeypatch.setattr(tutor, "_hints_given", Counter())
    shown = [hint("4.8") or capsys.readouterr().out for _ in range(4)]
    assert "hint 1 of 2" in shown[0] and "The new β" not in shown[0] and "The new β" in shown[1]
    assert ["growth = 30" in text for text in shown] == [False, False, True, True]
    assert "ANSWER" not in shown[2]


def test_a_script_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert check("4.2", "loss") and not list(tmp_path.iterdir())


def test_what_is_unknown_gets_a_list_of_what_is_known():
    with pytest.raises(ValueError, match=r"Lab 4 has 4\.1, 4\.2"):
        check("4.99", 1)
    with pytest.raises(ValueError, match="in quotes"):
        check(4.1, 1)
    with pytest.raises(ValueError, match=r"no lab 99\. The labs are 1, 2"):
        progress(99)


def test_a_students_function_stands_beside_the_packages_source(page):
    page.run("import mlai_lite as mlai\nfrom mlai_lite.exercises import side_by_side")
    page.run('def mine():\n    # BEGIN ANSWER\n    return "<script>"\n    # END ANSWER')
    (text,) = page.run("side_by_side(mine, mlai.eq_cov, mlai.BLM.fit)")
    assert 'return "<script>"' in text and "\ndef eq_cov(" in text and "\ndef fit(" in text
    assert "ANSWER" not in text
    assert "<script>" not in page.cells["a"].outputs[0].data["text/html"]
    assert "Run its exercise's cell" in page.run("side_by_side(..., mlai.eq_cov)")[0]


@pytest.mark.parametrize(
    ("changes", "offers"),
    [
        ({}, ["a nudge"]),
        ({"hints": ()}, ["the worked answer"]),
        ({"hints": (), "sealed": True}, []),
    ],
)
def test_a_cross_says_what_hint_will_show(monkeypatch, changes, offers):
    record = replace(records.find("4.2"), **changes)
    monkeypatch.setattr(records, "find", lambda id: record)
    lines = str(check("4.2", "both")).splitlines()
    assert [line for line in lines if "hint(" in line] == [
        f'For {offer}, run `hint("4.2")`.' for offer in offers
    ]
