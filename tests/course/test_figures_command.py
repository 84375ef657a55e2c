"""`mlai-lite figures`, and the recordings behind the site and the decks."""

import os
import re
import shutil
from pathlib import Path

import pytest
from PIL import Image
from toy_lectures import LAB, built_course, recorded, write_course

from mlai_lite._support import materials
from mlai_lite.course.cli import main
from mlai_lite.course.figures import recordings, slides_folder
from mlai_lite.course.figures.running import FIGURE, VIEW, Recording


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(write_course(tmp_path))
    return tmp_path


def names(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.*"))


def test_each_named_figure_is_written_in_each_format_with_frames_aligned(course):
    assert main(["figures", "1", "--format", "svg", "--format", "pdf", "--dark"]) == 0
    out = course / "slides/diagrams-dark"
    stems = ["fit000", "fit001", "line", "still"]
    assert names(out) == [f"toy/{stem}.{kind}" for stem in stems for kind in ("pdf", "svg")]
    first, second, _, still = ((out / f"toy/{s}.svg").read_text(encoding="utf-8") for s in stems)
    assert "#123456" in still
    assert "#abcdef" not in still
    assert "#e8eaed" in still  # light ink
    page_and_axes = re.compile(r'viewBox="[^"]*"|<g id="patch_2">\s*<path d="[^"]*"')
    assert len(page_and_axes.findall(first)) == 2
    assert page_and_axes.findall(first) == page_and_axes.findall(second)


def test_any_slider_can_be_swept(course):
    out = course / "slides/sweeps"
    (out / "toy").mkdir(parents=True)
    (out / "toy/line-offset002.png").write_bytes(b"the end of a longer sweep")
    assert main(["figures", "--sweep", "offset", "--format", "png", "--format", "gif"]) == 0
    frames = ["toy/line-offset000.png", "toy/line-offset001.png"]
    assert names(out) == ["toy/line-offset.gif", *frames]
    assert len({Image.open(out / frame).size for frame in frames}) == 1
    assert len({(out / frame).read_bytes() for frame in frames}) == 2


def test_an_unknown_slider_lists_those_there_are(course, capsys):
    assert main(["figures", "--sweep", "slop"]) == 1
    assert "toy/line: slope, offset" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("plt.legend()", "plt.figure().gca()", r"(?s)01_toy.py:10: .*drew 2 figures"),
        ("toy/still", "toy/line", "01_toy.py:16: .*already"),
        ("toy/still", "../still", "01_toy.py:10: name a code cell"),
    ],
)
def test_a_faulty_notebook_is_named_and_changes_no_file(tmp_path, capsys, old, new, message):
    course = write_course(tmp_path, LAB.replace(old, new))
    earlier = course / "slides/diagrams/toy/still.svg"
    earlier.parent.mkdir(parents=True)
    earlier.write_bytes(b"earlier")
    assert main(["figures", "--from", str(course)]) == 1
    assert re.search(message, capsys.readouterr().err)
    assert earlier.read_bytes() == b"earlier"


@pytest.mark.parametrize("command", ["figures", "slides"])
def test_a_read_only_folder_is_refused_at_once(course, monkeypatch, capsys, command):
    monkeypatch.setattr(os, "access", lambda path, mode: path != course)  # root ignores chmod
    assert main([command, "--out", str(course)]) == 1
    printed = capsys.readouterr()
    assert "--out" in printed.err
    assert "Running" not in printed.out


def test_an_installed_package_is_never_written_into():
    assert slides_folder(materials.PACKAGE / "shipped") == Path("slides")


def test_a_recording_has_each_cells_outputs_in_order(tmp_path_factory):
    lab = built_course(tmp_path_factory) / "notebooks/source/01_toy.py"
    outputs = recorded(lab, site=True).outputs
    kinds = [output.get("text") or list(output.data) for output in outputs[0]]
    assert kinds == ["before\n", [FIGURE], "after\n"]
    still = outputs[1][0].data[FIGURE]
    assert still["description"] == "A plot: pace against year, rise"
    assert ["#e8eaed" in still[theme] for theme in ("light", "dark")] == [False, True]
    (shown,) = outputs[2]
    view = shown.data[VIEW]
    assert view["first"].endswith("<pre>from 0</pre>")
    assert [control["readouts"] for control in view["controls"]] == [["1", "2", "3"], ["0", "1"]]


@pytest.mark.parametrize(
    ("file", "text", "runs_again"),
    [
        ("source/01_toy.py", "# %% [markdown]\n# Some prose\n\n" + LAB, False),
        ("source/01_toy.py", LAB.replace("#123456", "#654321"), True),
        ("source/01_toy.py", LAB.replace('sweep="slope"', 'sweep="offset"'), True),
        ("data.csv", "1,2", True),
    ],
    ids=["prose", "code", "option", "data"],
)
def test_a_lab_runs_again_only_if_its_results_could_change(
    tmp_path_factory, tmp_path, monkeypatch, file, text, runs_again
):
    course = shutil.copytree(built_course(tmp_path_factory), tmp_path / "moved")
    (course / "notebooks" / file).write_text(text, encoding="utf-8")
    lab, asked = course / "notebooks/source/01_toy.py", []
    blank = Recording([], 0, {}, {})
    monkeypatch.setattr(
        recordings, "run", lambda labs, job: asked.extend(labs) or [(e, blank) for e in labs]
    )
    outputs = recorded(lab).outputs
    assert asked == [lab] * runs_again
    assert runs_again or outputs[0][0].text == "before\n"
