"""Turns a game's class into machine code, with the search inlined around it.

    game ─ front ─> ir ─ ranges ─> back.emit ─┐
                                              ├─ back.machine_code ─> kernel
    a search ─────── back.numba_search ───────┘

`catalog` is the way in. It finds the program for a game in memory or on disk, or has one made.
"""
