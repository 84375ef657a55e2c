"""The real notebooks are up to date, are all run, and quote only numbers that are true."""

import nbformat
import pytest

from mlai_lite._support import materials
from mlai_lite.course import sources
from mlai_lite.course.generated import Generated, orphans

SOURCES = sources.find()
each_source = pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.stem)


def copies_of(source):
    name = f"{source.stem}.ipynb"
    return materials.NOTEBOOKS / name, materials.NOTEBOOKS / "solutions" / name


def test_nbval_has_collected_every_cell_of_every_notebook(request):
    option = request.config.option
    if option.file_or_dir or option.keyword or option.markexpr or option.lf:
        pytest.skip("only some of the tests were asked for")
    assert len(SOURCES) >= 5
    collected = [item.path.resolve() for item in request.session.items]
    for source in SOURCES:
        verify = [cell for cell in sources.read(source) if sources.has_tag(cell, "verify")]
        assert verify, f"no cell checks the numbers that {source.name} quotes"
        for path, hidden in zip(copies_of(source), (0, len(verify)), strict=True):
            code = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
            assert collected.count(path) == len(code) + hidden, f"nbval has not collected {path}"


def test_every_notebook_has_a_source():
    assert orphans(materials.NOTEBOOKS) == []


@each_source
def test_the_copies_match_their_source(source):
    assert list(Generated(source).drift()) == []


@each_source
def test_the_solutions_are_small_and_need_no_kernel(source):
    _, solutions = copies_of(source)
    text = solutions.read_text(encoding="utf-8")
    assert solutions.stat().st_size < 2_000_000
    assert "image/png" in text
    assert "widget-view" not in text
