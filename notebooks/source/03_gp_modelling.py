# %% [markdown]
# # Lab 3: Modelling with Gaussian processes
#
# The equations of Lab 2 never change, so all the craft of a Gaussian process (GP) lies in choosing
# its kernel. Here we learn to say what we believe with a kernel, let the data set its parameters,
# and catch the model out when it is confidently wrong.
#
# By the end you will be able to
#
# - recognise a kernel from its sample paths, and build one from a description in words;
# - fit a kernel's parameters, and tell a good optimum from a bad one;
# - put an interval on anything computed from a function, and choose where to measure next;
# - build a forecast term by term, and test its error bars on data that it has not seen.
#
# **Time:** about 3 hours, with a place to pause after section 4. If time is short, go as far as
# Exercise 5. **Builds on:** the posterior of [Lab 2](02_gaussian_processes.ipynb), and the marginal
# likelihood of [Lab 1](01_bayesian_regression.ipynb).
#
# As before, replace each `...` with your answer and run the cell to check it. If you are stuck,
# `hint("3.1a")` gives one hint at a time, and then the worked answer.

# %%
from functools import cache

import matplotlib.pyplot as plt
import numpy as np
from scipy.optimize import minimize
from scipy.stats import norm

import mlai_lite as mlai
from mlai_lite import datasets, plot, widgets
from mlai_lite.exercises import check, hint, progress, quiz

plot.use_style()
rng = np.random.default_rng(0)

# %% [markdown]
# ## 1. Kernels
#
# A kernel $k(x, x')$ answers one question: if $f$ is higher than expected at $x'$, what should we
# expect at $x$? We know one answer already, the exponentiated quadratic (EQ), which other books
# call the squared exponential, Gaussian or RBF kernel:
#
# $$
# k(x, x') = \alpha \exp\left(-\frac{(x - x')^2}{2\ell^2}\right).
# $$
#
# `mlai.kernel` joins a formula to values for its parameters, here the variance $\alpha$ and the
# lengthscale $\ell$. Print a kernel, or end a cell with it, to see them.

# %%
k = mlai.kernel(mlai.eq_cov, variance=1.0, lengthscale=0.2)
k

# %% [markdown]
# Square brackets read and write parameters. What goes inside is a **pattern**. The whole name of a
# parameter or of a kernel picks out just that. Anything else is a regular expression, so a part of a
# name will do. A write sets every parameter that matches, and a read must match exactly one. For
# help on anything, add a question mark: `plot.kernel?`.

# %%
k[".*var"] = 2.0
print(k["eq.variance"], k["length"])

# %% [markdown]
# A kernel has two inputs. To draw it we hold one still, at the dotted line, and move the other.

# %% figure="modelling/eq-lengthscales" alt="The EQ kernel at lengthscales from 0.2 to 2: four bell curves of the same height, each wider than the last."
k["variance"] = 1.0
for lengthscale, color in zip([0.2, 0.5, 1.0, 2.0], plot.COLORS, strict=False):
    k["lengthscale"] = lengthscale
    plot.kernel(k, xlim=(-5, 5), color=color, label=f"ℓ = {lengthscale}")
plt.legend()
plt.show()

# %% [markdown]
# ### Exercise 1: what the parameters do
#
# **(a)** What does the lengthscale do to the kernel? Say it in words, then make it exact: return
# the distance $|x - x'|$ at which an EQ has fallen to half its height.


# %%
def half_distance(lengthscale):
    """Return the distance at which k(x, x') is half of k(x, x)."""
    # BEGIN ANSWER
    return lengthscale * np.sqrt(2 * np.log(2))
    # END ANSWER


check("3.1a", half_distance)

# %% tags=["check"]
from mlai_lite.exercises.comparing import as_numbers
from mlai_lite.exercises.kinds import Choice, Condition, Fitted, Function, Samples, Value

Function(
    title="The reach of a lengthscale",
    why="Half of the correlation is gone after 1.18 lengthscales, and 99% after three.",
    hints=[
        "Solve exp(−d² / (2ℓ²)) = 1/2 for the distance d.",
        "Take logarithms of both sides: d² / (2ℓ²) = log 2.",
    ],
    inputs=lambda rng: (rng.uniform(2, 9),),
    rtol=0.005,
    mistakes={
        "The exponent has 2ℓ² below the line: you lost the 2.": {"2 * ": ""},
        "That is the squared distance. Take its square root.": lambda l: half_distance(l) ** 2,
        "After one lengthscale the correlation is still 0.61.": lambda l: l,
        "That is for the exponential kernel. The EQ squares the distance.": lambda l: l * np.log(2),
    },
)

# %% [markdown]
# **(b)** Copy the loop above, and make it vary the variance instead. What changes, and what does
# not? Then build `k_wide`, an EQ with lengthscale 0.5 under which $f(x)$ lies within $\pm 3$ about
# 95% of the time. Take that to mean two standard deviations.

# %% alt="The EQ kernel at variances from 0.5 to 4: four bell curves of the same width, each twice as tall as the last."
# BEGIN ANSWER
for variance, color in zip([0.5, 1.0, 2.0, 4.0], plot.COLORS, strict=False):
    k_tall = mlai.kernel(mlai.eq_cov, variance=variance, lengthscale=0.5)
    plot.kernel(k_tall, xlim=(-2, 2), color=color, label=f"α = {variance}")
plt.legend()
k_wide = mlai.kernel(mlai.eq_cov, variance=(3 / 2) ** 2, lengthscale=0.5)
# END ANSWER

check("3.1b", k_wide)

# %% tags=["check"]
by_its_matrix = {"K(X)": lambda k: k.K([0.1, 0.35, 0.8, 1.7, 3.2])}

Fitted(
    title="The height of a kernel",
    why="The variance is in the units of y², and the lengthscale in the units of x.",
    hints=[
        "At any one input, f(x) is Gaussian with variance k(x, x).",
        "Two standard deviations should come to 3. What is one? What is its square?",
    ],
    measures=by_its_matrix,
    also=[{"3 / 2": "3 / 1.96"}],
    mistakes={
        "1.5 is the standard deviation. Square it.": {"(3 / 2) ** 2": "3 / 2"},
        "That makes 3 one standard deviation, not two.": {"(3 / 2) ** 2": "3**2"},
        "The variance is not the range itself: 2√variance should be 3.": {"(3 / 2) ** 2": "3"},
        "The variance is right. Now set the lengthscale to 0.5.": {", lengthscale=0.5": ""},
    },
)

# %% [markdown] tags=["answer"]
# **(a)** The lengthscale stretches the kernel sideways. It says how far news travels: an
# observation tells us a lot about $f$ within one lengthscale, and next to nothing beyond three. It
# has the units of $x$.
#
# **(b)** The variance stretches the kernel upwards, and leaves its width alone. The correlation
# $k(x, x')/\alpha$ is unchanged, so functions keep their shape and grow by $\sqrt{\alpha}$. The
# variance has the units of $y^2$.
#
# So you can guess both from a plot of the data: $\sqrt{\alpha}$ is how far the function typically
# strays from its mean, and $\ell$ is roughly half the distance from a peak to the next trough.

# %% [markdown]
# ### A gallery
#
# Each kernel is a different belief about $f$. In this table $h = |x - x'|$ is the distance,
# $r = h/\ell$ is the distance in lengthscales, and $T$ is a period. Every formula is then multiplied
# by a variance $\alpha$. The Matérn kernels, named after a Swedish statistician of forests, fill the
# gap between the very smooth EQ and the very rough exponential.
#
# | `mlai.` | Formula | It believes that $f$ is |
# |---|---|---|
# | `eq_cov` | $\exp(-r^2/2)$ | infinitely smooth |
# | `matern52_cov` | $(1 + \sqrt{5}r + 5r^2/3)\exp(-\sqrt{5}r)$ | twice differentiable |
# | `matern32_cov` | $(1 + \sqrt{3}r)\exp(-\sqrt{3}r)$ | once differentiable |
# | `exponential_cov` | $\exp(-r)$ | continuous, but jagged |
# | `ratquad_cov` | $(1 + r^2/(2a))^{-a}$; set $a$ with `alpha=` | smooth, on many scales at once |
# | `eq_cosine_cov` | $\exp(-r^2/2)\cos(2\pi h/T)$ | a wave that drifts out of step |
# | `periodic_cov` | the EQ, with $r = 2\lvert\sin(\pi h/T)\rvert/\ell$ | smooth, and repeats exactly |
# | `periodic_matern32_cov` | the Matérn 3/2, with that same $r$ | rougher, and repeats exactly |
# | `brownian_cov` | $\min(x, x')$, for positive inputs | a random walk from zero |
# | `linear_cov` | $x x'$ | a line through the origin |
# | `bias_cov` | $1$ | a constant |
# | `white_cov` | $1$ if $x = x'$, and otherwise $0$ | unrelated from point to point |

# %%
gallery = {
    "EQ": mlai.kernel(mlai.eq_cov, lengthscale=0.3),
    "Matérn 5/2": mlai.kernel(mlai.matern52_cov, lengthscale=0.3),
    "Matérn 3/2": mlai.kernel(mlai.matern32_cov, lengthscale=0.3),
    "exponential": mlai.kernel(mlai.exponential_cov, lengthscale=0.3),
    "rational quadratic": mlai.kernel(mlai.ratquad_cov, lengthscale=0.3, alpha=0.5),
    "EQ × cosine": mlai.kernel(mlai.eq_cosine_cov, lengthscale=0.3, period=0.3),
    "periodic": mlai.kernel(mlai.periodic_cov, period=0.6),
    "periodic Matérn": mlai.kernel(mlai.periodic_matern32_cov, period=0.6),
    "Brownian": mlai.kernel(mlai.brownian_cov, variance=0.6),
    "linear": mlai.kernel(mlai.linear_cov, variance=0.3),
    "bias": mlai.kernel(mlai.bias_cov),
    "white": mlai.kernel(mlai.white_cov),
}

# %% [markdown]
# **Predict.** The slider moves the fixed input $x'$. Most of these curves will just slide along
# with it. Which two will change their shape?


# %% figure="modelling/kernel-gallery" sweep="x_prime" alt="Twelve kernels, each drawn against one input while the other is fixed: five single peaks, a fading wave, two rows of repeating peaks, a ramp that levels off, a line, a constant and a spike."
def draw_gallery(ax, x_prime):
    inputs = np.union1d(np.linspace(0, 2, 161), [x_prime])
    for panel, (name, kernel) in zip(ax.flat, gallery.items(), strict=True):
        panel.set(title=name, xlim=(0, 2), ylim=(-1, 1.3))
        panel.plot([0, 2, np.nan, x_prime, x_prime], [0, 0, 0, -0.3, 1.2], ":", c=plot.GREY, lw=1.2)
        panel.plot(inputs, kernel.K(inputs, [x_prime]))
        panel.set_axis_off()


widgets.explore(
    draw_gallery, panels=(3, 4), figsize=(11, 6), x_prime=widgets.slider(1.0, 0.1, 1.9, label="x′")
)

# %% [markdown] tags=["answer"] summary="What happens"
# The Brownian and linear kernels change, because they care where the origin is. The further $x'$
# is from zero, the larger its variance.
#
# The other ten depend only on $x - x'$, and are called **stationary**: they believe that the
# function behaves in the same way everywhere. A stationary kernel that dies away with distance has
# nothing to say far from the data, so its forecast returns to the prior mean. To carry a pattern
# into the future you need a kernel that does not die away, such as the linear or the periodic.
#
# Look too at the peaks in the top row. They sharpen from left to right, and in section 3 we shall
# see the paths roughen to match.

# %% [markdown]
# ### Not every formula is a kernel
#
# For an $n \times d$ array of inputs, `k.K(X)` is the $n \times n$ covariance matrix $\mathbf{K}$
# of the function's values $\mathbf{f}$. Any weighted sum $\mathbf{a}^\top\mathbf{f}$ has variance
# $\mathbf{a}^\top\mathbf{K}\mathbf{a}$, and a variance cannot be negative. So a kernel must give
#
# $$
# \mathbf{a}^\top\mathbf{K}\mathbf{a} \geq 0 \quad \text{for every } \mathbf{a},
# $$
#
# whichever inputs we choose. Such a matrix is **positive semi-definite**. If $\mathbf{a}$ is an
# eigenvector of length 1, then $\mathbf{a}^\top\mathbf{K}\mathbf{a}$ is its eigenvalue. Any other
# $\mathbf{a}$ gives a sum of the eigenvalues, each multiplied by a square. So the test is simply
# that no eigenvalue is negative.
#
# Let us try 50 random points in two dimensions, with a Matérn kernel and with an innocent-looking
# invention: a covariance of 1 for points closer than 0.4, and of 0 for the rest.

# %% figure="modelling/eigenvalues" alt="The eigenvalues of two matrices, from largest to smallest. The Matérn kernel's fall towards zero and stay above it. The invented kernel's last twenty or so are negative."
X_random = rng.uniform(size=(50, 2))
K_matern = mlai.kernel(mlai.matern52_cov, lengthscale=0.3).K(X_random)
K_box = 1.0 * (np.linalg.norm(X_random[:, None] - X_random, axis=-1) < 0.4)

fig, axes = plt.subplots(1, 2, figsize=(11, 4), sharey=True, layout="constrained")
for ax, K, name in zip(axes, [K_matern, K_box], ["Matérn 5/2", "1 if close, else 0"], strict=True):
    eigenvalues = np.linalg.eigvalsh(K)[::-1]
    ax.axhline(0, color=plot.GREY, linewidth=1)
    ax.scatter(range(1, 51), eigenvalues, c=np.where(eigenvalues < -1e-9, plot.ORANGE, plot.BLUE))
    ax.set(title=name, xlabel="largest to smallest")
axes[0].set_ylabel("eigenvalue")
plt.show()

# %% [markdown]
# The Matérn's eigenvalues sink towards zero, but stay above it. The invention has many below zero
# (orange), so it is no kernel. It claims that A is identical to its neighbour B, and B to its
# neighbour C, while A has nothing to do with C.
#
# **Exercise 1 (c).** Test whether a symmetric matrix `K` is a valid covariance. A valid one can have an
# eigenvalue such as $-10^{-16}$ through rounding alone, and your test should give the same verdict
# in any units.


# %%
def is_valid(K):
    """Return True if K is positive semi-definite, apart from rounding error."""
    # BEGIN ANSWER
    eigenvalues = np.linalg.eigvalsh(K)
    return eigenvalues.min() >= -1e-10 * eigenvalues.max()
    # END ANSWER


check("3.1c", is_valid)


# %% tags=["check"]
def fault(is_valid):
    inputs = np.linspace(0, 1, 40)
    smooth = mlai.kernel(mlai.eq_cov).K(inputs)
    box = 1.0 * (np.abs(inputs[:, None] - inputs) < 0.3)
    opposed = np.array([[2.0, -1.0], [-1.0, 2.0]])
    if not isinstance(is_valid(opposed.copy()), bool | np.bool_):
        return "Return a single `True` or `False`."
    if not is_valid(opposed):
        return "You reject a valid matrix with negative entries. A covariance may be negative."
    if is_valid(box.copy()) or is_valid(np.diag([1, 0.5, -0.001])):
        return "You accept a matrix with a clearly negative eigenvalue. Look at the smallest."
    if not is_valid(smooth.copy()):
        return "You reject an EQ matrix whose smallest eigenvalue is below zero only by rounding error. Allow a tolerance."
    if not is_valid(1e14 * smooth) or is_valid(1e-14 * box):
        return "Your verdict changes when the matrix is multiplied by a very large or very small number. Make the tolerance a fraction of the largest eigenvalue."


Condition(
    title="Is it a covariance?",
    why="One failure proves a kernel invalid. No number of passes proves it valid.",
    hints=[
        "`np.linalg.eigvalsh(K)` returns the eigenvalues, smallest first.",
        "Rounding error grows with the matrix. Compare the smallest with −1e-10 times the largest.",
    ],
    fault=fault,
    mistakes=[
        {"-1e-10": "0"},
        {" * eigenvalues.max()": ""},
        {"eigenvalues.min()": "K.min()"},
        {".min()": ".max()"},
        {".min()": ""},
    ],
)

# %% tags=["verify"]
assert np.linalg.eigvalsh(K_matern)[0] > 0 and np.sum(np.linalg.eigvalsh(K_box) < -0.01) > 10
unmoved = [np.allclose(g.K([0.2, 0.5]), g.K([1.2, 1.5])) for g in gallery.values()]
assert [n for n, same in zip(gallery, unmoved, strict=True) if not same] == ["Brownian", "linear"]

# %% [markdown]
# ## 2. New kernels from old
#
# Proving a new formula valid is hard work. It is much easier to build from parts that are valid
# already.
#
# ### Exercise 2: sums and products
#
# **(a)** Show that the sum of two positive semi-definite matrices is positive semi-definite, so
# that $k_1 + k_2$ is a kernel. What does a model with this kernel believe? Think of where you have
# seen Gaussian variances add. There are two ways to read it.

# %% [markdown] tags=["answer"]
# $\mathbf{a}^\top(\mathbf{K}_1 + \mathbf{K}_2)\mathbf{a} = \mathbf{a}^\top\mathbf{K}_1\mathbf{a} + \mathbf{a}^\top\mathbf{K}_2\mathbf{a}$,
# and neither term is negative.
#
# Covariances add when independent Gaussians add. So the model believes that
# $f(x) = f_1(x) + f_2(x)$, where $f_1$ and $f_2$ are **independent functions**, one from each
# kernel: a trend plus a season, say. Noise is a term of this kind, which is why we add
# $\sigma^2\mathbf{I}$.
#
# The second reading is in **layers**. Draw $f_1$ from the first GP. Then draw $f$ from a GP whose
# *mean* is $f_1$, and whose kernel is $k_2$. Averaging over the unknown mean gives the same sum. So
# adding a bias kernel is the same as admitting that we do not know the mean level.

# %% [markdown]
# **(b)** Is the product $k_1(x, x')\,k_2(x, x')$ a kernel? Its matrix is the product of
# $\mathbf{K}_1$ and $\mathbf{K}_2$ entry by entry.

# %% [markdown] tags=["answer"]
# Yes. Take independent functions $f_1$ and $f_2$ with mean zero, and let $g(x) = f_1(x) f_2(x)$.
# Then $g$ has mean zero too, and by independence
#
# $$
# \mathbb{E}[g(x)\,g(x')] = \mathbb{E}[f_1(x) f_1(x')]\;\mathbb{E}[f_2(x) f_2(x')]
# = k_1(x, x')\,k_2(x, x').
# $$
#
# The product is the covariance of something, so it is positive semi-definite. (That something is
# not Gaussian. The GP with this kernel shares only its mean and covariance.)
#
# Two points are alike under a sum if **either** kernel says so. Under a product, **both** must.

# %% [markdown]
# In code the operators are `+` and `*`. A combination lists the parameters of all its parts, and a
# pattern can set several at once.

# %%
k_sum = mlai.kernel(mlai.eq_cov, lengthscale=2.0) + mlai.kernel(mlai.matern52_cov, lengthscale=0.1)
k_sum["matern52.variance"] = 0.1
k_sum

# %% [markdown]
# Here is that sum beside two products. Under each kernel are two functions drawn from it.

# %% figure="modelling/sums-and-products" alt="Three combined kernels above their paths. A long EQ plus a short Matérn gives a rough drift, periodic times EQ a slowly changing rhythm, and linear times Matérn wiggles that grow from zero."
cycle = mlai.kernel(mlai.periodic_cov, period=1.0)
combinations = {
    "long EQ + short Matérn": k_sum,
    "periodic × EQ": cycle * mlai.kernel(mlai.eq_cov, lengthscale=2.0),
    "linear × Matérn": mlai.kernel(mlai.linear_cov, variance=0.05) * gallery["Matérn 5/2"],
}
x_long = np.linspace(0, 6, 300)
fig, axes = plt.subplots(2, 3, figsize=(11.5, 5.5), sharex=True, sharey="row", layout="constrained")
for (top, bottom), (name, kernel) in zip(axes.T, combinations.items(), strict=True):
    plot.kernel(kernel, ax=top, x_prime=3, xlim=(0, 6))
    plot.samples(x_long, kernel.sample(x_long, 2, rng=2), ax=bottom)
    top.set_title(name)
    bottom.set(xlabel="x", ylabel="f(x)")
    top.label_outer()
    bottom.label_outer()
plt.show()

# %% [markdown]
# The sum has small wiggles riding on a slow swell. Multiplying a periodic kernel by an EQ lets the
# pattern change from one cycle to the next. Multiplying any kernel by the linear one multiplies its
# paths by $x$, so that they grow.
#
# **Exercise 2 (c).** A shop's sales start from an unknown level and follow a straight trend. On top
# of that is a yearly cycle, which repeats exactly in shape but grows in proportion to the time $x$
# since opening. Build `k_sales`. Leave every parameter at its default of 1.

# %%
# BEGIN ANSWER
line = mlai.kernel(mlai.linear_cov)
k_sales = mlai.kernel(mlai.bias_cov) + line + line * mlai.kernel(mlai.periodic_cov)
# END ANSWER

check("3.2c", k_sales)

# %% tags=["check"]
Fitted(
    title="From words to a kernel",
    why="Each 'plus' in the story became a sum, and 'grows in proportion to' became a product.",
    hints=[
        "There are three independent parts: a level, a slope and a cycle.",
        "Multiplying any kernel by the linear one multiplies its paths by x.",
    ],
    measures=by_its_matrix,
    mistakes={
        "That cycle stays the same size. Multiply it by a kernel whose paths grow with x.": {
            "line * ": ""
        },
        "The linear kernel's lines all pass through the origin. Add the unknown level.": {
            "mlai.kernel(mlai.bias_cov) + ": ""
        },
        "The cycle grows, but the steady trend needs a linear term of its own.": {"line + ": ""},
        "The whole line multiplies the cycle there. Only x should, and the line is added.": {
            "k_sales = ": "k_sales = (",
            "line + line *": "line) *",
        },
    },
)

# %% [markdown]
# ### Write your own
#
# A kernel of your own is one Python function. It takes two inputs, and each keyword whose default is
# a float, such as `1.0`, becomes a parameter that can be printed, set and optimised. One that starts
# positive stays positive. There is no gradient to write. The built-in kernels are written in just
# this way, so you can copy one: try `mlai.matern32_cov??`.
#
# The last axis of `x` and `x_prime` holds the columns of the input. Sum over that axis only, and
# NumPy will fill in the whole matrix in one call.


# %%
def cauchy_cov(x, x_prime, variance=1.0, lengthscale=1.0):
    """Like the EQ near its peak, but with a far longer memory."""
    r2 = np.sum(((x - x_prime) / lengthscale) ** 2, axis=-1)
    return variance / (1 + r2)


mlai.kernel(cauchy_cov, lengthscale=0.5) + mlai.kernel(mlai.bias_cov)

# %% [markdown]
# There is one more safe way to build. If $k$ is a kernel and $g$ is any function, then
# $k(g(x), g(x'))$ is a kernel too, since its matrices are just those of $k$ at other inputs.
#
# **Exercise 2 (d).** A child changes more between the ages of one and two than between eleven and
# twelve. Write an EQ that measures distance between the *logarithms* of its inputs:
#
# $$
# k(x, x') = \alpha \exp\left(-\frac{(\log x - \log x')^2}{2\ell^2}\right).
# $$
#
# When it is right, the cell draws three functions from it.


# %% figure="modelling/own-kernel" alt="Three paths against age, from 0 to 18. They swing quickly in the first two years, and ever more slowly after."
def log_eq_cov(x, x_prime, variance=1.0, lengthscale=1.0):
    # BEGIN ANSWER
    r2 = np.sum(((np.log(x) - np.log(x_prime)) / lengthscale) ** 2, axis=-1)
    return variance * np.exp(-r2 / 2)
    # END ANSWER


if check("3.2d", log_eq_cov):
    ages = np.geomspace(0.5, 18, 200)
    plot.samples(ages, mlai.kernel(log_eq_cov, lengthscale=0.3).sample(ages, 3, rng=0))
    plt.gca().set(xlabel="age x", ylabel="f(x)", xticks=range(0, 19, 3))

# %% tags=["check"]
Function(
    title="A kernel of your own",
    why="Any kernel of transformed inputs is valid, so this trick never needs a proof.",
    hints=[
        "Start from `cauchy_cov`, and change the line for r² and the line that returns.",
        "The gap between the inputs is now `np.log(x) - np.log(x_prime)`.",
    ],
    inputs=lambda rng: (*rng.uniform(2, 9, (2, 1)), rng.uniform(2, 4), rng.uniform(0.4, 0.8)),
    mistakes={
        "That is the plain EQ. Take the logarithm of each input first.": {"np.log": ""},
        "Subtract the logarithms. You took the logarithm of the difference.": {
            "np.log(x) - np.log(x_prime)": "np.log(x - x_prime)"
        },
        "The exponent has lost its factor of 1/2.": {" / 2": ""},
        "The lengthscale should be squared, along with the gap.": {
            "lengthscale": "np.sqrt(lengthscale)"
        },
    },
)

# %% [markdown]
# ## 3. Sample paths
#
# The best way to learn what a kernel believes is to look at functions drawn from it. A function has
# infinitely many values, so we cannot draw them all. But its values on a grid are a Gaussian vector,
# $\mathbf{f} \sim \mathcal{N}(\mathbf{0}, \mathbf{K})$, and if the grid is much finer than the
# lengthscale, joining the dots shows the function well. That is all that `kernel.sample` does.

# %%
x_path = np.linspace(0, 2, 140)[:, None]
by_hand = mlai.sample_gaussian(0, gallery["EQ"].K(x_path), 3, rng=0)
np.allclose(by_hand, gallery["EQ"].sample(x_path, 3, rng=0))

# %% [markdown]
# **Predict.** The EQ, the two Matérns and the exponential looked much alike in the gallery. Will
# their paths? Can a longer lengthscale make an exponential path smooth? Then try every kernel in the
# menu. (The last four have no lengthscale.)


# %% figure="modelling/sample-paths" sweep="lengthscale" alt="The chosen kernel's covariance matrix, beside three paths drawn from it."
def draw_paths(ax, name, lengthscale, seed):
    kernel = mlai.kernel(gallery[name].function)
    if "lengthscale" in str(kernel):
        kernel["lengthscale"] = lengthscale
    plot.covariance(kernel.K(x_path), ax=ax[0], x=x_path, colorbar=False)
    plot.samples(x_path, kernel.sample(x_path, 3, rng=seed), ax=ax[1])
    ax[0].set_title("covariance K")
    ax[1].set(title=name, xlabel="x", ylabel="f(x)", xlim=(0, 2), ylim=(-3.5, 3.5))


widgets.explore(
    draw_paths,
    panels=2,
    figsize=(11, 4.8),
    name=widgets.choice(list(gallery), "Matérn 3/2", label="kernel"),
    lengthscale=widgets.slider(0.3, 0.05, 3, log=True),
    seed=widgets.seed(),
)

# %% [markdown] tags=["answer"] summary="What happens"
# The four share their large hills, because they share their random numbers, but their textures are
# quite different. A long lengthscale makes an exponential path *flatter*, yet it stays jagged.
# **The lengthscale sets the size of the features, and the kind of kernel sets their roughness.**
#
# Roughness comes from the kernel's peak. By the first exercise of Lab 2, the expected squared
# change over a small step $h$ is
#
# $$
# \mathbb{E}[(f(x + h) - f(x))^2] = 2\,[k(x, x) - k(x, x + h)].
# $$
#
# A rounded peak falls like $h^2$, so the change is proportional to $h$ and the path has a slope. A
# pointed peak falls like $h$, so the change is proportional to $\sqrt{h}$, and the slope
# $\sqrt{h}/h$ grows without limit as we zoom in.

# %% [markdown]
# Here are those four side by side, each with the same lengthscale and the same random numbers. Few
# real processes are as smooth as the EQ, and a Matérn is often the safer first choice.

# %% figure="modelling/roughness" alt="Four paths with the same hills, one above another. The EQ's is perfectly smooth, the two Matérns' are slightly rougher, and the exponential's is jagged."
x_close = np.linspace(0, 2, 400)
for place, name in enumerate(["EQ", "Matérn 5/2", "Matérn 3/2", "exponential"]):
    path = gallery[name].sample(x_close, rng=4) - 2.5 * place
    (curve,) = plt.plot(x_close, path, linewidth=2)
    plt.text(2.03, path[-20:].mean(), name, color=curve.get_color(), va="center")
plt.gca().set(xlabel="x", ylabel="f(x), shifted apart", xlim=(0, 2.35), xticks=[0, 1, 2], yticks=[])
plt.show()

# %% [markdown]
# ### Exercise 3: which kernel drew this?
#
# Each panel shows three paths from one kernel, and the dotted line is zero. The six kernels are
# `"bias"`, `"Brownian"`, `"EQ × cosine"`, `"exponential"`, `"Matérn 3/2"` and `"white"`. List their
# names in order, from A to F. You may leave out the accent and the ×.

# %% figure="modelling/line-up" alt="Six panels of three paths. A: jagged, and evenly spread. B: flat. C: smooth waves that swell and fade. D: jagged, and spreading out from zero. E: pure static. F: fairly smooth, with small jerks."
quiz.line_up()

# %%
# BEGIN ANSWER
culprits = ["exponential", "bias", "EQ × cosine", "Brownian", "white", "Matérn 3/2"]
# END ANSWER

check("3.3", culprits)


# %% tags=["check"]
def swapped(one, other):
    return [{one: other, other: one}.get(name, name) for name in culprits]


Choice(
    title="Which kernel drew this?",
    why="Looking at paths is the quickest test of whether a kernel says what you mean.",
    hints=[
        "Start with the extremes: one kernel ties all values together, and one ties none.",
        "Two panels are jagged. In one of them, x = 0 is special.",
    ],
    options=sorted(culprits, key=str.casefold),
    mistakes={
        "Look again at the two jagged panels. Brownian paths all start from zero.": swapped(
            "Brownian", "exponential"
        ),
        "Matérn 3/2 paths have a slope everywhere. Exponential paths are too jagged for that.": swapped(
            "Matérn 3/2", "exponential"
        ),
        "Bias ties every value to every other, and white ties none. You have them reversed.": swapped(
            "bias", "white"
        ),
    },
)

# %% [markdown]
# Now train your eye on paths that nobody has labelled, from nine kernels. Click a name to guess,
# and then **New paths**. Each kernel comes up once in the first nine rounds. Can you name them all?

# %% alt="Three sample paths from an unnamed kernel, beside a panel for paths from the kernel that you guess."
quiz.which_kernel()

# %% [markdown]
# ## 4. Regression, and learning the parameters
#
# Now we add data. We start with a function that we know, so that we can mark the model's work:
#
# $$
# f(x) = -\cos(\pi x) + \sin(4\pi x), \qquad y = f(x) + \epsilon, \qquad
# \epsilon \sim \mathcal{N}(0, 0.01).
# $$
#
# The noise has variance 0.01, and so standard deviation 0.1. We observe ten points between 0 and 1.


# %%
def toy_function(x):
    return -np.cos(np.pi * x) + np.sin(4 * np.pi * x)


x_toy = np.linspace(0.05, 0.95, 10)[:, None]
y_toy = toy_function(x_toy) + 0.1 * np.random.default_rng(39).normal(size=(10, 1))
x_fine = np.linspace(-0.2, 1.2, 141)[:, None]

first_fit = mlai.GP(x_toy, y_toy, mlai.kernel(mlai.eq_cov))
first_fit

# %% [markdown]
# A model has its kernel's parameters and one more, the noise variance $\sigma^2$. All three start
# at 1. `predict` returns the posterior mean and variance of $f$, from which we make error bars. For
# a new *observation*, ask for `noise=True`.

# %%
for noise, what in [(False, "f"), (True, "y")]:
    mean, variance = first_fit.predict([0.65], noise=noise)
    print(f"{what}(0.65) = {mean.item():.2f} ± {2 * np.sqrt(variance.item()):.2f}")


# %% figure="modelling/first-fit" alt="Ten points lie near a dashed wave. The first fit misses the wave altogether: its mean is nearly straight, and its wide bands cover every point."
def show_toy(model, ax):
    ax.set(xlim=(-0.2, 1.2), ylim=(-3, 3))
    ax.set_title(f"log likelihood {model.log_likelihood():.1f}".replace("-", "−"))
    ax.plot(x_fine, toy_function(x_fine), "--", color=plot.GREY, linewidth=1.8)
    plot.model(model, ax=ax, noise=True)


show_toy(first_fit, plt.gca())

# %% [markdown]
# The dashed curve is the truth. The darker band is for $f$, and the paler one for $y$. The title
# gives the log of the marginal likelihood, which Labs 1 and 2 also called the evidence. From here on
# we say **log likelihood** for short.
#
# ### Exercise 4: a better fit
#
# **(a)** What do you make of this fit? Does the prior suit the data?

# %% [markdown] tags=["answer"]
# It is poor, and the prior is to blame. With $\ell = 1$ the model expects about one bend in the
# whole picture, and the truth has six. With $\sigma^2 = 1$, a hundred times too large, it has an
# easy excuse: the wiggles must be noise. So it draws a gentle slope, and the truth is often outside
# the band for $f$. **Error bars are only as good as the prior behind them.**

# %% [markdown]
# **Predict.** We have turned the noise down to 0.1. Will it be enough to go on to its true value of
# 0.01, and leave the lengthscale alone? Try that first.


# %% figure="modelling/tuning" sweep="lengthscale" alt="A fit to ten points near a dashed wave, with the chosen parameters: its mean, its bands and its log likelihood."
def draw_toy(ax, lengthscale, variance, sigma2):
    kernel = mlai.kernel(mlai.eq_cov, variance=variance, lengthscale=lengthscale)
    show_toy(mlai.GP(x_toy, y_toy, kernel, sigma2=sigma2), ax)


widgets.explore(
    draw_toy,
    lengthscale=widgets.slider(1, 0.01, 3, log=True),
    variance=widgets.slider(1, 0.1, 10, log=True),
    sigma2=widgets.slider(0.1, 0.001, 3, log=True),
)

# %% [markdown] tags=["answer"] summary="What happens"
# Less noise alone makes matters much worse. The curve is still too stiff to reach the points, and
# now it has no excuse: the band shrinks round the wrong answer, and the log likelihood falls below
# −200. Shorten the lengthscale and the curve suddenly fits. Shorten it too far and each point
# becomes a spike, with the prior showing through in between.

# %% [markdown]
# **(b)** Build a new model like `first_fit`, and call it `tuned`. Set its parameters by pattern, as
# in `tuned["noise"] = 0.001`, so that its log likelihood is **above −9.5**.

# %%
# BEGIN ANSWER
tuned = mlai.GP(x_toy, y_toy, mlai.kernel(mlai.eq_cov))
tuned["lengthscale"] = 0.13
tuned["noise"] = 0.01
# END ANSWER

check("3.4b", tuned)


# %% tags=["check"]
def fault(gp):
    if not (isinstance(gp, mlai.GP) and np.array_equal(gp.X, x_toy) and np.allclose(gp.y, y_toy)):
        return "Hand in a `mlai.GP` of `x_toy` and `y_toy`."
    if gp.log_likelihood() > -9.5:
        return None
    if gp["lengthscale"] > 0.2:
        return "The curve is too stiff to follow the points. Shorten the lengthscale."
    if gp["lengthscale"] < 0.08:
        return "The lengthscale is so short that the points hardly inform each other. Lengthen it."
    if gp.sigma2 > 0.05:
        return "The lengthscale is sensible, but much of the signal is put down to noise."
    return "The log likelihood is not above −9.5 yet. Adjust the lengthscale, then the variance."


Condition(
    title="A better fit by hand",
    why="You have just maximised a marginal likelihood. An optimiser does the same, faster.",
    hints=[
        "The function goes from a peak to a trough in about 0.25. Try ℓ at half of that.",
        "The noise has standard deviation 0.1. What is its variance?",
    ],
    fault=fault,
    mistakes=[{"0.13": "1"}, {"0.13": "0.02"}, {"0.01": "0.1"}, {"eq_cov": "eq_cov, variance=10"}],
)

# %% [markdown]
# **(c)** The posterior is a GP too, so we can draw paths from it. With `full_cov=True`, `predict`
# returns the whole covariance matrix in place of its diagonal. Use that and `mlai.sample_gaussian`
# to draw 100 paths of $f$ from `rough_fit` at `x_fine`, with shape `(141, 100)`. When they are right,
# the cell plots ten of them with the data.

# %% figure="modelling/posterior-paths" alt="Paths from the posterior run together through the ten points, and fly apart beyond the first and the last."
rough_fit = mlai.GP(x_toy, y_toy, mlai.kernel(mlai.eq_cov, lengthscale=0.1), sigma2=0.04)

# BEGIN ANSWER
mu_f, C_f = rough_fit.predict(x_fine, full_cov=True)
paths = mlai.sample_gaussian(mu_f, C_f, 100, rng=0)
# END ANSWER

if check("3.4c", paths):
    columns = np.array(paths) if len(paths) == len(x_fine) else np.transpose(paths)
    plot.samples(x_fine, columns[:, :10])
    plot.data(x_toy, y_toy)
    plt.gca().set(xlabel="x", ylabel="f(x)")

# %% tags=["check"]
Samples(
    title="Paths from the posterior",
    why="The band describes one input at a time. Only paths show how the values move together.",
    hints=[
        "`rough_fit.predict(x_fine, full_cov=True)` gives a mean and a whole covariance matrix.",
        "Pass both to `mlai.sample_gaussian(mean, covariance, number, rng)`.",
    ],
    number=100,
    mistakes={
        "Each input was drawn on its own, so the paths are static. Use `full_cov=True`.": {
            "mu_f, C_f, 100": "mu_f, np.diag(C_f.diagonal()), 100"
        },
        "Those are draws of y, with fresh noise at every input. Leave out `noise=True`.": {
            "full_cov=True": "full_cov=True, noise=True"
        },
        "Those come from the prior, and ignore the data. Ask the model, not its kernel.": {
            "mu_f, C_f, 100": "0, rough_fit.kernel.K(x_fine), 100"
        },
    },
)

# %% [markdown]
# The paths agree among the data and scatter beyond them. From now on, `model.sample(X, number, rng)`
# will do those two steps for us.
#
# ### Let the data choose
#
# When you tuned by hand, you were climbing the log likelihood. With
# $\mathbf{K}_y = \mathbf{K} + \sigma^2\mathbf{I}$, it is
#
# $$
# \log p(\mathbf{y} \mid \mathbf{x}) =
# \underbrace{-\tfrac{1}{2}\mathbf{y}^\top\mathbf{K}_y^{-1}\mathbf{y}}_{\text{fit}}
# \;\underbrace{-\;\tfrac{1}{2}\log\det\mathbf{K}_y}_{\text{simplicity}}
# \;-\;\tfrac{n}{2}\log 2\pi.
# $$
#
# The first term punishes a prior under which our data would be extreme. The second punishes a prior
# that allows too many other data sets. They pull the lengthscale in opposite directions.


# %% figure="modelling/fit-and-simplicity" alt="As the lengthscale grows, simplicity rises, while fit holds steady and then collapses. The log likelihood, which combines them, peaks near 0.13."
def likelihood_terms(variance, lengthscale, sigma2):
    kernel = mlai.kernel(mlai.eq_cov, variance=variance, lengthscale=lengthscale)
    K_y = kernel.K(x_toy) + sigma2 * np.eye(10)
    fit = -0.5 * (y_toy.T @ np.linalg.solve(K_y, y_toy)).item()
    return fit, -0.5 * np.linalg.slogdet(K_y).logabsdet, -5 * np.log(2 * np.pi)


trial_lengths = np.linspace(0.02, 0.26, 100)
terms = np.array([likelihood_terms(1, length, 0.01) for length in trial_lengths])
plt.plot(trial_lengths, terms[:, 0], color=plot.ORANGE, label="fit")
plt.plot(trial_lengths, terms[:, 1], color=plot.GREEN, label="simplicity")
plt.plot(trial_lengths, terms.sum(axis=1), color=plot.BLUE, linewidth=4, label="log likelihood")
plt.gca().set(xlabel="lengthscale ℓ", ylabel="contribution", xlim=(0.02, 0.26), ylim=(-30, 15))
plt.legend(loc="lower left")
plt.show()

# %% [markdown]
# A longer lengthscale is always simpler. For a while that costs nothing in fit, and then the curve
# can no longer reach the points and the fit falls off a cliff. The best lengthscale is where the
# fit starts to fall faster than the simplicity rises.
#
# We can hand this climb to a general optimiser, with one precaution. All three parameters must stay
# **positive**, and a careless step could take one below zero. So we search over their logarithms,
# which may be any real numbers. A step of 0.1 then means "about 10% larger", whatever the units.

# %%
search = minimize(lambda logs: -sum(likelihood_terms(*np.exp(logs))), x0=np.log([1, 0.1, 0.1]))
print("α = {:.2g}, ℓ = {:.2g}, σ² = {:.2g}".format(*np.exp(search.x)))

# %% [markdown]
# `optimize` does the same for any kernel, with exact gradients where it can, and from several
# starts. It changes the model in place, and also returns it.

# %% figure="modelling/optimised-fit" alt="The optimised fit follows the dashed wave closely through all ten points. Its band is narrow among them, and flares beyond both ends."
best_fit = mlai.GP(x_toy, y_toy, mlai.kernel(mlai.eq_cov)).optimize()
print("α = {:.2g}, ℓ = {:.2g}, σ² = {:.2g}".format(*best_fit.parameters.values()))
show_toy(best_fit, plt.gca())

# %% [markdown]
# The two agree. How close did you come by hand? Try a Matérn kernel here too, and compare the log
# likelihoods: they can choose between kernels as well as between parameters.
#
# The noise is close to the true 0.01, but we picked this seed for its good behaviour. Ten points
# barely tell noise from signal, and with more than half of all seeds the optimiser sends $\sigma^2$
# to nearly zero and threads every point. If you know your noise, set it, and hold it with
# `optimize(fixed="noise")`. If you know only its range, say `optimize(bounds={"noise": (0.005, 0.05)})`.

# %% tags=["verify"]
assert np.allclose(np.exp(search.x), list(best_fit.parameters.values()), rtol=0.02)
assert np.isclose(-search.fun, best_fit.log_likelihood()) and 0.008 < best_fit["noise"] < 0.014
assert mlai.GP(x_toy, y_toy, mlai.kernel(mlai.eq_cov), 0.01).log_likelihood() < -200
assert np.all(np.diff(terms[:, 1]) > 0)
assert np.sum(np.diff(np.sign(np.diff(toy_function(x_fine[:, 0])))) != 0) == 6
bounded = mlai.GP(x_toy, y_toy, gallery["Matérn 3/2"]).optimize(bounds={"noise": (0.005, 0.05)})
assert np.isclose(bounded["noise"], 0.005)
other_ys = [
    toy_function(x_toy) + 0.1 * np.random.default_rng(s).normal(size=(10, 1)) for s in range(60)
]
assert sum(mlai.GP(x_toy, Y, first_fit.kernel).optimize()["noise"] < 1e-3 for Y in other_ys) > 30

# %% [markdown]
# ### The lie of the land
#
# Why several starts? Let us map what the optimiser has to climb. We hold the variance at 1, and
# work out the log likelihood on a grid of lengthscales and noise variances.


# %%
def toy_model(lengthscale, sigma2):
    return mlai.GP(x_toy, y_toy, mlai.kernel(mlai.eq_cov, lengthscale=lengthscale), sigma2=sigma2)


map_lengths, map_noises = np.geomspace(0.004, 3, 50), np.geomspace(1e-4, 5, 30)
heights = [[toy_model(l, s).log_likelihood() for l in map_lengths] for s in map_noises]
levels = [-30, -20, -16, -14, -13.3, -12.5, -11.5, -10.5, -9.5, -9.2, -9]

# %% [markdown]
# On the map, brighter is more likely. Click on it to choose a start (the orange dot). The arrow
# points to where a single climb ends (the star, held at the edge if it leaves the map),
# and the panels show the fit at each.
# `restarts=0` is what asks for that single climb.
#
# **Predict.** From which parts of the map will the optimiser fail to find the peak?


# %% figure="modelling/likelihood-surface" alt="A map of the log likelihood over lengthscale and noise, with a climb from a starting point to the peak. Beside it are the fit at the start, nearly straight, and at the end, which follows the wave."
def draw_surface(ax, start):
    climbed = toy_model(*start).optimize(restarts=0, fixed="variance")
    end = np.clip([climbed["lengthscale"], climbed["noise"]], [0.004, 1e-4], [3, 5])
    ax[0].contourf(map_lengths, map_noises, heights, levels, extend="min", colors=map_colours)
    ax[0].annotate("", end, start, arrowprops={"arrowstyle": "->", "color": "white", "lw": 2})
    ax[0].plot(*start, "o", color=plot.ORANGE, mec="white", ms=12, clip_on=False)
    ax[0].plot(*end, "*", color="white", mec="black", ms=17, clip_on=False, zorder=2)
    ax[0].set(xscale="log", yscale="log", xlabel="ℓ", ylabel="σ²", title="log likelihood")
    for panel, model, name in [(ax[1], toy_model(*start), "start"), (ax[2], climbed, "end")]:
        panel.set(xlim=(0, 1), ylim=(-3, 3))
        panel.set_title(f"{name}: {model.log_likelihood():.1f}".replace("-", "−"))
        plot.model(model, ax=panel, color=plot.ORANGE if name == "start" else plot.BLUE)
        panel.set_ylabel("")
        panel.locator_params(nbins=3)


map_colours = plt.cm.viridis(np.linspace(0, 1, len(levels)))
widgets.explore(draw_surface, panels=3, figsize=(12, 4.4), start=widgets.position(0.8, 0.5))

# %% [markdown] tags=["answer"] summary="What happens"
# The map has four regions, and you will meet each of them on real data.
#
# - **The peak**, at $\ell \approx 0.13$, stands on a ridge that runs down to the bottom edge. The
#   data pin the lengthscale down, but say only that the noise is small.
# - **The plateau** on the left. Here $\ell$ is so far below the spacing of the points that they are
#   nearly independent, and changing it changes almost nothing. At the far left there is no slope in
#   $\ell$ to follow, and the optimiser can only adjust the noise.
# - **The shelf** along the top, where everything is noise. It is a poor explanation but a safe one,
#   and here it slopes gently towards the peak. On other data it can hold a peak of its own.
# - **The pit** at the bottom right: a stiff curve and no noise, which the data flatly contradict.
#   It is a terrible model, but there is a steep slope to follow out of it.
#
# The trap is the far left. From a distant start, one long stride can also carry the optimiser over
# the ridge and strand it there. So start with a lengthscale a little longer than the spacing of the
# data, and with generous noise. Plain `optimize()` climbs from your values and from several starts of
# its own, and keeps the best. `restarts=20` would add twenty more.

# %% tags=["verify"]
for start, reached in [((0.8, 0.5), -9.1), ((0.008, 0.01), -12.9), ((0.2, 1), -9.1)]:
    climbed = toy_model(*start).optimize(restarts=0, fixed="variance")
    assert round(climbed.log_likelihood(), 1) == reached
assert round(climbed["lengthscale"], 2) == 0.13 and np.max(heights) < levels[-1]

# %% [markdown]
# ---
#
# **A good place to pause.** You now have all the tools, and the rest of the lab puts them to work.
# When you come back, choose *Run All Above Selected Cell* from the *Run* menu.
#
# ---
#
# ## 5. The marathon again
#
# In Lab 2 we tuned a GP to the Olympic marathon by hand. Now we can fit one properly. This helper
# draws a model from 1870 to 2030, and lists its parameters.

# %%
data = datasets.olympic_marathon_men()
x, y = data["X"], data["Y"]


def show_marathon(model):
    for name, value in model.parameters.items():
        print(f"{name:22}{value:.0f}" if value > 10 else f"{name:22}{value:.2g}")
    plot.olympic_axes(xlim=(1870, 2030), ylim=(2, 6))
    plot.model(model, noise=True, points=641)
    plt.title(f"log likelihood {model.log_likelihood():.2f}".replace("-", "−"))


# %% [markdown]
# ### Exercise 5: kernels for the marathon
#
# In each part, leave at 1 any starting value that is not given.
#
# **(a)** Build `model_a` for `x` and `y`, with an EQ plus a bias kernel. Optimise it, and draw it
# with `show_marathon`. Are its predictions reasonable? If not, why not?

# %% figure="modelling/marathon-trend" alt="One smooth curve falls through the marathon paces and levels off near 3 min/km. The race of 1904 lies well above its band."
# BEGIN ANSWER
model_a = mlai.GP(x, y, mlai.kernel(mlai.eq_cov) + mlai.kernel(mlai.bias_cov)).optimize()
show_marathon(model_a)
# END ANSWER

check("3.5a", model_a)

# %% tags=["check"]
by_its_fit = {
    "log_likelihood()": lambda gp: gp.log_likelihood(),
    "predict()": lambda gp: gp.predict(gp.X)[0].round(6),  # so that all-but-zeros match
}

Fitted(
    title="EQ plus bias",
    why="The bias carries the overall level, which leaves the EQ free to describe the change.",
    hints=[
        "Add `mlai.kernel(mlai.eq_cov)` and `mlai.kernel(mlai.bias_cov)`.",
        "`mlai.GP(x, y, kernel).optimize()` returns the fitted model.",
    ],
    measures=by_its_fit,
    mistakes={
        "The parameters are still at their starting values. Call `optimize` on the model.": {
            ".optimize()": ""
        },
        "That is an EQ alone. Add the bias: multiplying by it only rescales.": {"+": "*"},
    },
)

# %% [markdown] tags=["answer"]
# Mostly. The lengthscale is 105 years, so the model sees one slow improvement that has now levelled
# off, and calls the rest noise. Three things should worry us.
#
# - The noise has standard deviation 0.21 min/km, which is nine minutes over a marathon. The last
#   five winners were within two and a half minutes of each other, so the pale band is far too wide
#   today. One $\sigma^2$ has to serve both the wild early races and the steady modern ones.
# - Even so, 1904 lies far outside the band. Gaussian noise has no room for outliers, so that one
#   race inflates the noise and lifts the curve. Lab 4 deals with this.
# - At the ends the curve merely carries on bending. It says 5.3 min/km for 1870, and has runners
#   starting to slow down by 2030. Nothing that we know about running went into either claim.

# %% [markdown]
# **(b)** Build `model_b` in the same way, but start the lengthscale at 0.5, and make a single climb
# with `restarts=0`. What has happened? Which model has the higher `log_likelihood()`?

# %% figure="modelling/marathon-plateau" tags=["nbval-ignore-output"] alt="A flat mean with a small spike towards every race, inside a band wide enough for nearly all of them."
# BEGIN ANSWER
k_b = mlai.kernel(mlai.eq_cov, lengthscale=0.5) + mlai.kernel(mlai.bias_cov)
model_b = mlai.GP(x, y, k_b).optimize(restarts=0)
show_marathon(model_b)
# END ANSWER

check("3.5b", model_b)

# %% tags=["check"]
Fitted(
    title="A bad start",
    why="The optimiser reported no trouble. A slope of zero is not the same as a good model.",
    hints=[
        "Give the EQ `lengthscale=0.5` when you build it.",
        "`optimize(restarts=0)` climbs from the present values, and tries no others.",
    ],
    measures={"log_likelihood()": lambda gp: gp.log_likelihood()},
    mistakes={
        "That is the fit of part (a). Start from 0.5, and pass `restarts=0` to stay there.": {
            "restarts=0": ""
        },
        "The parameters are still at their starting values. Call `optimize` on the model.": {
            ".optimize(restarts=0)": ""
        },
    },
)

# %% [markdown] tags=["answer"]
# The lengthscale has not moved. We started on the plateau: races are at least four years apart,
# which is eight lengthscales, so their correlation is $e^{-32}$ and its slope is just as tiny.
#
# The EQ is acting as a second noise term, and the model is "a constant plus noise". The data fix
# only the *sum* of the EQ's variance and $\sigma^2$, at 0.29. The spikes are the share of each
# residual that happens to be credited to $f$.
#
# The log likelihood is −27.4, against −5.2 for (a). These are logarithms, so the data are
# $e^{22}$, or some four billion, times more probable under (a). **A lengthscale that ends where it
# began, below the spacing of the data, is the mark of a bad start.**

# %% [markdown]
# **(c)** Perhaps there are quick changes as well as slow ones. Build `model_c` from an EQ that
# starts with a lengthscale of 80 years, a Matérn 3/2 that starts at 10 years, and a bias. Climb with
# `restarts=0`, and draw it. How does it compare with (a)?

# %% figure="modelling/marathon-two-scales" alt="A falling trend through the marathon paces, with small wiggles on it, the largest at 1904."
# BEGIN ANSWER
slow = mlai.kernel(mlai.eq_cov, lengthscale=80)
quick = mlai.kernel(mlai.matern32_cov, lengthscale=10)
model_c = mlai.GP(x, y, slow + quick + mlai.kernel(mlai.bias_cov)).optimize(restarts=0)
show_marathon(model_c)
# END ANSWER

check("3.5c", model_c)

# %% tags=["check"]
Fitted(
    title="Two lengthscales",
    why="One term took the century and the other took the decade, as their starts suggested.",
    hints=[
        "Add three kernels: `mlai.eq_cov`, `mlai.matern32_cov` and `mlai.bias_cov`.",
        "Give the first two their starting `lengthscale`, then call `optimize(restarts=0)`.",
    ],
    measures=by_its_fit,
    mistakes={
        "The parameters are still at their starting values. Call `optimize` on the model.": {
            ".optimize(restarts=0)": ""
        },
        "The starts are the wrong way round: 80 for the EQ, and 10 for the Matérn.": {
            "eq_cov, lengthscale=80": "eq_cov, lengthscale=10",
            "32_cov, lengthscale=10": "32_cov, lengthscale=80",
        },
        "That is the fit of part (a), with no help from a Matérn term.": model_a,
    },
)

# %% [markdown] tags=["answer"]
# The EQ keeps the trend, with $\ell = 110$. The Matérn adds small wiggles, with $\ell = 6.6$ and a
# variance of 0.02, and takes over part of what (a) called noise.
#
# The log likelihood rises from −5.15 to −4.70. That is a factor of only 1.6, bought with two more
# parameters. Model (c) contains model (a), so its best could not have been lower. The marginal
# likelihood averages over functions, but we *maximised* it over the parameters, and they can still
# overfit. As a rough guide, be unimpressed by less than one or two units for each new parameter.

# %% [markdown]
# **(d)** Repeat (c) with both lengthscales starting at 20 years. Then repeat it with the roles
# reversed: 3 years for the EQ, and 80 for the Matérn. Look at the parameters each time. What has
# happened? Give the two log likelihoods as `from_equal` and `from_reversed`.

# %% tags=["nbval-ignore-output"]
# BEGIN ANSWER
ends = []
for starts in [(20, 20), (3, 80)]:
    k_d = mlai.kernel(mlai.eq_cov, lengthscale=starts[0])
    k_d += mlai.kernel(mlai.matern32_cov, lengthscale=starts[1]) + mlai.kernel(mlai.bias_cov)
    model_d = mlai.GP(x, y, k_d).optimize(restarts=0)
    ends.append(model_d.log_likelihood())
    lengths = model_d["eq.lengthscale"], model_d["matern32.lengthscale"]
    print(f"from {starts}: lengthscales {np.round(lengths, 1)}, log likelihood {ends[-1]:.2f}")
from_equal, from_reversed = ends
# END ANSWER

check("3.5d", from_equal, from_reversed)


# %% tags=["check"]
def fault(answer):
    scores, best = as_numbers(answer), model_c.log_likelihood()
    if scores is None or scores.shape != (2,):
        return "Give two numbers: the `log_likelihood()` of each fitted model."
    if np.all(scores > 0):
        return "Those are values of `objective()`, which is minus the log likelihood."
    # Equal starts lie on a watershed, so any of the rival peaks is a right answer.
    if not best - 0.4 < scores[0] < best + 0.05:
        return "`from_equal` is not at a peak. Start both lengthscales at 20, and call `optimize`."
    if abs(scores[1] - best) < 0.06:
        return "`from_reversed` is the peak of part (c). Start the EQ at 3 and the Matérn at 80, and pass `restarts=0` so that no other start is tried."
    if not abs(scores[1] - from_reversed) < 0.06:
        return "`from_reversed` should come from a climb with the EQ at 3 and the Matérn at 80."


Condition(
    title="Other starts",
    why="Several quite different stories explain these thirty races almost equally well.",
    hints=[
        "Repeat part (c) twice, changing only the two starting lengthscales.",
        "Keep `restarts=0`, and call `log_likelihood()` on each fitted model.",
    ],
    fault=fault,
    mistakes=[
        (-from_equal, -from_reversed),
        {".optimize(restarts=0)": ""},
        {"(3, 80)": "(80, 10)"},
    ],
)

# %% [markdown] tags=["answer"]
# With equal starts, nothing tells the two terms which job is whose. This start is near a watershed,
# and small details of the optimiser decide where it ends. One route leads back to the peak of (c).
# On another, both lengthscales grow beyond a century, the two terms share the trend, and the log
# likelihood stops at about −5.0.
#
# From the reversed start the terms swap jobs for good. The EQ makes the wiggles, with $\ell = 6.3$,
# the Matérn makes the trend, and the log likelihood is −4.85.
#
# All these peaks are within half a unit of each other, and their curves are much alike. **The
# predictions are better determined than the parameters.** Do not announce a six-year rhythm in
# marathon running on the strength of one of them.

# %% [markdown]
# **(e)** Build `model_e` with the *product* of an EQ and a linear kernel. Fit it with plain
# `optimize()`, and draw it. Multiply its two variances together. Why is the result so small?

# %% tags=["nbval-ignore-output"] alt="The product kernel's fit to the marathon paces: one smooth curve that falls and levels off near 3 min/km."
# BEGIN ANSWER
model_e = mlai.GP(x, y, mlai.kernel(mlai.eq_cov) * mlai.kernel(mlai.linear_cov)).optimize()
show_marathon(model_e)
print(f"product of variances  {model_e['eq.variance'] * model_e['linear.variance']:.2g}")
# END ANSWER

check("3.5e", model_e)

# %% tags=["check"]
Fitted(
    title="EQ times linear",
    why="The fit is sensible, though the table of parameters looks alarming.",
    hints=[
        "Multiply `mlai.kernel(mlai.eq_cov)` by `mlai.kernel(mlai.linear_cov)`.",
        "Use plain `optimize()`: the default values are a very poor start for this kernel.",
    ],
    measures=by_its_fit,
    mistakes={
        "The parameters are still at their starting values. Call `optimize` on the model.": {
            ".optimize()": ""
        },
        "The search gave up on the kernel, and calls everything noise. Let it use restarts.": mlai.GP(
            x, y, mlai.kernel(mlai.bias_cov, variance=1e-12), sigma2=np.mean(y**2)
        ),
        "That is a sum of the two kernels. Multiply them.": {") * mlai": ") + mlai"},
    },
)

# %% [markdown]
# **(f)** Mend it. Build `model_f` with the same kernel, but change the inputs so that the product
# of the variances is of an ordinary size, say between 1 and 100, while the log likelihood stays as
# it is. (`show_marathon` expects real years, so print this model instead.)

# %%
# BEGIN ANSWER
model_f = mlai.GP(x / 2000, y, mlai.kernel(mlai.eq_cov) * mlai.kernel(mlai.linear_cov)).optimize()
print(f"product of variances  {model_f['eq.variance'] * model_f['linear.variance']:.2g}")
print(f"log likelihood        {model_f.log_likelihood():.2f}")
# END ANSWER

check("3.5f", model_f)


# %% tags=["check"]
def fault(gp):
    if not (isinstance(gp, mlai.GP) and gp.X.shape == x.shape and np.array_equal(gp.y, y)):
        return "Hand in a `mlai.GP` of all thirty paces, `y`, as they are."
    if not np.allclose(gp.X / x, gp.X[0] / x[0]):
        return "Subtracting the mean year forces the pace to be zero in that year. Scale, but do not shift."
    if not all(np.allclose(of(gp), of(model_f), rtol=0.01) for of in by_its_fit.values()):
        return "That is not the fit of part (e). Use the same kernel, and call `optimize()`."
    product = gp.kernel.K([1.0]).item()
    if product < 1:
        return "The product of the variances is still below 1. Divide the inputs by a typical year."
    if product > 100:
        return "Now the product of the variances is above 100. Divide the years by less."


Condition(
    title="Mending the units",
    why="A change of units changes the parameters, but not the model or its likelihood.",
    hints=[
        "The linear kernel multiplies two inputs. How large is x x′ now? What would make it 1?",
        "Divide the years by 2000, and do not shift them.",
    ],
    fault=fault,
    also=[{"2000": "1000"}],
    mistakes=[
        {"x / 2000": "(x - x.mean()) / x.std()"},
        {".optimize()": ""},
        {"2000": "200"},
        {"2000": "10_000"},
    ],
)

# %% [markdown] tags=["answer"]
# **(e)** It is a matter of units. With variances $\alpha_1$ and $\alpha_2$, the prior variance of
# $f(x)$ is $\alpha_1\alpha_2 x^2$, and $x^2$ is about four million. To give $f$ a variance of about
# 25, the product must be $6.4 \times 10^{-6}$. Only the product matters, so its split between the
# two kernels is an accident of the search. In any product you may as well hold all but one variance
# fixed.
#
# The default values give $f$ a standard deviation of 2000 min/km. From so bad a start, a single
# climb can shrink the kernel to nothing and call all the data noise, with a log likelihood of −80.
#
# **(f)** Divide the years by 2000. The product becomes 26, and the log likelihood is still −5.91.
#
# The usual advice, to subtract the mean of the inputs as well, fails here. This kernel is not
# stationary: all its paths are zero at the origin. Move the origin to the middle of the century and
# you insist on a pace of zero in that year, and the log likelihood drops to −64.

# %% tags=["verify"]
assert round(model_a["lengthscale"]) == 105 and round(model_a["noise"] ** 0.5, 2) == 0.21
assert round(model_a["noise"] ** 0.5 * 42.195) == 9 and np.ptp(y[-5:]) * 42.195 < 2.5
centre, spread = model_a.predict([1870, 1904, 2024, 2030], noise=True)
assert round(centre[0, 0], 1) == 5.3 and centre[3] > centre[2]
assert y[2] - centre[1] > 3.5 * np.sqrt(spread[1])
assert round(model_b["lengthscale"], 3) == 0.5
assert round(model_b["eq.variance"] + model_b["noise"], 2) == 0.29
assert 4e9 < np.exp(model_a.log_likelihood() - model_b.log_likelihood()) < 5e9
scores = [round(m.log_likelihood(), 2) for m in (model_a, model_b, model_c, model_e, model_f)]
assert scores == [-5.15, -27.4, -4.7, -5.91, -5.91]
assert round(model_c["eq.length"]) == 110 and round(model_c["matern32.length"], 1) == 6.6
assert round(model_c["matern32.variance"], 2) == 0.02
assert round(from_equal, 1) in (-4.7, -5.0) and round(from_reversed, 2) == -4.85
assert round(model_d["eq.lengthscale"], 1) == 6.3
assert round(1e6 * model_e["eq.variance"] * model_e["linear.variance"], 1) == 6.4
assert round(model_f["eq.variance"] * model_f["linear.variance"]) == 26
assert (
    round(mlai.GP((x - x.mean()) / x.std(), y, model_f.kernel).optimize().log_likelihood()) == -64
)
assert round(norm(0, np.sqrt(np.mean(y**2))).logpdf(y).sum()) == -80

# %% [markdown]
# ## 6. When every evaluation is expensive
#
# An engineer has a simulator that gives the peak stress $f$ in a beam from two inputs, the stiffness
# of the steel and the load. Neither input is known exactly, so together they are a random vector
# $U$, and the stress $f(U)$ is random too. Working out its distribution is called **uncertainty
# propagation**. She wants two numbers:
#
# - the average stress, $\mathbb{E}[f(U)]$;
# - the chance that the beam fails, $P(f(U) > 200)$.
#
# A million runs would settle both, but each run takes a day. So she runs it 25 times and fits a GP,
# as a cheap stand-in or **emulator**.
#
# Our simulator is Branin's function, a standard test, with $U$ uniform on the square
# $[-5, 10] \times [0, 15]$. It is really quite cheap, so we can mark our work: the true answers are
# **54.31** and **0.0123**. We evaluate it on a $5 \times 5$ grid, edges included. For pictures and
# averages we also cut the square into $50 \times 50$ cells, whose centres are the rows of `U`.


# %%
def square_grid(steps):
    """Every pair of these steps from the corner (-5, 0), one to a row."""
    x1, x2 = np.meshgrid(steps - 5, steps)
    return np.column_stack([x1.ravel(), x2.ravel()])


X_grid = square_grid(np.linspace(0, 15, 5))  # (25, 2)
y_grid = datasets.branin(X_grid)

U = square_grid(np.linspace(0.15, 14.85, 50))  # (2500, 2)
f_true = datasets.branin(U)  # only for marking: the engineer never sees this

# %% [markdown]
# With two inputs, the EQ can have a lengthscale for each:
#
# $$
# k(\mathbf{x}, \mathbf{x}') = \alpha \exp\left(-\frac{(x_1 - x_1')^2}{2\ell_1^2}
# - \frac{(x_2 - x_2')^2}{2\ell_2^2}\right).
# $$
#
# An input that matters little gets a long lengthscale, so this is known as *automatic relevance
# determination*. We add a bias for the overall level.
#
# We fit only the lengthscales. A simulator has no noise, so we hold $\sigma^2$ at a token value that
# keeps the arithmetic safe. We hold both variances at $100^2$, to match outputs of up to about 300.
# Left free, the EQ's would grow enormous, as the optimiser tried to turn it into a polynomial.
# In a pattern, `|` means "or".

# %%
k_square = mlai.kernel(mlai.eq_cov, variance=100**2, lengthscale=[5, 5])
k_square += mlai.kernel(mlai.bias_cov, variance=100**2)
emulator = mlai.GP(X_grid, y_grid, k_square, sigma2=1e-4).optimize(fixed="variance|noise")
print("lengthscales: {:.1f} and {:.1f}".format(*emulator["lengthscale"]))


# %% figure="modelling/branin" alt="Contour maps of Branin's function and of the emulator's mean, with a five by five grid of runs. They look alike: a low curved valley, with high ground at the bottom left and the top right."
def show_square(ax, values, title, model, levels=range(-25, 326, 25)):
    """Map values over U, with the model's evaluations and, in orange, the true f = 200."""
    x1, x2 = U.T.reshape(2, 50, 50)
    filled = ax.contourf(x1, x2, values.reshape(50, 50), levels, cmap="Blues")
    ax.contour(x1, x2, f_true.reshape(50, 50), [200], colors=plot.ORANGE)
    plot.data(*model.X.T, ax=ax, clip_on=False)
    ax.set(title=title, xlabel="x₁", ylabel="x₂", xlim=(-5, 10), ylim=(0, 15), aspect="equal")
    ax.set(xticks=[-5, 0, 5, 10], yticks=[0, 5, 10, 15])
    return filled


fig, axes = plt.subplots(1, 2, figsize=(11, 4.8), layout="constrained")
show_square(axes[0], f_true, "Branin's function", emulator)
fig.colorbar(show_square(axes[1], emulator.predict(U)[0], "the emulator's mean", emulator))
plt.show()

# %% [markdown]
# The emulator has found the curved valley, though in two pale patches it dips below zero, which the
# true function never does. The beam fails beyond the orange lines: in the bottom left corner, and in
# a sliver along the top.
#
# ### The average
#
# The square has area 225, so $U$ has density $1/225$, and
#
# $$
# \mathbb{E}[f(U)] = \frac{1}{225}\int_0^{15}\!\int_{-5}^{10} f(x_1, x_2)\,\mathrm{d}x_1\,\mathrm{d}x_2.
# $$
#
# The obvious estimate is the average of our 25 evaluations, a crude Riemann sum.

# %%
print(f"{y_grid.mean():.1f}")

# %% [markdown]
# ### Exercise 6: the average stress
#
# **(a)** That is a long way from 54.31. Estimate the integral by **Monte Carlo** instead: draw
# 100,000 inputs uniformly from the square, and average the emulator's mean over them. Has the GP
# improved the estimate? Why?

# %%
# BEGIN ANSWER
U_random = np.random.default_rng(0).uniform([-5, 0], [10, 15], size=(100_000, 2))
average = emulator.predict(U_random)[0].mean()
print(f"{average:.0f}")
# END ANSWER

check("3.6a", average)

# %% tags=["check"]
Value(
    title="The average of the emulator",
    why="The model weights each evaluation by the area that it speaks for.",
    hints=[
        "`rng.uniform([-5, 0], [10, 15], size=(100_000, 2))` draws inputs from the square.",
        "`emulator.predict` returns a mean and a variance. Average the first.",
    ],
    atol=0.8,  # for other random inputs
    mistakes={
        "That uses only the 25 evaluations. Predict all over the square.": y_grid.mean(),
        "That uses the true function, which we are pretending not to know. Ask the model.": f_true.mean(),
        "Those inputs fill only the unit square. Draw them from [−5, 10] × [0, 15].": {
            "[-5, 0], [10, 15], ": ""
        },
    },
)

# %% [markdown] tags=["answer"]
# Yes: 58 is five times closer than 73.5, from the same 25 evaluations. Sixteen of them lie on the
# edge, where the function is high. The plain average gives those a full share, although each speaks
# for only a half or a quarter as much of the square as an inner point. The GP's mean is a weighted
# sum of the evaluations too, but with weights that take account of where they are.

# %% [markdown]
# So far we have used only the posterior mean. How sure is the model of its answer? Here is a recipe
# that works for any quantity at all:
#
# 1. Draw many whole functions from the posterior.
# 2. Compute the quantity from each one, as if it were the truth.
# 3. Report the middle 95% of the results.
#
# The draws must be **joint**, as in Exercise 4 (c). If the model is too high in one cell it is too
# high in the next, so its errors do not cancel as independent ones would.

# %%
surfaces = emulator.sample(U, 1000, rng=0)  # 1000 functions, each a column of 2500 values
surfaces.shape

# %% [markdown]
# **(b)** Use `surfaces` and `np.percentile` to find a 95% interval for $\mathbb{E}[f(U)]$, from
# `mean_low` to `mean_high`. Does it contain the truth?

# %%
# BEGIN ANSWER
mean_low, mean_high = np.percentile(surfaces.mean(axis=0), [2.5, 97.5])
print(f"{mean_low:.0f} to {mean_high:.0f}")
# END ANSWER

check("3.6b", mean_low, mean_high)


# %% tags=["check"]
def band_edges():
    mean, variance = emulator.predict(U)
    return mean - 2 * np.sqrt(variance), mean + 2 * np.sqrt(variance)


def independent_cells():
    mean, variance = emulator.predict(U)
    draws = np.random.default_rng(0).normal(mean, np.sqrt(variance), size=(len(U), 500))
    return np.percentile(draws.mean(axis=0), [2.5, 97.5])


Value(
    title="An interval for the average",
    why="That is what the model believes. Now see whether 54.31 lies inside.",
    hints=[
        "Each column of `surfaces` is one possible function, with an average of its own.",
        "Average over `axis=0`, and give the 1000 results to `np.percentile`.",
    ],
    atol=0.12,
    mistakes={
        "That treats the cells as independent, so their errors cancel. Use the joint draws.": independent_cells,
        "That puts every cell at the edge of its band at once, which is far less likely than one in twenty. Summarise each joint draw, then take percentiles.": lambda: [
            edge.mean() for edge in band_edges()
        ],
        "That averages over the draws, for each cell. Average over the cells: `axis=0`.": {
            "axis=0": "axis=1"
        },
        "`np.percentile` takes percentages: 2.5 and 97.5, not 0.025 and 0.975.": {
            "2.5, 97.5": "0.025, 0.975"
        },
        "That is the middle 90%. Leave out 2.5% at each end.": {"2.5, 97.5": "5, 95"},
    },
)

# %% [markdown] tags=["answer"]
# It runs from about 57 to 59, and **it misses the truth**, 54.31, by a wide margin. You have made no
# mistake. We shall find the cause after the next exercise.
#
# An average is linear in $\mathbf{f}$, so this interval also has a closed form. Over $m$ cells, the
# average is Gaussian with variance $\frac{1}{m^2}\sum_{i,j}[\mathbf{C}_f]_{ij}$, the mean of *all*
# the entries of the posterior covariance. Keeping only the diagonal would make the interval about
# nine times too narrow.

# %% [markdown]
# ### Exercise 7: the chance of failure
#
# **(a)** Estimate $P(f(U) > 200)$ from the 25 evaluations in `y_grid` alone.

# %%
# BEGIN ANSWER
p_rough = np.mean(y_grid > 200)
print(p_rough)
# END ANSWER

check("3.7a", p_rough)

# %% tags=["check"]
Value(
    title="A rough probability",
    why="With 25 points, this estimate can only move in steps of 0.04.",
    hints=["`y_grid > 200` is an array of True and False, and True counts as 1."],
    mistakes={
        "That is the count. Divide by the number of points.": {"np.mean": "np.sum"},
        "That is the share below the threshold.": {">": "<"},
    },
)

# %% [markdown]
# **(b)** Now find the share of the cells in `U` where the emulator's mean exceeds 200.

# %%
# BEGIN ANSWER
p_emulator = np.mean(emulator.predict(U)[0] > 200)
print(f"{p_emulator:.3f}")
# END ANSWER

check("3.7b", p_emulator)

# %% tags=["check"]
Value(
    title="The emulator's probability",
    why="Far nearer to 0.0123 than 0.08 was, though still about half as much again.",
    hints=[
        "Predict at every row of `U`, and keep the mean.",
        "What share of those predictions exceeds 200?",
    ],
    atol=0.002,
    mistakes={
        "That uses only the 25 evaluations. Predict all over the square.": {
            "emulator.predict(U)[0]": "y_grid"
        },
        "That uses the true function, which we are pretending not to know. Ask the model.": {
            "emulator.predict(U)[0]": "f_true"
        },
        "That is the count. Divide by the number of cells.": {"np.mean": "np.sum"},
    },
)

# %% [markdown]
# **(c)** Use `surfaces` to find a 95% interval for the probability, from `p_low` to `p_high`. Compare
# all three answers with the truth, 0.0123.

# %%
# BEGIN ANSWER
p_low, p_high = np.percentile((surfaces > 200).mean(axis=0), [2.5, 97.5])
print(f"{p_low:.3f} to {p_high:.3f}")
# END ANSWER

check("3.7c", p_low, p_high)

# %% tags=["check"]
Value(
    title="An interval for the probability",
    why="The same recipe gives an interval for anything that you can compute from a function.",
    hints=[
        "For each column of `surfaces`, find the share of the cells above 200.",
        "That is `(surfaces > 200).mean(axis=0)`. Now take percentiles, as in 6(b).",
    ],
    atol=0.0005,
    mistakes={
        "That averages over the draws, for each cell. Average over the cells: `axis=0`.": {
            "axis=0": "axis=1"
        },
        "`np.percentile` takes percentages: 2.5 and 97.5, not 0.025 and 0.975.": {
            "2.5, 97.5": "0.025, 0.975"
        },
        "Those are counts. Divide by the number of cells.": {".mean(": ".sum("},
        "That puts every cell at the edge of its band at once, which is far less likely than one in twenty. Summarise each joint draw, then take percentiles.": lambda: [
            np.mean(edge > 200) for edge in band_edges()
        ],
    },
)

# %% [markdown] tags=["answer"]
# Two of the 25 evaluations exceed 200, which gives 0.08: more than six times too high. The emulator
# says 0.019, which is much better. Its interval is about 0.017 to 0.021, and **it misses again**.
#
# A threshold is not linear in $\mathbf{f}$, so this time there is no simple closed form, and the
# samples earn their keep.

# %% [markdown]
# ### Why did the intervals miss?
#
# They are not unlucky. Let us cut through the square from left to right, and compare the emulator
# with the truth along the cut.
#
# **Predict.** The cut starts on a row of evaluations, at $x_2 = 0$. Will the truth stay inside the
# band between them?


# %% figure="modelling/branin-slice" alt="A cut through the emulator at the chosen height: its mean and band, with the true function dashed."
def draw_slice(ax, x2):
    cut = np.column_stack([np.linspace(-5, 10, 101), np.full(101, x2)])
    mean, variance = emulator.predict(cut)
    spread = 2 * np.sqrt(variance)
    plot.gpplot(cut[:, 0], mean, mean - spread, mean + spread, ax=ax, label="emulator")
    ax.plot(cut[:, 0], datasets.branin(cut), "--", color=plot.INK, linewidth=1.8, label="truth")
    on_cut = np.isclose(X_grid[:, 1], x2)
    plot.data(X_grid[on_cut, 0], y_grid[on_cut], ax=ax, clip_on=False)
    ax.set(xlabel="x₁", ylabel=f"f(x₁, {x2:.3g})", xlim=(-5, 10), ylim=(-15, 320))
    ax.legend(loc="upper center", ncols=2)


widgets.explore(draw_slice, x2=widgets.slider(0.0, 0, 15, step=0.375, label="x₂"))

# %% [markdown]
# Branin's function contains a ripple, $\cos x_1$, with a period of 6.3. Our columns are 3.75 apart,
# which is fewer than two to a period, and at that spacing a ripple cannot be told from a slower
# wave. The emulator saw five values on a gentle curve, chose a long lengthscale, and became sure of
# itself. The ripple accounts for over two thirds of the error in the average. The rest is the
# valley's walls, which curve upwards more sharply than an EQ expects: see the left of the cut. The
# 95% band holds the truth in only about a third of the square.
#
# **An interval measures doubt within the model, and none about the model.** It takes the kernel and
# the fitted lengthscales as known. A regular grid makes matters worse, since 25 runs try only five
# values of each input. The cure is to test the emulator at new points, off the grid.

# %% tags=["verify"]
centre, spread = emulator.predict(U)
assert centre.min() < 0 < f_true.min()
assert 0.3 < np.mean((centre - f_true) ** 2 < 4 * spread) < 0.38
assert round(average) == 58 and 4.5 < (y_grid.mean() - 54.31) / (average - 54.31) < 5.5
assert (round(mean_low), round(mean_high)) == (57, 59)
assert round(np.sqrt(emulator.predict(U, full_cov=True)[1].sum() / spread.sum())) == 9
assert p_rough == 0.08 and round(p_emulator, 3) == 0.019
assert (round(p_low, 3), round(p_high, 3)) == (0.017, 0.021)
assert np.sum(f_true > 200) == 30 and np.sum((centre > 200) != (f_true > 200)) == 17
ripple_grid, ripple = (10 * (1 - 1 / (8 * np.pi)) * np.cos(X[:, :1]) for X in (X_grid, U))
ripple_error = mlai.GP(X_grid, ripple_grid, emulator.kernel, 1e-4).predict(U)[0] - ripple
assert 2 / 3 < ripple_error.mean() / np.mean(centre - f_true) < 0.8
finest = datasets.branin(square_grid((np.arange(1000) + 0.5) * 0.015))
assert round(finest.mean(), 2) == 54.31 and round(np.mean(finest > 200), 4) == 0.0123
assert mlai.GP(X_grid, y_grid, k_square, 1e-2).optimize(fixed="noise")["eq.variance"] > 1e8

# %% [markdown]
# ### Exercise 8: ten more runs
#
# The engineer can afford ten more evaluations, and wants to spend them on the chance of failure.
#
# **(a)** Where should they go? Decide in words first. Then make it exact. At each input the model
# believes that $f \sim \mathcal{N}(\text{mean}, \text{variance})$. Return the probability that $f$
# and its mean are on *opposite* sides of 200. `norm.cdf(z)` is the chance that a standard Gaussian
# is below `z`. When it is right, the cell marks in gold the cells where that chance is above 1%.


# %% figure="modelling/branin-doubt" alt="Left: the emulator's standard deviation forms vertical stripes, highest between the columns of runs. Right: the cells in doubt cluster along the contour at 200, at the bottom left and the top right."
def doubt(mean, variance):
    """Return the chance of being on the wrong side of 200, with the shape of mean."""
    # BEGIN ANSWER
    return norm.cdf(-np.abs(mean - 200) / np.sqrt(variance))
    # END ANSWER


if check("3.8a", doubt):
    mean, variance = emulator.predict(U)
    fig, axes = plt.subplots(1, 2, figsize=(11.5, 4.6), layout="constrained")
    fig.colorbar(show_square(axes[0], np.sqrt(variance), "standard deviation", emulator, 6))
    show_square(axes[1], mean, "cells in doubt", emulator)
    in_doubt = np.ravel(doubt(mean, variance)) > 0.01
    plot.data(*U[in_doubt].T, ax=axes[1], color=plot.GOLD, markersize=7, clip_on=False)

# %% tags=["check"]
Function(
    title="Where the model is in doubt",
    why="Doubt needs both things: a mean near the threshold, and a variance that can bridge it.",
    hints=[
        "Measure the distance from the mean to 200 in standard deviations, and call it z.",
        "The chance that a Gaussian strays more than z in one direction is `norm.cdf(-z)`.",
    ],
    inputs=lambda rng: (rng.uniform(180, 220, (12, 1)), rng.uniform(30, 200, (12, 1))),
    mistakes={
        "Divide by the standard deviation, not the variance.": {"np.sqrt": ""},
        "That is the chance that f exceeds 200. Where the mean does too, we need the rest.": {
            "-np.abs": ""
        },
        "That is the chance of being on the right side. We want the other.": {"-np.abs": "np.abs"},
    },
)

# %% [markdown] tags=["answer"]
# Not simply where the variance is largest, which is in stripes between the columns of the grid. It
# does not matter whether $f$ is 20 or 30, since the beam holds either way. Nor where the mean is
# highest, since it surely fails there. A run is useful where the model **cannot tell which side of
# 200 it is on**: where the mean is within a standard deviation or two of the threshold. That is a
# thin strip along the predicted border, which in the corner is not quite the true one.
#
# Each result moves the border, so we should choose one point at a time. Had we wanted the average
# instead, every cell would count, and the variance would be a good guide.

# %% [markdown]
# Here is the loop of a **sequential design**: predict, choose, evaluate, refit. All that it lacks is
# a good rule for choosing. After each run we count the cells that the emulator puts on the wrong
# side of 200. That is a sterner score than the error in the probability, where a false alarm can
# cancel a miss.


# %%
def cells_wrong(model):
    return np.sum((model.predict(U)[0] > 200) != (f_true > 200))


def run_design(choose):
    """Spend ten evaluations. Return the last model, and the score before and after each."""
    model, candidates, scores = emulator, U, [cells_wrong(emulator)]
    for _ in range(10):
        index = int(choose(*model.predict(candidates)))
        X = np.vstack([model.X, candidates[index]])
        candidates = np.delete(candidates, index, axis=0)
        model = mlai.GP(X, datasets.branin(X), model.kernel, sigma2=1e-4)
        model.optimize(restarts=0, fixed="variance|noise")
        scores.append(cells_wrong(model))
    return model, scores


# %% [markdown]
# The rule to beat is choosing at random. One random design may be lucky, so we try twelve.


# %%
def at_random(seed):
    chooser = np.random.default_rng(seed)
    return lambda mean, variance: chooser.integers(len(mean))


random_scores = np.array([run_design(at_random(seed))[1] for seed in range(12)])
for runs in (0, 5, 10):
    print(f"after {runs:2} runs, a median of {np.median(random_scores[:, runs]):g} cells are wrong")

# %% [markdown]
# One more helper, to draw a rule's design beside those twelve, and report its final interval.


# %%
def show_design(choose):
    model, scores = run_design(choose)
    _, (left, right) = plt.subplots(1, 2, figsize=(11, 4.8), layout="constrained")
    show_square(left, model.predict(U)[0], "ten new runs", emulator)
    plot.data(*model.X[25:].T, ax=left, color=plot.GOLD, markersize=10, clip_on=False)
    plot.samples(range(11), random_scores.T, ax=right, color=plot.GREY, label="at random")
    right.plot(scores, "o-", color=plot.GOLD, linewidth=3.5, label="by the rule")
    right.set(xlabel="extra runs", ylabel="cells on the wrong side")
    right.legend()
    chances = (model.sample(U, 1000, rng=0) > 200).mean(axis=0)
    print("P(f > 200) is between {:.3f} and {:.3f}".format(*np.quantile(chances, [0.025, 0.975])))


# %% [markdown]
# **(b)** Write a better rule. It is given the mean and variance at each candidate, as columns, and
# returns the position of the one to evaluate next. Any rule that aims at the threshold passes, if it
# leaves at most two cells wrong on average over the ten runs. The cell then sets it against the
# random designs.


# %% figure="modelling/sequential-design" alt="Left: ten new runs, most of them near the contour at 200. Right: cells on the wrong side fall from 17 to none within four chosen runs, far sooner than for any random design."
def next_run(mean, variance):
    """Return the index of the candidate to evaluate next."""
    # BEGIN ANSWER
    # The most doubtful candidate is the fewest standard deviations from the threshold.
    return np.argmin(np.abs(mean - 200) / np.sqrt(variance))
    # END ANSWER


if check("3.8b", next_run):
    show_design(next_run)


# %% tags=["check"]
def fault(choose):
    first = as_numbers(choose(*emulator.predict(U)))
    if first is None or first.ndim or float(first) not in range(len(U)):
        return "Return the position of one candidate, as `np.argmax` does, and not its score."
    habits = []

    def watched(mean, variance):
        index = int(as_numbers(choose(mean.copy(), variance.copy())))
        habits.append([np.isclose(v[index, 0], v.max()) for v in (variance, mean)])
        return index

    _, scores = run_design(watched)
    only_variance, only_mean = np.all(habits, axis=0)
    if only_variance:  # The grid's symmetry ties four candidates, and one of them is lucky.
        return "That goes where the model knows least, even where f is surely far below 200. Use the mean too."
    if np.mean(scores[1:]) <= 2:
        return None
    if only_mean:
        return "That goes to the highest prediction, which is surely above 200. Aim for the border."
    return "On average more than two cells are still on the wrong side. Does your rule pick the most doubtful candidate, or the least?"


Condition(
    title="A sequential design",
    why="The model's own uncertainty told you where to look. Bayesian optimisation works this way.",
    hints=[
        "Give every candidate a score, and return the position of the best.",
        "The most doubtful candidate is the fewest standard deviations from 200.",
    ],
    fault=fault,
    mistakes=[
        {"np.abs(mean - 200)": "1"},
        {"np.abs(mean - 200) / np.sqrt(variance)": "-mean"},
        {"argmin": "argmax"},
        {"argmin": "min"},
    ],
)

# %% [markdown] tags=["answer"]
# Choosing the most doubtful candidate sends the runs to the two borders. A single run cuts the
# wrong cells from 17 to 1, and after four there are none. Random points help too, because they are
# off the grid. But after all ten, each of the twelve random designs still has some cells wrong, and
# typically two or three.
#
# The interval closes on 0.012, which is 30 cells of the 2500, and the right answer for these cells.
# Strictly it still misses 0.0123, but that last gap is due to the size of the cells and not to the
# GP. To close it we would need a finer `U`.
#
# Two cautions. The design serves one question, and has taught us little about the valley. And the
# rule trusts the error bars: it would never visit a region of failure that the model had confidently
# overlooked. In practice, spend a few runs on exploring as well.

# %% tags=["verify"]
designed, scores = run_design(next_run)
assert scores[:2] == [17, 1] and not any(scores[4:])
assert 2 <= np.median(random_scores[:, -1]) <= 3 and random_scores[:, -1].min() > 0
assert np.all(np.abs(designed.y[26:30] - 200) < 10)
assert np.allclose(np.quantile((designed.sample(U, 1000, 0) > 200).mean(0), [0.025, 0.975]), 0.012)

# %% [markdown]
# ## 7. A real forecast: carbon dioxide
#
# Since 1958, the carbon dioxide in the air has been measured on Mauna Loa, in Hawaii. We have
# monthly averages to the end of 2001, in parts per million (ppm). We shall fit the years before
# 1992, and keep the last ten to test our forecast.

# %% figure="modelling/mauna-loa" alt="Monthly carbon dioxide at Mauna Loa climbs from 315 to over 370 ppm between 1958 and 2001, with a yearly ripple. The last ten years are held out."
co2 = datasets.mauna_loa()
early = co2["X"][:, 0] < 1992
t_train, c_train = co2["X"][early], co2["Y"][early]
t_test, c_test = co2["X"][~early], co2["Y"][~early]

plt.plot(t_train, c_train, color=plot.INK, linewidth=1.5, label="to fit")
plt.plot(t_test, c_test, color=plot.ORANGE, linewidth=1.5, label="held out")
plt.gca().set(xlabel="year", ylabel="CO₂ (ppm)")
plt.legend()
plt.show()

# %% [markdown]
# Say what you see, and turn each phrase into a term. Read its starting values off the picture,
# remembering that a variance is the square of a typical size.
#
# 1. *A smooth rise*, of tens of ppm over decades: an EQ with a long lengthscale.
# 2. *A yearly cycle* of about 3 ppm, as northern forests grow and decay. Its shape may drift, so we
#    multiply a periodic kernel by a slow EQ.
# 3. *Irregular spells* of a year or so, under 1 ppm: a rational quadratic, which mixes lengthscales.
# 4. *Weather*, which lasts a month or two: a small, short EQ.
#
# Naming the terms keeps the parameters readable.

# %%
trend = mlai.kernel(mlai.eq_cov, name="trend", variance=50**2, lengthscale=50)
season = mlai.kernel(mlai.periodic_cov, name="season", variance=3**2, period=1)
season *= mlai.kernel(mlai.eq_cov, name="drift", lengthscale=100)
spells = mlai.kernel(mlai.ratquad_cov, name="spells", variance=0.7**2, lengthscale=1)
weather = mlai.kernel(mlai.eq_cov, name="weather", variance=0.2**2, lengthscale=0.1)
co2_terms = {"trend": trend, "season": season, "spells": spells, "weather": weather}

# %% [markdown]
# We add one term at a time, and refit. The data are nowhere near zero, so we give the GP their
# average as its `mean`. Our starts are good, so one climb will do.
#
# We hold three things fixed: the period, because we know the length of a year; the drift's variance,
# because a product needs only one; and the rational quadratic's `alpha`, which these data hardly
# determine.


# %%
@cache  # keeps each fit, so that asking for it again costs nothing
def co2_fit(number):
    kernel = sum(list(co2_terms.values())[:number])
    model = mlai.GP(t_train, c_train, kernel, sigma2=0.1, mean=c_train.mean())
    return model.optimize(restarts=0, fixed="period|drift.variance|alpha" if number > 1 else None)


for number, name in enumerate(co2_terms, start=1):
    print(f"+ {name:8} log likelihood {co2_fit(number).log_likelihood():5.0f}")

# %% [markdown]
# Every term earns its place, though by less each time. The way to find the next term is to look at
# the **residuals**, the data less the fitted mean. Any pattern there is something that the kernel
# cannot yet say.
#
# **Predict.** What will the residuals look like with the trend alone? Will adding terms make the
# forecast's band narrower or wider?

# %% figure="modelling/mauna-loa-terms" sweep="number" alt="Above: the residuals left by the chosen number of terms. Below: that model's forecast from 1992, against the held-out months."
co2_models = [co2_fit(number) for number in range(1, 5)]
t_shown = np.arange(1990, 2002.1, 1 / 12)
forecasts = [model.predict(t_shown, noise=True) for model in co2_models]
residuals = [c_train - model.predict(t_train)[0] for model in co2_models]


def draw_terms(ax, number):
    mean, variance = forecasts[number - 1]
    spread = 2 * np.sqrt(variance)
    ax[0].plot(t_train, residuals[number - 1], color=plot.INK, linewidth=1)
    ax[0].set(title=" + ".join(list(co2_terms)[:number]), ylabel="residual")
    plot.gpplot(t_shown, mean, mean - spread, mean + spread, ax=ax[1], linewidth=1.5)
    plot.data(t_train, c_train, ax=ax[1], markersize=4)
    plot.data(t_test, c_test, ax=ax[1], color=plot.ORANGE, markersize=4)
    ax[1].set(xlabel="year", ylabel="CO₂ (ppm)", xlim=(1990, 2002), ylim=(348, 378))


widgets.explore(
    draw_terms, panels=(2, 1), figsize=(12, 5.6), number=widgets.slider(1, 1, 4, label="terms")
)

# %% [markdown] tags=["answer"] summary="What happens"
# With the trend alone, the residuals are the yearly cycle, and the model needs a wide band of noise
# to cover it. Add the season, and they shrink to a slow wander of about 1 ppm (watch the scale).
# The third term absorbs the wander, and leaves what looks like noise.
#
# With two terms the band is at its narrowest, and most of the held-out months fall outside it. That
# model takes the wander for independent noise, and so believes that 400 months pin the trend down
# very well. The later terms make the band *wider*. **A better model is often a less certain one.**

# %% [markdown]
# ### Taking the fit apart
#
# Since $f$ is a sum of independent functions, we can ask for the posterior of each. Term $j$ has
# covariance $\mathbf{K}_{j,\ast}$ with the data, so the usual formula gives its mean as
# $\mathbf{K}_{j,\ast}^\top\mathbf{K}_y^{-1}\mathbf{y}$, where $\mathbf{K}_y$ still holds every term
# and $\mathbf{y}$ has had the model's `mean` taken off.
# `components` returns a mean and a variance for each.

# %% figure="modelling/mauna-loa-components" alt="The mean of each of four terms: a rising trend, a steady yearly wave, irregular spells of a few years, and quick weather. After 1992 the first two carry on, and the others fall to zero."
co2_model = co2_fit(4)
t_all = np.arange(1958, 2002, 1 / 24)
fig, axes = plt.subplots(4, 1, figsize=(12, 6), sharex=True, layout="constrained")
for ax, name, (mean, _) in zip(axes, co2_terms, co2_model.components(t_all), strict=True):
    ax.plot(t_all, mean, linewidth=1.5)
    ax.axvline(1992, color=plot.GREY, linestyle=":")
    ax.set(ylabel=name, xlim=(1958, 2002))
axes[0].set_title("the mean of each term (ppm)")
axes[-1].set_xlabel("year")
fig.align_ylabels()
plt.show()

# %% [markdown]
# Look to the right of the dotted line, where the data end. The trend and the season carry on. The
# spells fade within a few years, and the weather at once: they add nothing to the forecast's mean,
# but they do widen its error bars.
#
# ### Exercise 9: test the forecast
#
# **(a)** Return the share of new measurements that lie within two standard deviations of a model's
# prediction. When it is right, the cell tries it on the ten held-out years.


# %% figure="modelling/mauna-loa-forecast" alt="The forecast to 2020 keeps its yearly ripple and bends over near 390 ppm. A star for the measured value, near 414, lies above its band."
def coverage(model, x_new, y_new):
    """Return the share of y_new that is inside the model's error bars."""
    # BEGIN ANSWER
    mean, variance = model.predict(x_new, noise=True)
    return np.mean(np.abs(y_new - mean) <= 2 * np.sqrt(variance))
    # END ANSWER


if check("3.9a", coverage):
    for name, model in zip(co2_terms, co2_models, strict=True):
        print(f"+ {name:8} coverage {coverage(model, t_test, c_test):.1f}")
    plt.gca().set(xlabel="year", ylabel="CO₂ (ppm)", xlim=(1980, 2021), ylim=(330, 420))
    plot.model(co2_model, noise=True, points=500, linewidth=1.2)
    plot.data(t_test, c_test, color=plot.ORANGE)
    plot.data([2020.5], [414], color=plot.ORANGE, marker="*", markersize=15)


# %% tags=["check"]
def held_out(rng):
    X, Y = rng.uniform(0, 6, (220, 1)), rng.normal(0, 0.6, (220, 1))
    return mlai.GP(X[:20], Y[:20], mlai.kernel(mlai.eq_cov), sigma2=0.1), X[20:], Y[20:]


Function(
    title="Do the error bars hold?",
    why="Error bars are a promise of about 95%. Held-out data show whether it is kept.",
    hints=[
        "These are measurements, so predict with `noise=True`.",
        "Compare `np.abs(y_new - mean)` with two standard deviations, and take the mean.",
    ],
    inputs=held_out,
    also=[{"2 *": "1.96 *"}],
    mistakes={
        "That band is for f. New measurements need `noise=True`.": {", noise=True": ""},
        "`predict` returns a variance. Take its square root.": {"np.sqrt": ""},
        "A point can miss on either side. Take the absolute value.": {"np.abs": ""},
        "That is the coverage of one standard deviation. Use two.": {"2 * ": ""},
    },
)

# %% [markdown]
# **(b)** The first model has the best coverage. Is it the best forecast? Where does the full model
# go wrong? The star is the average that was measured in 2020, about 414 ppm. Why is the forecast so
# far below it, and what would you change?

# %% [markdown] tags=["answer"]
# The trend alone covers the data by being vague. Its typical error is 2.4 ppm, against 1.1 for the
# full model. Judge a forecast by its error and its coverage together, or by the log predictive
# density of Lab 2.
#
# The full model is within 2 ppm or so for ten years, but covers only about 80% of the months. Nearly
# all its misses are in 1992 to 1994, when the rise slowed sharply after the eruption of Mount
# Pinatubo. Neighbouring months miss together, so this is one surprise and not twenty-five.
#
# For 2020 it says $392 \pm 16$, and misses. An EQ trend must in the end turn back towards the mean,
# whereas emissions kept growing. We could add a term that does not fade, such as a product of two
# linear kernels on years since 1958, or better still use emissions as an input. **Far from the data,
# the forecast is the kernel's opinion**, and no likelihood on past data can fully check it.

# %% tags=["verify"]
assert [round(coverage(m, t_test, c_test), 1) for m in co2_models] == [0.9, 0.2, 0.5, 0.8]
misses = [c_test - m.predict(t_test)[0] for m in co2_models]
assert [round(np.sqrt(np.mean(misses[i] ** 2)), 1) for i in (0, 3)] == [2.4, 1.1]
assert np.abs(misses[3]).max() < 2.2 and np.abs(residuals[1]).max() < 2
outside = misses[3] ** 2 > 4 * co2_model.predict(t_test, noise=True)[1]
assert 23 <= outside.sum() <= 27 and np.mean(t_test[outside] < 1995) > 0.9
assert [round(m.log_likelihood()) for m in co2_models] == [-868, -258, -103, -96]
assert np.argmin([variance[-1, 0] for _, variance in forecasts]) == 1
centre, spread = co2_model.predict(2020 + np.arange(12) / 12)
assert (round(centre.mean()), round(2 * np.sqrt(spread.mean()))) == (392, 16)

# %% [markdown]
# ## 8. A field guide
#
# For a new data set:
#
# 1. **Plot it**, and say in words what you see. Each phrase is a term.
# 2. **Deal with the level**, by a `mean` or a bias kernel. Take logarithms of a quantity that
#    varies by factors.
# 3. **Read starting values off the plot**, and draw paths from the prior. Do they look like your data?
# 4. **Fix what you know**, and optimise the rest from several starts.
# 5. **Read the parameters** in their units, and look for patterns in the residuals.
# 6. **Test on held-out data**, chosen as the model will be used: for a forecast, hold out the end.
#
# | If you see | Suspect | Try |
# |---|---|---|
# | A flat mean with spikes at the data | $\ell$ is on the plateau | a start longer than the spacing |
# | A flat mean, and all the variance in $\sigma^2$ | a start in the wrong units | restarts, or rescaling |
# | $\sigma^2$ near zero on noisy data | too few points | `fixed="noise"`, or repeated measurements |
# | A huge $\ell$ and a huge variance | a polynomial trend | a linear term |
# | A huge $\ell$ for one input | that input hardly matters | leaving it out |
# | Parameters that differ from start to start | the data cannot tell the terms apart | fewer terms |
# | A pattern in the residuals | a missing term | a kernel whose paths look like it |
# | Too many points outside the band | too smooth a kernel, or outliers | a Matérn, or Lab 4 |
#
# An exact GP takes time in proportion to $n^3$, and memory in proportion to $n^2$. A few thousand
# points are comfortable. Far beyond that you need an approximation, such as `mlai.SparseGP`.
#
# ### The same calls elsewhere
#
# Everything here carries over. In the last column, the kernels come from
# `sklearn.gaussian_process.kernels`.
#
# | | mlai_lite | GPy | scikit-learn |
# |---|---|---|---|
# | EQ | `mlai.kernel(mlai.eq_cov)` | `GPy.kern.RBF(1)` | `ConstantKernel() * RBF()` |
# | Matérn 3/2 | `mlai.kernel(mlai.matern32_cov)` | `GPy.kern.Matern32(1)` | `ConstantKernel() * Matern(nu=1.5)` |
# | Bias | `mlai.kernel(mlai.bias_cov)` | `GPy.kern.Bias(1)` | `ConstantKernel()` |
# | One $\ell$ per input | `lengthscale=[1, 1]` | `RBF(2, ARD=True)` | `RBF([1, 1])` |
# | Model | `mlai.GP(X, y, k)` | `GPy.models.GPRegression(X, y, k)` | `GaussianProcessRegressor(k + WhiteKernel())` |
# | Fit | `m.optimize()` | `m.optimize_restarts()` | `m.fit(X, y)` |
# | Score | `m.log_likelihood()` | `m.log_likelihood()` | `m.log_marginal_likelihood()` |
# | Predict $y$ | `m.predict(X, noise=True)` | `m.predict(X)` | `m.predict(X, return_std=True)` |
# | Predict $f$ | `m.predict(X)` | `m.predict_noiseless(X)` | subtract the noise variance yourself |
#
# Two traps: both of the others include the noise in `predict` when set up like this, and
# scikit-learn returns a standard deviation where the rest return a variance.
#
# ## Recap
#
# - A kernel is a belief. Its **kind** sets the roughness, its **lengthscale** the width of the
#   features, and its **variance** their height. Draw paths to see what you have said.
# - **Sums** add independent functions, and **products** let one pattern modulate another. Both are
#   always valid, as is any kernel of transformed inputs.
# - The **log likelihood** trades fit against simplicity, and we climb it in the logarithms of the
#   parameters. It has plateaus and rival peaks, so starts matter.
# - **Joint samples** give an interval for anything, and the model's doubt says where to measure next.
# - Error bars assume that the kernel is right. Only **new data** can tell you whether it is.

# %%
progress(3)

# %% [markdown]
# ## Further reading
#
# - C. E. Rasmussen and C. K. I. Williams, *Gaussian Processes for Machine Learning* (MIT Press,
#   2006). Chapter 4 is the catalogue of kernels. Chapter 5 covers the marginal likelihood, and is
#   the source of the four terms for Mauna Loa.
# - D. Duvenaud, *Automatic Model Construction with Gaussian Processes* (PhD thesis, Cambridge, 2014),
#   chapter 2: what sums and products can express, in pictures.
# - R. B. Gramacy, *Surrogates* (CRC Press, 2020), chapters 4 to 7: emulators, better designs than a
#   grid, and Bayesian optimisation.
# - J. Bect, D. Ginsbourger, L. Li, V. Picheny and E. Vazquez, "Sequential design of computer
#   experiments for the estimation of a probability of failure", *Statistics and Computing* 22 (2012).
#
# Exercises 1 to 8 grow from a lab by Neil Lawrence, with Nicolas Durrande and James Hensman.
#
# **Next.** [Lab 4](04_loss_uncertainty.ipynb) returns to 1904, and asks what to do when we are unsure
# how much each point should count.
