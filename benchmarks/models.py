"""Time the models beside GPy, scikit-learn and statsmodels, and print a Markdown table.

    python -m benchmarks.models [--threads N] [--seed N] [--quick] [JOB ...]

The libraries take turns within one process, after their answers are checked against each other.
A new seed gives new data and new sizes.
"""

import argparse
import subprocess
import sys
import time
import warnings
from functools import partial

import numpy as np
import statsmodels.api as sm
from scipy.linalg import blas, lapack
from sklearn.linear_model import BayesianRidge
from threadpoolctl import threadpool_limits

import mlai_lite as mlai
from benchmarks.peers import LIBRARIES, Gpy, Ours, ScikitLearn, own_cov
from mlai_lite import datasets
from mlai_lite._support import progress

SECONDS_PER_JOB = 1.0
FUNCTIONS = {"EQ": mlai.eq_cov, "Matérn": mlai.matern52_cov, "own": own_cov}
clock = time.perf_counter


def race(job, size, calls, agree=None):
    """Print the median time of our call, which comes first, and of the fastest of the others."""
    times, answers = {name: [] for name in calls}, {}
    while not answers or (spent := sum(map(sum, times.values()))) < SECONDS_PER_JOB * 4:
        if len(times[Ours.name]) >= 3 and spent > SECONDS_PER_JOB:
            break
        for name, call in calls.items():
            start = clock()
            answers[name] = call()
            times[name].append(clock() - start)
    for name in list(calls)[1:] if agree else []:
        agree(answers[Ours.name], answers[name])
    seconds = {name: float(np.median(taken)) for name, taken in times.items()}
    ours, peer = seconds.pop(Ours.name), min(seconds, key=seconds.get, default=None)
    versus = f"{peer} {ms(seconds[peer])} | {seconds[peer] / ours:.1f}" if peer else "none | "
    print(f"| {job} | {size} | {ms(ours)} | {versus} |", flush=True)


def ms(seconds):
    return f"{float(f'{1000 * seconds:.3g}'):,g}"


def close(ours, theirs, tolerance=1e-4):
    np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance)


def at_least_as_likely(ours, theirs):
    if ours < theirs - 0.05:
        print(f"| | our log likelihood is {ours:.2f}, and a peer's {theirs:.2f} | | | |")


def same_distribution(ours, theirs):
    spread = ours.std(axis=1) + theirs.std(axis=1)
    assert np.all(np.abs(ours.mean(axis=1) - theirs.mean(axis=1)) < spread)
    assert 0.7 < ours.std(axis=1).mean() / theirs.std(axis=1).mean() < 1.4


def simulate(rng, name, n, d):
    """A label, a GP, and 200 new inputs."""
    n = int(n * rng.uniform(0.9, 1.1))
    X, X_new = rng.uniform(-3, 3, (n, d)), rng.uniform(-3, 3, (200, d))
    y = np.sin(X * rng.uniform(0.5, 2, d)) @ 0.7 ** np.arange(d) + 0.2 * rng.standard_normal(n)
    kernel = mlai.kernel(FUNCTIONS[name], lengthscale=np.ones(d) if d > 1 else 1.0)
    kind = mlai.GP if n <= 5000 else mlai.SparseGP
    return f"{name}, {n:,} × {d}", kind(X, y, kernel, sigma2=0.1), X_new


def mauna_loa():
    k, co2 = mlai.kernel, datasets.mauna_loa()
    kernel = (
        k(mlai.eq_cov, variance=66**2, lengthscale=67)
        + k(mlai.eq_cov, variance=2.4**2, lengthscale=90) * k(mlai.periodic_cov, lengthscale=1.3)
        + k(mlai.ratquad_cov, variance=0.66**2, lengthscale=1.2, alpha=0.78)
        + k(mlai.eq_cov, variance=0.18**2, lengthscale=0.134)
    )
    model = mlai.GP(co2["X"], co2["Y"] - co2["Y"].mean(), kernel, 0.0361)
    return "Mauna Loa, 521 × 1", model, np.linspace(1958, 2020, 200)[:, None]


def gp_cases(rng, quick):
    sizes = [("EQ", 30, 1), ("Matérn", 60, 3), ("own", 30, 1), ("EQ", 340, 1), ("own", 340, 2)]
    sizes += [] if quick else [("EQ", 700, 8), ("Matérn", 2000, 2)]
    return [*(simulate(rng, *size) for size in sizes), mauna_loa()]


def each(job, model, libraries=LIBRARIES):
    return {library.name: partial(lambda l: job(l(model)), library) for library in libraries}


def predict(rng, quick):
    for size, model, X in gp_cases(rng, quick):
        race("GP: build and predict", size, each(lambda m, X=X: m.fit().predict(X), model), close)
        if size.startswith("own"):  # checked on the diagonal, and on a partner for each point
            points = np.vstack([model.X, X, model.X, X])
            calls = each(lambda m, X=X: m.fit().predict(X), model, [Ours])
            calls["its single pairs"] = lambda points=points: list(map(own_cov, points, points))
            race("The same", size, calls)
    for n in (30, 700):
        size, model, X = simulate(rng, "EQ", n, 1)
        model.sigma2 = rng.uniform(0.05, 0.2, len(model.X))
        calls = each(lambda m, X=X: m.fit().predict(X), model, (Ours, ScikitLearn))
        race("With error bars", size, calls, close)


def optimize(rng, quick):
    for size, model, _ in gp_cases(rng, quick):
        race(
            "`optimize(restarts=0)`", size, each(lambda m: m.optimize(), model), at_least_as_likely
        )
    for size, model, _ in gp_cases(rng, quick=True)[:-1]:
        calls = each(lambda m: m.optimize(starts=10), model)
        race("`optimize()`, against ten starts", size, calls, at_least_as_likely)


def gpy_loo(model):
    fitted = Gpy(model).fit().model
    return fitted.inference_method.LOO(
        fitted.kern, fitted.X, model.y, fitted.likelihood, fitted.posterior
    ).mean()


def reuse(rng, quick):
    for size, model, X in (simulate(rng, "EQ", 30, 1), simulate(rng, "Matérn", 1000, 3)):
        fitted = [library(model).fit() for library in LIBRARIES]
        # GPy remembers K for an array that it has seen, and people ask about new ones.
        calls = {m.name: lambda m=m, X=X: m.predict(X.copy()) for m in fitted}
        race("GP: predict again", size, calls, close)
        if len(model.X) > 100:
            solve = partial(blas.dtrsm, 1.0, model.L, model.kernel.K(X, model.X).T, lower=True)
            race("The same", size, {Ours.name: calls[Ours.name], "its one solve": solve})
        calls = {m.name: lambda m=m, X=X: m.sample(X.copy(), 50) for m in fitted}
        race("GP: 50 samples", size, calls, same_distribution)
        calls = {Ours.name: lambda m=model: mlai.scores(m.y, *m.fit().loo())["lpd"]}
        race("GP: build and `loo`", size, calls | {"GPy": partial(gpy_loo, model)}, close)


def further(rng, quick):
    def climb(job, size, model, peer, agree=at_least_as_likely):
        race(job, size, each(lambda m: m.optimize(), model, (Ours, peer)), agree)

    for n in (40, 300):
        size, gp, _ = simulate(rng, "EQ", n, 2)
        labels = gp.y[:, 0] + rng.normal(0, 0.5, len(gp.y)) > 0
        climb("GPClassifier: climb", size, mlai.GPClassifier(gp.X, labels, gp.kernel), ScikitLearn)
        size, gp, _ = simulate(rng, "EQ", n, 1)
        y = gp.y[:, 0] + 3 * (np.arange(len(gp.y)) % 10 == 0)
        # GPy's likelihood is Laplace's and ours is a bound, so the two cannot be compared.
        climb("RobustGP: climb", size, mlai.RobustGP(gp.X, y, gp.kernel, 0.1), Gpy, None)
    for n in (2000,) if quick else (2000, 50_000):
        size, gp, _ = simulate(rng, "Matérn", n, 2)
        climb(
            "SparseGP, 50 points: climb", size, mlai.SparseGP(gp.X, gp.y, gp.kernel, 50, 0.1), Gpy
        )


def line_with_outliers(rng, n):
    n = int(n * rng.uniform(0.9, 1.1))
    x = rng.uniform(-1, 1, n)
    return x, 1 + 2 * x + 0.1 * rng.standard_normal(n) + 3 * (np.arange(n) % 20 == 0)


def blm(rng, quick):
    x_new, p = np.linspace(-1, 1, 200), 6

    def ours(x, y):
        model = mlai.BLM(x, y, mlai.basis(mlai.polynomial, p), alpha=4, sigma2=0.5)
        return np.hstack(model.predict(x_new, noise=True))

    def theirs(x, y):
        # Hyperpriors this strong hold the two precisions still, so that the answers agree.
        held = {"alpha_1": 2e15, "alpha_2": 1e15, "lambda_1": 1e15, "lambda_2": 4e15}
        model = BayesianRidge(max_iter=1, fit_intercept=False, **held)
        model.fit(np.vander(x, p, increasing=True), y)
        mean, sd = model.predict(np.vander(x_new, p, increasing=True), return_std=True)
        return np.column_stack([mean, sd**2])

    for n in (30, 100_000):
        x, y = line_with_outliers(rng, n)
        calls = {Ours.name: partial(ours, x, y), "BayesianRidge": partial(theirs, x, y)}
        race("BLM: fit and predict", f"{len(x):,} × {p}", calls, close)


def lml(rng, quick):
    line = mlai.basis(mlai.polynomial, 2)

    def theirs(x, y):
        return sm.RLM(y, sm.add_constant(x), M=sm.robust.norms.TukeyBiweight()).fit().params

    for n in (30, 100_000):
        x, y = line_with_outliers(rng, n)
        calls = {Ours.name: lambda x=x, y=y: mlai.LML(x, y, line).w_star[:, 0]}
        calls["RLM"] = partial(theirs, x, y)
        # The two weight functions differ, so the lines agree only to within the noise.
        race("LML: fit", f"{len(x):,} × 2", calls, partial(close, tolerance=0.05))
        if n < 100:
            beta = mlai.LML(x, y, line).beta
            calls[Ours.name] = lambda x=x, y=y, b=beta: mlai.LML(x, y, line, beta=b).w_star[:, 0]
            race("The same, given β", f"{len(x):,} × 2", calls, partial(close, tolerance=0.05))
    k = mlai.kernel(mlai.eq_cov, lengthscale=0.3)
    for n in (30, 1000):
        model = partial(mlai.BLMLGP, *line_with_outliers(rng, n), line, k, X_star=1)
        race("BLMLGP: fit", f"{len(model.args[0]):,} × 2", {Ours.name: lambda m=model: m().fit()})


def overheads(rng, quick):
    size, model, _ = simulate(rng, "EQ", 2000, 8)
    C = np.asfortranarray(model.kernel.K(model.X) + 0.1 * np.eye(len(model.X)))
    race("GP: fit", size, {Ours.name: model.fit, "its Cholesky": partial(lapack.dpotrf, C, 1)})
    modules = {Ours.name: "mlai_lite", "SciPy": "scipy.linalg, scipy.optimize, scipy.spatial"}
    run = subprocess.check_call
    race(
        "Import",
        "",
        {n: partial(run, [sys.executable, "-c", f"import {m}"]) for n, m in modules.items()},
    )


JOBS = {job.__name__: job for job in (predict, optimize, reuse, further, blm, lml, overheads)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(JOBS))
    parser.add_argument("--threads", type=int, help="BLAS threads (default: the library's choice)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--quick", action="store_true", help="leave out the largest sizes")
    options = parser.parse_args()
    if unknown := set(options.jobs) - set(JOBS):
        parser.error(f"no job {unknown.pop()!r}; choose from {', '.join(JOBS)}")
    warnings.simplefilter("ignore")
    progress.QUIET_SECONDS = np.inf
    print("| Job | Size | Ours, ms | Faster peer, ms | Ratio |\n|---|---|--:|--:|--:|")
    with threadpool_limits(options.threads):
        for name in options.jobs or JOBS:
            JOBS[name](np.random.default_rng(options.seed), options.quick)


if __name__ == "__main__":
    main()
