"""What the labs invite a student to do can be done. Each test runs a few cells of a real source."""

import ast

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest

import mlai_lite as mlai
from mlai_lite._support.atomic import write_whole
from mlai_lite.course import checks, sources
from mlai_lite.exercises import check, worked
from mlai_lite.exercises.statements import inputs, needed


def run(lab, words, variables=None):
    """Run the cell that holds `words`, in a fresh lab if no `variables`, and return its result."""
    cells = sources.read(*sources.find([lab]))
    code = [c.source for c in cells if c.cell_type == "code" and not sources.has_tag(c, "verify")]
    index = next(index for index, text in enumerate(code) if words in text)
    steps = ast.parse(code[index]).body
    if not variables:
        steps = [*needed(ast.parse("\n".join(code[:index])).body, inputs(steps)), *steps]
    variables = {} if variables is None else variables
    last = steps.pop().value if isinstance(steps[-1], ast.Expr) else ast.Constant(None)
    exec(compile(ast.Module(steps, []), "<lab>", "exec"), variables)
    return eval(ast.unparse(last), variables)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with plt.rc_context():
        yield
    plt.close("all")


def test_an_answer_to_2_8_that_was_placed_on_the_picture_survives_a_restart():
    before, after = {}, {}
    run("2", "observations = ", before).set(points=[[0.8, 0], [3.6, 1], [6.4, 0], [9.2, 1]])
    run("2", "observations = ", after)
    assert check("2.8", after["observations"].value[:, 0])


def test_lab_2s_variance_and_noise_can_both_be_multiplied_by_ten():
    view = run("2", "def draw_fit")
    wanted = {name: 10 * view.values[name] for name in ("variance", "sigma2")}
    view.set(**wanted)
    assert view.values == pytest.approx({"lengthscale": 8, **wanted})


def test_lab_3_goes_on_after_its_carbon_dioxide_loop_is_interrupted(monkeypatch):
    fitted, variables = [], {}

    def optimize(model, **options):
        fitted.append(model)
        if len(fitted) == 2:
            raise KeyboardInterrupt
        return model

    monkeypatch.setattr(mlai.GP, "optimize", optimize)
    with pytest.raises(KeyboardInterrupt):
        run("3", "def co2_fit", variables)
    exec("import matplotlib.pyplot as plt\nfrom mlai_lite import plot, widgets", variables)
    variables |= {"np": np, "t_test": [2000], "c_test": [370]}
    run("3", "def draw_terms", variables).set(number=4)
    assert len(variables["co2_models"]) == 4


@pytest.mark.parametrize(("year", "captured"), [(2404, False), (2800, False), (2900, True)])
def test_lab_4s_far_point_captures_the_line(year, captured):
    view = run("4", "def draw_mistyped")
    title = view.figure(race=(year, 5.22)).axes[0].get_title()
    assert (float(title.rpartition(" ")[2]) > 0.8) == captured


def test_a_slip_in_the_worked_answer_to_2_10_is_found(tmp_path):
    text = sources.find(["2"])[0].read_text(encoding="utf-8")
    slip = text.replace("sample_gaussian(mu_far, C_far, 200", "sample_gaussian(0, C_far, 200")
    write_whole(tmp_path / "source/02.py", slip.encode())
    exercises = checks.extract(sources.read(tmp_path / "source/02.py"))
    assert list(worked.problems(worked.load(exercises["2.10"])))


@pytest.mark.parametrize("source", sources.find(), ids=lambda source: source.stem)
def test_every_picture_is_described_and_github_can_set_the_maths(source):
    solutions = source.parents[1] / "solutions" / f"{source.stem}.ipynb"
    written = [cell for cell in sources.read(source) if not sources.has_tag(cell, "verify")]
    for cell, done in zip(written, nbformat.read(solutions, 4).cells, strict=True):
        if any("image/png" in output.get("data", ()) for output in done.get("outputs", ())):
            assert cell.metadata.get("alt"), cell.metadata.origin
        assert "\\operatorname" not in cell.source, cell.metadata.origin
