"""A network as a search takes it: an architecture, and rows of weights.

Its inputs feed one layer of HIDDEN units, with ReLU. Each *head* is a row whose product with that
layer gives one player's value, for one player to move.
"""

from __future__ import annotations

import array
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from outplay.engine.evaluator import Evaluator, evaluator_for
from outplay.engine.runner import salt_from
from outplay.errors import ArgumentError, GameError
from outplay.game import contract
from outplay.game.base import Game
from outplay.game.fingerprints import Fingerprint, advice, described, fingerprint
from outplay.game.members import is_hidden
from outplay.game.notation import printable
from outplay.game.spec import spec_of
from outplay.game.stable_hash import StableHash, stable_hash_of
from outplay.game.states import MISSING, is_array, own_value
from outplay.learning import shapes
from outplay.learning.shapes import Shape, columns
from outplay.searches.memory import Region
from outplay.searches.nnue import BLANK, CODING_FIELDS, FIRST_HEAD


class Architecture(NamedTuple):
    game: str  # the name of its class
    players: int
    is_opposed: bool
    settings: tuple[
        tuple[str, StableHash], ...
    ]  # the attributes that the rules read and never change
    by_hook: bool  # the shape is of `outplay_features()`, and not of the game
    shape: Shape
    # A value is `middle` and some `spread`s: fewer than one, unless the game has margins.
    middle: float
    spread: float
    has_margins: bool
    is_additive: bool  # `value()` takes the place of the middle

    @property
    def outputs(self) -> int:
        return 1 if self.is_opposed else self.players

    @property
    def first_input(self) -> int:
        """Chance has heads too, before the first player's."""
        return FIRST_HEAD + (self.players + 1) * self.outputs

    @property
    def rows(self) -> int:
        return self.first_input + sum(map(shapes.inputs_of, shapes.columns(self.shape)))

    def twin(self, game: Game, judges: bool) -> Game:
        from outplay.learning import features

        return features.twin(game, self.reader(game, judges))  # type: ignore[no-any-return]

    def reader(self, game: Game, judges: bool = False) -> Callable[[Any, list[int]], None]:
        from outplay.learning import features

        enums = features.enums_for(self.shape, game)
        return features.reader(self.shape, self.by_hook, judges, enums)

    def rules_of(self, game: Game) -> Fingerprint:
        return fingerprint(game, ("outplay_features",) if self.by_hook else ())

    def difference(self, game: Game) -> str | None:
        """Why the game is not the one that was learnt."""
        if self.game not in (kind.__name__ for kind in type(game).__mro__):
            return f"it is for {printable(self.game, 60)}"
        if (self.players, self.is_opposed) != (game.PLAYERS, not spec_of(game).is_maxn):
            return "it is for another PLAYERS or ZERO_SUM"
        for name, hashed in self.settings:
            if (value := own_value(game, name)) is MISSING or stable_hash_of(value, game) != hashed:
                return f"it is for another self.{printable(name, 60)}"
        if not self.by_hook:
            return _misfit(self.shape, game, "self")
        if not contract.has_hook(game, "outplay_features"):
            return "it reads outplay_features(), which this class lacks"
        return _misfit(self.shape, game.outplay_features(), "outplay_features()")  # type: ignore[attr-defined]


def _misfit(shape: Shape, value: Any, path: str) -> str | None:
    if len(shape) == 1:
        part = shape[0]
        if isinstance(part, shapes.Fields):
            for name, inner in part.fields:
                own = getattr(value, name, None)
                if reason := _misfit(inner, own, f"{path}.{printable(name, 60)}"):
                    return reason
        elif isinstance(part, shapes.Items) and part.is_fixed:
            if not (hasattr(value, "__len__") and len(value) == part.length):
                return f"it is for a {path} of {part.length} items"
            if isinstance(value, list | tuple) or is_array(value):
                return _misfit(part.shape, value[0], f"{path}[0]")
    return None


@functools.lru_cache(maxsize=64)
def coding(architecture: Architecture) -> array.array[int]:
    """Which rows each feature switches on, as `searches.nnue` reads it."""
    columns, row = [*shapes.columns(architecture.shape)], architecture.first_input
    heads, tables = array.array("q"), array.array("q")
    for column in columns:
        if isinstance(column, shapes.Bits):
            heads.extend([0, row])
        else:
            heads.extend([count := len(column.levels), CODING_FIELDS * len(columns) + len(tables)])
            rows = [*range(row, row + count - 1)]
            tables.extend([*column.levels, *rows[: column.usual], BLANK, *rows[column.usual :]])
        row += shapes.inputs_of(column)
    return heads + tables


class Network(NamedTuple):
    architecture: Architecture
    weights: bytes  # float32, row by row
    rules: Fingerprint | None = None  # a model of an earlier release has none

    def misfit(self, game: Game) -> str | None:
        """Why it is not for this game."""
        reason = self.architecture.difference(game)
        if not reason and self.rules and (changes := self.rules.changes(game)):
            return f"{described(changes)}. {advice('Learn a new model, with this as its start')}"
        return reason

    def require_for(self, game: Game) -> None:
        if reason := self.misfit(game):
            raise GameError(f"the model does not fit this {type(game).__name__}: {reason}")


def evaluator_of(network: Network, judges: bool) -> Evaluator:
    """With weights of its own. One that `judges` stands in for the estimate."""
    architecture, table = network.architecture, coding(network.architecture).tobytes()
    registers: dict[str, Any] = {"network": _holding(network.weights), "coding": _holding(table)}
    registers |= {
        "middle": architecture.middle,
        "spread": architecture.spread,
        "has_margins": architecture.has_margins,
        "is_additive": architecture.is_additive,
    }
    registers["feature_count"] = sum(1 for _ in columns(architecture.shape))
    salt = salt_from(repr(architecture), network.weights) if judges else 0
    return Evaluator(
        functools.partial(architecture.twin, judges=judges), judges, not judges, salt, registers
    )


_kept_evaluator = functools.lru_cache(maxsize=16)(evaluator_of)


def refuse_hidden(game: Game) -> None:
    if is_hidden(game):
        raise ArgumentError(
            f"a model reads the whole position, and {type(game).__name__} has hidden information; "
            "use a Player, which needs none, or outplay.equilibrium"
        )


@evaluator_for.register
def _(network: Network, game: Game, judges: bool = True) -> Evaluator:
    refuse_hidden(game)
    network.require_for(game)
    return _kept_evaluator(network, judges)


def _holding(content: bytes) -> Region:
    (region := Region(len(content) + 8)).bytes[: len(content)] = content
    return region
