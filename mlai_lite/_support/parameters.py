"""Named parameters, read and written by pattern, and shown as a table."""

import copy
import html
import re
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from mlai_lite._support.inputs import Names, Value, as_number

_ENTRY = re.compile(r"(.+?)\\?\[([^\[\]]+?)\\?\]")  # lengthscale[2], or lengthscale[age]


class Parameter(NamedTuple):
    """Where the parameter `group.key` is kept."""

    group: str
    key: str
    owner: "Parameterised"

    @property
    def value(self) -> Value:
        return self.owner._read(self.key)

    @property
    def entries(self) -> list[str]:
        """The names of the columns that a vector's entries are for, if they have names."""
        names = [name for name in self.owner._entry_names() if isinstance(name, str)]
        return names if np.shape(self.value) == (len(names),) else []


class Table(Mapping[str, Value]):
    """Read-only values by name, which show as a table in Jupyter and as text elsewhere."""

    def __init__(self, heading: str, parameters: dict[str, Parameter]) -> None:
        self._heading = heading
        self._values = {name: parameter.value for name, parameter in parameters.items()}
        self._entries = {name: parameter.entries for name, parameter in parameters.items()}

    def __getitem__(self, name: str) -> Value:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def _rows(self) -> Iterator[tuple[str, str]]:
        for name, value in self.items():
            if np.ndim(value) == 2:
                yield name, f"{np.min(value):.4g} to {np.max(value):.4g}, one for each row"
            elif entries := self._entries[name]:
                for entry, number in zip(entries, np.ravel(value), strict=True):
                    yield f"{name}[{entry}]", f"{number:.4g}"
            else:
                yield name, ", ".join(f"{number:.4g}" for number in np.ravel(value))

    def __repr__(self) -> str:
        width = max((len(name) for name, _ in self._rows()), default=0)
        return "\n".join([self._heading, *(f"  {name:<{width}}  {v}" for name, v in self._rows())])

    def _repr_html_(self) -> str:
        left = 'style="text-align:left"'
        rows = "".join(
            f"<tr><td {left}><code>{html.escape(name)}</code></td><td>{value}</td></tr>"
            for name, value in self._rows()
        )
        heading = f'<tr><th colspan="2" {left}>{html.escape(self._heading)}</th></tr>'
        return f"<table><thead>{heading}</thead><tbody>{rows}</tbody></table>"


class Parameterised:
    """Something with parameters: `thing["lengthscale"] = 2`, `thing["eq.variance"]`.

    A pattern that is a whole name, or a whole half of one, matches only that. Any other is a
    regular expression. A write sets every match, and a read needs exactly one.
    """

    def _parameters(self) -> list[Parameter]:
        raise NotImplementedError

    def _read(self, key: str) -> Value:
        value: Value = getattr(self, key)
        return value

    def _write(self, key: str, value: Any) -> None:
        setattr(self, key, value)

    def _entry_names(self) -> Names:
        return []

    def _check(self) -> None:
        """Raise if the parts, each valid alone, do not fit together."""

    def _heading(self) -> str:
        raise NotImplementedError

    def _named(self) -> dict[str, Parameter]:
        """The parameters by full name. A second group called `eq` becomes `eq_2`."""
        labels: dict[tuple[str, int], str] = {}
        named = {}
        for group, key, owner in self._parameters():
            if (group, id(owner)) not in labels:
                options = (f"{group}_{i}" if i > 1 else group for i in count(1))
                labels[group, id(owner)] = next(o for o in options if o not in labels.values())
            label = labels[group, id(owner)]
            named[f"{label}.{key}"] = Parameter(label, key, owner)
        return named

    @property
    def parameters(self) -> Table:
        """The values by name, as they are now. To change one, use `thing[name] = value`."""
        return Table(self._heading(), self._named())

    def _matches(self, pattern: str) -> list[tuple[str, int | None]]:
        """Each matching name, with the entry of a vector that is meant, or None for all of it."""
        named = self._named()
        try:
            alternatives = [pattern] if "(" in _ENTRY.sub(r"\1", pattern) else pattern.split("|")
            matches = [match for one in alternatives for match in _match(one, named)]
        except (re.error, TypeError):
            message = f"{pattern!r} is not a pattern, like 'var|noise'. {_listed(named)}"
            raise ValueError(message) from None
        if not matches:
            raise KeyError(f"No parameter matches {pattern!r}. {_listed(named)}")
        return list(dict.fromkeys(matches))

    def __getitem__(self, pattern: str) -> Value:
        matches = self._matches(pattern)
        if len(matches) > 1:
            names = ", ".join(name for name, _ in matches)
            raise KeyError(f"{pattern!r} matches {names}. Name just one of them.")
        name, entry = matches[0]
        value = self._named()[name].value
        return value if entry is None else float(np.ravel(value)[entry])

    def __setitem__(self, pattern: str, value: Any) -> None:
        matches = self._matches(pattern)
        for target in (copy.copy(self), self):  # a rehearsal, so a refused write changes nothing
            named = target._named()
            for name, entry in matches:
                parameter, whole = named[name], value
                if entry is not None:
                    whole = np.array(parameter.value)
                    whole[entry] = as_number(value, pattern)
                parameter.owner._write(parameter.key, whole)
            target._check()

    __iter__ = None  # or Python would try thing[0], thing[1], ...

    def __repr__(self) -> str:
        return repr(self.parameters)

    def _repr_html_(self) -> str:
        return self.parameters._repr_html_()


def _listed(named: dict[str, Parameter]) -> str:
    entries = [f"{name}[{entry}]" for name, one in named.items() for entry in one.entries]
    return f"The names are: {', '.join([*named, *entries]) or '(none)'}."


def _match(pattern: str, named: dict[str, Parameter]) -> list[tuple[str, int | None]]:
    if whole := [name for name, (group, key, _) in named.items() if pattern in (name, group, key)]:
        return [(name, None) for name in whole]
    if indexed := _ENTRY.fullmatch(pattern):
        entries: list[tuple[str, int | None]] = [
            (name, i)
            for name, _ in _match(indexed[1], named)
            if np.ndim(named[name].value) == 1
            for i in range(np.size(named[name].value))
            if indexed[2] in (str(i), *named[name].entries[i : i + 1])
        ]
        if entries:
            return entries
    return [(name, None) for name in named if re.search(pattern, name)]
