"""Kernels that turn any method's scores into ranks and metrics."""
