"""Python's built-in functions and methods, written in the Python that compiles.

These are translated like a game's own helpers, and never run. Each reads its arguments exactly when
the original does, and raises wherever it does; which exception does not matter, because the game's
method is then run again as Python.
"""
