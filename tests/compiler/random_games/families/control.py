"""Recursion, exceptions, imports inside functions, and the rest of `itertools`."""

from tests.compiler.random_games.grammar import Family

FAMILY = Family(
    "control",
    definitions="""
        import functools
        import itertools

        class Illegal(ValueError):
            def __init__(self, code):
                super().__init__(f"no move {code}")
                self.code = code

        def picky(n):
            if n % 3 == 0:
                raise Illegal(n)
            return n

        def spread(cells, at, seen):
            if not 0 <= at < len(cells) or at in seen or cells[at] % 3 == 0:
                return 0
            seen.append(at)
            return 1 + spread(cells, at - 1, seen) + spread(cells, at + 1, seen)

        def sums(n, most):
            if n == 0:
                yield ()
            for part in range(1, min(n, most) + 1):
                for rest in sums(n - part, part):
                    yield (part, *rest)

        def descend(n):
            return picky(n) if n < 3 else descend(n // 2) + 1

        @functools.cache
        def ways(n):
            return 1 if n < 2 else (ways(n - 1) + ways(n - 2)) % 1009
    """,
    expressions={
        "ints": [
            "[len(@p) for @p in sums($int % 5, 3)]",
            "map(sum, itertools.combinations($list[:4], 2))",
            "[@p[0] - @p[-1] for @p in itertools.permutations($list[:3], 2)]",
            "itertools.islice(itertools.count($int, 2), 1, 4)",
            "itertools.accumulate($ints)",
            "itertools.takewhile(lambda @x: $bool{x}, $ints)",
            "[@k + len(list(@g)) for @k, @g in itertools.groupby($ints, lambda @x: @x % 2)]",
            "itertools.chain.from_iterable([$pair, $pair])",
        ],
        "int": [
            "spread(self.cells, $int % 5, [])",
            "ways($int % 70)",
            "functools.reduce(lambda @x, @y: $int{x,y} % 99, $ints, 1)",
        ],
    },
    statements=[
        "try:\n    a = self.cells[$int % 15 - 7] // ($int % 3)\n    $block\n"
        "except IndexError:\n    $block\nexcept ZeroDivisionError:\n    b = 3",
        "try:\n    b = picky($int) % 11\nexcept Illegal as @e:\n    a = @e.code % 13\n"
        "else:\n    $block\nfinally:\n    self.x = a % 7",
        "try:\n    a = descend($int % 40)\n    b = $list.index($int)\n"
        "except ValueError:\n    $block",
        "for @i in $ints:\n    try:\n        a = PRICES[@i]\n    except KeyError:\n"
        "        continue\n    $loop{i}",
        "def @f(@n):\n    return $int{n} % 9 if @n < 1 else @f(@n - 1) + @n\na = @f($int % 4)",
        "from math import gcd\nb = gcd($int, 12)",
    ],
)
