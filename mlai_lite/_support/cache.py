"""Results that are kept, but never out of date.

A model forgets its results when it is assigned to, or a parameter is set. That leaves a user's own
function, which may read anything. So each call of one that went into a result is noted, with a
hash of its answer, and those calls are all made again before a kept result is used.
"""

import functools
from collections.abc import Callable
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, cast, overload

import numpy as np

from mlai_lite._support.inputs import read_only

if TYPE_CHECKING:
    from mlai_lite._support.model import Model

T = TypeVar("T")
Method = TypeVar("Method", bound=Callable[..., Any])


class Cache:
    """A model's results, and the calls that they rest on."""

    def __init__(self, state: object = None) -> None:
        self.state = state  # of the kernel, which can change without an assignment to the model
        self.results: dict[str, Any] = {}
        self.calls: list[tuple[Callable[[], Any], int]] = []
        self.in_use = False

    def still_true(self) -> bool:
        """Whether every noted call gives the answer that it gave before."""
        self.in_use = True  # a call may read the model's results, which must not start this again
        try:
            return all(_hash(call()) == answer for call, answer in self.calls)
        except Exception:  # solving afresh will raise it, with its proper context
            return False
        finally:
            self.in_use = False

    def fill(self, compute: Callable[[Any], T], model: "Model") -> T:
        """Compute, noting the calls. A failure or an interrupt leaves no part of a solution."""
        token = _filling.set(self)
        try:
            return compute(model)
        except BaseException:
            self.results.clear()
            self.calls.clear()
            raise
        finally:
            _filling.reset(token)


_filling: ContextVar[Cache | None] = ContextVar("filling", default=None)


def _hash(answer: Any) -> int:
    return hash(np.asarray(answer).tobytes())


def watched(function: Callable[..., T], *arguments: Any) -> T:
    """Make a call that runs a user's code and returns an array, and note it if it will be kept."""
    answer = function(*arguments)
    if cache := _filling.get():
        cache.calls.append((functools.partial(function, *arguments), _hash(answer)))
    return answer


def is_ours(function: Callable[..., Any]) -> bool:
    """Whether a function is one of the package's, which depend on their arguments alone."""
    return bool(getattr(function, "__globals__", {}).get("__package__") == "mlai_lite")


def up_to_date(method: Method) -> Method:
    """Check the model's kept results once, for the whole of a method."""

    @functools.wraps(method)
    def checked(model: "Model", *arguments: Any, **options: Any) -> Any:
        cache = model._cache
        if cache.in_use:
            return method(model, *arguments, **options)
        if cache.state != (state := model._state()) or (cache.calls and not cache.still_true()):
            model._check()
            cache = vars(model)["_cache"] = Cache(state)
        cache.in_use = True
        try:
            return method(model, *arguments, **options)
        finally:
            cache.in_use = False

    return cast(Method, checked)


def afresh(fit: Method) -> Method:
    """Mark `fit`, which sets each `Result` of a model. Calling it always solves from the start."""

    def fit_and_watch(model: "Model") -> Any:
        fit(model)
        model._watch()
        return model

    solve: Callable[[Any], Any] = up_to_date(lambda model: model._cache.fill(fit_and_watch, model))

    @functools.wraps(fit)
    def forget_and_solve(model: "Model") -> Any:
        if not model._cache.in_use:
            vars(model)["_cache"] = Cache()
        return solve(model)

    return cast(Method, forget_and_solve)


class derived(Generic[T]):
    """A read-only attribute, computed when first read and again after any change to the model."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name
        self.read = up_to_date(self._kept)

    def _kept(self, model: "Model") -> Any:
        cache = model._cache
        if self.name not in cache.results:
            cache.results[self.name] = read_only(cache.fill(self.compute, model))
        return cache.results[self.name]

    @overload
    def __get__(self, model: None, owner: type) -> Self: ...
    @overload
    def __get__(self, model: "Model", owner: type) -> T: ...
    def __get__(self, model: Any, owner: type) -> Any:
        if model is None:
            return self
        cache = model._cache
        ready = cache.in_use and self.name in cache.results
        return cache.results[self.name] if ready else self.read(model)

    def __set__(self, model: "Model", value: T) -> None:
        model._cache.results[self.name] = read_only(value)


class Result(derived[T]):
    """An attribute that `fit` sets. Reading it fits the model first, if that is needed."""

    def __init__(self, description: str) -> None:
        super().__init__(lambda model: model.fit()._cache.results[self.name])
        self.__doc__ = description
