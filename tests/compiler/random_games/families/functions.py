"""Closures, lambdas, generators, and every way of passing an argument."""

from tests.compiler.random_games.grammar import Family

FAMILY = Family(
    "functions",
    definitions="""
        def weigh(x, /, y=3, *rest, scale=2, **named):
            return (x - y) * scale + sum(rest) + named.get("extra", 0)

        def adder(n):
            return lambda x: x + n

        def countdown(n):
            while n > 0:
                yield n
                n -= 2
            return n

        def relay(n, more):
            last = yield from countdown(n)
            yield last
            yield from more

        TRIPLE = adder(3)
    """,
    expressions={
        "function": [
            *["abs", "TRIPLE", "weigh", "adder($int)", "lambda @x: $int{x}"],
            "lambda @x, @y=$int: $int{x,y}",
            "$function if $bool else $function",
        ],
        "int": [
            "$function($int)",
            "weigh($int, $int, $int, scale=$digit)",
            "weigh(*$pair, extra=$int)",
            "weigh($int, **{'y': $int, 'scale': -1})",
            "(abs, TRIPLE, weigh)[$int % 3]($int)",
        ],
        "ints": ["countdown($int % 7)", "relay($int % 5, $ints)"],
    },
    statements=[
        "@f = $function\n$block{f:function}\nb = @f(a) % 43",
        """
        def @f(@x):
            nonlocal a
            a = (a + $int{x}) % 71
            return a
        b = (a + @f($int) - a * @f(b)) % 47
        """,
        """
        def @g(@n):
            for @i in $ints{n}:
                if $bool{i,n}:
                    return
                yield $int{i,n}
                self.x = (self.x + @i) % 89
        for @v in @g($int):
            $loop{v}
        """,
        "@l = [lambda: @i * a for @i in range(3)]\na += 1\nb = sum(@f() for @f in @l) % 59",
        "@l = [lambda @i=@i: @i - b for @i in $pair]\nb = 4\na = @l[$bool]() % 59",
    ],
)
