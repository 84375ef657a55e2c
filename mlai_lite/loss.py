"""Uncertainty in the loss: each point's loss Lᵢ has an unknown weight sᵢ.

All three models minimise  β Σ ⟨sᵢ⟩⟨Lᵢ⟩ + KL(q ‖ measure)  by coordinate descent, in turn fitting
a weighted linear model and updating the weights. β stays fixed throughout. For another rule for
the weights, override `update_s`.
"""

import copy
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import ArrayLike

from mlai_lite import bases
from mlai_lite._support import defaults, design
from mlai_lite._support.cache import Result, afresh, derived, up_to_date
from mlai_lite._support.descent import Descent, watch_rule
from mlai_lite._support.inputs import (
    Array,
    as_column,
    as_inputs,
    as_positive,
    check_same_rows,
    check_size,
)
from mlai_lite._support.model import Input, Mean, as_mean, mean_at
from mlai_lite._support.sampling import Random, as_sample_count, draw_through, thin_root
from mlai_lite.kernels import Kernel, as_kernel
from mlai_lite.linear_models import BLM, LM, Regression, regress


def exponential_weights(model: "LML | BLML", losses: Array) -> tuple[Array, float]:
    """Return the weights ⟨sᵢ⟩ = 1 / (λ + β Lᵢ), and the cost Σ log(1 + β Lᵢ / λ) that they leave.

    The cost is the least value over q(s) of  β Σ ⟨sᵢ⟩ Lᵢ + KL(q(s) ‖ λ exp(-λ s)).
    """
    lambd, beta = model.lambd, model.beta
    return 1 / (lambd + beta * losses), float(np.log1p(beta / lambd * losses).sum())


def final_objective(model: "LML | BLML") -> float:
    """The expected loss plus the KL terms, at the end of the descent."""
    return float(model.objectives[-1])


def no_likelihood(model: "LML | BLML", *arguments: Any, **options: Any) -> NoReturn:
    """Refuse: the weights were chosen after seeing y, so they would flatter any such score."""
    raise TypeError(
        f"{type(model).__name__} has a loss, not a likelihood: its weights were fitted to y. To "
        "compare models or choose parameters, predict held-out data and use mlai.scores (or, for "
        "LML, the squared error)."
    )


class LML(LM):
    """A linear model with uncertain loss: least squares, reweighted by ⟨sᵢ⟩ = 1 / (λ + β Lᵢ).

    Small lambd is robust to outliers, and large lambd is least squares. By default
    beta = 1 / 2σ², where σ is a robust estimate of the noise.
    """

    lambd: float = Input(as_positive)
    beta: float = Input(as_positive, default=lambda model: model._default_beta)
    s = Result[Array]("The expected weight of each point's loss, (n, 1).")
    losses = Result[Array]("Each point's squared error, (n, 1).")
    objectives = Result[Array]("The objective after each sweep. It never rises.")
    _default_beta = derived(defaults.beta)
    _own_parameters = ("loss.lambd", "loss.beta")
    _watch = watch_rule

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        basis: bases.basis,
        lambd: float = 1.0,
        beta: float | None = None,
    ) -> None:
        self._take(X=X, y=y, basis=basis, lambd=lambd, beta=beta)

    @afresh
    def fit(self) -> Self:
        """Take turns between the fit and the weights until they settle, and return the model."""
        Phi, y = self.Phi, self.y
        s = np.full_like(y, 1 / self.lambd)
        design.identified(regress(Phi, y, s), self.X)
        descent = Descent(s)
        while not descent.settled:
            # Step 1: weighted least squares, and the losses that it leaves.
            w = regress(Phi, y, s).mean
            losses = (y - Phi @ w) ** 2
            # Step 2: the best weights for those losses.
            s, cost = self.update_s(losses)
            descent.record(s, cost)
        self.w_star, self.s, self.losses = w, s, losses
        self.sigma2, self.objectives = float(np.mean(s * losses)), np.array(descent.objectives)
        return self

    update_s = exponential_weights
    objective = final_objective
    log_likelihood = no_likelihood


class BLML(BLM):
    """LML with a prior w ~ N(0, alpha I), which by default is broad.

    q(w) is the posterior of a BLM in which point i has noise variance 1 / (2 β sᵢ).
    """

    alpha: float = Input(as_positive, default=lambda model: model._default_alpha)
    lambd: float = Input(as_positive)
    beta: float = Input(as_positive, default=lambda model: model._default_beta)
    s = Result[Array]("The expected weight of each point's loss, (n, 1).")
    losses = Result[Array]("Each point's squared error, plus the variance of f there, (n, 1).")
    objectives = Result[Array]("The objective after each sweep. It never rises.")
    _default_alpha = derived(defaults.alpha)
    _default_beta = derived(defaults.beta)
    _own_parameters: tuple[str, ...] = ("prior.alpha", "loss.lambd", "loss.beta")
    _watch = watch_rule

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        basis: bases.basis,
        alpha: float | None = None,
        lambd: float = 1.0,
        beta: float | None = None,
    ) -> None:
        self._take(X=X, y=y, basis=basis, alpha=alpha, lambd=lambd, beta=beta)

    @property
    def sigma2(self) -> float:  # type: ignore[override]
        """The noise variance of a point of weight 1, which is 1 / 2β."""
        return 1 / (2 * self.beta)

    @afresh
    def fit(self) -> Self:
        """Take turns between q(w) and the weights until they settle, and return the model."""
        Phi, y, alpha, beta = self.Phi, self.y, self.alpha, self.beta
        s = np.full_like(y, 1 / (self.lambd or 1.0))
        design.identified(regress(Phi, y, 2 * beta * s, alpha), self.X)
        descent = Descent(s)
        while not descent.settled:
            # Step 1: a weighted BLM, and the losses that it expects.
            q_w = regress(Phi, y, 2 * beta * s, alpha)
            losses = (y - Phi @ q_w.mean) ** 2 + q_w.variance(Phi)
            # Step 2: the best weights for those losses.
            s, cost = self.update_s(losses)
            descent.record(s, cost + kl_from_prior(q_w, alpha))
        self.q_w, self.s, self.losses = q_w, s, losses
        self.objectives = np.array(descent.objectives)
        return self

    update_s = exponential_weights
    objective = final_objective
    log_likelihood = optimize = loo = no_likelihood


def kl_from_prior(q_w: Regression, alpha: float) -> float:
    """KL(q(w) ‖ N(0, αI)) = ((tr C_w + |mu_w|²) / α - p + p log α - log det C_w) / 2."""
    p, spread = len(q_w.mean), np.sum(q_w.root**2) + np.sum(q_w.mean**2)
    return float(spread / alpha - p + p * np.log(alpha) + q_w.log_det_precision) / 2


class BLMLGP(BLML):
    """BLML with correlated weights: s = v², and v has the measure GP(mu, kernel), with no lambd.

    Pinning v to v_star (by default 1) at X_star makes the fit local to those inputs.
    """

    kernel: Kernel = Input(as_kernel)
    mu: Mean = Input(as_mean)
    X_star: Array | None = Input(as_inputs, default=lambda model: None)
    v_star: Array | None = Input(as_column, default=lambda model: None)
    _own_parameters = ("prior.alpha", "loss.beta")

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        basis: bases.basis,
        kernel: Kernel,
        mu: Mean = 0.0,
        X_star: ArrayLike | None = None,
        v_star: ArrayLike | None = None,
        alpha: float | None = None,
        beta: float | None = None,
    ) -> None:
        measure = {"kernel": kernel, "mu": mu, "X_star": X_star, "v_star": v_star}
        self._take(X=X, y=y, basis=basis, alpha=alpha, beta=beta, **measure)

    @derived
    def _measure(self) -> tuple[Array, Array]:
        """Return m and G: given the pins, the measure is v = m + Gz with z ~ N(0, I)."""
        m, K = mean_at(self.mu, self.X) + np.zeros_like(self.y), self.kernel._K(self.X, self.X)
        scale = float(K.diagonal().max())
        if (X_star := self.X_star) is not None:
            K_pins, K_star = self.kernel._K(X_star, X_star), self.kernel._K(X_star, self.X)
            v_star = np.ones((len(X_star), 1)) * (1.0 if self.v_star is None else self.v_star)
            gap = v_star - mean_at(self.mu, X_star)
            A = np.linalg.lstsq(K_pins, np.hstack([K_star, gap]), rcond=None)[0]
            if np.abs(K_pins @ A[:, -1:] - gap).max() > 1e-4 * np.abs(gap).max():
                raise ValueError(
                    "This kernel cannot pass through v_star at X_star: pins at the same or very "
                    "close inputs may disagree. Remove one, or shorten the lengthscale."
                )
            m += K_star.T @ A[:, -1:]
            K -= K_star.T @ A[:, :-1]
        return m, thin_root(K, scale)[0]

    def _q_z(self, losses: Array) -> Regression:
        """exp(-β Lᵢ vᵢ²) is the likelihood of seeing vᵢ = 0 with precision 2βLᵢ: a regression."""
        m, G = self._measure
        order = np.argsort(-losses[:, 0])  # QR keeps its accuracy if the heaviest rows come first
        return regress(G[order], -m[order], 2 * self.beta * losses[order], alpha=1.0)

    @up_to_date
    def update_s(self, losses: Array) -> tuple[Array, float]:
        """⟨sᵢ⟩ = ⟨vᵢ⟩² + Cᵢᵢ, where C = (2β diag(L) + K⁻¹)⁻¹ and ⟨v⟩ = C K⁻¹ m."""
        (m, G), q = self._measure, self._q_z(losses)
        return (m + G @ q.mean) ** 2 + q.variance(G), (q.log_det_precision + q.misfit) / 2

    @derived
    def mu_v(self) -> Array:
        """The mean of q(v) at the training inputs, (n, 1)."""
        m, G = self._measure
        return m + G @ self._q_z(self.losses).mean

    @derived
    def _root_v(self) -> Array:
        return self._measure[1] @ self._q_z(self.losses).root

    @derived
    def C_v(self) -> Array:
        """The covariance of q(v) at the training inputs, (n, n)."""
        return self._root_v @ self._root_v.T

    @up_to_date
    def sample_s(self, number: int = 1, rng: Random = None) -> Array:
        """Return draws of the weights s = v² at the training inputs, (n, number)."""
        return (self.mu_v + draw_through(self._root_v, number, rng)) ** 2

    @up_to_date
    def sample_joint(
        self, X: ArrayLike, number: int = 1, rng: Random = None
    ) -> tuple[Array, Array]:
        """Draw s, then f at X from the fit with those weights: (n, number) and (m, number)."""
        rng = np.random.default_rng(rng)
        Phi = self.basis.Phi(self._new_inputs(X))
        s = self.sample_s(as_sample_count(number, len(Phi)), rng)
        fits = (regress(self.Phi, self.y, 2 * self.beta * one[:, None], self.alpha) for one in s.T)
        return s, Phi @ np.hstack([q_w.mean + draw_through(q_w.root, 1, rng) for q_w in fits])

    def local_curve(self, X: ArrayLike) -> tuple[Array, Array]:
        """The LOESS-like curve: at each row of X, pin v = 1 there alone, refit, and predict.

        Returns the mean and variance, each (m, 1). The model's own pins play no part.
        """
        X = self._new_inputs(X)
        local = copy.copy(self)
        local.alpha, local.beta, local.v_star = self.alpha, self.beta, None
        mean, variance = np.empty((2, len(X), 1))
        for i, x_star in enumerate(X[:, None]):
            local.X_star = x_star
            mean[i], variance[i] = (result[0] for result in local.predict(x_star))
        return mean, variance

    def _check(self) -> None:
        super()._check()
        pins = 0 if self.X_star is None else len(as_inputs(self.X_star, "X_star", self.X.shape[1]))
        side = max(len(self.X), pins)
        check_size(side, side, "BLMLGP", "Use fewer rows or pins, or BLML, which takes a million.")
        if self.v_star is not None and not pins:
            raise ValueError("v_star is given without X_star. Say where v takes those values.")
        if self.v_star is not None and len(self.v_star) > 1:
            check_same_rows(X_star=self.X_star, v_star=self.v_star)
