"""One game of a match."""

from __future__ import annotations

import contextlib
import random
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from outplay.engine.history import GameSoFar
from outplay.errors import GameError, IllegalMoveError
from outplay.game import contract
from outplay.game.base import DRAWING_OCCURRENCES, Game
from outplay.game.members import is_hidden
from outplay.game.moves import as_key, in_order, place_of
from outplay.game.notation import choices, printable, shown
from outplay.game.spec import spec_of
from outplay.game.states import clone, performed
from outplay.game.trials import own_chance
from outplay.play.player import Player, reseeded

Entrant = Player | Callable[[Any], Any]


class Played(NamedTuple):
    seats: tuple[int, ...]  # who sat in each, by their place among the match's players
    moves: list[Any]  # from the match's start, with the opening and chance's outcomes
    values: tuple[float, ...]  # by seat


class Fixture(NamedTuple):
    seats: tuple[int, ...]
    opening: list[Any]
    dice: int  # the seed for chance, which is the same for all the games of one opening
    seed: int  # for the players


def shares_of(game: Played) -> list[float]:
    """By seat. Those with the highest value share the point."""
    top = max(game.values)
    return [(value == top) / game.values.count(top) for value in game.values]


def name_of(player: Entrant) -> str:
    return printable(getattr(player, "__name__", None) or repr(player), 60)


def place_of_choice(move: Any, legal: list[Any]) -> int | None:
    """A player may give a list as the tuple that is its key in `analyse`, or the reverse."""
    if (place := place_of(move, legal)) is None:
        with contextlib.suppress(GameError):  # from a move that has no key
            return place_of(as_key(move), [*map(as_key, legal)])
    return place


def shown_to(game: Game, seat: int, seed: int) -> Game:
    if not is_hidden(game):
        return clone(game)
    from outplay.hidden.worlds import determinize

    return determinize(game, seat, seed=seed)[0]


def opened(move: Any, legal: list[Any], dice: random.Random) -> Any:
    """An opening's move. Rules that draw their own random numbers may not offer it again."""
    place = place_of(move, legal)
    return dice.choice(in_order(legal)) if place is None else legal[place]


def play(
    start: Game,
    players: Sequence[Entrant],
    fixture: Fixture,
    limit: int,
    abandoned: threading.Event | None = None,
) -> tuple[Played, bool]:
    """The game, and whether it was cut short. Each `Player` is a fresh copy."""
    game = clone(start)
    moves: list[Any] = []
    dice = random.Random(fixture.dice)
    seated = [players[number] for number in fixture.seats]
    for seat, player in enumerate(seated):
        if isinstance(player, Player):
            seated[seat] = reseeded(player, fixture.seed + seat)
    repeats = game.REPEATS and not spec_of(game).has_chance
    history = GameSoFar()
    seen = Counter[Any]()
    prepared: set[int] = set()

    def blamed(seat: int, fault: str) -> str:
        name = f"player {fixture.seats[seat] + 1}, {name_of(seated[seat])},"
        return f"{name} {fault}; the game so far: {shown(start, moves) or 'no moves'}"

    def choice(legal: list[Any]) -> Any:
        player = seated[seat := contract.turn(game)]
        try:
            if isinstance(player, Player):
                if seat not in prepared:
                    prepared.add(seat)
                    player.prepare(start)
                move = player.choose(game, history=history).move
            else:
                move = player(shown_to(game, seat, fixture.seed + len(moves)))
        except Exception as error:
            raise GameError(blamed(seat, f"raised {error!r}")) from error
        if (place := place_of_choice(move, legal)) is None:
            fault = f"played {printable(repr(move), 60)}, but {choices(legal, repr)}"
            if isinstance(player, Player) and (chance := own_chance(start)):
                raise GameError(f"{chance}. Give chance a turn, with outplay.CHANCE")
            raise IllegalMoveError(blamed(seat, fault))
        return legal[place]

    plies = 0
    while True:
        if len(moves) >= len(fixture.opening):
            moves += Game.roll(game, dice)
        if not (legal := contract.listed(game)):
            return Played(fixture.seats, moves, contract.checked_values(game)), False
        is_repeated = False
        if repeats:
            now = contract.identity(game)
            seen[now] += 1
            is_repeated = seen[now] >= DRAWING_OCCURRENCES
        if is_repeated or plies >= limit or (abandoned and abandoned.is_set()):
            return Played(fixture.seats, moves, (0,) * game.PLAYERS), not is_repeated
        is_open = len(moves) >= len(fixture.opening)
        moves.append(choice(legal) if is_open else opened(fixture.opening[len(moves)], legal, dice))
        if repeats:
            history.append(clone(game))
        performed(game, moves[-1])
        if is_open:
            plies += 1


Played.__module__ = "outplay.pickles"
