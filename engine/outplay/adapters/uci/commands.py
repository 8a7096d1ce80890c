"""What the words of `setoption`, `position` and `go` ask for."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

from outplay.adapters.uci.strength import STRONGEST, WEAKEST
from outplay.errors import NotationError
from outplay.game.notation import play_numbered, quoted
from outplay.games.chess import Chess
from outplay.games.chess.notation import after_null_move, is_null_move
from outplay.games.chess.rules import CLOCK_LIMIT

# `setoption`


class Option(NamedTuple):
    """A number between two limits, or a check box if its default is a bool."""

    name: str
    default: int
    least: int = 0
    most: int = 1

    def declaration(self) -> str:
        if isinstance(self.default, bool):
            return f"option name {self.name} type check default {str(self.default).lower()}"
        limits = f"min {self.least} max {self.most}"
        return f"option name {self.name} type spin default {self.default} {limits}"

    def read(self, text: str) -> int:
        if isinstance(self.default, bool):
            if text not in ("true", "false"):
                raise NotationError(f"{self.name} is true or false, not {quoted(text)}")
            return text == "true"
        if not (re.fullmatch("[0-9]{1,9}", text) and self.least <= int(text) <= self.most):
            raise NotationError(
                f"{self.name} is from {self.least} to {self.most}, not {quoted(text)}"
            )
        return int(text)


HASH = Option("Hash", 64, 1, 1 << 20)
THREADS = Option("Threads", 1, 1, 256)
MULTI_PV = Option("MultiPV", 1, 1, 256)
OVERHEAD = Option("Move Overhead", 15, 0, 5000)
PONDER = Option("Ponder", False)
LIMIT_STRENGTH = Option("UCI_LimitStrength", False)
ELO = Option("UCI_Elo", 1500, WEAKEST, STRONGEST)
OPTIONS = HASH, THREADS, MULTI_PV, OVERHEAD, PONDER, LIMIT_STRENGTH, ELO


def setting(words: list[str]) -> tuple[Option, int]:
    name, _, value = " ".join(words).lower().removeprefix("name ").partition(" value")
    for option in OPTIONS:
        if option.name.lower() == name:
            return option, option.read(value.strip())
    raise NotationError(f"there is no option {quoted(name)}")


# `position`


class Board:
    """An interface sends the whole game before each move, so only what is new is played."""

    def __init__(self, fen: str | None = None) -> None:
        self.fen, self.words = fen, list[str]()
        self.game = Chess() if fen is None else Chess.from_fen(fen, strict=False)
        self.history: list[Chess] = []  # since the last move that cannot be undone

    def play(self, word: str) -> None:
        before, place = self.game.copy(), len(self.words) + 1
        if is_null_move(word):
            self.game, self.history = after_null_move(before, place), []
        else:
            play_numbered(self.game, word, place)
            self.history = [*self.history[-CLOCK_LIMIT:], before] if self.game.clock else []
        self.words.append(word)

    def to_search(self) -> Chess:
        """An interface may play on where nobody has claimed the draw."""
        game = self.game.copy()
        game.clock = min(game.clock, CLOCK_LIMIT - 1)
        return game


def position(words: list[str], last: Board | None) -> Board:
    if words[:1] == ["startpos"]:
        fen, moves = None, words[2 if words[1:2] == ["moves"] else 1 :]
    elif words[:1] == ["fen"]:
        at = words.index("moves") if "moves" in words else len(words)
        fen, moves = " ".join(words[1:at]), words[at + 1 :]
    else:
        raise NotationError("a position starts with startpos or fen")
    if not (last and last.fen == fen and moves[: len(last.words)] == last.words):
        last = Board(fen)
    for word in moves[len(last.words) :]:
        last.play(word)
    return last


# `go`


MOVES_TO_GO = 24  # that a clock is taken to have to last for, at most
OVERTIME, MOST_OF_CLOCK = 4, 0.7  # the limits on one move: of its share, and of all that is left
PROVEN_MATE = 4  # moves. For a longer one, a search of every line would take too long.

_NUMBERS = "wtime", "btime", "winc", "binc", "movestogo", "depth", "nodes", "mate", "movetime"
_KEYWORDS = (*_NUMBERS, "searchmoves", "ponder", "infinite")


class GoLimits(NamedTuple):
    share: float = math.inf  # the seconds that a move should take on average
    most: float = math.inf  # and at most
    depth: int | None = None
    nodes: int | None = None
    mate: int | None = None  # in moves
    moves: tuple[str, ...] = ()  # the only ones to search
    waits: bool = False  # for `stop`, before it gives its move
    ponders: bool = False  # the time counts only from `ponderhit`

    @property
    def prunes(self) -> bool:
        return self.mate is None or self.mate > PROVEN_MATE


def go_limits(words: list[str], player: int, overhead: float) -> GoLimits:
    """`overhead` is the seconds that a move may lose on its way to the interface."""
    given: dict[str, list[str]] = {}
    values = list[str]()
    for word in words:
        if word in _KEYWORDS:
            values = given[word] = []
        else:
            values.append(word)
    numbers = {name: _number(name, given[name]) for name in _NUMBERS if name in given}
    depth, nodes, mate = (
        max(numbers[name], 1) if name in numbers else None for name in ("depth", "nodes", "mate")
    )
    if mate and mate <= PROVEN_MATE:
        depth = min(depth or 2 * mate, 2 * mate - 1)
    share, most = _time_for_move(numbers, "wb"[player], overhead)
    is_open = most == math.inf and not (depth or nodes or mate)
    moves, waits = (*given.get("searchmoves", ()),), "infinite" in given or is_open
    return GoLimits(share, most, depth, nodes, mate, moves, waits, "ponder" in given)


def _time_for_move(numbers: dict[str, int], side: str, overhead: float) -> tuple[float, float]:
    """The share and the most, which are below 0 if the clock has no time to spare."""
    share = most = math.inf
    if f"{side}time" in numbers:
        left, more = numbers[f"{side}time"] / 1000 - overhead, numbers.get(f"{side}inc", 0) / 1000
        to_go = min(max(numbers.get("movestogo", 0), 0) or MOVES_TO_GO, MOVES_TO_GO)
        share = max(left / to_go + 0.8 * more - overhead, left / to_go / 4)
        most = min(OVERTIME * share, MOST_OF_CLOCK * left)
    if "movetime" in numbers:
        seconds = numbers["movetime"] / 1000
        most = min(most, seconds - min(overhead, seconds / 25))
    return share, most


def _number(name: str, values: list[str]) -> int:
    if not (values and re.fullmatch(r"[-+]?[0-9]{1,18}(\.[0-9]*)?", values[0])):
        raise NotationError(f"{name} needs a number, not {quoted(' '.join(values))}")
    return int(values[0].partition(".")[0])
