"""Numbers as people write them: decimal commas, thousands marks, units and codes for gaps."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import filterfalse, islice
from statistics import mode

import numpy as np
import pandas as pd

from mlai_lite._support.inputs import Array
from mlai_lite.datasets.cells import NUMBER, quote, require, sample, where

_DIGITS = {  # for each decimal mark
    point: rf"(?=[{point}]?\d)(\d*|[1-9]\d{{0,2}}([{comma}\s'’]\d\d\d?)*[{comma}\s'’]\d{{3}})"
    rf"([{point}]\d*)?([eE][-+]?\d+)?"
    for point, comma in (".,", ",.")
}
_EITHER = re.compile(r"\D*[1-9]\d{0,2}[.,]\d{3}(?![\d.,]|[eE][-+\d]).*")
_DEBT = re.compile(r"\(\W?\d.*\)|\d.*-")
_NINES = [float(f"{'9' * whole}.{'9' * part}") for whole in range(2, 10) for part in range(5)]
_CODES = [*_NINES, *np.negative(_NINES), -1, -9, -9.9, -9.99, -777, -888, -999.25, -32768, 32767]


def _spelling(mark: str, currency: str = "", unit: str = "") -> re.Pattern[str]:
    sign, currency = "[-+−–]?", re.escape(currency)
    start = rf"({sign}{currency}\s?|{currency}\s?{sign})"
    return re.compile(rf"{start}{_DIGITS[mark]}\s?{re.escape(unit)}")


def decimal_marks(cells: Iterable[str], *unit: str) -> list[str]:
    """Return the decimal mark of each cell that is a number with only one of the two."""
    point, comma = (_spelling(mark, *unit).fullmatch for mark in ".,")
    return ["." if point(c) else "," for c in cells if bool(point(c)) != bool(comma(c))]


def read_numbers(cells: pd.Series, decimal: str | None, usual: str | None) -> tuple[Array, str]:
    """Return a column's numbers, and the unit that is written beside each, if there is one.

    The decimal mark is `decimal`, else the one that the column shows, else the file's `usual` one.
    """
    few = [found.groups() for found in map(NUMBER.fullmatch, sample(cells)) if found]
    currency, unit = mode(few or [("", "")])
    marked = (cell for cell in cells.to_numpy() if "." in cell or "," in cell)
    shown = decimal_marks(islice(filterfalse(_EITHER.fullmatch, marked), 1000), currency, unit)
    mark = decimal or (mode(shown) if shown else usual)
    if not mark and len(either := cells[where(cells, _EITHER.fullmatch)]):
        mark, other = ".," if "." in either.iloc[0] else ",."
        raise ValueError(
            f"Does the {mark!r} in {quote(either)} mark thousands or decimals? "
            f"Pass decimal={other!r} for the first, or decimal={mark!r} for the second."
        )
    if mark != ",":
        with suppress(ValueError):  # raised if any cell is more than a plain number
            return cells.to_numpy().astype(float), ""
    good = where(cells, _spelling(mark or ".", currency, unit).fullmatch)
    if len(debts := cells[where(cells, _DEBT.fullmatch, among=~good)]):
        raise ValueError(f"Is {quote(debts)} negative? Write it with a minus sign in front.")
    require(cells, good, "a number")
    marks = dict.fromkeys(f".,'’ \xa0\u2009\u202f{currency}", "") | {mark or ".": "."}
    text = "\n".join(cells.str.removesuffix(unit) if unit else cells.to_numpy())
    plain = text.translate(str.maketrans(marks | {"−": "-", "–": "-"})).split("\n")
    return np.array(plain, dtype=object).astype(float), currency + unit


def question_codes(cells: pd.Series, values: Array) -> None:
    """Ask about a usual code for a gap, such as -99, that lies far from the other values.

    It is far if it is further from them than they are wide, or is -9 or less where none of them
    is negative.
    """
    is_code = pd.Index(values).isin(_CODES) | (np.abs(values) >= 1e20)
    if len(others := values[~is_code]) < 2:
        return
    low, high = others.min(), others.max()
    if low == high:  # -1 and 1 are a usual pair of levels
        is_code &= values != -1
    far = (values < 2 * low - high) | (values > 2 * high - low) | ((values <= -9) & (low >= 0))
    if (suspect := is_code & far).any():
        codes = ", ".join(f"{code:.15g}" for code in np.unique(values[suspect])[:5])
        raise ValueError(
            f"Is {quote(cells[suspect])} a code for a gap? The other values run from {low:g} to "
            f"{high:g}. If it is, pass gaps=[{codes}]. If it is a measurement, pass "
            f"gaps={{{cells.name!r}: []}}."
        )
