"""How a search's answer is written, for people and as JSON."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from outplay.cli.boards import Players
from outplay.cli.output import one_line, paint, say, say_json
from outplay.cli.progress import proved
from outplay.game import contract
from outplay.game.base import Game
from outplay.game.notation import line_as_text, shown
from outplay.game.results import Result, Score
from outplay.play.review import described

_COLOURS = {"win": "green", "draw": "yellow", "loss": "red"}


def score_fields(score: Score) -> dict[str, Any]:
    fields = {"outcome": score.outcome, "value": score.value, "plies": score.plies}
    return fields | {"score": str(score)}


def move_text(game: Game, result: Result) -> str | None:
    """None if the game is over. A move may itself be None."""
    return None if result.move is None and contract.over(game) else game.format_move(result.move)


def painted(score: Score, width: int = 0) -> str:
    return paint(described(score).ljust(width), _COLOURS.get(score.outcome or ""))


@dataclass(frozen=True)
class Printer:
    """Prints results: a few labelled lines for one position, or one line each for many."""

    json: bool
    many: bool
    line: bool
    is_solve: bool = False

    def _score(self, result: Result) -> str:
        """A solve that was cut short shows what it proved. An estimate could read as a result."""
        is_unproven = self.is_solve and not (result.exact or result.score.outcome)
        return proved(result) if is_unproven else painted(result.score)

    def print(self, position: str, game: Game, result: Result) -> None:
        move = move_text(game, result)
        if self.json:
            say_json({"position": position, "move": move} | self._fields(game, result))
            return
        move = None if move is None else one_line(str(move))
        if self.many:
            line = [shown(game, result.pv)] if self.line else []
            say(
                "\t".join(
                    [
                        one_line(position),
                        "-" if move is None else move,
                        self._score(result),
                        *line,
                    ]
                )
            )
        else:
            self._describe(game, move, result)

    def _fields(self, game: Game, result: Result) -> dict[str, Any]:
        fields = score_fields(result.score) | {
            "exact": result.exact,
            "depth": result.depth,
            "nodes": result.nodes,
            "seconds": round(result.seconds, 6),
        }
        if self.is_solve:
            fields |= {"bounds": [*map(score_fields, result.bounds)], "done": round(result.done, 4)}
        return fields | {"line": line_as_text(game, result.pv)} if self.line else fields

    def _describe(self, game: Game, move: str | None, result: Result) -> None:
        reach = "" if result.exact or not result.depth else f", at depth {result.depth}"
        if result.settled:
            reach = f", with about {result.done:.0%} of the proof done"
        elif move is not None and not (result.exact or result.depth):
            reach = ", with no move searched"
        say(f"move   {'none; the game is over' if move is None else paint(move, bold=True)}")
        say(f"score  {self._score(result)} for {Players(game).name(contract.side(game))}{reach}")
        if move is not None:
            if self.line:
                say(f"line   {shown(game, result.pv)}")
            say(f"nodes  {result.nodes:,} in {result.seconds:.3f} s")
