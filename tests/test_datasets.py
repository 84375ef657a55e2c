import datetime as dt
import io
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from mlai_lite import datasets


def test_marathon_pace_is_time_over_distance():
    data = datasets.olympic_marathon_men()
    assert data["X"].shape == data["Y"].shape == (30, 1)
    pace = dict(zip(data["X"].ravel(), data["Y"].ravel(), strict=True))
    assert list(pace) == [year for year in range(1896, 2025, 4) if year not in (1916, 1940, 1944)]
    assert pace[1904] * 40 == pytest.approx(pd.Timedelta("3:28:53").seconds / 60)
    assert pace[2024] * 42.195 == pytest.approx(pd.Timedelta("2:06:26").seconds / 60)
    assert data["Y"].mean() == pytest.approx(3.45432284545, abs=1e-9)


def test_mauna_loa():
    data = datasets.mauna_loa()
    assert data["X"].shape == data["Y"].shape == (521, 1)
    assert_allclose(data["X"][[0, -1], 0], [1958 + 2 / 12, 2001 + 11 / 12], rtol=1e-15)
    assert data["Y"].mean() == pytest.approx(339.8226646833014, abs=1e-9)
    assert "Keeling" in data["citation"]


def test_changing_the_data_does_not_change_the_next_copy():
    datasets.mauna_loa()["Y"][:] = 0
    assert datasets.mauna_loa()["Y"].min() > 300


def test_branin_has_its_known_minima_mean_and_tail():
    minima = [[-np.pi, 12.275], [np.pi, 2.275], [3 * np.pi, 2.475]]
    assert_allclose(datasets.branin(minima), np.full((3, 1), 0.397887), atol=1e-6)
    assert_allclose(datasets.branin(minima[0]), [[0.397887]], atol=1e-6)
    middles = 15 * (np.arange(1000) + 0.5) / 1000
    f = datasets.branin(np.stack(np.meshgrid(middles - 5, middles), axis=-1).reshape(-1, 2))
    assert f.mean() == pytest.approx(54.3072, abs=1e-3)
    assert np.mean(f > 200) == pytest.approx(0.012263, abs=1e-5)
    with pytest.raises(ValueError, match=r"shape \(2, 3\)"):
        datasets.branin(np.transpose(minima))


DAYS = [dt.date(2020, 5, 1), dt.date(2021, 12, 25)]
YEARS = [2020 + 121 / 366, 2021 + 358 / 365]


@pytest.mark.parametrize(
    "dates",
    [
        DAYS,
        np.array(DAYS, dtype="datetime64[D]"),
        pd.to_datetime(DAYS),
        pd.Series(pd.to_datetime(DAYS, utc=True), index=[7, 7]),
        pd.PeriodIndex(DAYS, freq="D"),
        ["2020-05-01", " 2021-12-25 "],
        ["2020/05/01", "2021/12/25"],
        ["2020-05-01T02:00+02:00", "2021-12-25T00:00Z"],
        ["01/05/2020", "25/12/2021"],
        ["5/1/2020", "12/25/2021"],
        ["01.05.2020", "25.12.2021"],
        ["1 May 2020", "25 December 2021"],
        ["May 1, 2020", "Dec 25, 2021"],
    ],
)
def test_decimal_year_reads_dates_however_they_come(dates):
    assert_allclose(datasets.decimal_year(dates), YEARS, rtol=1e-14)


def test_decimal_year_keeps_shape_time_of_day_and_gaps():
    assert datasets.decimal_year("2021-07-02 12:00") == 2021.5
    assert datasets.decimal_year([["2020"], ["2021-01"]]).tolist() == [[2020], [2021]]
    assert_allclose(datasets.decimal_year(["2020-01-01", None, " "]), [2020, np.nan, np.nan])
    assert datasets.decimal_year([1990, 1990.5]).tolist() == [1990, 1990.5]
    assert datasets.decimal_year(["1990.5"]) == 1990.5
    assert datasets.decimal_year(["1500-01-01"]) == 1500


@pytest.mark.parametrize(
    ("dates", "format"),
    [
        (["01/05/20", "25/12/21"], "%d/%m/%y"),
        ([20200501, 20211225], "%Y%m%d"),
        ([20200501.0, 20211225.0], "%Y%m%d"),
    ],
)
def test_decimal_year_follows_a_format(dates, format):
    assert_allclose(datasets.decimal_year(dates, format=format), YEARS, rtol=1e-14)


@pytest.mark.parametrize(
    ("dates", "words"),
    [
        (["01/01/2024", "01/02/2024"], "'01/02/2024' in column 'when' could be .*format="),
        (["01/02/03", "04/05/06"], "'01/02/03' in column 'when' cannot be read .*format="),
        (["13/01/2024", "01/13/2024"], "not a date written like"),
        (["2024-01-31", "2024-02-30"], "'2024-02-30' in column 'when' is not a date"),
        (["2024-01-31", "Total"], "'Total' in column 'when'"),
        (["2024-01-31", "today"], "'today' in column 'when'"),
        (["12:30", "13:30"], "'12:30' in column 'when'"),
        ([45000, 45001], "45000 in column 'when' is a number"),
    ],
)
def test_decimal_year_never_guesses(dates, words):
    with pytest.raises(ValueError, match=words):
        datasets.decimal_year(pd.Series(dates, name="when"))


@pytest.fixture
def pods_cache(tmp_path, monkeypatch):
    """The real pods, with an empty cache and a network that is down."""
    from urllib.error import URLError

    def no_network(*args, **kwargs):
        raise URLError("Network is unreachable")

    pods = datasets.catalogue._import_pods()
    monkeypatch.setattr(pods.access, "DATAPATH", str(tmp_path))
    monkeypatch.setattr("urllib.request.urlopen", no_network)
    monkeypatch.setattr(pods.datasets, "urlopen", no_network)


def test_from_pods_reads_its_cache_and_leaves_logging_alone(tmp_path):
    folder = tmp_path / "ods_data_cache" / "olympic_marathon_men"
    folder.mkdir(parents=True)
    (folder / "olympicMarathonTimes.csv").write_text("1896,4.5\n1900,4.25\n")
    script = """
import logging, sys, urllib.request
urllib.request.urlopen = None
from mlai_lite import datasets
assert not {"pods", "pandas"} & set(sys.modules)
data = datasets.from_pods("olympic_marathon_men")
print(data["X"].tolist(), data["Y"].tolist(), logging.root.handlers, logging.root.level)
"""
    environment = {**os.environ, "HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}
    output = subprocess.check_output(
        [sys.executable, "-c", script], env=environment, text=True, stdin=subprocess.DEVNULL
    )
    assert output.strip() == "[[1896.0], [1900.0]] [[4.5], [4.25]] [] 30"


def no_keyboard():
    raise EOFError


@pytest.mark.usefixtures("pods_cache")
@pytest.mark.parametrize(
    ("reply", "error", "words"),
    [
        (lambda: "yes", ConnectionError, "Check your network"),
        (lambda: "no", PermissionError, "the answer was not yes"),
        (no_keyboard, RuntimeError, "no way to ask"),
    ],
)
def test_from_pods_says_why_it_could_not_download(reply, error, words, monkeypatch):
    monkeypatch.setattr("builtins.input", reply)
    with pytest.raises(error, match=words):
        datasets.from_pods("olympic_marathon_men")


def test_from_pods_suggests_a_name():
    with pytest.raises(ValueError, match="nearest are: olympic_marathon_men"):
        datasets.from_pods("olympic_marathon")


def load(text, x="t", y="v", format=None, **options):
    table = pd.read_csv(io.StringIO(text), index_col=False, **options)
    data = datasets.from_table(table, x, y, format)
    return np.hstack([data["X"], data["Y"]]).tolist()


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("t,v\n2021,2\n2020,1.5\n", {}),
        ("T , V\n 2020 , 1.5 ,\n2021,2,\n", {}),
        ("t,v\n2020-01-01,1.5\n2021-01-01,2\n", {}),
        ("t,v\n20200101,1.5\n20210101,2\n,3\n", {"format": "%Y%m%d"}),
        (
            "A title\nt;v\n01.01.2020;1,5\n01.01.2021;2\n",
            {"sep": ";", "decimal": ",", "skiprows": 1},
        ),
    ],
)
def test_from_table_gives_the_same_arrays_for_the_same_data(text, options):
    assert load(text, **options) == [[2020, 1.5], [2021, 2]]


def test_from_table_accounts_for_every_row(capsys):
    assert load("t,v,w\n1,5,\n2,,0\n ,7,0\n4,n/a,0\n1,5,\n") == [[1, 5], [1, 5]]
    report = capsys.readouterr().out
    assert "Using 2 of 5 rows" in report and "Left out 3" in report and "row 1, 2, 3" in report
    assert "Kept 1 that repeat" in report


def test_from_table_leaves_no_order_among_equal_inputs():
    table = pd.DataFrame({"t": np.zeros(500), "v": np.arange(500)})
    y = datasets.from_table(table, "t", "v")["Y"][:, 0]
    assert abs(np.corrcoef(y[1:], y[:-1])[0, 1]) < 0.15
    assert np.array_equal(y, datasets.from_table(table[::-1], "t", "v")["Y"][:, 0])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("t;v\n1;2\n", r"no column 't'.*\['t;v'\].*sep="),
        ("t,v,v\n1,2,3\n", "More than one column is headed 'v'"),
        ("t,v\n", "no rows"),
        ("t,v\n1,\n,2\n", "None of the 2 rows"),
        ("t,v\n1,\n2,3\n3,high\n", r"column 'v'.*'high'.*row 2.*na_values"),
        ('t,v\n"1,5",1\n"2,5",2\n', r"column 't'.*'1,5'.*decimal="),
        ("t,v\n1,2020-01-01\n", r"column 'v'.*'2020-01-01'.*decimal_year"),
        ("t,v\n20240131,1\n20240201,2\n", "look like dates, such as 20240131"),
        ("t,v\n202412,1\n202501,2\n", "look like dates"),
        ("t,v\n01/02/2024,1\n01/03/2024,2\n", "'01/02/2024' in column 't' could be"),
        ("t,v\nred,1\nblue,2\n", "'red' in column 't'"),
    ],
)
def test_from_table_names_the_fault(text, words):
    with pytest.raises((ValueError, TypeError), match=words):
        load(text)
