"""What each term of the estimate is worth, in hundredths of a pawn: in the middlegame, and in the
endgame. `python -m bench.fit chess` fits them to the library's games against itself."""

from __future__ import annotations

from typing import Any, NamedTuple

Pair = Any  # two ints here; one int once `estimate` has packed them
Pairs = tuple[Pair, ...]


# fmt: off
class Weights(NamedTuple):
    material: Pairs = ((71, 109), (298, 328), (316, 352), (419, 593), (966, 1046))
    ranks: Pairs = (
        (0, 0), (-1, -2), (-3, -9), (0, -11), (4, 2), (11, 30), (40, 55), (0, 0),
        (-20, -16), (-12, -15), (1, 1), (13, 10), (13, 23), (13, 6), (-6, 1), (-52, -10),
        (-9, -17), (5, -10), (6, 12), (-3, 6), (2, 12), (4, 5), (-14, 6), (-27, 7),
        (-5, -15), (-13, -11), (-11, -2), (-15, 8), (-8, 13), (26, 20), (12, 19), (7, 14),
        (-1, -54), (0, -28), (0, 12), (-11, 18), (4, 24), (0, 11), (-9, 20), (4, 14),
        (10, -35), (-1, -13), (-35, 2), (-51, 15), (-56, 25), (-49, 30), (-47, 31), (-50, -20),
    )
    files: Pairs = (
        (-4, 3), (-6, 0), (-3, 2), (4, -6), (5, -2), (7, -6), (0, 10), (-8, 2),
        (-23, -14), (-7, -6), (-2, 5), (6, 5), (5, 12), (-1, -3), (-7, -1), (-19, -3),
        (-4, -3), (-2, 2), (2, 5), (-4, 5), (-3, 11), (-5, -4), (-2, 4), (-5, -6),
        (-14, 5), (-8, 6), (0, 7), (2, 6), (-3, 2), (2, -3), (2, -5), (-5, 3),
        (-2, -17), (-9, -7), (2, -2), (0, -6), (-3, 10), (-2, 13), (3, 4), (1, 2),
        (15, -31), (21, -9), (3, 9), (-22, 12), (-18, 11), (-13, 8), (18, 2), (20, -30),
    )
    mobility: Pairs = ((3, 6), (4, 4), (1, 4), (2, 4))
    cramp: Pairs = ((-5, -16), (-6, 0), (-4, -29), (-5, -8))
    outpost: Pairs = ((23, 18), (26, 12))
    bishop_pair: Pair = (19, 66)
    bishop_pawns: Pair = (-5, -6)
    open_file: Pair = (17, -17)
    half_open_file: Pair = (17, 20)
    doubled: Pair = (-5, -20)
    isolated: Pair = (-7, -11)
    exposed: Pair = (-11, -4)
    guarded: Pair = (11, 10)
    abreast: Pairs = ((4, -6), (4, 7), (13, 14), (21, 28), (44, 64), (70, 99))
    passed: Pairs = ((-4, 6), (-5, 7), (-28, 38), (16, 46), (36, 81), (45, 95))
    blocked: Pair = (-6, -2)
    free_path: Pair = (9, 8)
    escort: Pair = (2, -4)
    pursuit: Pair = (-2, 7)
    runaway: Pair = (0, 300)
    shelter: Pairs = ((8, -8), (3, -3))
    storm: Pair = (-4, 0)
    bare_file: Pair = (-12, -8)
    king_lines: Pair = (-1, -3)
    pressure: Pairs = ((10, -3), (5, 2), (4, 0), (1, 13))
    siege: Pairs = ((-8, 3), (1, 16), (35, 3), (79, 9))
    weak_square: Pair = (10, -6)
    safe_check: Pairs = ((48, 2), (6, 21), (57, 11), (29, 34))
    threat: Pairs = ((52, 34), (39, 31), (55, 20))
    minor_threat: Pair = (19, 29)
    push_threat: Pair = (12, 9)
    hanging: Pairs = ((9, 37), (17, 20))
    tempo: Pair = (17, 10)
# fmt: on
