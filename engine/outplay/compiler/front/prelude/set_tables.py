"""CPython's open addressing for sets, on the tables of `compiler.set_layout`.

None stands for a table that is not known. Each function that is given `count`, the number of
members that its result should have, gives None if members with one hash have been confused.
"""

from typing import Any

from outplay.compiler.set_layout import COUNTS, DUMMY, EMPTY, FILL, FINGER, USED

SMALLEST, LINEAR_PROBES, PERTURB_SHIFT, LARGE = 8, 9, 5, 50_000
_SMALL = (1 << 30) - 1  # a mask that shows the translator that a count is no hash


def _mask(table: Any) -> Any:
    return len(table) - COUNTS - 1 & _SMALL


def _used(table: Any) -> Any:
    return table[USED] & _SMALL


def _fill(table: Any) -> Any:
    return table[FILL] & _SMALL


def _is_member(code: int) -> bool:
    return code != EMPTY and code != DUMMY


def _blank(size: int) -> Any:
    table = []
    for place in range(size + COUNTS):
        table.append(EMPTY if place < size else 0)
    return table


def _slot(table: Any, code: int) -> Any:
    """Where a hash is, or else where it would go: the last dummy on the way, or the empty slot."""
    mask = _mask(table)
    start, perturb, free = code & mask, code, -1
    while True:
        for slot in range(start, start + 1 + LINEAR_PROBES * (start + LINEAR_PROBES <= mask)):
            held = table[slot]
            if held == code:
                return slot
            if held == EMPTY:
                return slot if free < 0 else free
            if held == DUMMY:
                free = slot
        perturb >>= PERTURB_SHIFT
        start = (start * 5 + 1 + (perturb & mask)) & mask


def _put(table: Any, code: int) -> Any:
    """Gives whether an empty slot was taken."""
    held = table[slot := _slot(table, code)]
    table[slot] = code
    table[USED], table[FILL] = _used(table) + (held != code), _fill(table) + (held == EMPTY)
    return held == EMPTY


def _resized(table: Any, least: int) -> Any:
    made = _blank(max(SMALLEST, 1 << least.bit_length()))
    for slot in range(_mask(table) + 1):
        if _is_member(table[slot]):
            _put(made, table[slot])
    made[FINGER] = table[FINGER]
    return made


def _grown(table: Any) -> Any:
    return _resized(table, _used(table) * (2 if _used(table) > LARGE else 4))


def _add(table: Any, code: int) -> Any:
    is_full = _put(table, code) and _fill(table) * 5 >= _mask(table) * 3
    return _grown(table) if is_full else table


def _drop(table: Any, code: int) -> None:
    if table[slot := _slot(table, code)] == code:
        table[slot] = DUMMY
        table[USED] = _used(table) - 1 & _SMALL


def _checked(table: Any, count: int) -> Any:
    return table if _used(table) == count else None


def fresh() -> Any:
    return _blank(SMALLEST)


def added(table: Any, code: int, count: int) -> Any:
    return None if table is None or code == DUMMY else _checked(_add(table, code), count)


def dropped(table: Any, code: int, count: int) -> Any:
    if table is None or code == DUMMY:
        return None
    _drop(table, code)
    return _checked(table, count)


def emptied(table: Any) -> Any:
    if table is None:
        return None
    made = fresh()
    made[FINGER] = table[FINGER]
    return made


def replaced(table: Any, other: Any) -> Any:
    """The table of a set that has taken over the members of a new one."""
    if table is None or other is None:
        return None
    other[FINGER] = table[FINGER]
    return other


def roomy(table: Any, more: int) -> Any:
    """Before a set or a dict is added, room is made for all of it."""
    if table is not None and (_fill(table) + more) * 5 >= _mask(table) * 3:
        return _resized(table, (_used(table) + more) * 2)
    return table


def merged(table: Any, other: Any, count: int) -> Any:
    if table is None or other is None:
        return None
    if _used(other):
        table = roomy(table, _used(other))
        is_alike = not _fill(table) and len(table) == len(other) and _fill(other) == _used(other)
        for slot in range(_mask(other) + 1):
            if is_alike:
                table[slot] = other[slot]
            elif _is_member(other[slot]):
                _put(table, other[slot])  # there is room
        if is_alike:
            table[FILL] = table[USED] = _used(other)
    return _checked(table, count)


def _chosen(table: Any, other: Any, inside: bool, count: int) -> Any:
    made = fresh()
    for slot in range(_mask(table) + 1):
        code = table[slot]
        if _is_member(code) and (other[_slot(other, code)] == code) == inside:
            made = _add(made, code)
    return _checked(made, count)


def shared(table: Any, other: Any, count: int) -> Any:
    if table is None or other is None:
        return None
    if _used(other) > _used(table):
        table, other = other, table
    return _chosen(other, table, True, count)


def reduced(table: Any, other: Any, count: int) -> Any:
    """As `difference_update` leaves it."""
    if table is None or other is None:
        return None
    for slot in range(_mask(other) + 1):
        if _is_member(other[slot]):
            _drop(table, other[slot])
    has_dummies = _fill(table) - _used(table) > _mask(table) // 4
    return _checked(_grown(table) if has_dummies else table, count)


def without(table: Any, other: Any, is_set: bool, count: int) -> Any:
    """As `difference` makes it. `is_set` is whether the other was given as a set or a dict."""
    if table is None or other is None:
        return None
    if is_set and _used(table) >> 2 <= _used(other):
        return _chosen(table, other, False, count)
    return reduced(merged(fresh(), table, _used(table)), other, count)


def popped(table: Any) -> Any:
    """Takes out the member that `pop` does, and gives its hash."""
    slot = table[FINGER] & _mask(table)
    while not _is_member(table[slot]):
        slot = (slot + 1) & _mask(table)
    code, table[slot], table[FINGER] = table[slot], DUMMY, slot + 1
    table[USED] = _used(table) - 1 & _SMALL
    return code


def ranked(table: Any, codes: Any) -> Any:
    """The places in a list of all the members' hashes, in the order of a loop."""
    places = [-1] * len(table)
    for place in range(len(codes)):
        places[_slot(table, codes[place])] = place
    return [place for place in places if place >= 0]


SHARED = _slot, _put, _resized, _chosen  # these are not inlined into the others
