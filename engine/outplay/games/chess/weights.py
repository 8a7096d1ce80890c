"""What each term of the estimate is worth, in hundredths of a pawn: in the middlegame, and in the
endgame. `python -m bench.fit_chess` fits them to the library's games against itself."""

from __future__ import annotations

from typing import Any, NamedTuple

Pair = Any  # two ints here; one int once `estimate` has packed them
Pairs = tuple[Pair, ...]


# fmt: off
class Weights(NamedTuple):
    material: Pairs = ((46, 113), (306, 340), (323, 367), (410, 610), (978, 1062))
    ranks: Pairs = (
        (0, 0), (-6, -2), (-9, -8), (-6, -9), (-2, 4), (9, 24), (40, 59), (0, 0),
        (-17, -20), (-10, -16), (0, -1), (10, 11), (12, 21), (10, 10), (-8, 7), (-57, -8),
        (-5, -17), (10, -11), (8, 12), (-2, 11), (5, 13), (1, 7), (-23, 9), (-29, 9),
        (-4, -17), (-15, -10), (-16, 3), (-16, 9), (-3, 15), (14, 21), (9, 22), (10, 18),
        (15, -57), (6, -27), (-3, 12), (-15, 20), (-10, 27), (-3, 9), (-16, 18), (8, 16),
        (4, -40), (0, -19), (-30, -1), (-56, 14), (-62, 28), (-43, 27), (-44, 40), (-48, -15),
    )
    files: Pairs = (
        (-8, 1), (-8, 0), (-6, 4), (-4, -3), (-2, 0), (3, -2), (2, 5), (-8, 0),
        (-21, -12), (-7, -6), (-5, 6), (2, 7), (1, 12), (-1, 0), (-8, -3), (-19, -5),
        (-5, -3), (-2, 2), (4, 9), (-5, 8), (-4, 12), (-4, 0), (-1, 7), (-5, -9),
        (-14, 6), (-10, 7), (-4, 8), (-2, 9), (-5, 6), (1, 0), (0, -1), (-5, 2),
        (-1, -16), (-6, -2), (0, -2), (-1, -4), (-3, 9), (-5, 12), (0, 6), (0, -3),
        (9, -30), (19, -3), (7, 7), (-24, 11), (-13, 9), (-10, 8), (19, 0), (16, -29),
    )
    mobility: Pairs = ((3, 6), (3, 3), (1, 3), (2, 5))
    cramp: Pairs = ((-4, -19), (-6, -5), (-3, -27), (-3, -7))
    from_home: Pairs = ((0, -1), (0, 0), (0, 1), (0, 4))
    from_foe: Pairs = ((-2, 2), (-3, 1), (0, 1), (-7, -6))
    with_pawns: Pairs = ((4, 3), (4, 1), (10, -2), (3, 6))
    screened: Pair = (4, 4)
    space: Pair = (1, -1)
    central: Pair = (7, -5)
    stuck: Pair = (2, -2)
    backed: Pair = (2, 1)
    assault: Pair = (-1, 3)
    king_threat: Pair = (14, 10)
    outnumbered: Pair = (13, 29)
    contested: Pair = (2, 1)
    outpost: Pairs = ((25, 14), (24, 10))
    bishop_pair: Pair = (22, 64)
    bishop_pawns: Pair = (-4, -6)
    open_file: Pair = (20, -16)
    half_open_file: Pair = (16, 17)
    doubled: Pair = (-8, -15)
    isolated: Pair = (-6, -10)
    exposed: Pair = (-10, -2)
    guarded: Pair = (11, 9)
    abreast: Pairs = ((2, 1), (4, 7), (10, 18), (21, 34), (41, 60), (68, 98))
    passed: Pairs = ((-6, 9), (-4, 11), (-21, 37), (10, 46), (35, 80), (45, 99))
    blocked: Pair = (-5, -4)
    free_path: Pair = (1, 12)
    escort: Pair = (1, -4)
    pursuit: Pair = (-1, 7)
    runaway: Pair = (0, 296)
    shelter: Pairs = ((12, -9), (6, -3))
    storm: Pair = (-5, -1)
    bare_file: Pair = (-11, -10)
    king_lines: Pair = (-1, -4)
    pressure: Pairs = ((8, -2), (6, 1), (4, 0), (4, 4))
    siege: Pairs = ((-6, 7), (0, 18), (24, 4), (72, 6))
    weak_square: Pair = (6, -3)
    safe_check: Pairs = ((48, 4), (8, 22), (59, 7), (23, 49))
    threat: Pairs = ((53, 36), (41, 33), (58, 23))
    minor_threat: Pair = (21, 32)
    push_threat: Pair = (14, 11)
    hanging: Pairs = ((12, 33), (16, 15))
    tempo: Pair = (18, 12)
# fmt: on
