"""Kernels of the counting methods, cdk and pae."""
