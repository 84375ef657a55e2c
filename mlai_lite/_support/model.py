"""What all models share: checked inputs that may be assigned, and the checks on new points."""

import functools
import inspect
from collections.abc import Callable, Hashable
from difflib import get_close_matches
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from mlai_lite._support.cache import Cache, derived, is_ours, watched
from mlai_lite._support.descent import TOLERANCE
from mlai_lite._support.inputs import (
    Array,
    Value,
    as_column,
    as_inputs,
    as_number,
    as_weights,
    by_name,
    check_same_rows,
    check_size,
    names_of,
)
from mlai_lite._support.parameters import Parameter, Parameterised

Mean = float | Callable[[Array], ArrayLike]


class _Input:
    def __init__(self, convert: Callable[[Any, str], Any], default: Any) -> None:
        self.convert, self.default = convert, default

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, model: Any, owner: type) -> Any:
        if model is None:
            return self
        value = model.__dict__.get(self.name)
        return self.default(model) if value is None and self.default else value

    def __set__(self, model: "Model", value: Any) -> None:
        if self.name in ("X_star", "inducing"):
            value = by_name(value, model._column_names, self.name)
        left_out = value is None and self.default
        model.__dict__[self.name] = None if left_out else self.convert(value, self.name)


def Input(convert: Callable[[Any, str], Any], default: Callable[[Any], Any] | None = None) -> Any:
    """An argument of a model, which may be assigned later. `convert` checks and copies it.

    With `default`, the value None stands for `default(model)`, which follows the data.
    """
    return _Input(convert, default)


class Model(Parameterised):
    """A regression of y, shape (n, 1), on X, shape (n, d)."""

    X: Array = Input(as_inputs)
    y: Array = Input(as_column)
    s: Array = Input(as_weights, default=lambda model: model._equal_weights)

    _own_parameters: tuple[str, ...] = ()
    _column_names: list[Hashable] = []  # noqa: RUF012 (replaced, never edited)
    _cache: Cache
    _noise_is_sought = False  # these two differ on a search's own copy
    _tolerance = TOLERANCE

    def _take(self, **inputs: Any) -> None:
        for name, value in inputs.items():
            self._assign(name, value)
        self._check()

    @property
    def columns(self) -> list[Hashable] | None:
        """The names of the columns of X, if it was a table."""
        return list(self._column_names) or None

    @derived
    def _equal_weights(self) -> Array:
        return np.ones_like(self.y)

    def fit(self) -> Self:
        """Solve afresh, and return the model. Reading any result does so if it is needed."""
        raise NotImplementedError

    def objective(self) -> float:
        """What `fit` or `optimize` minimises."""
        return -self.log_likelihood()

    def log_likelihood(self) -> float:
        """The log density of y."""
        raise NotImplementedError

    def predict(
        self, X: ArrayLike, full_cov: bool = False, noise: bool = False, s: ArrayLike | None = None
    ) -> tuple[Array, Array | None]:
        """Return the mean and variance of f at X, each (m, 1)."""
        raise NotImplementedError

    def _new_inputs(self, X: ArrayLike, joint: bool = False) -> Array:
        X = as_inputs(by_name(X, self._column_names), columns=self.X.shape[1])
        if joint:
            remedy = "Use fewer points, or predict() without full_cov, which has no such limit."
            check_size(len(X), len(X), "The joint covariance", remedy)
        return X

    def _new_noise(self, X: Array, noise: bool, s: ArrayLike | None, sigma2: Value) -> Value:
        """The variance to add at new rows of weight s, to turn a prediction of f into one of y."""
        error_bars = isinstance(sigma2, np.ndarray)
        if s is None:
            if noise and (error_bars or vars(self).get("s") is not None):
                raise ValueError(
                    "This model's rows have unequal noise, so that of a new y is unknown. Give the "
                    f"new rows' weights{' (1 / sd²)' * error_bars}: predict(X, noise=True, s=...)."
                )
            return sigma2 if noise else 0.0
        if not noise:
            raise ValueError("s weights the noise of a new y. Add noise=True, or leave s out.")
        weights = as_column(s, "s")
        if len(weights) > 1:
            check_same_rows(X=X, s=weights)
        if weights.min() <= 0:
            raise ValueError(f"s has the value {weights.min():g}. Give new rows weights above 0.")
        return (1.0 if error_bars else sigma2) / weights

    def _check(self) -> None:
        given = vars(self)
        check_same_rows(X=self.X, y=self.y, s=given.get("s"), sigma2=given.get("sigma2"))
        if "kernel" in given:
            given["kernel"]._bind(self._column_names, self.X.shape[1])

    def _watch(self) -> None:
        """After a fit, note a call of any method of the user's that went into it."""

    def _doubts(self) -> list[str]:
        """What a user should know about the fit that a search has ended on."""
        return []

    def _state(self) -> object:
        kernel = self.__dict__.get("kernel")
        return [] if kernel is None else [leaf._version for leaf in kernel.leaves()]

    def _parameters(self) -> list[Parameter]:
        own = [Parameter(*name.split("."), self) for name in self._own_parameters]  # type: ignore[call-arg, arg-type]
        return [*vars(self)["kernel"]._parameters(), *own] if "kernel" in vars(self) else own

    def _heading(self) -> str:
        kernel = (
            f", with kernel {vars(self)['kernel']._heading()}" if "kernel" in vars(self) else ""
        )
        return f"{type(self).__name__} on {len(self.X):,} points{kernel}"

    def _assign(self, name: str, value: Any) -> None:
        names = self._column_names
        if name == "X" and names_of(value):
            # Parameters and pins for each column keep their meaning if the order is kept.
            value = by_name(value, names) if set(names_of(value)) == set(names) else value
            names = names_of(value)
        super().__setattr__(name, value)
        if name == "X":
            vars(self)["_column_names"] = names if len(names) == self.X.shape[1] else []
        vars(self)["_cache"] = Cache()

    def __setattr__(self, name: str, value: Any) -> None:
        kind: type = type(self)
        member = getattr(kind, name, None)
        if isinstance(member, derived) and "_cache" in vars(self) and self._cache.in_use:
            return member.__set__(self, value)
        arguments = _arguments(kind)
        # A user's subclass may have settings of its own, unless they look like a slip.
        if name not in arguments and (
            kind.__module__.startswith("mlai_lite.")
            or hasattr(member, "__get__")
            or get_close_matches(name, arguments, cutoff=0.8)
        ):
            raise AttributeError(
                f"{kind.__name__}.{name} {'is a result' if member else 'does not exist'}, so it "
                f"cannot be set. You can set {', '.join(arguments)}, or a parameter as "
                "model['name'] = value."
            )
        self._assign(name, value)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_cache"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        kind: type = type(self)
        vars(self).update(state)
        for name in _arguments(kind):  # to lock the arrays, and give a copy its own kernel
            self._assign(name, state.get(name))


@functools.cache
def _arguments(kind: type[Model]) -> list[str]:
    """What may be assigned: the arguments of the package's own constructor."""
    constructor = next(base.__init__ for base in kind.__mro__ if is_ours(base.__init__))  # type: ignore[misc]
    return list(inspect.signature(constructor).parameters)[1:]


def as_mean(value: Any, name: str) -> Mean:
    """Check a mean, which is a constant or a function of X."""
    return value if callable(value) else as_number(value, name)


def mean_at(mean: Mean, X: Array) -> Value:
    """The value of a mean at each row of X, as a column, or one number for them all."""
    if not callable(mean):
        return mean
    values = watched(lambda: as_column(mean(X.copy()), "The mean function's result"))
    if len(values) not in (1, len(X)):
        raise ValueError(
            f"The mean function returned {len(values)} values for {len(X)} points. "
            "It must return one for each row of X."
        )
    return values
