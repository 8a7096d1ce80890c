"""What a position is made of. Each kind of value has one codec, and the rest derives from those.

    base        what a codec must answer, and the walks that copy and picture a value
    containers  atoms, tuples, lists, sets and dicts
    objects     Enums, functions and classes, plain objects, and whatever else `copy` can take
    arrays      NumPy's

A kind is added by a class with `@registered`. The most derived that suits a type serves it.
"""

from outplay.game.codecs import arrays, containers, objects
from outplay.game.codecs.base import ATOMS, CODECS, MISSING, Codec, attributes, slot_names

__all__ = [
    "ATOMS",
    "CODECS",
    "MISSING",
    "Codec",
    "arrays",
    "attributes",
    "containers",
    "objects",
    "slot_names",
]
