"""The picture that every contender draws: a GP on the Olympic data, at a changing lengthscale."""

import mlai_lite as mlai
from mlai_lite import datasets, plot

data = datasets.olympic_marathon_men()


def draw(ax, step):
    kernel = mlai.kernel(mlai.eq_cov, variance=1.0, lengthscale=2 * 100 ** (step / 100))
    plot.olympic_axes(ax)
    plot.model(mlai.GP(data["X"], data["Y"], kernel, sigma2=0.05, mean=3.5), ax)
    ax.set_facecolor((1 - step / 255, 1, 1))  # So that one pixel tells which frame is showing.
