"""Choosing what a game's stable hashes cover."""

from __future__ import annotations

import contextlib
from collections.abc import Collection

from outplay.compiler.parts import parts_of
from outplay.engine.runner import Root
from outplay.errors import GameError
from outplay.game.dependencies import dependencies
from outplay.game.stable_hash import EVERYTHING, HashScheme, Part, Unhashable, stable_hash_of
from outplay.game.states import MISSING, attributes, own_value
from outplay.storage import dict_order


def hash_scheme_for(
    root: Root, merge: bool, changing: Collection[str] = (), heeds_order: bool = True
) -> HashScheme:
    """The compiler knows what the rules change. For a game that runs as Python, `changing` says."""
    game = root.game
    entry = root.entry
    around = dependencies(root.game)
    whole = Part((*((name, EVERYTHING) for name in sorted(changing)),), 0, False)
    in_order = dict_order.shown_by(game, entry.program) if entry and heeds_order else ()
    if (parts := parts_of(entry.program.packer, in_order) if entry else (whole,)) is None:
        raise Unhashable
    logs = around.logs if entry else set()  # as Python, whatever is seen to change has to count
    kept = (field for field in parts[0].fields if field[0] not in logs)
    parts = parts[0]._replace(fields=(*kept,)), *parts[1:]
    settings, read = [], (attributes(game).keys() | around.assigned) & around.names - logs
    for name in sorted(read - dict(parts[0].fields).keys()):
        if (value := own_value(game, name)) is not MISSING:
            with contextlib.suppress(GameError, TypeError, RecursionError):
                settings.append((name, stable_hash_of(value, game)))
    return HashScheme(parts, (*settings,), ("flat" if entry else "whole") if merge else None)
