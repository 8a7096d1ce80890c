"""What translation records for the analysis of order. None of it reaches the compiled code."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from outplay.compiler.contents import ITEMS
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.machine import Frame, Machine
from outplay.compiler.front.pools import Pool
from outplay.compiler.front.prelude import dicts, iteration, sequences, sets
from outplay.compiler.front.shapes import Stored
from outplay.compiler.front.templates import leaves_of, parts_of
from outplay.compiler.front.values import NULL, Ref, Value
from outplay.compiler.ir import Int, Op, Var
from outplay.game import contract


class Action(Enum):
    """What an operation of the intermediate form is a part of."""

    ADD = auto()  # to a set
    DROP = auto()  # from a set
    READ = auto()  # a dict's value
    PUT = auto()  # a dict's value
    KEYED = auto()  # anything else that concerns one key
    APPEND = auto()
    COPY = auto()  # of a list, or of a slice of it
    BLIND = auto()  # it comes to the same items in any order
    NEXT = auto()  # fetches a loop's next item
    LISTING = auto()  # gathers the moves
    TABLE = auto()  # follows CPython's table for a set


BY_KEY = frozenset({Action.ADD, Action.DROP, Action.READ, Action.PUT, Action.KEYED})

_COMPARERS = dicts.hash_items, vars(sequences)["_first_difference"], vars(sequences)["_deciding"]
_RAISING = sets.remove, dicts.delete, dicts.item
_FUNCTIONS: dict[object, Action] = {
    **dict.fromkeys((sets.add, sets.insert, sets.merge, sets.absorb), Action.ADD),
    **dict.fromkeys((sets.discard, sets.take_away, sets.reduce, sets.remove), Action.DROP),
    sets.subtract: Action.DROP,
    dicts.delete: Action.DROP,
    dicts.value_for: Action.READ,
    dicts.item: Action.READ,
    dicts.get: Action.READ,
    dicts.set_item: Action.PUT,
    **dict.fromkeys((dicts.contains, dicts.setdefault, dicts.pop), Action.KEYED),
    **dict.fromkeys((sequences.copy_as, sequences.concatenate), Action.COPY),
    **dict.fromkeys((sequences.sort_by, sequences.merge_sort), Action.BLIND),
    **dict.fromkeys((sequences.remove, sequences.clear), Action.BLIND),
    **dict.fromkeys((vars(dicts)["_looped"], vars(dicts)["_need_same_keys"]), Action.BLIND),
    **dict.fromkeys((dicts.equal, dicts.clear), Action.BLIND),
    **dict.fromkeys(
        (iteration.best_of, iteration.sort_unordered, iteration.as_ordered), Action.BLIND
    ),
}
_DICT_LOOP, _LISTER = vars(dicts)["_through"], vars(contract)["_collect"]


class Role(NamedTuple):
    action: Action
    place: Hashable  # of the call


class Iteration(NamedTuple):
    """A round begins. Its arguments are the place and the count; for a set, also whether the order
    is Python's and the address of its keys; for a list, its address."""

    pool: Pool
    following: Int  # the next round's place
    own: Pool | None = None  # of a set's own keys
    seeks_move: bool = False  # it only tells whether the game is over
    dense: object = None  # the container, if it is
    is_dict: bool = False  # if so, its order would be known in any other layout

    @property
    def is_set(self) -> bool:
        return self.own is not None


class Key(NamedTuple):
    """A container is asked about a key, whose leaves are the arguments."""


class Change(NamedTuple):
    """A dense container gains keys, or loses some."""

    dense: object
    is_gain: bool


class Tie(NamedTuple):
    """If the argument is true, the order of a list in this pool has decided something."""

    pool: Pool
    by_key: bool

    @property
    def is_possible(self) -> bool:
        return self.by_key or not _are_values(self.pool.find().fields[ITEMS].template)


class Need(NamedTuple):
    """Unless the argument is true, an order that is not known has decided something."""


class Sorted(NamedTuple):
    """The list at this address has been put into the only order that sorts it."""

    pool: Pool


class Unordered:
    """A sequence of a set's members."""

    keys: Stored
    own: Stored
    is_in_order: Any
    dense: Value

    def identity(self, m: Machine) -> object:
        """That of the container, if it is dense."""
        raise NotImplementedError


def is_among(pool: Pool, pools: Iterable[Pool]) -> bool:
    return any(other.find() is pool.find() for other in pools)


def is_unordered(m: Machine, source: Value) -> bool:
    if isinstance(source, Stored):
        m.context.use(source.pool.find())
        return is_among(source.pool, m.context.order.lists)
    return isinstance(source, Unordered)


def place_of(frames: Sequence[Frame]) -> Hashable:
    return tuple([(frame.routine, frame.pc) for frame in frames])


def role_of(m: Machine) -> Role | None:
    """That of the outermost function of the prelude that has one, since the user's last line."""
    frames, found = m.frames, None
    for depth in range(len(frames) - 1, -1, -1):
        frame = frames[depth]
        if frame.is_users or frame.owner in _COMPARERS:
            break
        if action := _FUNCTIONS.get(frame.owner):
            found = depth, action
    if found and m.action is not Action.TABLE:
        depth, action = found
        if frames[depth].owner in _RAISING and m.is_catching():
            action = Action.KEYED  # its KeyError tells what was there
        return Role(action, place_of(frames[:depth]))
    if frames and frames[-1].owner is _DICT_LOOP:
        return Role(Action.NEXT, place_of(frames[:-1]))
    if m.action is not Action.NEXT and frames and frames[-1].owner is _LISTER:
        return Role(Action.LISTING, None)
    return Role(m.action, place_of(frames)) if m.action else None


def note(m: Machine, about: object, *args: Int) -> None:
    m.emit(Op.NOTE, *args, about=about)
    m.work -= 2  # it costs nothing, and must not change what is unrolled or inlined


def note_call(m: Machine) -> None:
    """For a function that has just been entered."""
    frame = m.frames[-1]
    is_inner = len(m.frames) > 1 and m.frames[-2].owner in _FUNCTIONS
    if _FUNCTIONS.get(frame.owner) in BY_KEY and not is_inner:
        key = frame.variables[1]
        # An object with its own `==` may equal one whose leaves differ.
        has_objects = any(hasattr(part, "as_dict") for part in parts_of(key))
        note(m, Key(), *[leaf.raw for leaf in leaves_of(key) if key.is_plain and not has_objects])
    elif frame.owner is sequences.sort and frame.variables[1] is NONE:
        items: Any = frame.variables[0]
        items = items.settled(m) if isinstance(items, Ref) else items
        if isinstance(items, Stored) and _are_values(items.pool.find().fields[ITEMS].template):
            note(m, Sorted(items.pool), items.address.raw)


def _are_values(template: Value | None) -> bool:
    """Whether items that sort as equal cannot be told apart."""
    if template is None:
        return False
    if template.types == {tuple} and not isinstance(template, Stored):
        return all(map(_are_values, template.parts()))
    return template.types == {int} or template.types == {str}


def note_iteration(m: Machine, source: Value, place: Int, count: Int, following: Int) -> None:
    frames = m.frames
    if frames[-1].owner is _DICT_LOOP:
        source = frames[-1].variables[frames[-1].routine.names.index("keys")]
    if not is_unordered(m, source):
        return
    first, *inner = frames[frames[0].owner is contract.IN_TURN[contract.over] :] or frames
    seeks_move = first.owner is contract.over and all(one.generator is not NULL for one in inner)
    if isinstance(source, Unordered):
        about = Iteration(source.keys.pool, following, source.own.pool, seeks_move)
        if dense := source.identity(m):
            about = about._replace(dense=dense, is_dict=issubclass(source.dense.sole_type, dict))
        note(m, about, place, count, source.is_in_order.raw, source.own.address.raw)
    elif isinstance(source, Stored):
        about = Iteration(source.pool, following, None, seeks_move)
        note(m, about, place, count, source.address.raw)
    # A `min`, `max` or `sorted` that this loop feeds must be translated again to watch for ties.
    depth = len(frames) - 1
    while depth and (frames[depth].generator is not NULL or not frames[depth].is_users):
        if frames[depth].owner in iteration.CONSUMERS:
            call = place_of(frames[:depth])
            is_gathering = any(frame.owner in iteration.GATHERERS for frame in frames[depth + 1 :])
            if call not in m.context.order.consumers and not is_gathering:
                m.unit.is_outdated = True
            m.context.order.consumers.add(call)
        depth -= 1


def is_note(var: Var, kind: type) -> bool:
    return var.op is Op.NOTE and type(var.about) is kind
