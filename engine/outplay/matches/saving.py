"""Writing a match's games so that they read back as those games, or refusing to."""

from __future__ import annotations

import os
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from outplay.errors import IllegalMoveError, NotationError
from outplay.files import matches
from outplay.files.text import LONGEST_LINE, TOO_LONG
from outplay.matches import origins
from outplay.matches.games import Fixture, Played, play
from outplay.model import arguments, contract, paths
from outplay.model.game import Game
from outplay.model.moves import in_order, paired, place_of
from outplay.model.notation import quoted, replay, written
from outplay.model.position_text import split_position
from outplay.model.states import clone, differences, performed

TRIAL_GAMES, TRIAL_PLIES = 4, 200

_BY_LUCK = "the same moves do not give the same game again; leave what is random to outplay.CHANCE"


class Scribe(NamedTuple):
    origin: Game  # from which the file will be read
    before: str  # the text that leads from there to `start`
    start: Game  # of the match
    other: str = ""  # text that leads to `start` from another new game

    @classmethod
    def seeking(cls, start: Game, origin: Game | None) -> Scribe:
        if origin is not None:
            arguments.check_game(origin)
        way = origins.way_to(start, origin)
        return cls(way.origin, way.text, start, way.other)

    @classmethod
    def at(cls, origin: Game, position: str, start: Game) -> Scribe:
        """For a start that the user has written. Its moves are spelt anew, like those to come."""
        board, moves = split_position(origin, position)
        setup = " ".join(position.strip().removesuffix(moves).partition(";")[0].splitlines())
        setup = "" if board is origin else f"{setup.rstrip()};"
        return cls(origin, f"{setup} {written(board, replay(board, moves)[1])}".strip(), start)

    def destination(self, path: str | os.PathLike[str], force: bool) -> Path:
        """Before the match, it tries the path, and tries writing some random games."""
        file, luck = paths.destination(path, matches.kind_for(self.origin), force), random.Random(0)

        def anyone(game: Game) -> Any:
            return luck.choice(in_order(contract.listed(game)))

        seats = tuple(range(self.start.PLAYERS))
        for seed in range(TRIAL_GAMES):
            fixture = Fixture(seats, [], seed, seed)
            self._line(play(self.start, [anyone] * len(seats), fixture, TRIAL_PLIES)[0])
        return file

    def save(
        self, path: str | os.PathLike[str], names: list[str], games: Sequence[Played], force: bool
    ) -> None:
        file, entries = paths.destination(path, matches.kind_for(self.origin), force), []
        for game in games:
            line, check = self._line(game)
            players = [names[player] for player in game.seats]
            remark = matches.remark(players, game.values, len(game.moves), check, self.other)
            entries.append(f"{remark}\n{line}\n")
        paths.write_whole(file, ["\n".join(entries).encode()])

    def _line(self, game: Played) -> tuple[str, str]:
        """The game's text, once that has been read back, and its check."""
        try:
            self._require_repeatable(game)
            line = f"{self.before} {written(self.start, game.moves)}".strip()
            if len(line) > LONGEST_LINE:
                raise NotationError(TOO_LONG)
            if line.startswith("# ") or not line.expandtabs().isprintable():
                raise NotationError(f"a line of a file cannot hold {quoted(line)}")
            check = matches.check_of(self.start, game.moves, len(game.moves))
            if self.before or differences(self.origin, self.start):  # or `written` has read it
                self._require_same(line, game.moves, check)
        except (IllegalMoveError, NotationError) as error:
            raise NotationError(f"cannot save a game that would not read back: {error}") from None
        return line, check

    def _require_same(self, line: str, moves: list[Any], check: str) -> None:
        board, text = split_position(self.origin, line)
        found = replay(board, text)[1]
        pairs = zip(found[len(found) - len(moves) :], moves, strict=False)
        is_same = all(paired([one], [other]) == [0] for one, other in pairs)
        if not is_same or matches.check_of(board, found, len(moves)) != check:
            raise NotationError("from a new game, its moves give another")

    def _require_repeatable(self, played: Played) -> None:
        game = clone(self.start)
        for move in played.moves:
            if place_of(move, contract.listed(game)) is None:
                raise NotationError(_BY_LUCK)
            performed(game, move)
        values = contract.checked_values(game) if contract.over(game) else (0,) * game.PLAYERS
        if (*values,) != (*played.values,):
            raise NotationError(_BY_LUCK)
