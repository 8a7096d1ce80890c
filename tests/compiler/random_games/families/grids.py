"""NumPy as game authors use it. A `plane` is 3 by 3, and its floats add up exactly."""

from tests.compiler.random_games.grammar import Family, State

FAMILY = Family(
    "grids",
    definitions="""
        import numpy as np

        LAYER = np.array([[0.5, -1, 2], [0, 1.25, 3], [-2, 1, 0.75]])
    """,
    state={
        "plane": State("np.arange(9).reshape(3, 3) % ($digit + 2)", "{}.flatten()"),
        "heat": State("np.zeros((4, 4))", "({} * 4).ravel()"),
        "signs": State("np.full((2, 2), '.')", "[ord(c) for row in {} for c in row]"),
    },
    expressions={
        "plane": [
            *["self.plane", "np.ones((3, 3), dtype=int)", "np.copy($plane)", "$plane.T"],
            *["np.rot90($plane, $int % 4)", "np.fliplr($plane)", "np.flip($plane, 0)"],
            *["np.where($mask, $plane, int($int))", "$plane @ $plane % 7", "$mask.astype(int)"],
            *["np.array([$line, $line, [a, 0, 1]])", "np.abs($plane - 2)", "np.roll($plane, 1, 1)"],
            *["(self.heat[1:, :3] + LAYER).astype(int)", "np.maximum($plane, $line)"],
        ],
        "mask": ["self.plane == 0", "$plane > $plane", "~$mask", "$mask & $mask", "LAYER > a"],
        "line": [
            *[
                "self.plane[move % 3]",
                "$plane.sum(axis=0)",
                "$plane.max(axis=1)",
                "np.diag($plane)",
            ],
            *["np.argmin($plane, axis=1)", "$plane[:, $int % 3]", "$plane[[0, 2, 1], [1, 1, 0]]"],
            *["np.count_nonzero($mask, axis=0)", "$line @ $plane % 5"],
        ],
        "ints": [
            *["$line.tolist()", "map(int, $plane[$mask][:4])", "np.where($mask)[1][:4].tolist()"],
            "[int(@r + 2 * @c) for @r, @c in np.argwhere($mask)[:3]]",
        ],
        "int": [
            *["int(np.argmax($plane))", "int(np.trace($plane))", "int(($plane * LAYER).sum())"],
            *["int($line @ LAYER @ $line) % 99", "int($plane.diagonal($int % 3 - 1).sum())"],
            "int(np.sum(self.signs == 'X'))",
        ],
        "bool": ["bool($mask.all(axis=1).any())", "np.array_equal($plane, $plane)", "a in $plane"],
    },
    statements=[
        "self.plane = $plane % 9",
        "self.plane[$mask] = $int % 5",
        "self.plane[$int % 3] = $line % 7",
        "self.heat[$int % 4, $int % 4] += $int % 9 / 4",
        "self.heat[:3, 1:] = LAYER * ($plane % 4)",
        "self.signs[$int % 2][$int % 2] = 'XO'[$int % 2]",
    ],
)
