"""NumPy. A `vector` has three elements, and a `view` is a vector of the state's own memory.

A `plane` has 3 by 4 elements, and a `bitmap` is a plane of bools, which is kept as bits.
"""

from tests.compiler.random_games.grammar import Family, State

CROPS = "[:3, :4]", "[2:, 1:5]", "[::2, 4:0:-1]", "[:4, 3:].T", "[$int % 3 :][:3, 2:]"

FAMILY = Family(
    "arrays",
    definitions="""
        import numpy as np

        WEIGHTS = np.array([[3, -1, 2], [0, 5, -4], [1, 1, 6]])
        BYTES = np.array([0, 1, 100, 127, 128, 255], dtype=np.uint8)
    """,
    state={
        "board": State("(WEIGHTS + $digit).astype($dtype)", "{}.flat"),
        "line": State("np.arange(6, dtype=$dtype) - $digit", "{}"),
        "mask": State("np.array([True, False, $digit > 4])", "{}"),
        "field": State("(np.arange(30).reshape(5, 6) * $digit % 4).astype($cells)", "{}.flat"),
        "held": State("$dtype($digit)"),
    },
    expressions={
        "dtype": ["np.int8", "np.int16", "np.int32", "np.int64"],
        "cells": ["$dtype", "np.uint8", "float", "np.float32"],
        "plane": [
            *[f"self.field{crop}" for crop in CROPS],
            "self.field[a % 3 : a % 3 + 3, b % 3 : b % 3 + 4]",
            *["$plane[::-1]", "$plane.copy()", "np.where($bitmap, $plane, 1)"],
        ],
        "bitmap": [
            *[f"(self.field == a % 4){crop}" for crop in CROPS],
            *["$plane > $int % 5 - 1", "$plane != $plane"],
            *["~$bitmap", "$bitmap & $bitmap", "$bitmap | $bitmap[$int % 3]"],
            *["np.fliplr($bitmap)", "np.logical_xor($plane, $bitmap)"],
        ],
        "view": [
            *["self.board[1]", "self.line[::2]", "self.line[4:1:-1]", "self.board[$int % 3]"],
            *["self.board[:, $int % 3]", "self.board.T[$int % 3]", "$view[::-1]"],
            "self.line[a % 4 : a % 4 + 3]",
        ],
        "vector": [
            *["WEIGHTS[2]", "self.line[1:4]", "$view", "$view.copy()", "-$vector", "abs($vector)"],
            *[f"$vector {sign} $vector" for sign in "+-&^"],
            "$vector % 5 * ($int % 4)",
            "$vector // 3 + $mask",
            "$bitmap.sum(axis=1)",
            "$vector + (1, 0, -1)",
            "(self.board - $vector)[$int % 3]",
            "(WEIGHTS[:, :1] * $vector)[:, 1] % 9",
        ],
        "mask": [
            *["self.mask", "~$mask", "$mask & $mask", "$mask ^ $mask"],
            *["$bitmap.any(axis=1)", "$bitmap.all(0)[1:]", "$bitmap[:, $int % 4]"],
            *["$vector > $int", "$vector == $vector"],
        ],
        "scalar": [
            *["self.held", "self.line[move % 6]", "$vector[$int % 3]", "$vector.sum()"],
            *["$vector.max()", "np.min($vector)", "self.board[$int % 3, $int % 3]", "~$scalar"],
            *["$scalar + $scalar", "$scalar - $int % 9", "$scalar // 2", "$scalar * $mask[0]"],
            *["$mask.sum()", "$scalar >> 1", "max($scalar, $scalar)"],
        ],
        "int": [
            *["int($scalar)", "int(np.count_nonzero($vector))", "int(self.board.sum())"],
            *["self.cells[$scalar % 5]", "int(~BYTES[$int % 6])", "int($mask[1] | $bool)"],
            *["int($bitmap.sum())", "int($bitmap.argmax())", "int(np.count_nonzero($plane))"],
            *["mixed(0, np.argwhere($bitmap).flat) % 61", "int($plane[$bitmap].sum())"],
            "int(BYTES[$int % 5] + BYTES[move // 8])",
        ],
        "bool": [
            *["bool($mask.any())", "bool(np.all($mask))", "bool(~($scalar > $int))"],
            *["bool($bitmap.diagonal().all())", "bool($bitmap[1:].any())"],
            *["$int in $vector", "bool($scalar == $scalar)"],
        ],
        "ints": ["map(int, $vector)"],
    },
    statements=[
        "$view[$int % 3] = $int % 19 - 9",
        "$view[:] = $vector % 11",
        "$view[:] = $view",
        "self.line[1:] = self.line[:-1]",
        "self.board[:] = self.board.T",
        "self.board[$int % 3 :, 1:] = $int % 7",
        "self.board[:] = $vector % 7",
        "@v = $view\n@v += $view\n@v %= 13",
        "self.line //= 2",
        "self.field[$int % 5, $int % 6] = $int % 4",
        "self.field[1:4, :4][$bitmap] = $int % 4",
        "@v = $bitmap\n$block{v:bitmap}\na = mixed(a, @v.flat) % 61",
        "@v = $bitmap\n@w = @v.T\nif $bool:\n    @w[$int % 4] = $bool\nb = int(@v.sum())",
        "self.mask[:] = $mask",
        "self.mask[$int % 3] = $int",
        "self.held = $scalar % 10",
        "@v = $view\n$block{v:view}\na = int(@v.sum()) % 61",
        "@v = $vector\n$view[1] = 8\nb = mixed(b, @v) % 61",
        "for @v in self.board:\n    @v[0] = @v[2]\n    $loop{v:view}",
    ],
)
