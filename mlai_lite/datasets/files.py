"""From a text file or a workbook to the cells of the columns that are wanted."""

import io
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from mlai_lite.datasets.cells import is_value, list_rows, where
from mlai_lite.datasets.columns import Extract
from mlai_lite.datasets.layout import SEPARATORS, Column, Layout, find, split
from mlai_lite.datasets.numerals import decimal_marks

MOST_TEXT_MB, MOST_WORKBOOK_MB = 200, 10
HEAD = 500  # lines, in which the table must begin
# A spreadsheet's errors, such as #N/A and #DIV/0!, are no comments.
_COMMENT = re.compile(r"^ *#(?!N/A|[A-Z/0]+[!?]).*", re.MULTILINE)
# A cell between spaces is words with single spaces, or a word, or a date with its time.
_ALIGNED = [
    re.compile(form) for form in (r"\S+(?: \S+)*", r'"[^"\n]*"|\S+', r"\S+(?: \d\d?:\d\d\S*)?")
]
FOOT = 8  # lines, in which a row may be a summary of the table
_SUMMARY = re.compile(
    r"((grand|sub) ?)?(total(s|e)?|sum(me|a)?|somme|gesamt|count|mean|average|avg|median?|moyenne"
    r"|mittelwert|durchschnitt|promedio|(min|max)(imum)?|sd|std|std?\.? ?dev"
    r"|standard deviation)[.:]?",
    re.I,
)


def extract(path: Path, columns: Sequence[Column], sheet: str | None) -> Extract:
    """Return the wanted columns of a file."""
    texts = _texts(path, sheet)
    heads = {name: text.split("\n", HEAD)[:HEAD] for name, text in texts.items()}
    found = {name: at for name, head in heads.items() if (at := find(head, columns))}
    if len(found) > 1:
        raise ValueError(f"The sheets {list(found)} all have those columns. Pass one as sheet=.")
    if not found:
        raise ValueError(_not_found(path, columns, [line for h in heads.values() for line in h]))
    ((name, at),) = found.items()
    return _cut("".join(texts[name].split("\n", at.start)[at.start :]).rstrip("\n"), at)


def _texts(path: Path, sheet: str | None) -> dict[str, str]:
    """Return the text of a file, or of each sheet of a workbook."""
    if not path.is_file():
        raise FileNotFoundError(
            f"There is no file {path.name!r} in {path.absolute().parent}. "
            "Check the name, with its ending, or move the file there."
        )
    workbook = path.suffix.lower() in (".xlsx", ".xlsm")
    size, most = path.stat().st_size / 1e6, MOST_WORKBOOK_MB if workbook else MOST_TEXT_MB
    if size > most:
        remedy = "Save it as CSV" if workbook else "Save only the rows and columns that you need"
        raise ValueError(f"{path.name} is {size:,.0f} MB, and the limit is {most} MB. {remedy}.")
    if not workbook:
        return {"": path.read_text(encoding="utf-8-sig", errors="replace")}
    if not zipfile.is_zipfile(path):
        raise ValueError(f"{path.name} is not an Excel workbook. Save it again, as .xlsx or CSV.")
    with pd.ExcelFile(path, engine="openpyxl") as book:
        if sheet not in (None, *book.sheet_names):
            raise ValueError(f"{path.name} has no sheet {sheet!r}. Name one of {book.sheet_names}.")
        sheets = pd.read_excel(book, sheet and [sheet], header=None, dtype=object)
    for name, table in sheets.items():
        flat = table.map(lambda cell: " ".join(str(cell).split()), "ignore")
        sheets[name] = flat.to_csv(header=False, index=False, lineterminator="\n")
    return dict(sheets)


def _not_found(path: Path, columns: Sequence[Column], lines: list[str]) -> str:
    if not "".join(lines).strip():
        return f"{path.name} is empty. Save or export it again."
    rows = [split(line, separator) for separator in SEPARATORS[:-1] for line in lines[:100]]
    words = ([cell for cell in row if cell] for row in rows if not any(map(is_value, row)))
    headings = max(words, key=len, default=[])
    if "\0" in lines[0] or "\ufffd" in "".join(headings):
        return f"{path.name} is not UTF-8 text. Save it again, as 'CSV UTF-8' or .xlsx."
    seen = f"Its headings seem to be {headings[:30]}." if headings else f"It begins {lines[0]!r}."
    return (
        f"{path.name} has no table with the columns {list(columns)} in its first {HEAD} lines. "
        f"{seen[:600]} Give each column's heading, or its position counting from 0."
    )


def _cut(body: str, at: Layout) -> Extract:
    """Return the wanted columns of the text below the headings."""
    separator, width = at.separator, len(at.headings)
    notes = [f"The table begins at row {at.start + 1}."] if at.start > 1 else []
    bare, comments = _COMMENT.subn("", body) if "#" in body else (body, 0)
    if comments and bare.strip():  # if every row begins with #, that is part of a label
        body = bare.rstrip("\n")
        notes.append(f"Left out {comments:,} comment line(s).")
    if not separator.strip(" "):
        body, separator = _aligned_to_tabs(body.split("\n"), width, at.start), "\t"
    try:
        table = pd.read_csv(
            # One spare column catches a row with too many cells, which would shift the others.
            io.StringIO(f"{separator.join(map(str, range(width + 1)))}\n{body}"),
            sep=separator,
            usecols=[*{*at.positions, width}],
            index_col=False,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        raise ValueError(f'A " is opened and never closed. Remove it. ({error})') from None
    table.index += at.start + 1
    if body and (joined := body.count("\n") + 1 - len(table)):
        notes.append(f"{joined:,} line(s) lie within quotes, and so belong to the row above.")
    if len(long := table.index[where(table[str(width)], str.strip)]):
        raise ValueError(
            f"The table has {width} columns, but there are more cells in {list_rows(long)}. "
            f"Give every column a heading, and put any cell that holds {separator!r} in quotes."
        )
    last = zip(table.index[::-1], body.rsplit("\n", FOOT)[-FOOT:][::-1], strict=False)
    labels = [(row, cell) for row, line in last for cell in split(line, separator)]
    totals = {row: c for row, c in labels[::-1] if _SUMMARY.fullmatch(c) and body.count(c) == 1}
    stripped = {i: list(map(str.strip, table[str(i)].to_numpy())) for i in at.positions}
    columns = [pd.Series(stripped[i], table.index, object, at.headings[i]) for i in at.positions]
    return Extract(columns, _usual_mark(body, separator, columns), totals, notes)


def _usual_mark(body: str, separator: str, columns: list[pd.Series]) -> str | None:
    """Return the decimal mark that the first rows show, for a column that could have either."""
    lines = body[:100_000].split("\n")[:HEAD]
    marks = set(decimal_marks(cell for line in lines for cell in split(line, separator)))
    if len(marks) == 1:
        return marks.pop()
    # Semicolons suggest that 1.200 is 1200, and so does a 950 beside it, with no ".000".
    shapes = [{("." in c, "," in c) for c in each[:HEAD] if c[-1:].isdigit()} for each in columns]
    even = all(each in ({(True, False)}, {(False, False)}) for each in shapes)
    return "." if separator == "," or (separator != ";" and even) else None


def _aligned_to_tabs(lines: list[str], width: int, start: int) -> str:
    """Separate by tabs the columns that spaces align."""
    cell = max(_ALIGNED, key=lambda form: sum(len(form.findall(x)) == width for x in lines[:HEAD]))
    # Words that do not fill a row cannot be told to belong to any one column, so they are dropped.
    rows = ["\t".join(row) if len(row) == width else "" for row in map(cell.findall, lines)]

    def has_value(n: int) -> bool:
        return any(map(is_value, split(lines[n], " ")[:1] + cell.findall(lines[n])))

    if ragged := [n for n, row in enumerate(rows) if not row and has_value(n)]:
        # A cell is blank, and only its place on the line tells which. \a holds a cell together.
        full = list(filter(has_value, range(len(lines))))
        text = cell.sub(lambda each: each[0].replace(" ", "\a"), "\n".join(lines[n] for n in full))
        table = pd.read_fwf(
            io.StringIO(text), header=None, dtype=object, na_filter=False, infer_nrows=len(full)
        )
        if table.shape != (len(full), width):
            raise ValueError(
                f"The table has {width} columns, but row {start + ragged[0] + 1} has not: "
                f"{lines[ragged[0]][:100]!r}. Mark each gap with -, and put two spaces between "
                "columns whose cells or headings hold spaces."
            )
        for number, row in zip(full, table.to_numpy().tolist(), strict=True):
            rows[number] = "\t".join(row).replace("\a", " ")
    return "\n".join(rows)
