"""What each term of the estimate is worth, in hundredths of a pawn: in the middlegame, and in the
endgame. `python -m bench.fit chess` fits them to the library's games against itself."""

from __future__ import annotations

from typing import Any, NamedTuple

Pair = Any  # two ints here; one int once `estimate` has packed them
Pairs = tuple[Pair, ...]


# fmt: off
class Weights(NamedTuple):
    material: Pairs = ((75, 105), (330, 320), (340, 335), (450, 570), (980, 1050))
    ranks: Pairs = (
        (0, 0), (-5, 0), (-5, -5), (0, -5), (5, 0), (20, 20), (40, 50), (0, 0),
        (-20, -15), (-10, -5), (0, 0), (12, 12), (20, 14), (25, 5), (5, -5), (-50, -15),
        (-10, -8), (5, -5), (8, 2), (5, 4), (5, 6), (10, 4), (-10, 0), (-25, 0),
        (0, -6), (-10, -6), (-8, -4), (-8, 4), (4, 6), (12, 6), (18, 12), (15, 10),
        (4, -25), (6, -18), (2, 0), (-3, 12), (-3, 18), (4, 14), (-10, 16), (0, 5),
        (10, -35), (-5, -10), (-35, 2), (-50, 14), (-50, 26), (-50, 32), (-50, 20), (-50, -15),
    )
    files: Pairs = (
        (-10, 2), (-5, 3), (-3, 0), (4, -3), (6, -2), (8, 0), (6, 0), (-6, -2),
        (-18, -14), (-5, -5), (0, 3), (7, 9), (7, 9), (5, 3), (0, -5), (-12, -14),
        (-4, -5), (2, -2), (0, 1), (0, 4), (0, 4), (0, 1), (5, -2), (-2, -5),
        (-6, 0), (-4, 0), (2, 2), (7, 0), (7, -2), (5, 0), (0, 0), (-6, -3),
        (-2, -12), (-2, -5), (-1, 2), (0, 5), (0, 8), (0, 6), (3, 0), (6, -4),
        (10, -28), (28, -5), (5, 6), (-28, 12), (-10, 10), (-18, 10), (24, -5), (14, -28),
    )
    mobility: Pairs = ((4, 3), (4, 3), (2, 3), (1, 3))
    cramp: Pairs = ((-6, -10), (-5, -10), (-5, -8), (-3, -5))
    outpost: Pairs = ((24, 14), (20, 4))
    bishop_pair: Pair = (25, 55)
    bishop_pawns: Pair = (-3, -6)
    open_file: Pair = (18, 0)
    half_open_file: Pair = (14, 8)
    doubled: Pair = (-8, -18)
    isolated: Pair = (-8, -10)
    exposed: Pair = (-8, -5)
    guarded: Pair = (10, 8)
    abreast: Pairs = ((2, 0), (5, 2), (9, 6), (20, 20), (45, 60), (70, 100))
    passed: Pairs = ((0, 5), (-3, 8), (-3, 20), (12, 38), (25, 65), (45, 90))
    blocked: Pair = (-1, -3)
    free_path: Pair = (0, 6)
    escort: Pair = (0, -2)
    pursuit: Pair = (0, 3)
    runaway: Pair = (0, 300)
    shelter: Pairs = ((18, -3), (10, 0))
    storm: Pair = (-8, 2)
    bare_file: Pair = (-12, 2)
    king_lines: Pair = (-3, 0)
    pressure: Pairs = ((5, -1), (5, 0), (6, -1), (4, 4))
    siege: Pairs = ((0, 0), (12, 0), (40, 5), (80, 10))
    weak_square: Pair = (10, 0)
    safe_check: Pairs = ((50, 3), (18, 14), (50, 4), (25, 12))
    threat: Pairs = ((50, 30), (38, 25), (45, 15))
    minor_threat: Pair = (18, 22)
    push_threat: Pair = (14, 12)
    hanging: Pairs = ((3, 22), (22, 18))
    tempo: Pair = (18, 12)
# fmt: on
