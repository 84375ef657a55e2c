"""From columns of text to the arrays that a model takes, with an account of every row."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mlai_lite._support.inputs import Array
from mlai_lite.datasets import calendars, layout, numerals
from mlai_lite.datasets.cells import DATE, GAP, is_value, list_rows, quote, require, sample, where
from mlai_lite.datasets.dates import as_date, in_years

_DAY_AND_MONTH = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d\d")


class Extract(NamedTuple):
    """Some columns as text, indexed by row, with what the rest of the file says about them."""

    columns: list[pd.Series]
    decimal: str | None  # the mark that the file's other numbers use
    totals: dict[int, str]  # rows at the end that are labelled as totals, means and so on
    notes: list[str]


def data_set(
    source: Extract, wanted: list[layout.Column], format: Any, gaps: Any, decimal: str | None
) -> dict[str, Any]:
    """Return the data set whose target is the last column, and print what was done."""
    columns, usual, totals, notes = source
    rows, labels = columns[0].index, [str(column.name) for column in columns]
    formats, given = (_for_each(each, wanted, labels) for each in (format, gaps))
    codes = [[] if g is None else list(map(str, [g] if np.isscalar(g) else g)) for g in given]
    all_are_data = np.size(gaps) == 0

    # Choose the rows.
    blank, empty, words = _not_values(columns, codes)
    first_words = [column[words].iloc[0] if words.any() else "" for column in columns]
    used = ~blank.any(axis=0) & ~words
    used &= ~rows.isin([row for row, label in totals.items() if any(label in c for c in codes)])
    if not all_are_data:
        _question_labels({row: label for row, label in totals.items() if used[rows == row].any()})
    _require_rows(used, labels)
    _question_second_table(columns[-1], used, words & ~blank.any(axis=0))

    # Read their values.
    named = len(columns) == 2 or isinstance(format, Mapping)
    spellings = [_format(columns[j][used], each, named) for j, each in enumerate(formats[:-1])]
    if isinstance(format, str) and format not in spellings:
        raise ValueError(f"Say which input the format is for: format={{{wanted[0]!r}: ...}}.")
    values, dated = np.full((len(rows), len(columns)), np.nan), []
    for j, (cells, spelling) in enumerate(zip(columns, [*spellings, "number"], strict=True)):
        read = used.copy()
        if spelling is None:  # the date that settles day against month may be in a row with a gap
            read |= where(cells, _DAY_AND_MONTH.match, among=~used & ~blank[j])
        values[read, j], unit = _read(cells[read], spelling, decimal, usual)
        used &= ~np.isin(values[:, j], pd.to_numeric(codes[j], errors="coerce"))
        _require_rows(used, labels)
        dated.append(unit is None)
        if unit is not None:
            heading = first_words[j] if words[np.argmin(empty)] else ""
            labels[j] = _with_unit(labels[j], unit or heading)

    # Ask about any that may not be measurements. A column's own entry in `gaps` is its whole list.
    values = values[used]
    if not all_are_data:
        chosen = [cells[used] for cells in columns]
        for j, cells in enumerate(chosen):
            if given[j] is None or not isinstance(gaps, Mapping):
                numerals.question_codes(cells, values[:, j])
        last = [cells.iloc[-1:] for cells in chosen]
        beside_gaps = [cells[~used & ~words & ~b] for cells, b in zip(columns, blank, strict=True)]
        _question_sum(last, values, [_sum_of(cells, decimal or usual) for cells in beside_gaps])

    # Account for every row.
    kept, repeats = _in_order(values)
    lost = {
        f"words and no values: {first_words}": words,
        "a gap": ~used & ~words & ~empty,
        "nothing in these columns": empty,
    }
    notes += [f"Left out {list_rows(rows[m])}, with {why}." for why, m in lost.items() if m.any()]
    if repeats:
        notes.append(f"Kept {repeats:,} that repeat an earlier row in these columns.")
    print(f"Using {len(kept):,} of {len(rows):,} rows.", *notes, sep="\n")
    for j, label in enumerate(labels):
        role = "y" if j == len(labels) - 1 else "x" if len(labels) == 2 else f"Input {j}"
        print(f"{role} is {label!r}, from {_extent(kept[:, j], dated[j])}.")
    X, Y = kept[:, :-1].copy(), kept[:, -1:].copy()
    return {"X": X, "Y": Y, "x_labels": labels[:-1], "y_label": labels[-1], "x_dates": dated[:-1]}


def _for_each(argument: Any, wanted: list[layout.Column], labels: list[str]) -> list[Any]:
    """Share out among the columns an argument that may be a dict."""
    if not isinstance(argument, Mapping):
        return [argument] * len(wanted)
    places = layout.positions(
        [wanted.index(c) if c in wanted else str(c) for c in argument], labels
    )
    if places is None:
        raise ValueError(f"Not all of {list(argument)} are among the columns being read, {wanted}.")
    return list(map(dict(zip(places, argument.values(), strict=True)).get, range(len(wanted))))


def _require_rows(used: Any, labels: list[str]) -> None:
    if not used.any():
        raise ValueError(f"There are no rows with a value in each of {labels}. Check the file.")


def _not_values(columns: list[pd.Series], codes: list[list[str]]) -> tuple[Any, Any, Any]:
    """Return masks of each column's gaps, the empty rows, and the rows of words.

    Those have no number or date: they are units, repeated headings and notes.
    """
    # Most cells begin with a digit, which makes them none of these, so look at that first.
    initials = np.array([cells.to_numpy().astype("U1") for cells in columns])
    doubtful = (initials < "0") | (initials > "9")
    blank, words = np.empty_like(doubtful), doubtful.all(axis=0)
    for j, cells in enumerate(columns):
        blank[j] = where(cells, GAP.fullmatch, among=doubtful[j]) | np.isin(cells, codes[j])
        words &= ~where(cells, is_value, among=words)
    # If there is nothing else, the words are the fault, and reading them will name it.
    return blank, (initials == "").all(axis=0), words & ~words.all() & ~blank.all(axis=0)


def _format(cells: pd.Series, given: str | None, meant_for_it: bool) -> str | None:
    """Return how to read an input: "number", a format for dates, or None to work one out."""
    if given and meant_for_it:
        return given
    if where(sample(cells), DATE.search).mean() > 0.5:
        return None if given in ("number", "excel") else given
    format, sure = calendars.format_of_numbers(cells)
    if format and not sure and not given:
        raise ValueError(
            f"Is {quote(cells)} a date or a number? Pass format={format!r} for a date, "
            "or format='number'."
        )
    return (given or format) if format else "number"


def _read(
    cells: pd.Series, format: str | None, decimal: str | None, usual: str | None
) -> tuple[Array, str | None]:
    """Return a column's values, and their unit, which is None for dates."""
    if format == "number":
        values, unit = numerals.read_numbers(cells, decimal, usual)
        require(cells, np.isfinite(values), "a finite number")
        return values, unit
    times = calendars.read_dates(cells, format)
    if format and re.fullmatch(r"(%[HIMSfp]|\W)+", format):
        return ((times - times.dt.normalize()) / pd.Timedelta(hours=1)).to_numpy(), "hours"
    return in_years(times), None


def _with_unit(label: str, unit: str) -> str:
    unit = unit.strip("()[]")
    says_nothing = GAP.fullmatch(unit) and unit not in list("%°$£€¥")
    return label if says_nothing or f"({unit})" in label else f"{label} ({unit})"


def _question_second_table(y: pd.Series, used: Any, headings: Any) -> None:
    first, last = np.flatnonzero(used)[[0, -1]]
    within = y.iloc[first:last][headings[first:last]]
    if len(found := within[~within.isin([y.name, *y.iloc[:first]])]):
        raise ValueError(
            f"Does {quote(found)} head another table? If so, save that in a file of its own. "
            f"If it is just a note, pass gaps={found.iloc[0]!r}."
        )


def _question_labels(summaries: dict[int, str]) -> None:
    if summaries:
        (row, label), *others = summaries.items()
        raise ValueError(
            f"Is row {row}, which says {label!r}, a summary of the others? To leave it out"
            f"{', and those like it' * bool(others)}, pass "
            f"gaps={list(summaries.values()) if others else label!r}, or list that with your "
            "other gaps. If it is data, rename it."
        )


def _sum_of(cells: pd.Series, decimal: str | None) -> float:
    with suppress(ValueError):  # they are not numbers, so a spreadsheet would not add them
        return float(numerals.read_numbers(cells, decimal, None)[0].sum())
    return 0.0


def _question_sum(last: list[pd.Series], values: Array, left_out: list[float]) -> None:
    """Ask if the last row adds up the others, with or without those that have a gap."""
    above, row = values[:-1].sum(axis=0), values[-1]
    adds_up = any(np.allclose(total, row, 1e-9, 0) for total in (above, above + left_out))
    if len(values) > 4 and adds_up and row[-1]:
        # `gaps` leaves out every row that holds its value, so offer only one that no other does.
        own = [c.iloc[0] for c, v in zip(last, row, strict=True) if v not in values[:-1]]
        remedy = f"pass gaps={own[-1]!r}" if own else "delete it"
        raise ValueError(
            f"Is {quote(last[-1])} a total? Its row is the sum of the rows above. "
            f"To leave it out, {remedy}. To keep it, pass gaps=[]."
        )


def _in_order(values: Array) -> tuple[Array, int]:
    """Return the rows in order of the first input, and the number that repeat another."""
    repeats = 0
    if len(np.unique(values[:, 0])) < len(values):
        values = values[np.lexsort(values.T[::-1])]
        repeats = int((values[1:] == values[:-1]).all(axis=1).sum())
        # Rows with equal x get a fixed shuffle. Left in the file's order, or sorted by y,
        # neighbours could look correlated, and results would depend on how the file was sorted.
        values = np.random.default_rng(0).permutation(values)
    return values[np.argsort(values[:, 0], kind="stable")], repeats


def _extent(values: Array, dated: bool) -> str:
    """Return "low to high", with enough digits to tell the two apart."""
    low, high = values.min(), values.max()
    if dated:
        ends = (str(as_date(end).item()).removesuffix(" 00:00:00") for end in (low, high))
        return "{} to {}, in decimal years".format(*ends)
    digits = max(7, 3 + int(np.log10(max(-low, high) / (high - low)))) if low < high else 7
    return f"{low:.{digits}g} to {high:.{digits}g}"
