"""The code of the features that `iae_kernels.plus.columns` declares, with a module for each group."""
