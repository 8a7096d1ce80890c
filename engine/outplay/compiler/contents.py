"""A Python object as compiled code keeps it: a vector of items, or a record of fields.

A dict is a record of three lists, which hold its keys, their hashes and its values in order. A set
has the first two, sorted by hash, so that equal sets are laid out alike. For dense ones, see
`domains`.
"""

from __future__ import annotations

import dataclasses
import enum
import functools
from collections import Counter, OrderedDict, defaultdict, deque
from types import SimpleNamespace
from typing import Any

from outplay.compiler import set_layout, texts
from outplay.compiler.domains import Domain, members_of
from outplay.game.codecs.base import CODECS, attributes, is_built_in
from outplay.game.states import is_array, is_numpy_scalar

ITEMS = "[]"  # a vector's one field
TABLE, LISTED = "_table", "_listed"  # of a set whose order matters: its table, or its members
HASH_MASK, HASH_FACTOR = 0xFFFF, 251
DICTS, SETS = (dict, defaultdict, OrderedDict, Counter), (set, frozenset)
CONTAINERS = (*DICTS, *SETS, deque)
_RECORDS = (*CONTAINERS, SimpleNamespace, object)


def built_in_base(kind: type) -> type:
    return next(filter(is_built_in, kind.__mro__))


def is_a(kind: Any, bases: type | tuple[type, ...]) -> bool:
    """A pool's kind need not be a class."""
    return isinstance(kind, type) and issubclass(kind, bases)


def is_vector(kind: Any) -> bool:
    """The elements of an array are known by their dtype."""
    return not isinstance(kind, type) or built_in_base(kind) in (list, tuple)


def is_record(kind: type) -> bool:
    shared = CODECS[kind].name in ("shared", "member", "bystander")
    return not shared and built_in_base(kind) in _RECORDS


def has_generated_equality(kind: type) -> bool:
    """Whether `==` is that of a dataclass, which compares the fields."""
    code = getattr(kind.__eq__, "__code__", None)
    return dataclasses.is_dataclass(kind) and code is not None and code.co_filename == "<string>"


def kind_of(value: Any) -> Any:
    return value.dtype if is_array(value) else type(value)


class _SetFields(dict[str, Any]):
    """Two more fields are there only for those who ask for them by name."""

    def __init__(self, members: Any, fields: dict[str, Any]) -> None:
        super().__init__(fields)
        self.members = members

    @functools.cached_property
    def order(self) -> dict[str, Any]:
        is_kept = type(self.members) is frozenset  # a copy of the game lays out any other anew
        table = set_layout.table_of(self.members) if is_kept else None
        return {TABLE: table, LISTED: [*self.members]}

    def get(self, name: str, default: Any = None, /) -> Any:
        return self.order[name] if name in (TABLE, LISTED) else super().get(name, default)


def fields_of(record: Any, alphabet: texts.Texts) -> dict[str, Any]:
    own = attributes(record)
    if isinstance(record, dict):
        keys = [*record]
        hashes = [hash_of(key, alphabet) for key in keys]
        return own | {"_keys": keys, "_hashes": hashes, "_values": [*record.values()]}
    if isinstance(record, SETS):
        pairs = sorted(((hash_of(key, alphabet), key) for key in record), key=lambda p: p[0])
        columns = {"_keys": [key for _, key in pairs], "_hashes": [code for code, _ in pairs]}
        return _SetFields(record, own | columns)
    if isinstance(record, deque):
        return own | {"_items": [*record], "maxlen": record.maxlen}
    return own


def dense_fields(record: Any, name: str, domain: Domain) -> dict[str, Any]:
    """`name` is that of the field of its words. Raises ValueError if a key has no place."""
    own = attributes(record) | {name: domain.words_for(record)}
    return own | {"_values": domain.slots_for(record)} if isinstance(record, dict) else own


def refill(record: Any, fields: dict[str, Any]) -> Any:
    """The reverse of `fields_of`. A frozenset is made anew."""
    keys, values, items = (fields.pop(name, None) for name in ("_keys", "_values", "_items"))
    if isinstance(record, (dict, *SETS, deque)):
        for name in ("_hashes", TABLE, LISTED):
            fields.pop(name, None)
    else:
        named = {"_keys": keys, "_values": values, "_items": items}
        fields |= {name: value for name, value in named.items() if value is not None}
    if isinstance(record, frozenset):
        return type(record)(keys or ())
    if isinstance(record, deque):
        return type(record)(items or (), fields.get("maxlen"))
    if isinstance(record, dict | set) and keys is not None:
        record.clear()
        record.update(keys if isinstance(record, set) else dict(zip(keys, values or keys)))  # noqa: B905
    for name, value in fields.items():
        object.__setattr__(record, name, value)
    return record


def folded(number: int) -> int:
    return (number ^ number >> 16 ^ number >> 32 ^ number >> 48) & HASH_MASK


def hash_of(key: Any, alphabet: texts.Texts) -> int:
    """Equal keys have equal hashes. `front.kinds.tables` works out the same in compiled code."""
    if isinstance(key, int) or is_numpy_scalar(key):
        return folded(int(key))
    if isinstance(key, str):
        code = 0
        if len(key) <= texts.SHORT:
            return folded(alphabet.code(str.__str__(key)))
        for byte in alphabet.spelt(str.__str__(key)):
            code = (code * HASH_FACTOR + byte) & HASH_MASK
        return code
    if isinstance(key, enum.Enum):
        return members_of(type(key)).index(key)
    if isinstance(key, tuple):
        code = len(key)
        for part in key:
            code = (code * HASH_FACTOR + hash_of(part, alphabet)) & HASH_MASK
        return code
    if isinstance(key, float) or type(key).__name__ == "float32":
        return folded(int(key)) if abs(key) < 1 << 53 else 0
    return 0
