"""What `check` says, tried on small exercises of each kind."""

import sys
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mlai_lite.exercises import check, records, standing, worked
from mlai_lite.exercises.feedback import Status
from mlai_lite.exercises.kinds import Choice, Condition, Fitted, Function, Samples, Value

v = np.array([[1.0], [2.0], [5.0]])
M = np.arange(6.0).reshape(2, 3)
t = np.linspace(0, 1, 60)
K = np.exp(-0.5 * (t[:, None] - t) ** 2 / 0.2**2)
ROOT = np.linalg.cholesky(K + 1e-10 * np.eye(60))


def paths(root):
    return lambda rng, number: root @ rng.normal(size=(60, number))


EXERCISES = {
    "9.1": Value(mistakes={"Reversed.": lambda: v[::-1]}, solution=lambda: v),
    "9.2": Value(solution=lambda: (v, M), names=["v", "M"]),
    "9.3": Function(
        mistakes={"Use @.": lambda A, w: A * w},
        solution=lambda A, w: A @ w,
        inputs=lambda rng: (rng.normal(size=(5, 3)), v),
    ),
    "9.4": Samples(
        mistakes={"Variance.": lambda rng, number: rng.normal(4, 2, number)},
        solution=lambda rng, number: rng.normal(4, np.sqrt(2), number),
        number=1000,
    ),
    "9.5": Samples(
        mistakes={"No root.": paths(K), "Transposed.": paths(ROOT.T), "White.": paths(np.eye(60))},
        solution=paths(ROOT),
        number=10,
    ),
    "9.6": Samples(
        mistakes={"Rate.": lambda rate, number, rng: rng.exponential(rate, number)},
        solution=lambda rate, number, rng: rng.exponential(1 / rate, number),
        inputs=lambda rng, number: (3.0, number, rng),
        number=2000,
    ),
    "9.7": Choice(solution=lambda: ["b", "a"], options=["a", "b", "c"]),
    "9.8": Choice(solution=lambda: {"b", "a"}, options=["a", "b", "c"]),
    "9.9": Fitted(solution=lambda: [1, 2], measures={"last": lambda model: model.pop()}),
    "9.10": Condition(solution=lambda: 1, fault=lambda a: None if a > 0 else "Too low."),
}


@pytest.fixture
def lab9(monkeypatch):
    any_record = records.find("1.1")
    monkeypatch.setattr(records, "find", lambda id: replace(any_record, id=id))
    monkeypatch.setattr(worked, "load", lambda record: EXERCISES[record.id])
    monkeypatch.setattr(standing, "_entries", [])


@pytest.mark.usefixtures("lab9")
class TestCheck:
    @pytest.mark.parametrize(
        "answer",
        [v, v.T, v.ravel(), [1, 2, 5], v + 1e-7, v + 0j, pd.Series([1, 2, 5]), pd.DataFrame(v)],
    )
    def test_any_container_passes(self, answer):
        assert check("9.1", answer)

    @pytest.mark.parametrize(
        ("id", "answer", "words"),
        [
            ("9.1", v[::-1], "Reversed."),
            ("9.1", -v, "wrong sign"),
            ("9.1", 2 * v, "is 2 times"),
            ("9.1", v**2, "the square of"),
            ("9.1", np.sqrt(v), "the square root of"),
            ("9.1", v * 1.002, "close, but"),
            ("9.1", v + 0 * v.ravel(), "broadcast"),
            ("9.1", v * np.nan, "NaN"),
            ("9.1", ["1", "2", "5"], "should be an array"),
            ("9.1", lambda: v, "not a function"),
            ("9.2", (v, M.T), "`v` is right. `M` is transposed"),
            ("9.2", (v, ...), "still to be filled in"),
            ("9.2", (M, v), "the order should be"),
            ("9.2", v, "should be 2 things"),
            ("9.3", lambda A, w: A * w, "Use @."),
            ("9.3", lambda A, w: np.ones(5), "the same thing whatever"),
            ("9.3", lambda A, w: np.nan * A @ w, "contains NaN"),
            ("9.3", lambda A, w: A.missing, "A.missing"),
            ("9.3", lambda A, w: sys.exit(), "SystemExit"),
            ("9.3", lambda A, w: A ^ 2, "a power is written `**`"),
            ("9.3", lambda A, w: 2.0 ^ 2, "a power is written `**`"),
            ("9.3", lambda A, w: 0 < w < 1, "(a < b) & (b < c)"),
            ("9.3", lambda A, w: np.array([w, 1.0], dtype=float), "`x[i, 0]` is the number"),
            ("9.3", lambda A, w: A + np.eye(6), "Two shapes do not fit"),
            ("9.3", lambda A, w: w @ A, "as many columns as B has rows"),
            ("9.3", lambda A, w: np.linalg.lstsq(A, A @ w), "a tuple of 4 things"),
            ("9.3", v, "your function itself"),
            ("9.4", np.full(10, 4.0), "should have (1000,)"),
            ("9.4", np.random.default_rng(0).normal(0, 1, 1000), "than chance can explain"),
            ("9.7", ["a", "b"], "0 of the 2"),
            ("9.7", "z", "Choose from"),
            ("9.8", ["a"], "There are more"),
            ("9.8", ["a", "b", "c"], "too many"),
            ("9.9", 3.0, "the model or kernel itself"),
            ("9.10", -1, "Too low."),
        ],
    )
    def test_a_wrong_answer_is_told_how(self, id, answer, words):
        feedback = check(id, answer)
        assert not feedback
        assert words in str(feedback)

    def test_other_ways_of_being_right(self):
        assert check("9.2", v, M) and check("9.2", [v.ravel(), M])
        assert check("9.7", (" B", "a")) and check("9.8", ["a", "b"]) and check("9.10", 7)

    @pytest.mark.parametrize(
        ("id", "answer"),
        [("9.1", ...), ("9.1", None), ("9.2", (..., ...)), ("9.3", lambda A, w: ...), ("9.3", ...)],
    )
    def test_a_blank_is_not_attempted(self, id, answer):
        assert check(id, answer).status is Status.UNATTEMPTED

    def test_an_untidy_function_does_no_harm(self, capsys):
        def untidy(A, w):
            result = A @ w
            w[:] = 0
            print("chatter")
            warnings.warn("chatter", stacklevel=1)
            return result

        assert check("9.3", untidy) and check("9.3", untidy)
        assert v.ravel().tolist() == [1, 2, 5]
        assert "chatter" not in "".join(capsys.readouterr())

    def test_a_model_is_measured_on_a_copy(self):
        model = [0, 2]
        assert check("9.9", model)
        assert model == [0, 2]

    def test_a_students_text_stays_text(self):
        def shout(A, w):
            raise ValueError("<img src=x> `a`" + "!" * 10_000)

        html = check("9.3", shout).card.html()
        assert "<img" not in html and "&lt;img src=x&gt; `a`" in html
        assert len(html) < 2000

    def test_right_draws_pass_by_any_route(self):
        jittered = np.linalg.cholesky(K + 1e-6 * np.eye(60))
        for rng in map(np.random.default_rng, range(100)):
            assert check("9.4", 4 + np.sqrt(2) * rng.standard_normal((1000, 1)))
            assert check("9.5", rng.multivariate_normal(np.zeros(60), K, 10))
        assert check("9.4", rng.normal(4, np.sqrt(2), 100_000))
        assert check("9.5", jittered @ rng.normal(size=(60, 5000)))
        assert check("9.6", lambda rate, number, rng: -np.log(rng.random(number)) / rate)

    def test_wrong_draws_are_recognised(self):
        for exercise in (EXERCISES["9.4"], EXERCISES["9.5"]):
            for message, code in exercise.mistakes.items():
                for rng in map(np.random.default_rng, range(20)):
                    assert exercise.mark(code(rng, exercise.number)).message == message
        assert "Rate." in str(check("9.6", lambda rate, n, rng: rng.exponential(rate, n)))
        assert not check("9.6", lambda rate, n, rng: rng.normal(1 / rate, 1 / rate, n))
