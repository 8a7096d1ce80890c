"""What has no bearing on a game: output, locks, and tallies outside the state."""

from tests.compiler.random_games.grammar import Family, State

FAMILY = Family(
    "bystanders",
    definitions="""
        import collections
        import logging
        import threading

        LOG, LOCK = logging.getLogger("random game"), threading.RLock()
        CALLS, TRAIL, COUNTS = 0, [], collections.Counter()

        class Census:
            made, seen = 0, set()

        class Bracket:
            def __init__(self, cells, swallows):
                self.cells, self.swallows = cells, swallows

            def __enter__(self):
                self.cells[0] = (self.cells[0] + 1) % 9
                return self.cells[0]

            def __exit__(self, kind, error, trace):
                self.cells[1] = (self.cells[1] + 1 + (kind is None)) % 9
                return self.swallows

        def counted(n):
            global CALLS
            CALLS += 1
            return n

        def announced(n, verbose=False):
            if verbose:
                print(n.to_bytes(99, signed=True, byteorder="big").hex())
            return n + 1
    """,
    state={"guard": State("threading.RLock()", "()"), "ticks": State("[0, $digit]", "{}")},
    expressions={
        "int": ["counted($int)", "announced($int)", "(LOG.debug('%s', $int) or $int)"],
        "bool": ["LOG.debug($int) is None"],
    },
    statements=[
        "LOG.debug('%d', (a := $int % 50))",
        "@n = $int\nLOG.debug(f'{@n:>5} {self.ticks}')",
        "print(end='')",
        "with self.guard:\n    $block",
        "with LOCK:\n    $block",
        "with Bracket(self.ticks, False) as @x:\n    $block{x}",
        "with Bracket(self.ticks, True):\n    a = 50 // ($int % 3)\n    b = a",
        "for @x in range(3):\n    with Bracket(self.ticks, False):\n        if $bool{x}:\n"
        "            break",
        "Census.made += 1",
        "Census.seen.add($int % 9)",
        "TRAIL.append(b := $int % 40)",
        "COUNTS[$int % 5] += 1",
    ],
)
