"""The searches, and what they share. Nothing here knows a game by name. Start at `negamax`.

A function that takes a worker, `s`, runs both as plain Python and compiled by Numba. So it keeps to
64-bit ints, floats, bools and the records of `worker`. One that takes a `call` runs only as Python.
"""
