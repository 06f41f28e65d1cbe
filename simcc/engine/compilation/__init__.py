"""Compiling rules into kernels. All use of Numba's internals is in this package."""
