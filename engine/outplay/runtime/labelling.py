"""Choosing what a game's labels hold."""

from __future__ import annotations

import contextlib
from collections.abc import Collection

from outplay.compiler.parts import parts_of
from outplay.errors import GameError
from outplay.model.labels import EVERYTHING, Labelling, Part, Unlabelled, label_of
from outplay.model.states import MISSING, attributes, own_value
from outplay.model.surroundings import surroundings
from outplay.runtime.runner import Binding


def labelling_for(binding: Binding, merge: bool, changing: Collection[str] = ()) -> Labelling:
    """The compiler knows what the rules change. For a game that runs as Python, `changing` says."""
    game, entry, around = binding.game, binding.entry, surroundings(binding.game)
    whole = Part((*((name, EVERYTHING) for name in sorted(changing)),), 0, False)
    if (parts := parts_of(entry.program.packer) if entry else (whole,)) is None:
        raise Unlabelled
    settings, read = [], (attributes(game).keys() | around.assigned) & around.names
    for name in sorted(read - dict(parts[0].fields).keys()):
        if (value := own_value(game, name)) is not MISSING:
            with contextlib.suppress(GameError, TypeError, RecursionError):
                settings.append((name, label_of(value, game)))
    return Labelling(parts, (*settings,), ("flat" if entry else "whole") if merge else None)
