"""Choosing what a game's stable hashes cover."""

from __future__ import annotations

import contextlib
from collections.abc import Collection

from outplay.compiler.parts import changing_fields, parts_of
from outplay.engine.runner import Root
from outplay.errors import GameError
from outplay.game.dependencies import dependencies
from outplay.game.stable_hash import (
    EVERYTHING,
    HashScheme,
    Part,
    StableHash,
    stable_hash_of,
)
from outplay.game.states import MISSING, attributes, own_value
from outplay.storage import dict_order


def hash_scheme_for(root: Root, merge: bool, changing: Collection[str] = ()) -> HashScheme:
    """The compiler knows what the rules change. For a game that runs as Python, `changing` says."""
    game, entry = root.game, root.entry
    if entry is None:  # whatever is seen to change has to count, be it a log
        whole = Part((*((name, EVERYTHING) for name in sorted(changing)),), 0, False)
        return HashScheme((whole,), settings_of(root, changing), "whole" if merge else None)
    parts = parts_of(entry.program.packer, dict_order.shown_by(game, entry.program))
    logs = dependencies(game).logs
    own = parts[0]._replace(fields=(*(one for one in parts[0].fields if one[0] not in logs),))
    return HashScheme((own, *parts[1:]), settings_of(root), "flat" if merge else None)


def settings_of(root: Root, changing: Collection[str] = ()) -> tuple[tuple[str, StableHash], ...]:
    """The attributes that the rules read and do not change, each with its hash."""
    game, around, settings = root.game, dependencies(root.game), []
    if root.entry:
        changing = {*changing_fields(root.entry.program.packer), *around.logs}
    read = (attributes(game).keys() | around.assigned) & around.names
    for name in sorted(read.difference(changing)):
        if (value := own_value(game, name)) is not MISSING:
            with contextlib.suppress(GameError, TypeError, RecursionError):
                settings.append((name, stable_hash_of(value, game)))
    return (*settings,)
