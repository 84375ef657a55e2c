"""A user's own kernel, basis or mean: however it is written, and whatever it reads."""

import math

import numpy as np
import pytest
from examples import LINE, PACE, YEARS, assert_close
from hypothesis import example, given, settings
from hypothesis import strategies as st

import mlai_lite as mlai

EQ = mlai.kernel(mlai.eq_cov, lengthscale=20)


def bump(x, y):
    return np.exp(-np.sum((x - y) ** 2, axis=-1))


def assert_pair_by_pair(function, X, X2):
    kernel = mlai.kernel(function)
    for left, right, K in [(X, X, kernel.K(X)), (X, X2, kernel.K(X, X2))]:
        assert_close(K, [[function(a.copy(), b) for b in right] for a in left], 1e-12)
    assert_close(kernel.diag(X), [function(a.copy(), a) for a in X], 1e-12)


# Ways to ask whether a point lies between a and b. Only the first two work on whole arrays.
WINDOWS = [
    lambda x, a, b: np.all((x > a) & (x < b), axis=-1),
    lambda x, a, b: (x[..., 0] > a) * (x[..., 0] < b),
    lambda x, a, b: np.all((x > a) & (x < b)),
    lambda x, a, b: np.any((x > a) & (x < b)),
    lambda x, a, b: a < x.mean() < b,
    lambda x, a, b: abs(x.sum() - (a + b) / 2) < (b - a) / 2,
    lambda x, a, b: (x.max() > a) & (x.min() < b),
    lambda x, a, b: 1.0 if a < np.ravel(x)[0] < b else 0.0,
]
SHAPES = [
    bump,
    lambda x, y: 1.0,
    lambda x, y: np.exp(-np.abs(x - y).sum()),
    lambda x, y: 1 + np.sum(x * y),
    lambda x, y: np.array_equal(x, y),
    lambda x, y: np.exp(-np.linalg.norm(x - y)),
]
terms = st.tuples(
    st.sampled_from(WINDOWS),
    st.sampled_from(SHAPES),
    st.floats(-3, 3),
    st.floats(0.01, 3),
    st.sampled_from([1e-6, 0.5]),
)


@settings(max_examples=120)
@given(
    terms=st.lists(terms, min_size=1, max_size=3),
    shape=st.tuples(st.integers(1, 25), st.integers(1, 9), st.integers(1, 3)),
)
@example(terms=[(WINDOWS[2], SHAPES[1], 0, 1, 0.5)], shape=(25, 3, 1))
def test_any_sum_of_local_terms_gets_the_pair_by_pair_matrix(terms, shape):
    def function(x, y):
        return bump(x, y) + sum(
            size * inside(x, a, a + width) * inside(y, a, a + width) * of(x, y)
            for inside, of, a, width, size in terms
        )

    n, m, d = shape
    assert_pair_by_pair(
        function, *np.split(np.random.default_rng(n).uniform(-3, 3, (n + m, d)), [n])
    )


def test_a_term_for_one_year_alone():
    def function(x, y):
        return bump(x, y) + 0.5 * (abs(x.sum() - 1904) < 1) * (abs(y.sum() - 1904) < 1)

    assert_pair_by_pair(function, YEARS[:, None], np.array([[1903.5], [2000]]))


def test_a_kernel_that_is_wrong_on_arrays_only_away_from_its_start():
    def breaks(x, x_prime, variance=1.0, lengthscale=1.0, location=1800.0):
        same_side = np.all((x < location) == (x_prime < location))
        return mlai.eq_cov(x, x_prime, variance, lengthscale) * same_side

    x = np.arange(1886.0, 1894)
    y = np.where(x < 1890, 1, -1) + np.random.default_rng(0).normal(0, 0.1, 8)
    assert 1889 < mlai.GP(x, y, mlai.kernel(breaks)).optimize()["location"] <= 1890


def in_place(x, y):
    x -= y
    return np.exp(-np.sum(x**2, axis=-1))


def by_length(x, y):
    try:
        columns = len(x)
    except TypeError:
        columns = 1
    return bump(x, y) ** (1 / columns)


STUDENTS = {
    "sum": lambda x, y: np.exp(-((x - y) ** 2).sum()),
    "dot": lambda x, y: (1 + np.dot(x, y)) ** 2,
    "matmul": lambda x, y: np.exp(-(x - y).T @ (x - y)),
    "math": lambda x, y: math.exp(-math.dist(x, y)),
    "if": lambda x, y: 2.0 if (x == y).all() else 0.5,
    "min": lambda x, y: min(abs(x[0]), abs(y[0])),
    "in place": in_place,
    # Each of these returns the right shape for whole arrays, with the wrong values in it.
    "nugget": lambda x, y: bump(x, y) + (0.1 if np.array_equal(x, y) else 0),
    "stray sum": lambda x, y: bump(x, y) * np.exp(-np.abs(x - y).sum() / 1000),
    "stray norm": lambda x, y: bump(x, y) * (1 if np.linalg.norm(x - y) < 0.3 else 0.5),
    "rare if": lambda x, y: bump(x, y) * (2 if 0.1 < x.mean() + y.mean() < 0.2 else 1),
    "len": by_length,
    "isinstance": lambda x, y: bump(x, y) * (x.size if isinstance(x, np.ndarray) else 1),
    "built-in": lambda x, y: mlai.eq_cov(x, y) * mlai.linear_cov(x, y),
}


@pytest.mark.parametrize("name", STUDENTS)
@pytest.mark.parametrize(("n", "m", "d"), [(1, 1, 1), (1, 4, 1), (2, 2, 2), (3, 3, 3), (25, 20, 1)])
def test_a_students_kernel_gets_the_right_matrix(name, n, m, d):
    X, X2 = np.split(np.random.default_rng(n).normal(size=(n + m, d)), [n])
    assert_pair_by_pair(STUDENTS[name], X, X2)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x, y: np.exp(-((x - y) ** 2)), "(?s)one real number.*axis=-1"),
        (lambda x, y: None, "returned None"),
        (lambda x, y: x[:, 0] * y[:, 0], "(?s)IndexError.*axis=-1"),
        (lambda x, y: np.exp(-np.sum(x - y, axis=-1)), "not symmetric"),
        (lambda x, y: np.sin(r := np.abs(x - y).sum(axis=-1)) / r, "gave nan.*division by zero"),
    ],
)
def test_a_faulty_kernel_is_explained(function, message):
    with pytest.raises(ValueError, match=message):
        mlai.kernel(function).K([[0, 1], [2, 2], [3, 5]])


def test_an_invalid_covariance_is_refused():
    box = mlai.kernel(lambda x, y: 1.0 * (np.abs(x - y).sum(axis=-1) < 1.5))
    x = np.arange(9.0)
    with pytest.raises(ValueError, match="not positive semi-definite"):
        box.sample(x)
    with pytest.raises(ValueError, match="not positive definite"):
        mlai.GP(x, x, box, sigma2=0.01).fit()


def test_a_change_to_what_a_mean_reads_shows_in_the_next_result():
    trend = mlai.LM(YEARS, PACE, LINE)

    def build():
        return mlai.GP(YEARS, PACE, EQ, 0.05, mean=lambda X: trend.predict(X)[0])

    model = build().fit()
    trend.y = 2 * PACE
    np.testing.assert_equal(model.predict(1950), build().predict(1950))


@pytest.mark.parametrize(
    "build",
    [
        lambda k, b: mlai.GP(YEARS, PACE, k, 0.05),
        lambda k, b: mlai.GP(YEARS, PACE, mlai.kernel(mlai.basis_cov, basis=b), 0.05),
        lambda k, b: mlai.RobustGP(YEARS, PACE, k, 0.05),
        lambda k, b: mlai.GPClassifier(YEARS, PACE > 3.5, k),
        lambda k, b: mlai.SparseGP(YEARS, PACE, k, 5),
        lambda k, b: mlai.LM(YEARS, PACE, b),
        lambda k, b: mlai.BLM(YEARS, PACE, b),
        lambda k, b: mlai.LML(YEARS, PACE, b),
        lambda k, b: mlai.BLML(YEARS, PACE, b),
        lambda k, b: mlai.BLMLGP(YEARS, PACE, LINE, k, X_star=2020),
    ],
)
@pytest.mark.parametrize("read", [lambda m: m.predict([1950, 2020])[0], lambda m: m.objective()])
def test_so_does_a_change_to_what_a_kernel_or_a_basis_reads(build, read):
    outside = np.array([30.0])
    kernel = mlai.kernel(lambda x, y: bump(x / outside, y / outside))
    basis = mlai.basis(lambda z, number: np.cos(z * outside * [0, 0.1] + 1), 2, (1890, 2030))
    before = read(model := build(kernel, basis))
    outside[0] = 15
    np.testing.assert_equal(read(model), read(build(kernel, basis)))
    assert np.any(read(model) != before)


@pytest.mark.parametrize(
    ("kind", "more"), [(mlai.LML, {}), (mlai.BLML, {}), (mlai.BLMLGP, {"kernel": EQ, "mu": 1.0})]
)
def test_and_so_does_a_change_to_what_a_rule_for_the_weights_reads(kind, more):
    class Scaled(kind):
        factor = 1.0

        def update_s(self, losses):
            return super().update_s(self.factor * losses)

    model = Scaled(YEARS, PACE, LINE, **more)
    before = model.s
    assert model.s is before
    Scaled.factor = 5.0
    np.testing.assert_equal(model.s, Scaled(YEARS, PACE, LINE, **more).s)
    assert np.any(model.s != before)


def test_integer_keywords_stay_integers():
    def waves(x, x_prime, variance=1, harmonics=3, column=1):
        gap = (x - x_prime)[..., column]
        return variance * sum(np.cos(j * gap) for j in range(harmonics))

    X = np.random.default_rng(0).normal(size=(12, 2))
    model = mlai.GP(X, X[:, 1] + 0.1 * X[:, 0], mlai.kernel(waves))
    assert_close(model.kernel.K(X), [[waves(a, b) for b in X] for a in X])
    with pytest.raises(ValueError, match=r"harmonics is the integer 3.*fixed='harmonics'.*float"):
        model.optimize()
    model.optimize(fixed=["harmonics", "column"])
    assert (model["harmonics"], model["column"]) == (3, 1)
    assert model["variance"] != 1


def test_an_annotated_integer_needs_no_question():
    def polynomial_cov(x, x_prime, variance=1.0, degree: int = 2):
        return variance * (1 + np.sum(x * x_prime, axis=-1)) ** degree

    z = (YEARS - 1960) / 60
    assert mlai.GP(z, PACE, mlai.kernel(polynomial_cov)).optimize()["degree"] == 2


def through(x, x_prime, variance=1.0, offset=1.0):
    return variance * np.sum((x - offset) * (x_prime - offset), axis=-1)


X = np.linspace(0, 5, 20)
Y = 1.5 * (X + 2) + np.random.default_rng(0).normal(0, 0.01, 20)


@pytest.mark.parametrize(
    ("start", "bounds"), [(0.0, None), (-3.0, None), (1.0, {"offset": (-10, 10)})]
)
def test_a_signed_parameter_may_cross_zero(start, bounds):
    model = mlai.GP(X, Y, mlai.kernel(through, offset=start)).optimize(bounds=bounds)
    assert model["offset"] == pytest.approx(-2, abs=0.02)


def test_a_positive_one_that_wants_to_is_reported():
    with pytest.warns(UserWarning, match="offset ran down to 0.*bounds="):
        mlai.GP(X, Y, mlai.kernel(through)).optimize()
