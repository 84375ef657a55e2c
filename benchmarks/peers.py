"""The same Gaussian process, from the same starting values, in each library."""

from dataclasses import dataclass

import GPy
import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk

import mlai_lite as mlai


@dataclass(frozen=True)
class Case:
    """Data, and the name of a kernel: "EQ", "Matérn", "own" or "Mauna Loa"."""

    kernel: str
    X: np.ndarray
    y: np.ndarray
    X_new: np.ndarray
    sigma2: float = 0.1

    @property
    def lengthscale(self):
        return np.ones(self.X.shape[1]) if self.X.shape[1] > 1 else 1.0

    def __str__(self):
        return f"{self.kernel}, {len(self.X):,} × {self.X.shape[1]}"


def own_cov(x, x_prime, variance=1.0, lengthscale=1.0):
    """A student's kernel. The peers are given their built-in EQ, which is the same function."""
    return variance * np.exp(-0.5 * np.sum(((x - x_prime) / lengthscale) ** 2, axis=-1))


class Ours:
    name = "mlai_lite"

    def __init__(self, case):
        k = mlai.kernel
        if case.kernel == "Mauna Loa":
            kernel = (
                k(mlai.eq_cov, variance=66**2, lengthscale=67)
                + k(mlai.eq_cov, variance=2.4**2, lengthscale=90)
                * k(mlai.periodic_cov, lengthscale=1.3)
                + k(mlai.ratquad_cov, variance=0.66**2, lengthscale=1.2, alpha=0.78)
                + k(mlai.eq_cov, variance=0.18**2, lengthscale=0.134)
            )
        else:
            function = {"EQ": mlai.eq_cov, "Matérn": mlai.matern52_cov, "own": own_cov}
            kernel = k(function[case.kernel], lengthscale=case.lengthscale)
        self.model = mlai.GP(case.X, case.y, kernel, case.sigma2)

    def fit(self):
        self.model.fit()
        return self

    def predict(self, X):
        return np.hstack(self.model.predict(X, noise=True))

    def sample(self, X, number):
        return self.model.sample(X, number, rng=0)

    def optimize(self, restarts):
        return self.model.optimize(restarts).log_likelihood()


class ScikitLearn:
    name = "scikit-learn"

    def __init__(self, case):
        self.case, c = case, sk.ConstantKernel
        if case.kernel == "Mauna Loa":
            kernel = (
                c(66**2) * sk.RBF(67)
                + c(2.4**2) * sk.RBF(90) * sk.ExpSineSquared(1.3, 1.0)
                + c(0.66**2) * sk.RationalQuadratic(1.2, 0.78)
                + c(0.18**2) * sk.RBF(0.134)
            )
        elif case.kernel == "Matérn":
            kernel = c() * sk.Matern(case.lengthscale, nu=2.5)
        else:
            kernel = c() * sk.RBF(case.lengthscale)
        self.kernel = kernel

    def fit(self):
        self.model = GaussianProcessRegressor(self.kernel, alpha=self.case.sigma2, optimizer=None)
        self.model.fit(self.case.X, self.case.y)
        return self

    def predict(self, X):
        mean, sd = self.model.predict(X, return_std=True)
        return np.column_stack([mean, sd**2 + self.case.sigma2])

    def sample(self, X, number):
        return self.model.sample_y(X, number)

    def optimize(self, restarts):
        """Peers always make their single start, whatever `restarts` is."""
        model = GaussianProcessRegressor(self.kernel + sk.WhiteKernel(self.case.sigma2))
        return model.fit(self.case.X, self.case.y).log_marginal_likelihood_value_


class Gpy:
    name = "GPy"

    def __init__(self, case):
        self.case, k, d = case, GPy.kern, case.X.shape[1]
        if case.kernel == "Mauna Loa":  # its periodic and rational lengthscales are defined apart
            self.kernel = (
                k.RBF(1, 66**2, 67)
                + k.RBF(1, 2.4**2, 90) * k.StdPeriodic(1, period=1, lengthscale=1.3 / 2)
                + k.RatQuad(1, 0.66**2, 1.2 * 0.78**0.5, power=0.78)
                + k.RBF(1, 0.18**2, 0.134)
            )
        else:
            self.kernel = (k.Matern52 if case.kernel == "Matérn" else k.RBF)(d, ARD=d > 1)

    def fit(self):
        case = self.case
        self.model = GPy.models.GPRegression(case.X, case.y, self.kernel, noise_var=case.sigma2)
        return self

    def predict(self, X):
        return np.hstack(self.model.predict(X))

    def sample(self, X, number):
        return self.model.posterior_samples_f(X, number)[:, 0]

    def optimize(self, restarts):
        self.fit().model.optimize()
        return float(self.model.log_likelihood())


LIBRARIES = (Ours, ScikitLearn, Gpy)
