"""A Python object as compiled code keeps it: a vector of items, or a record of fields.

A dict is a record of three lists, which hold its keys, their hashes and its values in order. A set
has the first two, sorted by hash, so that equal sets are laid out alike.
"""

from __future__ import annotations

import enum
from collections import Counter, OrderedDict, defaultdict, deque
from types import SimpleNamespace
from typing import Any

from outplay.compiler import texts
from outplay.model.codecs.base import CODECS, attributes, is_built_in
from outplay.model.states import is_array, is_numpy_scalar

ITEMS = "[]"  # a vector's one field
HASH_MASK, HASH_FACTOR = 0xFFFF, 251
DICTS, SETS = (dict, defaultdict, OrderedDict, Counter), (set, frozenset)
CONTAINERS = (*DICTS, *SETS, deque)
_RECORDS = (*CONTAINERS, SimpleNamespace, object)


def built_in_base(kind: type) -> type:
    return next(filter(is_built_in, kind.__mro__))


def is_vector(kind: Any) -> bool:
    """The elements of an array are known by their dtype."""
    return not isinstance(kind, type) or built_in_base(kind) in (list, tuple)


def is_record(kind: type) -> bool:
    shared = CODECS[kind].name in ("shared", "member")
    return not shared and built_in_base(kind) in _RECORDS


def kind_of(value: Any) -> Any:
    return value.dtype if is_array(value) else type(value)


def items_of(vector: Any) -> Any:
    return vector.ravel().tolist() if is_array(vector) else vector


def fields_of(record: Any, alphabet: texts.Texts) -> dict[str, Any]:
    own = attributes(record)
    if isinstance(record, dict):
        keys = [*record]
        hashes = [hash_of(key, alphabet) for key in keys]
        return own | {"_keys": keys, "_hashes": hashes, "_values": [*record.values()]}
    if isinstance(record, SETS):
        pairs = sorted(((hash_of(key, alphabet), key) for key in record), key=lambda p: p[0])
        return own | {"_keys": [key for _, key in pairs], "_hashes": [code for code, _ in pairs]}
    if isinstance(record, deque):
        return own | {"_items": [*record], "maxlen": record.maxlen}
    return own


def refill(record: Any, fields: dict[str, Any]) -> Any:
    """The reverse of `fields_of`. A frozenset is made anew."""
    keys, values, items = (fields.pop(name, None) for name in ("_keys", "_values", "_items"))
    if isinstance(record, (dict, *SETS, deque)):
        fields.pop("_hashes", None)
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


def members_of(kind: Any) -> list[Any]:
    return list({id(member): member for member in kind.__members__.values()}.values())
