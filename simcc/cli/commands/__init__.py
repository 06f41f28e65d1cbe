"""Each module here is a command, and defines a function with the module's name.

Imports of NumPy, Numba and pandas are lazy, so that `simcc --help` loads none of them.
"""
