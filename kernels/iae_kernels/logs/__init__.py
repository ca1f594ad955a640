"""Kernels that arrange, check and simulate logs."""
