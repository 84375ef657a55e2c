"""The kinds of exercise. docs/exercises.md has an example of each."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, wraps
from inspect import isfunction
from typing import Any, Self

import numpy as np

from mlai_lite._support.inputs import Array
from mlai_lite.exercises.attempts import advice, call, describe, is_blank, quietly
from mlai_lite.exercises.comparing import Tolerance, as_numbers
from mlai_lite.exercises.feedback import Status, Verdict
from mlai_lite.exercises.sampling import FALSE_ALARM, REFERENCE_DRAWS, Distribution

Code = Callable[..., Any]

RIGHT = Verdict(Status.RIGHT)
UNATTEMPTED = Verdict(Status.UNATTEMPTED)
wrong = partial(Verdict, Status.WRONG)
named = partial(wrong, named=True)


@dataclass(kw_only=True)
class Exercise(ABC):
    """What every exercise has.

    `mistakes` maps a message to code that makes that mistake, and `also` lists code for other
    right answers. In a lab's source the worked answer is the `solution`, and the others may be
    written as edits of it: `worked.load` turns them all into code.
    """

    id: str = ""
    title: str = ""
    why: str = ""
    hints: Sequence[str] = ()
    solution: Any = None
    mistakes: Any = field(default_factory=dict)
    also: Sequence[Any] = ()

    def mark(self, answer: object) -> Verdict:
        """Judge an answer, whatever it is, without raising or printing."""
        try:
            with quietly():
                verdict = UNATTEMPTED if is_blank(answer) else self._judge(answer)
                others = self._others if verdict.status is Status.WRONG else []
                return RIGHT if any(other._judge(answer) == RIGHT for other in others) else verdict
        except (Exception, SystemExit) as error:
            return wrong("This answer could not be read. Trying it gave:", describe(error))

    def code_from(self, cell: Code) -> Code:
        """Return a solution or a mistake, given `cell()`, which runs a cell for its answer."""
        return cell

    def answer_from(self, code: Code) -> Any:
        """Return what a student would hand in, had they written the solution or a mistake."""
        return code()

    @cached_property
    def _others(self) -> list[Self]:
        return [replace(self, solution=code, mistakes={}, also=()) for code in self.also]

    @abstractmethod
    def _judge(self, answer: Any) -> Verdict: ...


@dataclass(kw_only=True)
class _Numeric(Exercise):
    """An exercise that comes down to numbers: one array, or several called `names`."""

    names: Sequence[str] = ()
    rtol: float = 1e-4
    atol: float = 0.0

    def _parts(self, value: Any) -> list[Any]:
        several = len(self.names) > 1 and (isinstance(value, tuple | list) or np.ndim(value) > 0)
        return list(value) if several else [value]

    def _agree(self, given: Any, expected: Any) -> bool:
        if isinstance(given, BaseException) or isinstance(expected, BaseException):
            return repr(given) == repr(expected)  # some mistakes are known by their exception
        ours, theirs = self._parts(expected), self._parts(given)
        agree = Tolerance(self.rtol, self.atol).agree
        return len(ours) == len(theirs) and all(map(agree, theirs, ours))

    def _difference(self, given: Any, expected: Any, subject: str) -> str:
        """Say how an answer that matches no known mistake differs from the right one."""
        ours, theirs = self._parts(expected), self._parts(given)
        names = [f"`{name}`" for name in self.names] or [subject]
        if len(ours) != len(theirs):
            return f"{subject} should be {len(ours)} things, in this order: {', '.join(names)}."
        if len(ours) > 1 and self._agree(theirs[::-1], ours):
            return f"{subject} has the right values, but the order should be {', '.join(names)}."
        tolerance = Tolerance(self.rtol, self.atol)
        return " ".join(
            f"{name} {'is right' if tolerance.agree(a, b) else tolerance.difference(a, b)}."
            for name, a, b in zip(names, theirs, ours, strict=True)
        )


@dataclass(kw_only=True)
class Value(_Numeric):
    """A number or an array, or several. `solution()` computes it."""

    def _judge(self, answer: Any) -> Verdict:
        if callable(answer):
            return wrong("This check needs a value, not a function. Call it, and pass the result.")
        return self._compare(answer)

    def _compare(self, given: Any) -> Verdict:
        if self._agree(given, self._expected):
            return RIGHT
        for message, value in self._known.items():
            if self._agree(given, value):
                return named(message)
        return wrong(self._difference(given, self._expected, "Your answer"))

    def _evaluate(self, code: Code) -> Any:
        return code()

    @cached_property
    def _expected(self) -> Any:
        return self._evaluate(self.solution)

    @cached_property
    def _known(self) -> dict[str, Any]:
        return {message: self._evaluate(code) for message, code in self.mistakes.items()}


@dataclass(kw_only=True)
class Fitted(Value):
    """A model or kernel, judged by what it does. `solution()` builds it.

    `measures` maps a name to a function of the model; each is tried on a copy.
    """

    measures: Mapping[str, Code]
    rtol: float = 1e-2

    def __post_init__(self) -> None:
        self.names = list(self.measures)

    def _judge(self, answer: Any) -> Verdict:
        measured = call(self._measure, answer)
        if isinstance(measured, BaseException):
            return wrong(
                "This check needs the model or kernel itself. Trying yours gave:",
                describe(measured),
            )
        return self._compare(measured)

    def _evaluate(self, code: Code) -> Any:
        return self._measure(code())

    def _measure(self, model: Any) -> Any:
        values = [measure(model) for measure in self.measures.values()]
        return values if len(values) > 1 else values[0]


@dataclass(kw_only=True)
class Function(_Numeric):
    """A function, tried on `inputs(rng)`: a tuple of arguments that the student has not seen."""

    inputs: Code
    trials: int = 3

    def code_from(self, cell: Code) -> Any:
        return cell()

    def answer_from(self, code: Code) -> Code:
        return code

    def _judge(self, answer: Any) -> Verdict:
        if not callable(answer):
            return _NOT_A_FUNCTION
        given, expected = self._results(answer), self._results(self.solution)
        if failures := [result for result in expected if isinstance(result, BaseException)]:
            return wrong("The worked answer itself fails on new inputs:", describe(failures[0]))
        if all(map(is_blank, given)):
            return UNATTEMPTED
        if all(map(self._agree, given, expected)):
            return RIGHT
        a, b = next((a, b) for a, b in zip(given, expected, strict=True) if not self._agree(a, b))
        detail = describe(a, answer) if isinstance(a, BaseException) else ""
        for message, code in self.mistakes.items():
            if all(map(self._agree, given, self._results(code))):
                return named(message, detail)
        if detail:
            return _raised(a, answer)
        is_constant = self.trials > 1 and all(self._agree(result, given[0]) for result in given)
        numbers = [array for array in map(as_numbers, self._parts(a)) if array is not None]
        if is_constant and all(np.isfinite(array).all() for array in numbers):
            return wrong(
                "Your function returns the same thing whatever it is given. Work from its "
                "arguments, not from the notebook's variables."
            )
        return wrong("Tried on new inputs: " + self._difference(a, b, "the result"))

    def _results(self, function: Code) -> list[Any]:
        rngs = map(np.random.default_rng, range(self.trials))
        return [call(function, *self.inputs(rng)) for rng in rngs]


@dataclass(kw_only=True)
class Samples(Exercise):
    """At least `number` random draws, judged statistically.

    `solution(rng, number)` returns them, as (number,) or (d, number). If `inputs` is given, the
    student hands in a function instead, and it and `solution` take `*inputs(rng, number)`.
    `otherwise` is the advice for wrong draws that match none of the `mistakes`.
    """

    number: int
    inputs: Code | None = None
    otherwise: str = "Compare their mean and spread with what you expect."

    def code_from(self, cell: Code) -> Any:
        return cell() if self.inputs else lambda rng, number: cell({self.number: number})

    def answer_from(self, code: Code) -> Any:
        return code if self.inputs else code(np.random.default_rng(1), self.number)

    def _judge(self, answer: Any) -> Verdict:
        if self.inputs:
            if not callable(answer):
                return _NOT_A_FUNCTION
            function, answer = answer, self._draw(answer, self.number)
            if isinstance(answer, BaseException):
                for message, code in self.mistakes.items():
                    if repr(self._draw(code, self.number)) == repr(answer):
                        return named(message, describe(answer, function))
                return _raised(answer, function)
            if is_blank(answer):
                return UNATTEMPTED
        numbers, d = as_numbers(answer), self._right.dimension
        shape = f"({self.number},)" if d == 1 else f"({d}, {self.number}), one to a column"
        if numbers is None or numbers.ndim not in (1, 2):
            return wrong(f"The draws should be an array of shape {shape}.")
        layouts = [np.atleast_2d(numbers), np.atleast_2d(numbers).T]
        layouts = [draws for draws in layouts if draws.shape[1] >= self.number]

        def plausibility(distribution: Distribution) -> float:
            return max(map(distribution.plausibility, layouts), default=0.0)

        if plausibility(self._right) > FALSE_ALARM:
            return RIGHT
        scores = {message: plausibility(known) for message, known in self._known.items()}
        if max(scores.values(), default=0.0) > 1e-4:
            return named(max(scores, key=scores.__getitem__))
        if not any(len(draws) == d for draws in layouts):
            return wrong(f"The draws have shape {np.shape(answer)}, but should have {shape}.")
        return wrong(
            "These draws are further from the right distribution than chance can explain. "
            + self.otherwise
        )

    def _draw(self, code: Code, number: int) -> Any:
        rng = np.random.default_rng(2718)
        return call(code, *(self.inputs(rng, number) if self.inputs else (rng, number)))

    def _reference(self, code: Code) -> Array | None:
        draws = as_numbers(self._draw(code, REFERENCE_DRAWS))
        if draws is None or REFERENCE_DRAWS not in draws.shape:
            return None
        return np.atleast_2d(draws if draws.shape[-1] == REFERENCE_DRAWS else draws.T)

    @cached_property
    def _right(self) -> Distribution:
        draws = self._reference(self.solution)
        assert draws is not None, f"the worked answer must ask for {self.number} draws"
        return Distribution(draws)

    @cached_property
    def _known(self) -> dict[str, Distribution]:
        references = ((message, self._reference(code)) for message, code in self.mistakes.items())
        return {message: Distribution(draws) for message, draws in references if draws is not None}


@dataclass(kw_only=True)
class Choice(Exercise):
    """One of `options`, a list of them in order, or a set of them. `solution()` works it out."""

    options: Sequence[str | float]

    def _judge(self, answer: Any) -> Verdict:
        expected = self.solution()
        arrange: Code = set if isinstance(expected, set) else list
        picks, right = arrange(_picks(answer)), arrange(_picks(expected))
        is_offered = bool(picks) and set(picks) <= set(_picks(self.options))
        if picks == right and is_offered:
            return RIGHT
        for message, code in self.mistakes.items():
            if picks == arrange(_picks(code())):
                return named(message)
        if not is_offered:
            return wrong(f"Choose from {', '.join(f'`{o!r}`' for o in self.options)}.")
        if isinstance(expected, set):
            return wrong("That includes one too many." if picks - right else "There are more.")
        if len(picks) != len(right):
            return wrong(f"Give {len(right)} of the options, not {len(picks)}.")
        if len(right) > 1:
            hits = sum(a == b for a, b in zip(picks, right, strict=True))
            return wrong(f"You have {hits} of the {len(right)} right.")
        return wrong("It is not that one.")


@dataclass(kw_only=True)
class Condition(Exercise):
    """A task with many right answers. `fault(answer)` returns what is wrong with one, or None."""

    fault: Code

    def _judge(self, answer: Any) -> Verdict:
        fault = call(self.fault, _stopping_at_a_blank(answer) if isfunction(answer) else answer)
        if fault is ... or isinstance(fault, _Blank):
            return UNATTEMPTED
        if isinstance(fault, BaseException):
            return wrong("Trying your answer gave:", describe(fault, answer))
        return RIGHT if fault is None else named(fault)


class _Blank(Exception):
    """A function that was handed in still returns `...`."""


def _stopping_at_a_blank(function: Code) -> Code:
    @wraps(function)
    def watched(*arguments: Any, **keywords: Any) -> Any:
        if is_blank(result := function(*arguments, **keywords)):
            raise _Blank
        return result

    return watched


def _picks(answer: Any) -> list[Any]:
    """Return the options chosen, ignoring case, accents, spaces and multiplication signs."""
    picks = list(answer) if isinstance(answer, set) else np.ravel(np.array(answer, dtype=object))
    return [_plain(pick) if isinstance(pick, str) else pick for pick in picks]


def _plain(option: str) -> str:
    decomposed = unicodedata.normalize("NFD", option.casefold())  # é becomes e and an accent
    return re.sub(r"\sx\s|[\s×*\u0300-\u036f]", "", decomposed)


def _raised(error: BaseException, function: Code) -> Verdict:
    message = f"Tried on new inputs, your function raised an exception. {advice(error)}"
    return wrong(message.strip(), describe(error, function))


_NOT_A_FUNCTION = wrong("This check needs your function itself: its name, with no brackets.")
