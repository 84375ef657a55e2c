"""Bayesian regression, Gaussian processes and uncertainty in loss functions."""
