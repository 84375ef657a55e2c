"""Remembering the results of recent frames."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Memory:
    """A cache that forgets whatever was used least recently."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._results: dict[Hashable, Any] = {}

    def recall(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return what `compute` gave for this key, calling it only if the key is new."""
        result: T = self._results.pop(key) if key in self._results else compute()
        self._results[key] = result
        if len(self._results) > self._size:
            del self._results[next(iter(self._results))]
        return result
