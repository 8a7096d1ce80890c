"""Keeps the order of a compiled set, which is that of our own hashes, from deciding anything.

While a game is translated, `notes` marks each loop over a set and each use of a container. Then
`commuting` and `exits` show, where they can, that a loop does the same in any order. A list or a
dict that such a loop fills is *unordered* in turn. Whatever else reads an order gets a check from
`guards`, which leaves the game to Python if there is more than one order that it could have.

A game that needs such a check is translated once more, as *exact*: its sets then also keep the
table that CPython's would, where that can be known, and give their members in its order.
"""
