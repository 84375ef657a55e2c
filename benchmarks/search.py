"""Compare the default optimize() with the best of 20 random restarts, on real data.

python -m benchmarks.search
"""

import warnings
from collections import defaultdict

import numpy as np
from statsmodels import datasets as public

import mlai_lite as mlai
from mlai_lite import datasets, progress

RESTARTS = 20
MARGIN = 0.05  # log likelihoods closer than this count as equal


def problems():
    olympics, co2 = datasets.olympic_marathon_men(), datasets.mauna_loa()
    yield olympics["X"], olympics["Y"]
    for rows in (slice(120), slice(200, 500), slice(300, 380), slice(None)):
        yield co2["X"][rows], co2["Y"][rows]
    for name, x, y in [
        ("nile", "year", "volume"),
        ("sunspots", "YEAR", "SUNACTIVITY"),
        ("elnino", "YEAR", "JAN"),
        ("engel", "income", "foodexp"),
    ]:
        table = getattr(public, name).load_pandas().data
        yield table[x], table[y]
    months = public.elnino.load_pandas().data.to_numpy()[:, 1:].ravel()
    for count in (90, 400):
        yield np.arange(count) / 12, months[:count]
    economy = public.macrodata.load_pandas().data
    for column in ("unemp", "infl", "realinv", "tbilrate"):
        yield economy.year + economy.quarter / 4, economy[column]
    for name in ("stackloss", "copper", "scotland", "statecrime", "ccard", "longley"):
        data = getattr(public, name).load_pandas()
        yield data.exog, data.endog


def kernels(columns):
    lengthscale = np.ones(columns) if columns > 1 else 1
    eq = mlai.kernel(mlai.eq_cov, lengthscale=lengthscale)
    family = "One lengthscale" if columns == 1 else "A lengthscale for each column"
    yield family, eq
    yield family, eq + mlai.kernel(mlai.bias_cov)
    yield family, mlai.kernel(mlai.matern32_cov, lengthscale=lengthscale)
    if columns == 1:
        yield "EQ + EQ", eq + eq
        yield "EQ + periodic", eq + mlai.kernel(mlai.periodic_cov)


def random_restart(model, rng):
    """Climb from log-uniform values on the scale of the data."""
    spans = np.ptp(model.X, axis=0)
    for name in model.parameters:
        if name == "periodic.lengthscale":
            model[name] = 10 ** rng.uniform(-1, 1)
        elif name.endswith(("lengthscale", "period")):
            shortest = -2.5 if len(spans) == 1 else -1
            model[name] = spans * 10 ** rng.uniform(shortest, 0.7, len(spans))
        else:
            model[name] = model.y.var() * 10 ** (rng.uniform(-3, 0) + 1.5 * ("noise" not in name))
    return model.optimize(restarts=0).log_likelihood()


def main():
    warnings.simplefilter("ignore")
    progress.QUIET_SECONDS = np.inf
    rng, leads = np.random.default_rng(0), defaultdict(list)
    for X, y in problems():
        for family, kernel in kernels(np.size(X) // len(X)):
            model = mlai.GP(X, y, kernel)
            default = model.optimize().log_likelihood()
            leads[family].append(default - max(random_restart(model, rng) for _ in range(RESTARTS)))
    print("| Kernel | Fits | Better | Equal | Worse | Worst shortfall |\n|---|--:|--:|--:|--:|--:|")
    for family, values in leads.items():
        lead = np.array(values)
        counts = len(lead), sum(lead > MARGIN), sum(abs(lead) <= MARGIN), sum(lead < -MARGIN)
        print("|", " | ".join(map(str, [family, *counts])), f"| {max(0, -lead.min()):.1f} |")


if __name__ == "__main__":
    main()
