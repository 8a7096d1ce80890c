"""Finds the guesses at a layout that ordinary play would outgrow, before any search has to stop."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from time import process_time
from typing import Any

from outplay.compiler.domains import TOO_LONG
from outplay.compiler.forms import Misfit
from outplay.compiler.ir import OUTGROWN
from outplay.compiler.lookups import Lookups
from outplay.compiler.program import MOST_ROOM, Capacity, Caution, Program
from outplay.game.silence import silently
from outplay.game.states import clone
from outplay.game.trials import trial_games

SECONDS, PLIES, STRIDE = 0.05, 400, 8
QUICK_SECONDS = 3  # rules that take longer to translate get only one more try


def _positions(game: Any) -> list[Any]:
    return [*map(clone, itertools.islice(trial_games(game, SECONDS), 0, PLIES, STRIDE))]


def _holds(program: Program, lookups: Lookups, positions: list[Any]) -> bool:
    packer = (program.with_room(MOST_ROOM, lookups.found) if program.sizes.room else program).packer
    try:
        return all(map(packer.pack, positions))
    except Misfit:
        return False


def _wider(program: Program) -> Iterator[Capacity]:
    reasons, limits = {site[-1] for site in program.blueprint.sites}, program.limits
    for level in Caution.GENEROUS, Caution.NO_GUESSES:
        wider = limits._replace(
            caution=max(limits.caution, level * (OUTGROWN in reasons)),
            growth=max(limits.growth, level * (TOO_LONG in reasons)),
        )
        if wider != limits:
            yield wider


def for_whole_games(
    game: Any, make: Callable[[Capacity | None], tuple[Program, Lookups]]
) -> tuple[Program, Lookups]:
    """The first program that holds the positions of some seeded games, or else the narrowest."""
    due, first = process_time() + QUICK_SECONDS, make(None)
    if wider := [*_wider(first[0])][-1 if process_time() > due else 0 :]:
        positions = silently(game, _positions, game)
        for made in itertools.chain([first], map(make, wider)):
            if _holds(*made, positions):
                return made
    return first
