"""Dates as people write them."""

import re
from functools import partial

import numpy as np
import pandas as pd

from mlai_lite.datasets.cells import MONTH, quote, require, sample, where

_CLOCK = re.compile(
    r"(?<!\d)(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?(?: ?(?:z|utc|gmt|[-+]\d\d:?\d\d))?)$", re.I
)
_WEEKDAY_OR_SUFFIX = r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th|t$|m(?=\d))"
_ORDERS = [
    *["%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%y %m %d", "%Y %m", "%m %Y"],
    *["%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y", "%Y %b", "%b %Y", "%b %y", "%Y"],
]
_YEAR, _MONTH = r"(1[89]|20)\d\d", r"(0[1-9]|1[0-2])"
_DAY = rf"{_YEAR}{_MONTH}(0[1-9]|[12]\d|3[01])"
# Numbers that may be dates: their shape, their format, and whether that is beyond doubt.
_NUMERIC = [
    (_DAY, "%Y%m%d", True),
    (rf"{_DAY}[0-2]\d", "%Y%m%d%H", False),
    (rf"{_DAY}[0-2]\d[0-5]\d", "%Y%m%d%H%M", True),
    (rf"{_DAY}[0-2]\d[0-5]\d[0-5]\d", "%Y%m%d%H%M%S", True),
    (rf"{_YEAR}{_MONTH}", "%Y%m", False),
    (rf"{_MONTH}\.{_YEAR}", "%m.%Y", True),
    (rf"(0?[1-9]|1[0-2])\.{_YEAR}", "%m.%Y", False),
    (rf"{_YEAR}\.({_MONTH}|1)", "%Y.%m", False),
]


def format_of_numbers(cells: pd.Series) -> tuple[str | None, bool]:
    """Return the format in which a column of numbers could be dates, and whether it surely is."""
    text = cells.to_numpy()
    for shape, format, sure in _NUMERIC:
        if all(map(re.compile(shape).fullmatch, text)):
            return format, sure
    # Spreadsheets count days from 1900, and these are the years 1954 to 2064.
    if all(map(re.compile(r"[2-5]\d{4}(\.\d+)?").fullmatch, text)):
        steps = np.diff(np.unique(text.astype(float)))
        daily_to_monthly = len(steps) > 1 and np.median(steps) in (1, 7, 30, 30.5, 31)
        if daily_to_monthly or re.search("dat[eu]|day|time|week|month", str(cells.name), re.I):
            return "excel", False
    return None, False


def read_dates(cells: pd.Series, format: str | None) -> pd.Series:
    """Return the one reading, in UTC, that fits every cell, or say why there is none."""
    if format == "excel":
        days = pd.to_numeric(cells, errors="coerce")
        require(cells, days.notna(), "a spreadsheet's count of days")
        return pd.to_datetime(days, unit="D", origin="1899-12-30", utc=True).dt.round("s")
    if format == "%Y.%m" and cells.str.contains(r"\.0").any():
        cells = cells.str.ljust(7, "0")  # 2020.1 is October
    if format or sample(cells).str.match(r"\d{4}-\d\d-").all():
        times = _parse(cells, format or "ISO8601")
        if times.notna().all():
            return _with_century(times, cells, format or "")

    # Otherwise read days and times of day apart. Each has few distinct values, so this is quick.
    days = cells.map(partial(_CLOCK.sub, ""))
    clocks = pd.Series(map(str.removeprefix, cells.to_numpy(), days.to_numpy()), cells.index)
    if not any(days):
        example = "%H:%M:%S" if cells.iloc[0].count(":") > 1 else "%H:%M"
        raise ValueError(
            f"{quote(cells)} is a time with no date. Put the date in the same cell, or pass "
            f"format={example!r} to `read` for an input in hours."
        )
    since_midnight = _parse("2000-01-01 " + clocks, "mixed") - pd.Timestamp("2000", tz="UTC")
    since_midnight[clocks.isin(["24:00", "24:00:00"])] = pd.Timedelta(days=1)
    require(cells, since_midnight.notna(), "a time of day")
    return _read_days(days, cells, format) + since_midnight


def _read_days(days: pd.Series, cells: pd.Series, format: str | None) -> pd.Series:
    fields = days.map({day: _fields(day) for day in days.unique()})
    if format:
        orders = [" ".join(re.findall("%[a-zA-Z]", re.split("%[HI]", format)[0]))]
    else:
        orders = [order for order in _ORDERS if _parse(sample(fields), order).count()] or ["%Y"]
    readings = {order: _parse(fields, order.replace("%B", "%b")) for order in orders}
    most = max(reading.count() for reading in readings.values())
    (order, first), *rivals = (each for each in readings.items() if each[1].count() == most)
    remedy = "Correct it, give a format in the notation of `datetime.strptime`"
    remedy += " (a date before 1678 needs pandas 3)" if pd.__version__ < "3" else ""
    require(cells, first.notna(), f"a date in format={format!r}" if format else "a date", remedy)

    mark = re.findall(r"[-/. ]|$", cells.iloc[0])[0] or " "
    for other, second in rivals:
        # Few put a short year first, so that is a rival only if it leaves the dates in order.
        in_order = second.is_monotonic_increasing or second.is_monotonic_decreasing
        if (differ := (first != second).to_numpy()).any() and (other != "%y %m %d" or in_order):
            raise ValueError(
                f"Is {quote(cells[differ])} {first[differ].iloc[0]:%d %B %Y} or "
                f"{second[differ].iloc[0]:%d %B %Y}? Pass format={order.replace(' ', mark)!r} "
                f"for the first, or format={other.replace(' ', mark)!r} for the second."
            )
    if order == "%b %y" and not format and where(fields, lambda f: 1 <= int(f[-2:]) <= 31).all():
        raise ValueError(
            f"Does {quote(cells)} end in a year or a day? Pass format='%b{mark}%y' for a year, "
            f"or format='%b{mark}%d' for a day."
        )
    return _with_century(first, cells, order)


def _fields(day: str) -> str:
    """Return a date as bare fields: "Fri, 3rd March 2021" gives "3 mar 2021"."""
    day = re.sub(MONTH, r" \1 ", re.sub(_WEEKDAY_OR_SUFFIX, " ", day.lower()))
    day = re.sub("q([1-4])", lambda q: f" {['jan', 'apr', 'jul', 'oct'][int(q[1]) - 1]} ", day)
    return " ".join(re.findall(r"[^\W_]+", day))


def _parse(cells: pd.Series, format: str) -> pd.Series:
    codes, distinct = pd.factorize(cells)
    times = pd.to_datetime(distinct, format=format, errors="coerce", utc=True)
    times = times.where(~distinct.isin(["now", "today"]))  # which pandas reads in any format
    return pd.Series(times[codes], cells.index)


def _with_century(times: pd.Series, cells: pd.Series, format: str) -> pd.Series:
    """Put years of two digits between 1940 and 2039."""
    if "%y" in format:
        times = times.where(times.dt.year < 2040, times - pd.DateOffset(years=100))
        if times.max().year - times.min().year > 90:
            last = quote(cells.iloc[times.argmax() :])
            raise ValueError(f"Which century is {last} in? Write the years in full.")
    return times
