"""The one search. It knows no game by name, and runs both compiled and as plain Python.

Numba compiles every annotated function here except those in `contract`, so they keep to 64-bit
ints, bools and the records of `worker`. Start reading at `negamax`.
"""
