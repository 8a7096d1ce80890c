"""Containers that change size. A set is read only in ways that owe nothing to its order."""

from tests.compiler.random_games.grammar import Family, State

FAMILY = Family(
    "containers",
    definitions="""
        import collections
        import heapq

        SQUARES = {n: n * n % 17 for n in range(-20, 60)}
        NEIGHBOURS = {(0, 0): [1], (0, 1): [], (1, 0): [2, 3], "x": [4]}
    """,
    state={
        "pile": State("[$digit] * ($digit % 3)", "{}"),
        "stacks": State("[[], [$digit], []]", "(n for s in {} for n in [len(s), *s])"),
        "owners": State("{(0, 1): $digit}", "(n for k, v in {}.items() for n in (*k, v))"),
        "seen": State("{$digit, 12}", "sorted({})"),
        "queue": State("collections.deque([$digit], maxlen=4)", "{}"),
        "trail": State("()", "{}"),
    },
    expressions={
        "key": ["0, 1", "move % 2, 0", "$int % 3, $int % 2"],
        "set": [
            *["self.seen", "{1, move}", "set($ints)", "{$int{x} % 7 for @x in $ints}"],
            *[f"$set {sign} $set" for sign in "|&-^"],
            *["frozenset($ints)", "$set.union($ints)"],
        ],
        "dict": [
            *["self.owners", "{}", "{$key: $int, $key: $int}", "dict($dict)", "{**$dict, $key: 1}"],
            *["{($int{x} % 2, 1): @x for @x in $ints}", "dict.fromkeys([$key, $key], 2)"],
        ],
        "ints": [
            *["self.pile[:5]", "self.stacks[$int % 3][:4]", "list(self.queue)", "sorted($set)"],
            *["list($dict.values())", "NEIGHBOURS.get($key, ())", "self.trail"],
            *["collections.Counter($ints).values()", "heapq.nsmallest(2, $ints)"],
        ],
        "int": [
            "len($set)",
            "len($dict)",
            "$dict.get($key, -1)",
            "SQUARES.get($int, 3)",
            "sum($set)",
        ],
        "bool": [
            *["$int in $set", "$key in $dict", "$set <= $set", "$set == $set", "$dict == $dict"],
            *["not self.pile", "$set.isdisjoint($ints)"],
        ],
    },
    statements=[
        "self.pile.append($int % 50)",
        "if self.pile:\n    self.stacks[$int % 3].append(self.pile.pop($int % len(self.pile)))",
        "self.pile = [@x % 9 for @x in $ints][:6]",
        "self.pile[$int % 3 : $int % 4] = [@x % 9 for @x in $pair]",
        "del self.pile[$int % 3 :: 2]",
        "@i = $int % 3\nself.stacks[@i], self.pile = self.pile, self.stacks[@i]",
        "self.stacks[$int % 3] = self.pile",
        "self.owners[$key] = $int % 9",
        "a = self.owners.pop($key, 4)",
        "self.owners.update($dict.copy())",
        "self.seen.add($int % 20)\nself.seen.discard($int % 20)",
        "self.seen ^= {@x % 20 for @x in $ints}",
        "self.queue.append($int % 9)\nself.queue.rotate($int)",
        "self.queue.appendleft(a % 7)\nb = self.queue.pop()",
        "self.trail = (*self.trail, $int % 9)[-11:]",
        "@d = collections.defaultdict(list)\nfor @x in $ints:\n    @d[@x % 3].append(@x)\n"
        "a = mixed(0, [len(@v) + @k for @k, @v in @d.items()]) % 43",
        "@h = [*$ints]\nheapq.heapify(@h)\nheapq.heappush(@h, $int)\n"
        "b = mixed(heapq.heappop(@h) % 9, @h) % 47",
    ],
)
