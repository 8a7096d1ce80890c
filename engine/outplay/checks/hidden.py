"""Checks on a game with hidden information: that its views say enough, and that it can be redealt.

Random games are played, and then played again with one move changed. That gives pairs of histories
that a player cannot tell apart.
"""

from __future__ import annotations

import random
from typing import Any, NamedTuple

from outplay.checks.lines import at, described
from outplay.checks.redeals import Twins, check_redeal
from outplay.errors import GameError
from outplay.game import contract, views
from outplay.game.base import Game, drawn
from outplay.game.chance import CHANCE
from outplay.game.redeals import has_redeal
from outplay.game.states import clone, performed
from outplay.hidden.knowledge import checked_record
from outplay.hidden.worlds import determinize

GAMES, PLIES, LONGEST = 40, 8000, 300  # the last is for one game
DETERMINIZED = 4  # positions


class Stop(NamedTuple):
    """A position as one player has it."""

    moves: tuple[int, ...]  # their hashes
    line: tuple[str, ...]
    offer: frozenset[int]  # empty unless it is this player's turn


def check_hidden(start: Game, luck: random.Random, heft: int) -> None:
    if not has_redeal(start):
        checked_record(start)
    trial = _Trial(start, luck, PLIES // heft)
    trial.run()
    stops = [
        (player, stop) for (player, _), stop in trial.known.items() if stop.offer and stop.moves
    ]
    chosen = luck.sample(stops, min(len(stops), 2 * GAMES))
    if has_redeal(start):
        pairs = luck.sample(trial.pairs, min(len(trial.pairs), GAMES // 2))
        twins = [
            Twins(player, trial.reached(one), trial.reached(other), one.line)
            for player, one, other in pairs
        ]
        alone = [Twins(player, trial.reached(one), None, one.line) for player, one in chosen]
        return check_redeal(start, [*twins, *alone[: GAMES // 2]], luck)
    for player, stop in chosen[:DETERMINIZED]:
        with at(stop.line):
            determinize(trial.reached(stop), player, seed=luck.getrandbits(32))


class _Trial:
    def __init__(self, start: Game, luck: random.Random, plies: int) -> None:
        self._start, self._luck, self._plies_left = start, luck, plies
        self.known: dict[tuple[int, int], Stop] = {}  # by player, and by all that it has seen
        self.pairs: list[tuple[int, Stop, Stop]] = []  # that a player to move cannot tell apart

    def run(self) -> None:
        half, games = self._plies_left // 2, list[tuple[int, ...]]()
        while not games or (self._plies_left > half and len(games) < GAMES):
            games.append(self._play((), None))
        for _ in range(GAMES * GAMES):
            if self._plies_left > 0 and (moves := self._luck.choice(games)):
                self._play(moves, self._luck.randrange(len(moves)))

    def reached(self, stop: Stop) -> Game:
        game = clone(self._start)
        for move in stop.moves:
            performed(game, _by_hash(game)[move])
        return game

    def _play(self, model: tuple[int, ...], changed: int | None) -> tuple[int, ...]:
        """Follows a model where it can, but for the two moves that change places at one ply. It
        then stops once every player has seen a difference."""
        game, keys = clone(self._start), [0] * self._start.PLAYERS
        moves: tuple[int, ...] = ()
        line: tuple[str, ...] = ()
        swaps: dict[int, int] = {}
        for ply in range(LONGEST):
            with at(line):
                legal, mover = _by_hash(game), contract.mover(game)
                keys = [views.mixed(key, views.view(game, seat)) for seat, key in enumerate(keys)]
            if not legal:
                break
            self._plies_left -= 1
            if not self._note(game, keys, Stop(moves, line, frozenset(legal))) and model:
                break
            wanted = swaps.get(model[ply], model[ply]) if ply < len(model) else None
            with at(line):
                if wanted not in legal or ply == changed:
                    other = views.move_hash(self._any(game, [*legal.values()]))
                    swaps = {model[ply]: other, other: model[ply]} if ply == changed else swaps
                    wanted = other
                moves, line = (*moves, wanted), (*line, str(game.format_move(legal[wanted])))
                performed(game, legal[wanted])
            if mover != CHANCE:
                keys[mover] = views.mixed(keys[mover], wanted)
        return moves

    def _any(self, game: Game, legal: list[Any]) -> Any:
        is_chance = contract.mover(game) == CHANCE
        return drawn(game, legal, self._luck) if is_chance else self._luck.choice(legal)

    def _note(self, game: Game, keys: list[int], stop: Stop) -> bool:
        """Whether any player has been here before, for all that it knows."""
        mover, is_known = contract.mover(game), False
        for player, key in enumerate(keys):
            own = stop if player == mover else stop._replace(offer=frozenset())
            earlier = self.known.setdefault((player, key), own)
            is_known |= earlier is not own
            if earlier.offer != own.offer:
                raise self._unsettled(player, earlier, own)
            if own.offer and earlier.moves != own.moves:
                self.pairs.append((player, earlier, own))
        return is_known

    def _unsettled(self, player: int, *stops: Stop) -> GameError:
        one, other = sorted(stops, key=lambda stop: not stop.offer)
        what, difference = "whose turn it is", "only the first time is it their turn"
        if other.offer:
            first, second = (
                " ".join(str(game.format_move(move)) for move in contract.listed(game))
                for game in map(self.reached, (one, other))
            )
            what, difference = "the legal moves", f"their moves are {first}, and then {second}"
        return GameError(
            f"view({player}) does not settle {what}: player {player} has seen the same "
            f"{described(one.line)} as {described(other.line)}, but {difference}; "
            "add what is missing to the view"
        )


def _by_hash(game: Game) -> dict[int, Any]:
    moves = contract.listed(game)
    if moves and contract.mover(game) == CHANCE:
        moves = [
            m for m, weight in zip(moves, contract.weights(game, moves), strict=True) if weight
        ]
    return {views.move_hash(move): move for move in moves}
