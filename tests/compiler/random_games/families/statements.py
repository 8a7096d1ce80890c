"""Branches, loops, unpacking and `match`."""

from tests.compiler.random_games.grammar import Family

FAMILY = Family(
    "statements",
    statements=[
        "if $bool:\n    $block",
        "if $int:\n    $block\nelif $bool:\n    $block\nelse:\n    a += 1",
        "if $bool:\n    return $int",
        "for @i in $ints:\n    $loop{i}",
        "for @i in $ints:\n    $loop{i}\nelse:\n    $block",
        "@n = $int % 5\nwhile @n:\n    @n -= 1\n    $loop{n}\nelse:\n    b += 2",
        "@n = 0\nwhile True:\n    if (@n := @n + 1) > 3 or $bool{n}:\n        break\n    $loop{n}",
        "@n = $int & 63\nwhile @n:\n    a += (@n & -@n).bit_length()\n    @n &= @n - 1",
        "a, b = b, $int % 23",
        "@x = @y = $int\n$block{x,y}",
        "(@x, @y), @z = $pair, $int\n$block{x,y,z}",
        "@x, *@r, @y = [$int, *$list, $int]\n$block{x,y,r:list}",
        "@x = None\nfor @i in $ints:\n    if @x is None or $bool{i}:\n        @x = @i\n"
        "a = 5 if @x is None else @x % 37",
        """
        match $int % 6:
            case 0 | 3:
                $block
            case @n if $bool{n}:
                b = @n
            case _:
                a -= 2
        """,
        """
        match $pair:
            case (0, @x) | (@x, 1):
                a = @x % 17
            case (@x, @y) if @x < @y:
                $block{x,y}
        """,
        """
        match $list:
            case []:
                a = 1
            case [@x]:
                a = @x % 13
            case [@x, *_, 2]:
                b = @x % 11
            case [_, @x, *@r]:
                $block{x,r:list}
        """,
    ],
)
