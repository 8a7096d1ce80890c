"""What each term of the estimate is worth, in hundredths of a pawn: in the middlegame, and in the
endgame. `python -m bench.fit_chess` fits them to the library's games against itself."""

from __future__ import annotations

from typing import Any, NamedTuple

Pair = Any  # two ints here; one int once `estimate` has packed them
Pairs = tuple[Pair, ...]


# fmt: off
class Weights(NamedTuple):
    material: Pairs = ((26, 119), (301, 354), (312, 382), (406, 627), (977, 1072))
    ranks: Pairs = (
        (0, 0), (-9, -3), (-14, -10), (-11, -10), (-7, 5), (7, 29), (41, 63), (0, 0),
        (-15, -26), (-8, -18), (-1, -1), (9, 15), (11, 22), (8, 17), (-5, 11), (-64, -1),
        (-3, -19), (11, -13), (9, 9), (-1, 12), (3, 14), (-5, 12), (-28, 19), (-32, 15),
        (-2, -20), (-14, -13), (-17, 4), (-19, 14), (-5, 19), (5, 25), (10, 28), (16, 22),
        (17, -62), (7, -23), (-3, 12), (-13, 22), (-9, 27), (-5, 16), (-15, 19), (1, 16),
        (-6, -37), (2, -24), (-22, -5), (-63, 16), (-65, 30), (-41, 33), (-38, 32), (-46, -12),
    )
    files: Pairs = (
        (-7, -1), (-9, 2), (-9, 3), (-9, 0), (-8, 2), (-1, 0), (1, 5), (-8, 0),
        (-18, -7), (-6, -8), (-6, 5), (-1, 12), (-1, 14), (-3, 2), (-11, 2), (-17, -7),
        (-6, 1), (-3, 9), (1, 9), (-5, 11), (-5, 11), (-7, 3), (-1, 7), (-6, -9),
        (-15, 5), (-11, 9), (-7, 11), (-2, 9), (-5, 9), (2, 3), (-1, 4), (-5, 3),
        (-1, -10), (-4, -2), (-1, 0), (-3, 0), (-6, 13), (-5, 9), (2, 6), (1, -7),
        (3, -32), (20, -3), (7, 7), (-19, 10), (-11, 8), (-9, 9), (20, 1), (13, -27),
    )
    mobility: Pairs = ((3, 5), (3, 3), (1, 3), (2, 5))
    cramp: Pairs = ((-4, -22), (-5, -8), (-3, -27), (-2, -20))
    from_home: Pairs = ((-1, -2), (0, -1), (1, 1), (-1, 6))
    from_foe: Pairs = ((-3, 4), (-3, 2), (-3, 3), (-9, -4))
    with_pawns: Pairs = ((5, 5), (6, 3), (14, 2), (13, 13))
    screened: Pair = (4, 6)
    space: Pair = (2, -2)
    central: Pair = (9, -7)
    stuck: Pair = (2, -4)
    backed: Pair = (2, 3)
    assault: Pair = (0, 4)
    king_threat: Pair = (22, 7)
    outnumbered: Pair = (15, 33)
    contested: Pair = (3, 1)
    outpost: Pairs = ((26, 13), (26, 10))
    bishop_pair: Pair = (25, 65)
    bishop_pawns: Pair = (-5, -5)
    open_file: Pair = (22, -20)
    half_open_file: Pair = (18, 18)
    doubled: Pair = (-6, -16)
    isolated: Pair = (-6, -9)
    exposed: Pair = (-11, -1)
    guarded: Pair = (12, 9)
    abreast: Pairs = ((2, 0), (6, 6), (10, 17), (23, 29), (41, 65), (63, 94))
    passed: Pairs = ((-8, 9), (-5, 15), (-20, 42), (10, 50), (34, 79), (46, 103))
    blocked: Pair = (-5, -4)
    free_path: Pair = (-5, 14)
    escort: Pair = (1, -4)
    pursuit: Pair = (-1, 8)
    runaway: Pair = (0, 295)
    shelter: Pairs = ((10, -9), (5, -5))
    storm: Pair = (-4, -1)
    bare_file: Pair = (-13, -11)
    king_lines: Pair = (-1, -6)
    pressure: Pairs = ((8, -2), (7, 1), (3, 1), (5, 3))
    siege: Pairs = ((-9, 14), (-5, 27), (15, 6), (66, 2))
    weak_square: Pair = (5, -3)
    safe_check: Pairs = ((41, 9), (9, 26), (61, 8), (20, 61))
    threat: Pairs = ((47, 38), (41, 29), (56, 21))
    minor_threat: Pair = (21, 35)
    push_threat: Pair = (12, 14)
    hanging: Pairs = ((12, 35), (15, 16))
    tempo: Pair = (18, 14)
# fmt: on
