"""Handling what a student hands in, which may be anything at all."""

import contextlib
import copy
import io
import traceback
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np


def is_blank(answer: object) -> bool:
    """Say whether an answer is still `...` or None, or a collection of nothing else."""
    if isinstance(answer, dict):
        answer = list(answer.values())
    if isinstance(answer, tuple | list | set):
        return bool(answer) and all(map(is_blank, answer))
    return answer is ... or answer is None


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Keep prints and warnings out of the feedback."""
    with (
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
    ):
        yield


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """Return what a function gives for its own copy of the arguments, or what it raises."""
    try:
        return function(*copy.deepcopy(arguments))
    except (Exception, SystemExit) as error:
        return error


def describe(error: BaseException, function: object = None) -> str:
    """Return an exception in brief, after the line of the student's function that led to it."""
    file = getattr(getattr(function, "__code__", None), "co_filename", None)
    steps = traceback.extract_tb(error.__traceback__)
    lines = [step.line for step in steps if step.filename == file and step.line]
    summary = "".join(traceback.format_exception_only(error)).strip()
    return "\n".join([*lines[-1:], summary if len(summary) < 400 else summary[:400] + "…"])
