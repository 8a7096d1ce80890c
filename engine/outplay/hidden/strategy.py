"""A mixed strategy for both players, and its file. docs/formats.md defines the format."""

from __future__ import annotations

import contextlib
import os
from typing import Any, NamedTuple

import numpy

from outplay.errors import GameError, StrategyError
from outplay.game import arguments, contract, views
from outplay.game.base import Game
from outplay.game.fingerprints import Fingerprint, described
from outplay.game.members import is_hidden
from outplay.game.moves import by_move
from outplay.game.silence import silently
from outplay.game.stable_hash import stable_hash_of
from outplay.game.states import attributes
from outplay.hidden.knowledge import checked_record, key_of
from outplay.storage import paths
from outplay.storage.container import SUM, Container, checksum

FILE = Container(
    "strategy", paths.STRATEGY_MAGIC, "`outplay equilibrium` or Strategy.save", StrategyError
)


class Table(NamedTuple):
    """Arrays. The first three have an item for each information set, in the order of the keys."""

    keys: Any
    ends: Any  # of its moves, in the last two
    values: Any  # what its player can expect there
    moves: Any  # their hashes
    probabilities: Any


_TYPES = Table("<i8", "<i8", "<f8", "<i8", "<f8")


class Origin(NamedTuple):
    """The game that a strategy is for."""

    name: str
    start: int  # a hash of its first position
    rules: Fingerprint


def start_hash(start: Game) -> int:
    with contextlib.suppress(GameError):  # then the views alone tell one start from another
        return stable_hash_of({**attributes(start)}, start)[0]
    return 0


class Strategy:
    """How each of two players should mix their moves. `outplay.equilibrium` makes one."""

    def __init__(self, origin: Origin, table: Table, value: float, exploitability: float) -> None:
        self._origin, self._table = origin, table
        self.value = value + 0.0, 0.0 - value  # what each player can expect
        self.exploitability = exploitability

    def __len__(self) -> int:
        """The number of information sets."""
        return len(self._table.keys)

    def __repr__(self) -> str:
        sets, name = f"{len(self):,} information sets", self._origin.name
        return f"<Strategy for {name}: {sets}, exploitability {self.exploitability:.2g}>"

    def __call__(self, game: Game) -> dict[Any, float]:
        """The probability of each move of the player to move."""
        arguments.check_game(game, may_hide=True)
        moves, shares, _ = silently(game, advice, self, game)
        return by_move(moves, shares)

    def __reduce__(self) -> tuple[Any, ...]:
        return strategy_from, ("a pickle", self._to_bytes())

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        paths.save(path, paths.STRATEGY, [self._to_bytes()], force)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Strategy:
        with FILE.opened(file := paths.named(path, "a strategy")) as opened:
            FILE.head_length(str(file), start := opened.read(64))
            return strategy_from(str(file), start + opened.read())

    def _to_bytes(self) -> bytes:
        origin, table = self._origin, self._table
        fields = {"game": origin.name, "start": origin.start}
        fields |= {"sets": len(self), "moves": len(table.moves)}
        fields |= {"value": self.value[0], "exploitability": self.exploitability}
        arrays = (one.astype(kind).tobytes() for one, kind in zip(table, _TYPES, strict=True))
        content = b"".join([FILE.head(fields, origin.rules), *arrays])
        return content + checksum(content)


def strategy_from(name: str, content: bytes) -> Strategy:
    at = FILE.head_length(name, content)
    if content[-SUM.size :] != checksum(memoryview(content)[: -SUM.size]):
        raise FILE.damaged(name, "it has been cut short or changed, and fails its checksum")
    with FILE.header(name, content[:at]) as (fields, rules):
        sets, moves = counts = fields["sets"], fields["moves"]
        figures = float(fields["value"]), float(fields["exploitability"])
        if not rules or min(counts) < 0 or len(content) != at + 24 * sets + 16 * moves + SUM.size:
            raise ValueError
        origin, arrays = Origin(str(fields["game"]), int(fields["start"]), rules), []
        for count, kind in zip((sets, sets, sets, moves, moves), _TYPES, strict=True):
            arrays.append(numpy.frombuffer(content, kind, count, at).copy())
            at += 8 * count
    if not _is_sound(table := Table(*arrays)):
        raise FILE.damaged(name, "its probabilities make no sense")
    return Strategy(origin, table, *figures)


def _is_sound(table: Table) -> bool:
    bounds = numpy.concatenate([[0], table.ends])
    if (numpy.diff(bounds) <= 0).any() or bounds[-1] != len(table.moves):
        return False
    sums = numpy.add.reduceat(table.probabilities, bounds[:-1]) if len(table.keys) else 1
    is_sorted = (table.keys[1:] > table.keys[:-1]).all()
    return bool(is_sorted and (table.probabilities >= 0).all() and numpy.allclose(sums, 1))


Strategy.__module__, strategy_from.__module__ = "outplay", "outplay.pickles"


def require_for(strategy: Strategy, start: Game) -> None:
    name, first, rules = strategy._origin
    changes = rules.changes(start) if is_hidden(start) else ["HIDDEN"]
    if changes or first != start_hash(start):
        reason = described(changes) if changes else "it starts from another position"
        raise StrategyError(
            f"this strategy is for {name}, and not for this {type(start).__name__}: {reason}; "
            "find a new one with outplay.equilibrium"
        )


def advice(strategy: Strategy, game: Game) -> tuple[list[Any], list[float], float]:
    """The legal moves, the probability of each, and what the player to move can expect."""
    if not is_hidden(game):
        require_for(strategy, game)
    require_for(strategy, (record := checked_record(game)).start)
    if not (moves := contract.listed(game)):
        return [], [], 0.0
    return moves, *at_key(strategy, key_of(game, record), [*map(views.move_hash, moves)])


def at_key(strategy: Strategy, key: int, hashes: list[int]) -> tuple[list[float], float]:
    table = strategy._table
    if (row := table.keys.searchsorted(key)) == len(table.keys) or table.keys[row] != key:
        raise StrategyError("this position cannot come about in the game that the strategy is for")
    own = slice(table.ends[row - 1] if row else 0, table.ends[row])
    shares = dict.fromkeys(hashes, 0.0)
    for move, share in zip(
        table.moves[own].tolist(), table.probabilities[own].tolist(), strict=True
    ):
        if move not in shares:
            raise StrategyError("the strategy has other moves for this position than the game")
        shares[move] += share
    return [shares.pop(move, 0.0) for move in hashes], float(table.values[row])
