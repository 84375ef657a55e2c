"""A file reads the same however it was saved, or the error asks a question that can be answered."""

import datetime as dt
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mlai_lite import datasets


@pytest.fixture
def read(tmp_path):
    def read(text, x="t", y="v", **options):
        path = tmp_path / "data.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return datasets.read(path, x, y, **options)

    return read


def rows(data):
    return np.hstack([data["X"], data["Y"]]).tolist()


def year(*fields):
    return 2000 + (dt.datetime(*fields) - dt.datetime(2000, 1, 1)) / dt.timedelta(days=365.25)


DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y", "%Y%m%d"]
DATES += ["%d %b %Y", "%Y-%m-%d %H:%M:%S", "%m/%d/%Y %I:%M %p"]
MARKS = [("", "."), (",", "."), ("", ","), (".", ","), ("\xa0", ","), ("'", ".")]


@settings(max_examples=200)
@given(
    days=st.lists(st.dates(dt.date(1960, 1, 1), dt.date(2020, 1, 1)), min_size=2, max_size=8),
    data=st.data(),
    separator=st.sampled_from([",", ";", "\t", "|", "aligned"]),
    spelling=st.sampled_from(DATES),
    marks=st.sampled_from(MARKS),
    gap=st.sampled_from(["", "-", "***", "NA", "#N/A", "?"]),
    above=st.sampled_from([[], ["River levels, 2021", ""], ["# Logger 7; v2", "# 15 min"]]),
    below=st.sampled_from([[], ["", "Source: the agency"], ["# end"]]),
    extras=st.sets(st.sampled_from(["units", "empty row", "no headings", "BOM", "reversed"])),
    newline=st.sampled_from(["\n", "\r\n"]),
)
def test_a_table_reads_back_however_it_is_written(
    tmp_path_factory, days, data, separator, spelling, marks, gap, above, below, extras, newline
):
    days = sorted({*days, dt.date(2021, 12, 25)})  # which settles day against month
    cents = st.integers(-(10**8), 10**8)
    values = [data.draw(cents) / 100 for _ in days]
    thousands = str.maketrans(dict(zip(",.", marks, strict=True)))
    table = [
        [f"{day:{spelling}}", "weir", f"{value:,.2f}".translate(thousands)]
        for day, value in zip(days, values, strict=True)
    ]
    table.insert(1, [f"{dt.date(1999, 9, 19):{spelling}}", "weir", gap])
    if "reversed" in extras:
        table.reverse()
    if "no headings" not in extras:
        units = [["day", "name", "m3/s"]] * ("units" in extras)
        table = [["Date", "site", "Mean flow"], *units, *table]
    if separator == "aligned":
        lines = [f"{a:<24}{b:<6}{c:>16}" for a, b, c in table]
    else:
        lines = [separator.join(f'"{c}"' if separator in c else c for c in row) for row in table]
    if "empty row" in extras:
        lines.insert(-1, "")
    path = tmp_path_factory.getbasetemp() / "round trip.txt"
    text = newline.join([*above, *lines, *below]) + newline
    path.write_bytes(text.encode("utf-8-sig" if "BOM" in extras else "utf-8"))

    found = datasets.read(
        path, *((0, 2) if "no headings" in extras else ("date", "mean flow")), gaps=[]
    )
    assert found["Y"][:, 0].tolist() == values
    assert_allclose(found["X"][:, 0], [year(*day.timetuple()[:3]) for day in days], rtol=1e-14)
    assert found["x_dates"] == [True]


@pytest.mark.parametrize(
    "text",
    [
        "t,v\n2,-3.5\n1,1200\n",
        " T , V ,\n1, 1200 ,\n2,−3.5,\n,,\n",
        "sep=;\nt;v\n1;1.200\n2;-3,5\n",
        "t;v\n1;1 200\n3;-\n2;-3,5\n",
        't,v\n1,"1,200"\n2,-3.5\n',
        "t,v\n1,£1200\n2,-£3.50\n",
        "# t v\n1.0e+00 1.2e+03\n2.0e+00 -3.5e+00\n",
        "# t, v\nt;v\n1;1200\n#1.5;7\n2;-3.5\n",
        "| t | v |\n|---|---|\n| 1 | 1200 |\n| 2 | -3.5 |\n",
        "t   u      v\n--- --- ----\n1       1200\n3   7\n2   8   -3.5\n",
        "t,v\n1,1200\nt,v\n2,-3.5\n",
        "id,t,v\n#1,1,1200\n#2,2,-3.5\n",
        "u,t,v\n#N/A,1,1200\n5,2,-3.5\n",
        'u,t,v\n"two\nlines",1,1200\n,2,-3.5',
        "site,t,v\nZürich,1,1200\nBern,2,-3.5\n".encode("cp1252"),
    ],
)
def test_the_same_rows_from_each_spelling(read, text):
    assert rows(read(text)) == [[1, 1200], [2, -3.5]]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("# Station 4\n# 2 columns\n  1   1200\n  2   -3.5\n", None),
        ("1,1200\n2,-3.5\n", None),
        ("1.0,  1200,  7\n2.0,  -3.5,  8\n", None),
        ("1 1200    7\n2 -3.5    8\n3 -    9\n", None),
        ("0,\n1,1200\n2,-3.5\n", None),
        ("1  1200\n2  -3,5\n", None),
        ("A title\n\nt;v\n1;1200\n2;-3,5\n", ["t", "v"]),
        ("# t v\n1 1200\n2 -3.5\n", ["t", "v"]),
        ("lat,lon\n47,122\n\nt,v,w\n1,1200,0\n2,-3.5,0\n", ["t", "v"]),
        ("Site,Bern,\nHeight,540,\nt,v,w\n1,1200,0\n2,-3.5,0\n", ["t", "v"]),
        ("t,v\ns,m\n1,1200\n2,-3.5\n", ["t (s)", "v (m)"]),
    ],
)
def test_columns_by_position(read, text, labels):
    data = read(text, 0, 1)
    assert rows(data) == [[1, 1200], [2, -3.5]]
    assert [*data["x_labels"], data["y_label"]] == (labels or ["column 0", "column 1"])


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("t;u;v\n1;0,5;1.200\n2;0,7;1.300\n", 1200),
        ("t;u;v\n1;0.5;1.200\n2;0.7;1.300\n", 1.2),
        ("t,v\n1,1.200\n2,1.300\n", 1.2),
        ("t\tv\n1\t1.200\n2\t1.300\n", 1.2),
        ('t,v\n1,"1,200"\n2,950\n', 1200),
    ],
)
def test_the_rest_of_the_file_settles_three_digits_after_a_mark(read, text, first):
    assert read(text)["Y"][0, 0] == first


@pytest.mark.parametrize(
    ("text", "cell", "answers"),
    [
        (
            "t,v\n01/02/2024,1\n",
            "'01/02/2024' in row 2",
            [[year(2024, 2, 1), 1], [year(2024, 1, 2), 1]],
        ),
        (
            "t,v\n1/2/24 09:30,1\n",
            "'1/2/24 09:30' in row 2",
            [[year(2024, 2, 1, 9, 30), 1], [year(2024, 1, 2, 9, 30), 1]],
        ),
        ("t,v\n45292,1\n45293,2\n45294,3\n", "'45292'", [[year(2024, 1, 1), 1], [45292, 1]]),
        ("t,v\n2020.1,1\n2021.01,2\n", "'2020.1'", [[year(2020, 10, 1), 1], [2020.1, 1]]),
        ("t,v\n1.2020,1\n2.2020,2\n", "'1.2020'", [[year(2020, 1, 1), 1], [1.202, 1]]),
        ("t,v\n202001,1\n202002,2\n", "'202001'", [[year(2020, 1, 1), 1], [202001, 1]]),
        ("t,v\n09:30,1\n10:00,2\n", "'09:30' in row 2", [[9.5, 1]]),
        ("t;v\n1;1.200\n2;1.300\n", "'1.200' in row 2", [[1, 1200], [1, 1.2]]),
        ("t\tv\n1\t1.200\n2\t950\n", "'1.200' in row 2", [[1, 1200], [1, 1.2]]),
        ("t\tv\n1\t1,200\n2\t1,300\n", "'1,200' in row 2", [[1, 1200], [1, 1.2]]),
        ("t,v\n1,-99.99\n2,350\n3,351\n", "'-99.99' in row 2 of 'v'", [[2, 350], [1, -99.99]]),
        ("t;v\n1;-99,0\n2;0\n3;800,5\n", "'-99,0' in row 2", [[2, 0], [1, -99]]),
        ("t,v\n1,9999\n2,3\n3,4\n", "'9999' in row 2", [[2, 3], [1, 9999]]),
        ("t,v\n1,3\n2,4\nTotal,7\n", "row 4, which says 'Total'", [[1, 3]]),
        ("u,t,v\na,3,3\nb,5,4\nMean,1,3.5\n", "row 4, which says 'Mean'", [[3, 3]]),
        ("t,v\n-1,3\n-2,4\n-3,5\n-4,6\n-10,18\n", "'18' in row 6", [[-4, 6], [-10, 18]]),
        ("t,v\n1,2\n\na,b\n5,6\n", "'b' in row 4 of 'v' head another", [[1, 2]]),
        ("t;v\n1;1.200 m2\n", "'1.200 m2' in row 2", [[1, 1200], [1, 1.2]]),
        ("t,v\n1,<0.5\n2,4\n3,5\n", "'<0.5' in row 2", [[2, 4]]),
    ],
)
def test_a_question_names_the_cell_and_each_answer_that_it_offers_works(read, text, cell, answers):
    with pytest.raises(ValueError, match=re.escape(cell)) as question:
        read(text)
    offers = re.findall(r"\w+=(?:'.*?'|\[.*?\]|\{.*?\})", str(question.value))
    first_rows = [rows(read(text, **eval(f"dict({offer})")))[0] for offer in offers]
    assert_allclose(first_rows, answers, rtol=1e-14)


@pytest.mark.parametrize(
    "foot",
    [
        ",115,24",  # 24 is also an input
        "f,26,\n,141,24",
        "f,,10\n,115,34",
        "Summe,0,24",
        "Average,23,4.8\nSD,1.6,1.9",
        "Min,21,2\nMax,25,7\nMedian,23,5\nCount,5,5\nMean,23,4.8\nStd. dev.,1.6,1.9",
    ],
)
def test_the_advice_about_a_summary_leaves_just_the_data(read, foot):
    text = f"run,t,v\na,21,2\nb,22,5\nc,23,4\nd,24,7\ne,25,6\n{foot}\n"
    with pytest.raises(ValueError, match=r"a total|a summary") as question:
        read(text)
    gaps = eval(re.search(r"gaps=('.*?'|\[.+?\])", str(question.value))[1])
    assert rows(read(text, gaps=gaps)) == [[21, 2], [22, 5], [23, 4], [24, 7], [25, 6]]


def test_a_row_with_a_gap_can_settle_the_order_of_dates(read):
    assert rows(read("t,v\n01/02/2024,1\n13/02/2024,\n")) == [[year(2024, 2, 1), 1]]


def test_aligned_headings_may_hold_spaces(read):
    table = pd.DataFrame({"day of trial": [1, 2], "site": ["a b", "c"], "dry mass": ["1.5", "2"]})
    assert rows(read(table.to_string(index=False), "day of trial", "dry mass")) == [
        [1, 1.5],
        [2, 2],
    ]


@pytest.mark.parametrize("separator", ["   ", "\t", ","])
@pytest.mark.parametrize("gap", ["-", ""])
def test_the_words_of_a_date_are_not_taken_for_columns(read, separator, gap):
    text = f"01 May 2020,weir,5\n02 May 2020,weir,{gap}\n\n03 May 2020,weir,{gap}\n"
    text = text.replace(",", separator)
    assert rows(read(text, 0, 2)) == [[year(2020, 5, 1), 5]]


def test_a_blank_cell_does_not_let_a_time_take_its_place(read):
    text = "t                  u   v\n2024-01-01 10:00   5\n2024-01-02 10:00   6   7\n"
    assert rows(read(text + "2024-01-03 10:00   8   9\n"))[0] == [year(2024, 1, 2, 10), 7]


def test_units_that_do_not_fill_an_aligned_row_label_nothing(read):
    data = read("t   u   v\n    kg  kg\n1   2   3\n")
    assert (data["x_labels"], rows(data)) == (["t"], [[1, 3]])


def test_listing_one_code_does_not_hide_another(read):
    with pytest.raises(ValueError, match="'9999'"):
        read("t,v\n1,-99\n2,350\n3,351\n4,9999\n", gaps=-99)


def test_settling_a_columns_codes_does_not_let_in_a_summary(read):
    text = "u,t,v\na,3,3\nb,5,4\nMean,4,3.5\n"
    with pytest.raises(ValueError, match="says 'Mean'"):
        read(text, gaps={"v": []})
    assert len(rows(read(text, gaps={"v": ["Mean"]}))) == 2
    assert len(rows(read(text, gaps=[]))) == 3


def test_a_code_among_its_neighbours_is_a_measurement(read):
    assert len(rows(read("t,v\n-1,99\n0,60\n1,90\n2,-99\n3,-80\n"))) == 5


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "is empty"),
        ("t,v\n", "no rows"),
        ("A title\ntime;value\n1;2\n", r"seem to be \['time', 'value'\]"),
        ("t,v\n1,2\n".encode("utf-16"), "not UTF-8"),
        ("t,v,v\n1,2,3\n", r"position instead: \[1, 2\]"),
        ("t,v\n1,2\n2,1,200\n", "more cells in row 3"),
        ('t,v\n1,2\n"2,3\n', "never closed"),
        ("t v\n1 2\n3 4 5\n", "row 3 has not"),
        ("t;v\n1;1,5\n2;2,5\n3;3.5\n", "'3.5' in row 4 of 'v' is not a number"),
        ("t,v\n1,5 kg\n2,6 kg\n3,700 g\n", "'700 g' in row 4"),
        ('"t" "v"\n"1" 3 4\n"2" 5 6\n', "row 2 has not"),
        ("t,v\n1 Jan,5\n2 Jan,6\n", "not a date"),
        ("t,v\n1,0\n2,0\n3,-999\n", "code for a gap"),
        ("t,v\n1,(5)\n2,6\n", "negative"),
        ("t,v\n1,5-\n2,6\n", "negative"),
        ("t,v\n1,1.0D+02\n2,2.0D+02\n", "not a number"),
        ("t,v\n1,inf\n2,6\n", "not a finite number"),
    ],
)
def test_a_fault_is_named(read, text, words):
    with pytest.raises(ValueError, match=words):
        read(text)


def test_every_row_is_accounted_for(read, capsys):
    data = read("Title\nt,v\ns,kg\n1,5\n2,***\n\n# checked\n1,5\n3,-9\nSource: us\n", gaps=-9)
    assert rows(data) == [[1, 5], [1, 5]]
    assert capsys.readouterr().out.splitlines() == [
        "Using 2 of 8 rows.",
        "The table begins at row 3.",
        "Left out 1 comment line(s).",
        "Left out 2 rows (3, 10), with words and no values: ['s', 'kg'].",
        "Left out 2 rows (5, 9), with a gap.",
        "Left out 2 rows (6, 7), with nothing in these columns.",
        "Kept 1 that repeat an earlier row in these columns.",
        "x is 't (s)', from 1 to 1.",
        "y is 'v (kg)', from 5 to 5.",
    ]


def test_several_inputs_keep_their_order_labels_and_own_arguments(read):
    text = "v,wind,day\n7%,0,02/01/2024\n0%,3,01/01/2024\n5%,2,03/01/2024\n"
    data = read(text, ["day", 1], "v", format="%d/%m/%Y", gaps={"wind": 0})
    assert rows(data) == [[year(2024, 1, 1), 3, 0], [year(2024, 1, 3), 2, 5]]
    assert (data["x_labels"], data["y_label"]) == (["day", "wind"], "v (%)")
    assert data["x_dates"] == [True, False]
    with pytest.raises(ValueError, match="which input"):
        read("t,u,v\n240131,1,2\n", ["t", "u"], format="%y%m%d")


def test_a_workbook_reads_as_its_csv_does(tmp_path):
    table = pd.DataFrame({"t": pd.date_range("2024-01-01", periods=3), "v": [1.234, "-", 1e-7]})
    path = tmp_path / "book.XLSX"
    with pd.ExcelWriter(path, engine="openpyxl") as book:
        pd.DataFrame(["About this survey"]).to_excel(book, sheet_name="Notes", index=False)
        table.to_excel(book, sheet_name="North", startrow=3, startcol=1, index=False)
    expected = [[year(2024, 1, 1), 1.234], [year(2024, 1, 3), 1e-7]]
    assert rows(datasets.read(path, "t", "v")) == expected

    with pd.ExcelWriter(path, engine="openpyxl", mode="a") as book:
        table[:1].to_excel(book, sheet_name="South", index=False)
    with pytest.raises(ValueError, match=r"\['North', 'South'\].*sheet="):
        datasets.read(path, "t", "v")
    assert rows(datasets.read(path, "t", "v", sheet="South")) == expected[:1]
    for slip in ("Suoth", 0, ""):
        with pytest.raises(ValueError, match=r"no sheet.*\['Notes', 'North', 'South'\]"):
            datasets.read(path, "t", "v", sheet=slip)


def test_a_missing_or_huge_file_is_refused_unread(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"no file 'big\.csv'"):
        datasets.read(tmp_path / "big.csv", 0, 1)
    with open(tmp_path / "big.csv", "wb") as file:
        file.truncate(201_000_000)
    with pytest.raises(ValueError, match="201 MB, and the limit is 200 MB"):
        datasets.read(tmp_path / "big.csv", 0, 1)
