"""What the players know: the start of the game, which is common to them, and what each has seen."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from inspect import signature
from typing import Any

from outplay.errors import GameError
from outplay.game import chance, contract, views
from outplay.game.base import Game
from outplay.game.codecs.base import ATOMS, RECORD
from outplay.game.dependencies import Dependencies, dependencies
from outplay.game.members import MAKERS
from outplay.game.moves import by_key
from outplay.game.new_games import arguments_of, new_game, overridden_and_unused
from outplay.game.record import Record, record_of
from outplay.game.redeals import has_redeal
from outplay.game.states import clone, differences, with_move

SEEDS = 4
_DEAL = "An equilibrium cannot use redeal(): start from a new game, and deal by CHANCE"
_REMEDY = (
    "Start from a new game, deal by CHANCE, and advance it by play(), roll() or after(), which "
    "keep the moves; or else give the class redeal(player, rng)"
)


def checked_record(game: Game) -> Record:
    """The game's start and its moves. Raises GameError if that start holds a secret of its own."""
    record = record_of(game) or Record(clone(game))
    if doubt := _doubt_about(record.start):
        remedy = _DEAL if has_redeal(game) else _REMEDY
        raise GameError(f"{doubt}, so there is no telling what each player knows. {remedy}")
    return record


def off_the_record(game: Game) -> GameError:
    return GameError(
        f"this {type(game).__name__} is not where its moves lead: it has been changed by hand, or "
        f"advanced by a bare perform(). {_REMEDY}"
    )


def _doubt_about(start: Any) -> str | None:
    kind, name = type(start), type(start).__name__
    writes = dependencies(start).writes
    settings = {n: one for n, one in arguments_of(start).items() if not writes.alters(start, n)}
    made, twin = new_game(kind, settings), new_game(kind, settings)
    deals = chance.is_in_rules(start) or chance.is_held(start)
    is_new = made is not None and not differences(made, start)
    around = dependencies(start, MAKERS)
    if around.names_chance and is_new:
        around = Dependencies(kind, around.carried, MAKERS, overridden_and_unused(kind, settings))
    if (made and twin and differences(made, twin)) or (
        around.names_chance and not (deals and made and _seeds_only_rules(start, settings))
    ):
        return f"{name} draws random numbers as it is made"
    if start.PLAYERS == 1 and not deals:
        return f"{name} has one player and no CHANCE, and so its secret is in its first position"
    usual: Any = new_game(kind, {}) if settings else made
    if usual is not None and not differences(usual, start):
        return None
    advanced = f"this {name} was set up in the middle, or advanced by a bare perform()"
    if not is_new and made is not None and len(settings) == len(signature(kind).parameters):
        return advanced
    # It may be new, with arguments that cannot be told from it, or that are the secret.
    seen = [start.view(player) for player in range(start.PLAYERS)]
    if _are_equal(seen):
        return None
    is_plain = is_new and ATOMS.issuperset(map(type, settings.values()))
    if is_plain and deals:
        return None
    if usual is not None and _are_equal([usual.view(player) for player in range(usual.PLAYERS)]):
        return advanced
    is_alike = all(_differ_by_seat(seen[0], other, seat) for seat, other in enumerate(seen))
    return None if is_plain or is_alike else advanced


def _seeds_only_rules(start: Game, settings: dict[str, Any]) -> bool:
    """Whether another seed changes nothing that a move changes, as it would a pack of cards."""
    seeds = {name: one for name, one in settings.items() if "seed" in name and type(one) is int}
    if not seeds:
        return False
    writes = dependencies(start).writes
    for step in range(1, SEEDS):
        other = new_game(type(start), settings | {n: one + step for n, one in seeds.items()})
        if other is None or any(writes.alters(start, name) for name in differences(other, start)):
            return False
    return True


def _are_equal(seen: list[Any]) -> bool:
    return len({views.folded(0, one) for one in seen}) == 1


def _differ_by_seat(first: Any, other: Any, seat: int) -> bool:
    """Whether two views differ at most in saying whose they are, and whether it is their turn."""
    if isinstance(first, dict) and isinstance(other, dict):
        first, other = [*first.values()], [*other.values()]
    if isinstance(first, list | tuple) and isinstance(other, list | tuple):
        pairs = zip(first, other, strict=False)
        return len(first) == len(other) and all(_differ_by_seat(*pair, seat) for pair in pairs)
    is_seat = type(first) is type(other) is int and (first, other) == (0, seat)
    return is_seat or type(first) is type(other) is bool or _are_equal([first, other])


def situation(game: Game) -> tuple[list[int], int | None, int]:
    """All the views, who is to move, and the number of moves."""
    count = len(contract.listed(game))
    seen = [views.view(game, player) for player in range(game.PLAYERS)]
    return seen, contract.mover(game) if count else None, count


def replay(start: Game, moves: Sequence[int]) -> Iterator[tuple[Game, list[int]]]:
    """Each position with the hashes of its moves, until one is not legal. It is one game, which is
    changed in place."""
    game = clone(start)
    for move in (*moves, None):
        legal = contract.listed(game)
        if len({*(hashes := [*map(views.move_hash, legal)])}) < len(legal):
            by_key(legal, views.move_hash)
        yield game, hashes
        if move not in hashes:
            return
        own = legal[hashes.index(move)]
        if type(own) not in ATOMS:  # which the rules may keep, or change
            game, own = with_move(game, own)
        game.perform(own)


def leads_to(record: Record, game: Game) -> bool:
    *earlier, (last, _) = replay(record.start, record.moves)
    return len(earlier) == len(record.moves) and situation(last) == situation(game)


def world_after(start: Game, moves: Sequence[int]) -> Game:
    *_, (world, _) = replay(start, moves)
    vars(world)[RECORD] = Record(start, (*moves,))
    return world


def key_of(game: Game, record: Record) -> int:
    """The information set of the player to move, as `searches.hidden.sequence_form` names it."""
    player, key, plies = contract.turn(game), 0, len(record.moves)
    for ply, (position, hashes) in enumerate(replay(record.start, record.moves)):
        key = views.mixed(key, views.view(position, player))
        if hashes and contract.mover(position) == player:
            key = at_turn(key, player, hashes)
            key = key if ply == plies else views.mixed(key, record.moves[ply])
    if ply < plies or situation(position) != situation(game):
        raise off_the_record(game)
    return key


def at_turn(key: int, player: int, hashes: list[int]) -> int:
    return views.mixed(views.mixed(key, player), views.offer_hash(hashes))
