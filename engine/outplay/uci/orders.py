"""What the words of `position` and `go` ask for."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

from outplay.errors import NotationError
from outplay.games.chess import Chess
from outplay.games.chess.rules import CLOCK_LIMIT
from outplay.model.notation import play_numbered, quoted

MOVES_TO_GO = 24  # that a clock is taken to have to last for, at most
OVERTIME, MOST_OF_CLOCK = 4, 0.7  # the limits on one move: of its share, and of all that is left
PROVEN_MATE = 4  # moves. For a longer one, a search of every line would take too long.

_NUMBERS = "wtime", "btime", "winc", "binc", "movestogo", "depth", "nodes", "mate", "movetime"
_KEYWORDS = (*_NUMBERS, "searchmoves", "ponder", "infinite")


class Board:
    """An interface sends the whole game before each move, so only what is new is played."""

    def __init__(self, setup: tuple[str, ...] = ("startpos",)) -> None:
        if setup[:1] not in (("startpos",), ("fen",)):
            raise NotationError("a position starts with startpos or fen")
        self.setup, self.words = setup, list[str]()
        self.game = Chess.from_fen(" ".join(setup[1:])) if setup[0] == "fen" else Chess()
        self.history: list[Chess] = []  # since the last move that cannot be undone

    def play(self, word: str) -> None:
        before = self.game.copy()
        if word == "0000" and before.quiet():
            board, mover, rights, *_ = before.fen().split()
            self.game = Chess.from_fen(f"{board} {'b' if mover == 'w' else 'w'} {rights}")
        else:
            play_numbered(self.game, word, len(self.words) + 1)
        self.history = [*self.history[-CLOCK_LIMIT:], before] if self.game.clock else []
        self.words.append(word)

    def to_search(self) -> Chess:
        """An interface may play on where nobody has claimed the draw."""
        game = self.game.copy()
        game.clock = min(game.clock, CLOCK_LIMIT - 1)
        return game


def position(words: list[str], last: Board | None) -> Board:
    at = words.index("moves") if "moves" in words else len(words)
    setup, moves = (*words[:at],), words[at + 1 :]
    if not (last and last.setup == setup and moves[: len(last.words)] == last.words):
        last = Board(setup)
    for word in moves[len(last.words) :]:
        last.play(word)
    return last


class Limits(NamedTuple):
    share: float = math.inf  # the seconds that a move should take on average
    most: float = math.inf  # and at most
    depth: int | None = None
    nodes: int | None = None
    moves: tuple[str, ...] = ()  # the only ones to search
    waits: bool = False  # for `stop`, before it gives its move
    ponders: bool = False  # the time counts only from `ponderhit`
    prunes: bool = True


def limits(words: list[str], player: int, overhead: float) -> Limits:
    """`overhead` is the seconds that a move may lose on its way to the interface."""
    given: dict[str, list[str]] = {}
    values = list[str]()
    for word in words:
        if word in _KEYWORDS:
            values = given[word] = []
        else:
            values.append(word)
    numbers = {name: _number(name, given[name]) for name in _NUMBERS if name in given}
    share, most, side = math.inf, math.inf, "wb"[player]
    if f"{side}time" in numbers:
        left, more = numbers[f"{side}time"] / 1000 - overhead, numbers.get(f"{side}inc", 0) / 1000
        to_go = min(max(numbers.get("movestogo", 0), 0) or MOVES_TO_GO, MOVES_TO_GO)
        share = max(left / to_go + 0.8 * more - overhead, left / to_go / 4)
        most = min(OVERTIME * share, MOST_OF_CLOCK * left)
    if "movetime" in numbers:
        seconds = numbers["movetime"] / 1000
        most = min(most, seconds - min(overhead, seconds / 25))
    depth, nodes = (max(numbers[n], 1) if n in numbers else None for n in ("depth", "nodes"))
    prunes = numbers.get("mate", math.inf) > PROVEN_MATE
    if not prunes:
        plies = max(2 * numbers["mate"] - 1, 1)
        depth = min(depth or plies, plies)
    is_open = most == math.inf and not (depth or nodes or "mate" in numbers)
    moves, waits = (*given.get("searchmoves", ()),), "infinite" in given or is_open
    return Limits(share, most, depth, nodes, moves, waits, "ponder" in given, prunes)


def _number(name: str, values: list[str]) -> int:
    if not (values and re.fullmatch(r"[-+]?[0-9]{1,18}(\.[0-9]*)?", values[0])):
        raise NotationError(f"{name} needs a number, not {quoted(' '.join(values))}")
    return int(values[0].partition(".")[0])
