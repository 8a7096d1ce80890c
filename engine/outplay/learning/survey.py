"""Finding a game's shape, by seeing what varies in random games."""

from __future__ import annotations

import bisect
import enum
import itertools
import math
import random
from collections import Counter, deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from outplay.game import contract
from outplay.game.base import Game, drawn
from outplay.game.chance import CHANCE
from outplay.game.moves import in_order
from outplay.game.states import SHARED, attributes, child_of, is_array, is_numpy_scalar, own_value
from outplay.learning.shapes import (
    ABSENT,
    DEEPEST,
    LARGEST,
    Bits,
    Entries,
    Fields,
    Items,
    Members,
    Number,
    Part,
    Shape,
    Token,
    is_key,
    named,
)

POSITIONS, LONGEST_GAME, MOST_GAMES = 1500, 300, 200
MOST_LEVELS, MOST_NAMES, MOST_KEYS = 128, 24, 256
MOST_APART = 16
MOST_ITEMS = 64  # of a list that changes its length
COUNTER_FROM = 8  # different values, for a number that may well go further than was seen
FLOAT_SCALE = 1024


class Survey(NamedTuple):
    games: list[list[Game]]
    finals: list[tuple[float, ...]]  # the values at the end of each

    @property
    def length(self) -> int:
        return sum(map(len, self.games)) // len(self.games)


def survey(start: Game) -> Survey:
    """The games are always the same ones, so that one game is always read by the same code."""
    rng, games = random.Random(0), list[list[Game]]()
    while sum(map(len, games)) < POSITIONS and len(games) < MOST_GAMES:
        games.append(line := [start])
        while len(line) < LONGEST_GAME and (moves := in_order(contract.listed(game := line[-1]))):
            move = drawn(game, moves, rng) if game.turn() == CHANCE else rng.choice(moves)
            line.append(child_of(game, move))
    return Survey(games, [contract.checked_values(line[-1]) for line in games])


def shape_of(seen: Survey) -> Shape:
    positions: list[Any] = [game for line in seen.games for game in line]
    if contract.has_hook(positions[0], "outplay_features"):
        return _shape([game.outplay_features() for game in positions], frozenset(), 0)
    return (*_fields(positions, frozenset(), 0),)


def _shape(values: list[Any], above: frozenset[int], depth: int) -> Shape:
    """`above` has the objects that hold these values, which are not to be read again."""
    groups: dict[Any, list[Any]] = {}
    for value in values:
        if depth < DEEPEST and id(value) not in above and (finder := _finder_for(value)):
            groups.setdefault(finder, []).append(value)
    found = ((finder, groups[finder]) for finder in _FINDERS if finder in groups)
    return (*(part for f, own in found for part in f(own, len(values) - len(own), above, depth)),)


def _finder_for(value: Any) -> Any:
    if isinstance(value, int | float) or is_numpy_scalar(value) or contract.is_float(value):
        return _numbers
    if isinstance(value, enum.Enum):
        return _members
    if isinstance(value, str):
        return _texts
    if isinstance(value, list | tuple | deque) or is_array(value):
        return _sequences
    if isinstance(value, dict | set | frozenset):
        return _dicts if isinstance(value, dict) else _sets
    return None if value is None or isinstance(value, SHARED) else _objects


def _numbers(values: list[Any], absent: int, *_: Any) -> list[Part]:
    numbers = [v.item() if hasattr(v, "item") else v for v in values]
    numbers = [n for n in numbers if type(n) is not float or math.isfinite(n)]
    scale = 1 if all(n == int(n) for n in numbers) else FLOAT_SCALE
    wholes = [int(n * scale) for n in numbers]
    if len(levels := sorted({*wholes})) + bool(absent) < 2:
        return []
    if scale == 1 and (width := _width_in_bits(wholes, levels)):
        return [Bits(width)]
    wholes = [max(-LARGEST, min(n, LARGEST)) for n in wholes]
    levels = [ABSENT, *_levels(sorted({*wholes}))]
    counts = Counter(bisect.bisect_right(levels, n) - 1 for n in wholes) + Counter({0: absent})
    return [Number(scale, (*levels,), counts.most_common(1)[0][0])]


def _width_in_bits(numbers: list[int], levels: list[int]) -> int:
    """0 for a counter. A bitboard leaps where a counter climbs, and tiles that double are bits."""
    most, width = levels[-1], levels[-1].bit_length()
    if levels[0] < 0:
        return 0
    if len(levels) > 4 and all(n & n - 1 == 0 for n in levels):
        return min(width + 8, 256)
    leap = max((b - a for a, b in itertools.pairwise(numbers)), default=0)
    return min(width, 256) if most > 2 * MOST_LEVELS and leap > most // 4 else 0


def _levels(seen: list[int]) -> list[int]:
    """Good play takes a counter further than random play does."""
    if len(seen) < COUNTER_FROM:
        return seen
    step = max((seen[-1] - seen[0]) // 16, 1)
    beyond = [step * n for n in (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128, 256)]
    below = [seen[0] - n for n in beyond] if seen[0] < -1 else []
    kept = seen[:: -(-len(seen) // MOST_LEVELS)]
    return sorted({n for n in (*below, *kept, *(seen[-1] + n for n in beyond)) if abs(n) < LARGEST})


def _token(of: str, names: list[str], absent: int) -> list[Part]:
    counts = Counter(names)
    if len(counts) + bool(absent) < 2:
        return []
    own, (commonest, count) = sorted(counts)[:MOST_KEYS], counts.most_common(1)[0]
    return [
        Token(of, (*own,), own.index(commonest) + 1 if count > absent and commonest in own else 0)
    ]


def _members(values: list[Any], absent: int, *_: Any) -> list[Part]:
    return _token("member", [value.name or "" for value in values], absent)


def _texts(values: list[str], absent: int, above: frozenset[int], depth: int) -> list[Part]:
    if len({*values}) <= MOST_NAMES or max(map(len, values)) == 1:
        return _token("text", values, absent)
    return _items("letters", values, absent, above, depth)


def _sequences(values: list[Any], absent: int, above: frozenset[int], depth: int) -> list[Part]:
    return _items("sequence", values, absent, above, depth)


def _items(
    of: str, values: list[Any], absent: int, above: frozenset[int], depth: int
) -> list[Part]:
    longest = max(map(len, values))
    is_fixed = not absent and longest == min(map(len, values))
    length = longest if is_fixed else min(longest, MOST_ITEMS)
    rows = [[*one, *[None] * (length - len(one))][:length] for one in values]
    if absent:
        rows.append([None] * length)
    if of == "sequence" and is_fixed and (apart := _apart(of, range(length), rows, above, depth)):
        return apart
    shape = _pooled(rows, above, depth)
    return [Items(of, length, is_fixed, shape)] if shape else []


def _apart(
    of: str, keys: Sequence[Any], rows: list[list[Any]], above: frozenset[int], depth: int
) -> list[Part]:
    """A shape for each of a few places, if one would not suit them all."""
    if len(keys) > MOST_APART or depth > 1:
        return []
    found = [_pooled([[row[place]] for row in rows], above, depth) for place in range(len(keys))]
    if len({(*map(type, shape),) for shape in found if shape}) < 2:
        return []
    return [
        Entries(of, (named(key),), shape) for key, shape in zip(keys, found, strict=True) if shape
    ]


def _pooled(rows: list[list[Any]], above: frozenset[int], depth: int) -> Shape:
    """One shape serves every place. Each place's values stay together, and so in their order."""
    if all(_is_same(row, rows[0]) for row in rows):
        return ()
    return _shape([one for place in zip(*rows, strict=True) for one in place], above, depth + 1)


def _is_same(one: Any, other: Any) -> bool:
    """Objects count as different. Their fields are looked at later."""
    if is_array(one) and is_array(other):
        return one.shape == other.shape and not one.dtype.hasobject and bool((one == other).all())
    if isinstance(one, list | tuple) and type(one) is type(other):
        return len(one) == len(other) and all(map(_is_same, one, other))
    return one is other or (
        type(one) is type(other) and type(one) in (int, float, str) and one == other
    )


def _commonest(collections: list[Any]) -> list[Any] | None:
    counts = Counter(key for one in collections for key in one)
    if not all(map(is_key, counts)):
        return None
    return sorted(sorted(sorted(counts, key=repr), key=counts.__getitem__)[-MOST_KEYS:], key=repr)


def _dicts(values: list[Any], absent: int, above: frozenset[int], depth: int) -> list[Part]:
    if (keys := _commonest(values)) is None:
        return _items("values", [[*one.values()] for one in values], absent, above, depth)
    rows = [[*map(one.get, keys)] for one in values]
    if apart := _apart("dict", keys, rows, above, depth):
        return apart
    return (
        [Entries("dict", (*map(named, keys),), shape)]
        if (shape := _pooled(rows, above, depth))
        else []
    )


def _sets(values: list[Any], *_: Any) -> list[Part]:
    keys = [key for key in _commonest(values) or () if not all(key in one for one in values)]
    return [Members((*map(named, keys),))] if keys else []


def _objects(values: list[Any], absent: int, above: frozenset[int], depth: int) -> list[Part]:
    classes = _token("class", [type(value).__name__ for value in values], absent)
    return classes + _fields(values, above, depth, absent)


def _fields(values: list[Any], above: frozenset[int], depth: int, absent: int = 0) -> list[Part]:
    above |= {*map(id, values)}
    fields = []
    for name in sorted({name for value in values for name in attributes(value)}):
        own = [own_value(value, name) for value in values]
        if absent:
            own.append(None)
        if not name.startswith("__") and not all(_is_same(one, own[0]) for one in own):
            fields.append((name, _shape(own, above, depth + 1)))
    return [Fields(kept)] if (kept := (*((n, shape) for n, shape in fields if shape),)) else []


_FINDERS: tuple[Callable[..., list[Part]], ...] = (
    *(_numbers, _members, _texts, _sequences, _dicts, _sets, _objects),
)
