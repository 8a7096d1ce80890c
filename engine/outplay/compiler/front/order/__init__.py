"""Keeps the order of a compiled set, which is that of our own hashes, from deciding anything.

While a game is translated, `notes` marks each loop over a set and each use of a container. Then
`commutativity` and `exits` show, where they can, that one of the `loops` does the same in any
order. A list or a dict that such a loop fills is *unordered* in turn. Whatever else reads an order
is a *doubt*, for which `guards` adds a check that halts the search if several orders are possible.

The game is then translated once more, as *exact*: its sets also keep the table that CPython's
would, where that can be known, and give their members in its order. If a check fails even so, the
game is left to Python.
"""
