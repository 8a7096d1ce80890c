"""Results that other people have published."""

import re

from outplay.games import Checkers, ConnectFour, Othello

# Othello: Aart Bik. His count at depth 10 includes 228 games that ended at depth 9, which are
# not sequences of the full length. Checkers: OEIS A133046.
PERFT = {
    ConnectFour: [7, 49, 343, 2401, 16807, 117649, 823536, 5673234, 39394572, 268031646],
    Othello: [4, 12, 56, 244, 1396, 8200, 55092, 390216, 3005288, 24571284 - 228],
    Checkers: [7, 49, 302, 1469, 7361, 36768, 179740, 845931, 3963680, 18391564, 85242128],
}

# A chess position that is widely used to test move generators.
KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"

# John Tromp and Christophe Steininger: by width and height, the ply on which perfect play ends,
# negative if the second player wins, or 0 for a draw.
CONNECT_FOUR = {
    (width, height): plies
    for height, row in {
        4: (0, 0, -24, 0, -32, -36),
        5: (0, 0, 0, 0, 39),
        6: (0, 0, -36, 41),
        7: (0, 0, 41),
    }.items()
    for width, plies in enumerate(row, 4)
}

# By pits and seeds, the first player's margin with empty capture and without it. Six pits with
# four seeds is from Irving, Donkers and Uiterwijk.
KALAH = {
    (pits, seeds): margins if isinstance(margins, tuple) else (margins, margins)
    for pits, row in {
        2: (2, -2, -2, (-12, -10)),
        3: (0, 4, 2, 2),
        4: (2, 6, (8, 6), 2),
        6: (2, (10, 6), 2, (10, 8)),
    }.items()
    for seeds, margins in enumerate(row, 1)
}


def connect_four_result(result):
    return result.score.value * (result.score.plies or 0)


def obf_scores(line):
    return {move.lower(): int(score) for move, score in re.findall(r"(\w\d):([-+]?\d+)", line)}
