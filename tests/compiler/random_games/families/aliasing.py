"""Two names for one list. A `row` is a list of three that something else holds too."""

from tests.compiler.random_games.grammar import Family, State

FAMILY = Family(
    "aliasing",
    definitions="""
        def bump(row, by):
            row[by % 3] = (row[0] + by) % 19
            return row
    """,
    state={
        "grid": State(
            "[[$digit, $digit, row] for row in range(3)]", "(n for row in {} for n in row)"
        ),
        "hands": State("([1, $digit, 3], [$digit, 5, 6])", "{0}[0] + {0}[1]"),
    },
    expressions={
        "row": [
            *["self.grid[move % 3]", "self.hands[0]", "self.grid[$int % 3]", "self.hands[$bool]"],
            "$row if $bool else $row",
            "bump($row, $int)",
            "max(self.grid, key=sum)",
        ],
        "ints": ["$row", "[@r[$digit % 3] for @r in self.grid]"],
        "int": ["$row[$int % 3]", "sum(map(max, self.grid))"],
        "bool": ["$row == $row", "$row in self.grid"],
    },
    statements=[
        "@r = $row\n$block{r:row}\n@r[$int % 3] = $int{r:row} % 23",
        "@r, @s = $row, $row\n@r[$int % 3] += 1\na = mixed(a, @s) % 67",
        "@r = $row\n@c = @r[:]\n@r[1] = $int % 9\nb = (@c[1] - @r[1]) % 31",
        "@r = $row\n@r[:] = @r[::-1]",
        "$row[:] = $row",
        "$row.sort()",
        "for @r in self.grid:\n    @r[$int % 3] = $int{r:row} % 17\n    $loop{r:row}",
        "@k = [@r for @r in self.grid if $bool{r:row}]\nbump($row, $int)\n"
        "for @s in @k:\n    @s[0] = (@s[1] + @s[2]) % 15",
        "@l = @m = [$int, $int, $int]\n@m[$int % 3] = 7\n$block{l:row,m:row}\na = sum(@l) % 41",
        "@l = [a, b]\n@m = @l if $bool else [b, a]\n@m += [$int]\nb = mixed(0, @l) % 29",
        "@t = [[a, 1, 2]] * 2\n@t[$bool][$int % 3] = $int\na = mixed(0, @t[0] + @t[1]) % 37",
        "@t = ($row, [0, a, b])\n@t[$bool][2] = $int % 11\nb = mixed(0, @t[1]) % 37",
        "@c = self.cells\n@c[$int % 5] = $int % 7\na = self.cells[2]",
    ],
)
