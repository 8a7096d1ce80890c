"""Calling the `redeal` of a game that shuffles for itself."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Iterator
from typing import Any

from outplay.errors import GameError
from outplay.game import contract, views
from outplay.game.codecs.base import RECORD
from outplay.game.dependencies import dependencies
from outplay.game.members import MAKERS, is_hidden
from outplay.game.record import record_of
from outplay.game.states import attributes, clone, differences

TRIALS = 8


def has_redeal(game: Any) -> bool:
    return is_hidden(game) and callable(getattr(game, "redeal", None))


def offer_to(game: Any, player: int) -> int:
    """The hash of the legal moves if it is this player's turn, and otherwise 0."""
    moves = contract.listed(game)
    is_own = moves and contract.mover(game) == player
    return views.offer_hash(map(views.move_hash, moves)) if is_own else 0


def redeals(game: Any, player: int, rng: random.Random) -> Iterator[Any]:
    """Copies without end, each dealt again."""
    seen, offer = views.view(game, player), offer_to(game, player)
    while True:
        world = clone(game)
        vars(world).pop(RECORD, None)  # which tells the true deal
        world.redeal(player, rng)
        if views.view(world, player) != seen:
            raise GameError(
                f"redeal({player}, rng) changes what player {player} sees, from "
                f"{game.view(player)!r} to {world.view(player)!r}; it must change only the rest"
            )
        if offer_to(world, player) != offer:
            raise GameError(
                f"redeal({player}, rng) changes the legal moves of player {player}, or whether it "
                "is their turn; it must change only what they cannot see, and view() must show "
                "what those depend on"
            )
        yield world


def is_freshly_shuffled(game: Any) -> bool:
    """Whether its deal is only the one that its constructor happened to make."""
    return has_redeal(game) and not record_of(game) and dependencies(game, MAKERS).names_chance


def dealt_afresh(game: Any, rng: random.Random) -> Any:
    """Each player's redeal keeps only what that one sees, so by turns they change everything."""
    for step in range(TRIALS * game.PLAYERS):
        game = next(redeals(game, step % game.PLAYERS, rng))
    return game


def redealt_names(game: Any) -> set[str]:
    """The attributes that differ from deal to deal, though no move may change them."""
    if not has_redeal(game):
        return set()
    writes, rng = dependencies(game, ("redeal",)).writes, random.Random(0)
    names = {name for name in attributes(game) if writes.alters(game, name)}
    with contextlib.suppress(Exception):  # which is reported when a deal is wanted
        for trial in range(TRIALS * game.PLAYERS):
            (world := clone(game)).redeal(trial % game.PLAYERS, rng)
            names.update(differences(game, world))
    return names & attributes(game).keys()
