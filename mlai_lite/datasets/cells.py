"""What the text of one cell looks like, and how a message points to it."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

MONTH = (
    r"(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(?:r?uary|ch|il|e|y|ust|t|t?ember|ober)?(?![a-z])"
)
GAP = re.compile(r"[\W_]*|<?n[./]?a[.>nt]?|null|none|missing|#n/a|#[a-z/0]+[!?]", re.I)
DATE = re.compile(
    rf"\d[-/:]\d|\d\.\d\d?\.\d|{MONTH}\W*\d|\d\W*{MONTH}|\d{{4}}\W?[qmw]\d|q[1-4]\W*\d", re.I
)
# Digits with any marks among them. The groups are a currency before them and a unit after.
NUMBER = re.compile(
    r"[-+−–]?([$£€¥]?)\s?[-+−–]?[.,]?\d(?:[\d.,]|[\s'’]\d{3})*(?:[eE][-+]?\d+)?"
    r"\s?((?![dD][-+]?\d)(?:[^\W\d_]|[%°$£€¥])\S*|)"
)


def is_value(cell: str) -> bool:
    """Say whether a cell is a number or a date, as against a heading, a unit or a note."""
    return bool(NUMBER.fullmatch(cell) or DATE.search(cell))


def where(cells: pd.Series, test: Callable[[str], Any], among: Any = ...) -> Any:
    """Return a mask of the cells that pass a test. Given a mask, try only those `among` it."""
    passed = np.zeros(len(cells), dtype=bool)
    passed[among] = np.fromiter(map(bool, map(test, cells.to_numpy()[among])), bool)
    return passed


def sample(cells: pd.Series) -> pd.Series:
    """Return a hundred or so cells from all along a column."""
    return cells.iloc[:: len(cells) // 100 + 1]


def quote(cells: pd.Series) -> str:
    """Name the first cell, with its row and column."""
    column = "" if cells.name is None else f" of {cells.name!r}"
    return f"{cells.iloc[0][:60]!r} in row {cells.index[0]}{column}"


def require(cells: pd.Series, good: Any, what: str, remedy: str = "Correct it") -> None:
    """Refuse the first cell that is not good."""
    if len(bad := cells[~good]):
        like = f" written like {cells[good].iloc[0]!r}" if good.any() else ""
        raise ValueError(
            f"{quote(bad)} is not {what}{like}. {remedy} or, to leave out the rows that hold "
            f"it, pass gaps={bad.iloc[0]!r}."
        )


def list_rows(rows: Any) -> str:
    """Return a count of rows, with the first few of their numbers."""
    listed = ", ".join(map(str, rows[:5])) + (", ..." if len(rows) > 5 else "")
    return f"row {listed}" if len(rows) == 1 else f"{len(rows):,} rows ({listed})"


def as_text(column: pd.Series) -> pd.Series:
    """Return a column of any type as the cells that a clean file would hold."""
    column = column.infer_objects()
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(float).map(lambda number: repr(number).removesuffix(".0"))
    return column.astype(str).fillna("").str.strip()
