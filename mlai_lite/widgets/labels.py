"""From the name of an argument to the label of its control."""

SYMBOLS = {
    "alpha": "α",
    "beta": "β",
    "lambd": "λ",
    "lengthscale": "ℓ",
    "mu": "μ",
    "rho": "ρ",
    "sigma": "σ",
    "sigma2": "σ²",
    "theta": "θ",
    "v_star": "v*",
    "x_prime": "x′",
    "x_star": "x*",
}


def label_for(name: str) -> str:
    """Return the lecture's symbol for `name`, or else the name in words."""
    return SYMBOLS.get(name, name.replace("_", " "))
