"""Prove that a covariance function keeps pairs apart, so that arrays can stand for single pairs.

Arithmetic, NumPy's elementwise functions and sums over the last axis do to each of many pairs just
what they do to one. So the function is given a pair that allows nothing else, not even an `if`.
"""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

OVER_COLUMNS = {np.sum, np.prod, np.mean, np.all, np.any, np.max, np.min, np.linalg.norm}


def keeps_pairs_apart(k: Callable[[Any, Any], Any], columns: int) -> bool:
    """Whether k is sure to give, on arrays, what it gives on each pair. False says nothing."""
    try:
        answer = k(_Sealed(np.ones(columns)), _Sealed(np.ones(columns)))
    except Exception:  # it did something else
        return False
    return isinstance(answer, _Sealed) and answer._value.ndim == 0


class _Sealed(NDArrayOperatorsMixin):
    """A number, or one for each column, that belongs to one pair and cannot be looked at."""

    def __init__(self, value: Any) -> None:
        self._value = np.asarray(value)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method == "__call__" and not (ufunc.signature or options) and ufunc.nout == 1:
            return self._elementwise(ufunc, inputs)
        return NotImplemented

    def __array_function__(self, function: Any, types: Any, inputs: Any, options: Any) -> Any:
        if function is np.where and len(inputs) == 3:
            return self._elementwise(function, inputs)
        if function in OVER_COLUMNS and len(inputs) == 1 and options == {"axis": -1}:
            return _Sealed(function(self._columns(), axis=-1))
        return NotImplemented

    def __getitem__(self, index: Any) -> "_Sealed":
        dots, column = index
        if dots is not Ellipsis or type(column) not in (int, slice):
            self._refuse()
        return _Sealed(self._columns()[column])

    def _elementwise(self, function: Callable[..., Any], inputs: Sequence[Any]) -> Any:
        # With many pairs, a number for each would line up against the columns, and not the pairs.
        sealed = {each._value.ndim for each in inputs if isinstance(each, _Sealed)}
        values = [each._value if isinstance(each, _Sealed) else each for each in inputs]
        answer = _Sealed(function(*values))
        return answer if sealed == {answer._value.ndim} else NotImplemented

    def _columns(self) -> Any:
        return self._value if self._value.ndim == 1 else self._refuse()

    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise TypeError("this needs the numbers of one pair")

    __array__ = __bool__ = __iter__ = _refuse
