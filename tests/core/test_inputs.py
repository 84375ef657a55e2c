"""Ordinary input gives the clean result; bad input is told the argument, cause and remedy."""

import copy
import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from examples import LINE, MODELS, PACE, TEST_YEARS, YEARS, assert_close

import mlai_lite as mlai

FORMS = {
    "list": lambda a: a.tolist(),
    "nested": lambda a: a[:, None].tolist(),
    "int16": lambda a: a.astype(np.int16),
    "uint64": lambda a: a.astype(np.uint64),
    "float16": lambda a: a.astype(np.float16),
    "longdouble": lambda a: a.astype(np.longdouble),
    "big-endian": lambda a: a.astype(">f4"),
    "Decimal": lambda a: [Decimal(value) for value in a],
    "unmasked": np.ma.array,
    "Series": lambda a: pd.Series(a, index=np.arange(len(a))[::-1]),
    "nullable": lambda a: pd.DataFrame({"a": a}, dtype="Int64"),
    "Index": pd.Index,
}


@pytest.mark.parametrize("name", MODELS)
def test_every_form_gives_the_clean_result(name):
    y = np.round(100 * PACE)
    clean = MODELS[name](YEARS[:, None], y[:, None]).predict(TEST_YEARS[:, None])[0]
    for form in FORMS.values():
        result = MODELS[name](form(YEARS), form(y)).predict(form(TEST_YEARS))[0]
        np.testing.assert_array_equal(result, clean)


DAYS = pd.date_range("2020-01-01", periods=3)
BAD = [
    ([1, np.nan, 3], r"NaN\) at row 1\. Drop"),
    ([1, None, 3], r"missing value \(None\) at row 1"),
    (pd.Series([1, None, 3], dtype="Int64", name="age"), r"column 'age'.*missing.*dropna"),
    ([1, 2, -np.inf], r"infinite.*row 2"),
    ([1, 2, 1e200], "larger units"),
    ([1, 2, 10**400], "larger units"),
    (np.ma.array([1, 2, 3], mask=[0, 1, 0]), "masked"),
    ([1, 2j, 3], r"complex.*\.real"),
    (["1", "2", "3"], r"text \('1'\).*to_numeric"),
    ([1, 2, "three"], r"text \('three'\) at row 2"),
    (pd.DataFrame({"cost": ["1.5", "n/k", "2"]}), r"column 'cost'.*'n/k'"),
    (pd.Series(DAYS, name="day"), r"column 'day'.*2020-01-01.*decimal_year"),
    (DAYS.tz_localize("UTC"), "decimal_year"),
    (DAYS.to_period("D"), "decimal_year"),
    ([datetime.date(2020, 1, day) for day in (1, 2, 3)], "decimal_year"),
    (DAYS - DAYS[0], "duration"),
    ([], "empty"),
    ([[1, 2], [3], [4]], "unequal length"),
    ({1, 2, 3}, "a set"),
    (np.ones((3, 1, 1)), "shape"),
    (1_700_000_000_000_000_000 + np.arange(3), "Subtract"),
]


@pytest.mark.parametrize(("bad", "message"), BAD)
def test_bad_data_is_explained(bad, message):
    good = [1900, 1950, 2000]
    for build in MODELS.values():
        for name, job in [
            ("X", lambda build=build: build(bad, good)),
            ("y", lambda build=build: build(good, bad)),
            ("X", lambda build=build: build(good, good).predict(bad)),
        ]:
            with pytest.raises((ValueError, TypeError), match=f"^{name} .*{message}"):
                job()


@pytest.mark.parametrize("build", MODELS.values())
def test_shapes_that_do_not_match(build):
    with pytest.raises(ValueError, match="X has 30, y has 29"):
        build(YEARS, PACE[1:])
    with pytest.raises(ValueError, match=r"y has shape \(30, 2\)"):
        build(YEARS, np.outer(PACE, [1, 2]))
    with pytest.raises(ValueError, match=r"2 column.*have 1"):
        build(YEARS, PACE).predict([[1, 2]])


def test_a_tables_columns_are_matched_by_name():
    table = pd.DataFrame({"year": YEARS, "wave": np.sin(YEARS)})
    model = copy.copy(mlai.LM(table, PACE, mlai.basis(mlai.linear, 3)))
    assert_close(model.predict(table[["wave", "year"]])[0], model.predict(table.to_numpy())[0])
    with pytest.raises(ValueError, match=r"columns \['year', 'tide'\]"):
        model.predict(table.rename(columns={"wave": "tide"}))


@pytest.mark.parametrize("function", [mlai.eq_cov, mlai.periodic_cov, mlai.eq_cosine_cov])
def test_timestamps_lose_no_accuracy(function):
    kernel, x = mlai.kernel(function), np.array([0, 7, 15, 21])
    kernel["lengthscale|period$"] = 11.3
    assert_close(kernel.K(x + 1_700_000_000_000), kernel.K(x), 1e-14)


def eq(**values):
    return mlai.kernel(mlai.eq_cov, **values)


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (lambda: eq(lengthscale=-1), "eq.lengthscale is -1.*positive"),
        (lambda: eq(lengthscale=[1, 0]), "eq.lengthscale is 0.*positive"),
        (lambda: eq(variance=np.nan), "eq.variance is nan"),
        (lambda: eq(variance="2"), "eq.variance is '2'"),
        (lambda: eq(variance=[1, 2]), "single number"),
        (lambda: eq(length_scale=2), "no 'length_scale'.*variance, lengthscale"),
        (lambda: eq(lengthscale=[1, 2]).K(YEARS), "2 values, but X has 1"),
        (lambda: mlai.GP(YEARS, PACE, eq(lengthscale=[1, 2])), "2 values, but X has 1"),
        (lambda: mlai.GP(YEARS, PACE, eq(), sigma2=-0.005), "sigma2 is -0.005.*>= 0"),
        (lambda: mlai.GP(YEARS, PACE, mlai.eq_cov), r"mlai\.kernel\("),
        (lambda: mlai.GP(YEARS, PACE, eq(), mean=lambda X: X[:2]).fit(), "2 values for 30"),
        (lambda: 2 * eq(), "bias_cov"),
        (lambda: mlai.kernel(mlai.basis_cov), "needs basis"),
        (lambda: mlai.BLM(YEARS, PACE, LINE, sigma2=0), "sigma2 is 0"),
        (lambda: mlai.LML(YEARS, PACE, LINE, lambd=0), "lambd is 0"),
        (lambda: mlai.LM(YEARS, PACE, LINE, s=-PACE), "0 or more"),
        (lambda: mlai.LM(YEARS, PACE, LINE, s=[1, 2]), "y has 30, s has 2"),
        (lambda: mlai.LM(YEARS, PACE, mlai.polynomial), r"mlai\.basis\("),
        (lambda: mlai.LM(YEARS, PACE, LINE).sample(YEARS), "BLM"),
        (lambda: mlai.basis(mlai.polynomial, 2.5), "whole number"),
        (lambda: mlai.basis(mlai.polynomial, 2, (3, 3)), "low < high"),
        (lambda: mlai.basis(mlai.radial, 2, widht=1), "widht"),
        (lambda: LINE.Phi([[1, 2]]), "takes one"),
        (lambda: mlai.basis(lambda z, number: z, 3).Phi(YEARS), r"must return \(30, 3\)"),
        (lambda: mlai.sample_gaussian([0, 0], [[1, 0.5], [0, 1]]), "not symmetric"),
    ],
)
def test_bad_arguments_are_explained(job, message):
    with pytest.raises((ValueError, TypeError), match=message):
        job()


def test_a_tables_columns_are_matched_by_name_in_every_call():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 2)), columns=["a", "b"])
    swapped, y = table[["b", "a"]], table.a.to_numpy()
    kernel, plane = mlai.kernel(mlai.eq_cov, lengthscale=[1, 3]), mlai.basis(mlai.linear, 3)
    np.testing.assert_equal(kernel.K(table, swapped), kernel.K(table))
    for build in (
        lambda some: mlai.BLMLGP(table, y, plane, kernel, X_star=some, beta=1),
        lambda some: mlai.SparseGP(table, y, kernel, some),
    ):
        np.testing.assert_equal(
            build(swapped[:2]).predict(table), build(table[:2]).predict(swapped)
        )
    model = mlai.GP(table[:5], y[:5], kernel)
    model.X, model.y = np.vstack([model.X, table[5:]]), y
    np.testing.assert_equal(model.predict(swapped), mlai.GP(table, y, kernel).predict(table))
    np.testing.assert_equal(model.kernel.K(swapped), kernel.K(table))
    np.testing.assert_equal(model.predict(swapped.iloc[2]), model.predict(table[2:3]))
    assert "eq.lengthscale[b]  3" in str(model)
    with pytest.raises(KeyError, match=r"The names are: .*eq\.lengthscale\[b\]"):
        model["lengthscale[B]"]
