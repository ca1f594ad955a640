"""Kernels that choose accounts."""
