"""Sets and dicts of small keys, which become bitsets and arrays. Some keys stray outside."""

from tests.compiler.random_games.grammar import Family, State

FAMILY = Family(
    "dense",
    definitions="""
        import collections, enum

        class Camp(enum.Enum):
            NORTH, SOUTH, WEST = "nsw"

        SIDES = list(Camp)
        Place = collections.namedtuple("Place", "row column")
        CORNERS = frozenset({(0, 0), (0, 4), (4, 0), (4, 4)})
        POINTS = {(r, c): r * c - 3 for r in range(1, 4) for c in range(5)}

        def flood(start, land):
            seen, waiting = {start}, collections.deque([start])
            while waiting:
                r, c = waiting.popleft()
                for near in ((r + 1, c), (r - 1, c), (r, c + 1)):
                    if near in land and near not in seen:
                        seen.add(near)
                        waiting.append(near)
            return seen
    """,
    state={
        "land": State("{(1, 1), (2, 1), ($digit % 5, 2)}", "(r * 9 + c for r, c in sorted({}))"),
        "fences": State("set()", "sorted(SIDES.index(s) + 3 * n for s, n in {})"),
        "tenants": State("{(0, $digit % 5): 3}", "(r + c * n for (r, c), n in sorted({}.items()))"),
        "tallies": State(
            "[{n: n for n in range(4)}, {}]", "(t.get(n, -1) for t in {} for n in range(12))"
        ),
    },
    expressions={
        "spot": ["(move % 5, move // 5)", "($int % 5, $int % 5)", "(a % 7 - 1, 2)", "(4, 4)"],
        "probe": [
            "$spot",
            "($int, $int)",
            "Place(1, move % 3)",
            "None",
            "(move, 1, 1)",
            "(True, 1)",
        ],
        "area": [
            *["self.land", "CORNERS", "{$spot, $spot}", "$area | $area", "$area & $area"],
            *["$area - $area", "$area ^ $area", "flood($spot, $area)", "set(self.tenants)"],
            *["{(@c, @r) for @r, @c in $area}", "frozenset($area)", "self.land.copy()"],
        ],
        "tally": ["self.tallies[0]", "self.tallies[$bool]", "dict($tally)", "{**$tally, 3: a}"],
        "int": [
            *["len($area)", "sum(@r * @c for @r, @c in $area)", "self.tenants.get($probe, -2)"],
            *["POINTS.get($probe, 9)", "$tally.get($int, 5)", "sum($tally.values())"],
            *["len(self.tenants)", "max(self.tenants.values(), default=0)", "len($tally)"],
        ],
        "bool": [
            *["$probe in $area", "$area <= $area", "$area == $area", "$area.isdisjoint($area)"],
            *["$probe in self.tenants", "(SIDES[$int % 3], $int) in self.fences", "$area > $area"],
            *["$tally == $tally", "bool($area)"],
        ],
    },
    statements=[
        "self.land.add($spot)",
        "self.land.discard($probe)",
        "self.land |= $area",
        "self.land -= $area",
        "self.land ^= {$spot}",
        "self.land = set($area)",
        "self.land.intersection_update($area, [$spot, $spot])",
        "if len(self.land) == 1:\n    a = sum(self.land.pop())",
        "self.fences ^= {(SIDES[$int % 3], $int % 40)}",
        "self.tenants[$spot] = $int % 9",
        "a = self.tenants.pop($probe, 7)",
        "b = self.tenants.setdefault($spot, move)",
        "if $bool:\n    self.tenants.clear()",
        "self.tenants = {@k: @v + 1 for @k, @v in self.tenants.items() if @v % 3}",
        "for @k in self.tenants:\n    self.tenants[@k] = (self.tenants[@k] + move) % 11",
        "@t = self.tallies[$bool]\n@k = $int % 12\n@t[@k] = (@t.get(@k, 0) + 1) % 7",
        "self.tallies[$bool] = dict($tally)",
        "self.tallies[1] = {}",
        "@t = dict($tally)\n@t[move % 12] = 5\n$block{t:tally}",
        "@s = set($area)\n@s.add($spot)\n$block{s:area}",
        "try:\n    del self.tenants[$spot]\nexcept KeyError:\n    a += 1",
        "@n = collections.Counter(@r for @r, _ in $area)\nb = @n[$int % 5]",
    ],
)
