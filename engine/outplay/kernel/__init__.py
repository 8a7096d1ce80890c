"""What every search shares. It knows no game by name, and runs both compiled and as plain Python.

Numba compiles each function that a search's tasks can reach, so these keep to 64-bit ints, bools
and the records of `worker`.
"""
