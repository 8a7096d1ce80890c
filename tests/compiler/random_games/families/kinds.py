"""Values of several kinds, about which the compiler guesses."""

from tests.compiler.random_games.grammar import Family, State

FAMILY = Family(
    "kinds",
    definitions="""
        import queue

        def size_of(thing):
            if isinstance(thing, str):
                return len(thing)
            return 0 if thing is None else sum(thing) if isinstance(thing, tuple) else thing

        def record(n):
            return {"count": n % 9, "name": "ab"[: n % 3], "place": (n % 2, n % 5)}
    """,
    state={"entry": State("record($digit)", "map(size_of, {}.values())")},
    expressions={
        "thing": [
            *["None", "'x'", "3", "(1, 2)", "$int % 9", "($int % 3, 1)"],
            *["self.entry['name']", "self.entry.get('extra')", "record($int)['place']"],
            "$thing if $bool else $thing",
            "self.entry[('count', 'name', 'place')[$int % 3]]",
        ],
        "int": [
            *["size_of($thing)", "size_of(self.entry['count'])", "self.entry.__len__()"],
            *["($int).__add__($int)", "(3).__rsub__($int)", "'abca'.rfind('a', 1, $int % 6)"],
        ],
        "bool": ["$thing == $thing", "self.entry.__contains__('extra')"],
    },
    statements=[
        "self.entry = record($int)",
        "self.entry['count'] = $int % 9",
        "self.entry['extra'] = $thing",
        "self.entry[('count', 'name')[$int % 2]] = $thing",
        "self.entry.update(place=$thing)",
        "self.entry = {name: held for name, held in zip(self.entry, [$thing] * 4)}",
        "@q = queue.PriorityQueue()\n@q.put(($int, 1))\n@q.put(($int, 2))\na = @q.get()[1]",
        "match self.entry:\n    case {'count': int(@n)}:\n        b = @n",
    ],
)
