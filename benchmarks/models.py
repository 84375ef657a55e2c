"""Time the models beside GPy, scikit-learn and statsmodels, and print Markdown tables.

    python -m benchmarks.models [--threads N] [--seed N] [--quick] [JOB ...]

The libraries take turns within one process, after their answers are checked against each other.
A new seed gives new data and new sizes.
"""

import argparse
import subprocess
import sys
import time
import tracemalloc
import warnings
from functools import partial
from itertools import product

import numpy as np
import statsmodels.api as sm
from scipy.linalg import lapack
from sklearn.linear_model import BayesianRidge
from threadpoolctl import threadpool_limits

import mlai_lite as mlai
from benchmarks.peers import LIBRARIES, Case, Ours, ScikitLearn
from mlai_lite import datasets, progress
from mlai_lite.function_space import FunctionSpace

SECONDS_PER_JOB = 2.0
DEFAULT = f"{Ours.name}, with its default starts"


def race(calls, agree, rounds=3):
    """Return the median seconds of each call, given by name with ours first."""
    times = {name: [] for name in calls}
    answers = {}
    began = time.perf_counter()
    while len(times[Ours.name]) < rounds or time.perf_counter() - began < SECONDS_PER_JOB:
        for name, call in calls.items():
            start = time.perf_counter()
            answers[name] = call()
            times[name].append(time.perf_counter() - start)
        if len(times[Ours.name]) == 1:
            ours = [name for name in calls if name.startswith(Ours.name)]
            for mine, peer in product(ours, calls.keys() - ours):
                agree(answers[mine], answers[peer])
        if time.perf_counter() - began > 15 * SECONDS_PER_JOB:
            break
    return {name: float(np.median(seconds)) for name, seconds in times.items()}


def report(job, size, seconds):
    ours = seconds.pop(Ours.name)
    peer = min(seconds, key=seconds.get, default=None)
    versus = f"{peer} {ms(seconds[peer])} | {seconds[peer] / ours:.2f}" if peer else "none | "
    print(f"| {job} | {size} | {ms(ours)} | {versus} |", flush=True)


def ms(seconds):
    return f"{float(f'{1000 * seconds:.3g}'):,g}"


def close(ours, theirs, tolerance=1e-4):
    np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance)


def at_least_as_likely(ours, theirs):
    if ours < theirs - 0.01:
        print(f"| | our log likelihood is {ours:.2f}, and a peer's {theirs:.2f} | | | |")


def same_distribution(ours, theirs):
    spread = ours.std(axis=1) + theirs.std(axis=1)
    assert np.all(np.abs(ours.mean(axis=1) - theirs.mean(axis=1)) < spread)
    assert 0.7 < ours.std(axis=1).mean() / theirs.std(axis=1).mean() < 1.4


def simulate(rng, kernel, n, d):
    n = int(n * rng.uniform(0.9, 1.1))
    X, X_new = rng.uniform(-3, 3, (n, d)), rng.uniform(-3, 3, (200, d))
    f = np.sin(X * rng.uniform(0.5, 2, d)) @ 0.7 ** np.arange(d)
    return Case(kernel, X, (f + 0.2 * rng.standard_normal(n))[:, None], X_new)


def gp_cases(rng, quick):
    sizes = [("EQ", 30, 1), ("Matérn", 60, 3), ("own", 30, 1), ("EQ", 340, 1), ("own", 340, 2)]
    sizes += [("Matérn", 450, 2), ("EQ", 700, 8)]
    sizes += [] if quick else [("Matérn", 1200, 5), ("EQ", 2250, 1)]
    cases = [simulate(rng, *size) for size in sizes]
    co2 = datasets.mauna_loa()
    X_new = np.linspace(1958, 2020, 200)[:, None]
    return [*cases, Case("Mauna Loa", co2["X"], co2["Y"] - co2["Y"].mean(), X_new, 0.0361)]


def each_library(job, case):
    return {library.name: partial(job, library, case) for library in LIBRARIES}


def predict(rng, quick):
    for case in gp_cases(rng, quick):
        calls = each_library(lambda library, c: library(c).fit().predict(c.X_new), case)
        report("GP: build and predict", case, race(calls, close))


def optimize(rng, quick):
    for case in gp_cases(rng, quick):
        calls = each_library(lambda library, c: library(c).optimize(0), case)
        calls[DEFAULT] = lambda case=case: Ours(case).optimize(None)
        seconds = race(calls, at_least_as_likely)
        default = seconds.pop(DEFAULT)
        report("`optimize(restarts=0)`", case, dict(seconds))
        report("`optimize()`", case, seconds | {Ours.name: default})


def reuse(rng, quick):
    for case in (simulate(rng, "EQ", 30, 1), simulate(rng, "Matérn", 1000, 3)):
        fitted = [library(case).fit() for library in LIBRARIES]
        # GPy remembers K for an array that it has seen, and people ask about new ones.
        calls = {m.name: lambda m=m, X=case.X_new: m.predict(X.copy()) for m in fitted}
        report("GP: predict again", case, race(calls, close))
        calls = {m.name: lambda m=m, X=case.X_new: m.sample(X.copy(), 50) for m in fitted}
        report("GP: 50 samples", case, race(calls, same_distribution))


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
        report("BLM: fit and predict", f"{len(x):,} × {p}", race(calls, close))


def lml(rng, quick):
    line = mlai.basis(mlai.polynomial, 2)

    def theirs(x, y):
        return sm.RLM(y, sm.add_constant(x), M=sm.robust.norms.TukeyBiweight()).fit().params

    for n in (30, 100_000):
        x, y = line_with_outliers(rng, n)
        calls = {Ours.name: lambda x=x, y=y: mlai.LML(x, y, line).w_star[:, 0]}
        calls["RLM"] = partial(theirs, x, y)
        # The two weight functions differ, so the lines agree only to within the noise.
        report("LML: fit", f"{len(x):,} × 2", race(calls, partial(close, tolerance=0.03)))
    for n in (30, 1000):
        model = partial(mlai.BLMLGP, *line_with_outliers(rng, n), line, X_star=1)
        k = mlai.kernel(mlai.eq_cov, lengthscale=0.3)
        seconds = race({Ours.name: lambda model=model, k=k: model(k).fit()}, close)
        report("BLMLGP: fit", f"{len(model.args[0]):,} × 2", seconds)


def peak_megabytes(call):
    tracemalloc.start()
    call()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def same_noise_slope(gp, gradient, potri):
    lower = np.tril(potri[0])
    a = (lower + np.tril(lower, -1).T) @ gp.y
    close(gradient[-1], gp.sigma2 * (lower.trace() - np.sum(a**2)) / 2)


def overheads(rng, quick):
    X = rng.uniform(-3, 3, (2000, 8))
    for d in (1, 8):
        case = Case("EQ", X[:, :d].copy(), np.sin(X[:, :1]), X[:200, :d])
        gp = Ours(case).model
        problem = FunctionSpace(gp.kernel, gp.X, gp.y)
        K = np.asfortranarray(gp.kernel.K(gp.X) + gp.sigma2 * np.eye(len(X)))
        values = np.append(gp.kernel.flat(), gp.sigma2)
        calls = {
            Ours.name: lambda p=problem, v=values: p.evidence(v).gradient(),
            "potrf + potri": lambda K=K: lapack.dpotri(lapack.dpotrf(K, 1)[0], 1, overwrite_c=1),
        }
        report("Likelihood and gradient", case, race(calls, partial(same_noise_slope, gp)))

    theirs = ScikitLearn(case).fit().model
    ours = peak_megabytes(calls[Ours.name])
    peer = peak_megabytes(lambda: theirs.log_marginal_likelihood(theirs.kernel_.theta, True))
    memory = f"{ours:.0f} MB | scikit-learn {peer:.0f} MB"
    print(f"| Its peak memory | {case} | {memory} | {peer / ours:.2f} |")

    modules = {Ours.name: "mlai_lite", "SciPy": "scipy.linalg, scipy.optimize, scipy.spatial"}
    run = subprocess.check_call
    calls = {n: partial(run, [sys.executable, "-c", f"import {m}"]) for n, m in modules.items()}
    report("Import", "", race(calls, close, rounds=9))


JOBS = {job.__name__: job for job in (predict, optimize, reuse, blm, lml, overheads)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(JOBS))
    parser.add_argument("--threads", type=int, help="BLAS threads (default: the library's choice)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--quick", action="store_true", help="leave out the largest GPs")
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
