"""The model, as its users see it."""

from __future__ import annotations

import bisect
import math
import os

from outplay.engine.evaluator import Evaluator, evaluator_for
from outplay.errors import ArgumentError
from outplay.game import arguments, contract
from outplay.game.base import Game
from outplay.game.notation import printable
from outplay.learning.network import Network, coding
from outplay.searches.nnue import BIAS, BLANK, CODING_FIELDS, FIRST_HEAD
from outplay.searches.simd import HIDDEN
from outplay.storage import paths


class Model:
    """An evaluation of one game. `outplay.learn` makes one, and `Model.load` reads one."""

    def __init__(self, network: Network) -> None:
        if not isinstance(network, Network):
            raise ArgumentError("a Model comes from outplay.learn(game), or from Model.load(path)")
        self._network = network

    def __call__(self, game: Game) -> tuple[float, ...]:
        """Every player's estimated value. For a finished game, that is its own `value()`."""
        import numpy

        arguments.check_game(game)
        self._network.require_for(game)
        architecture = self._network.architecture
        if contract.over(game):
            return (*map(float, contract.checked_values(game)),)
        architecture.reader(game)(game, features := list[int]())
        table, rows = coding(architecture), [BIAS]
        for place, feature in enumerate(features):
            count, at = table[CODING_FIELDS * place : CODING_FIELDS * (place + 1)]
            if count:
                rows.append(table[bisect.bisect_right(table, feature, at, at + count) - 1 + count])
            else:
                rows += [at + bit for bit in range(feature.bit_length()) if feature >> bit & 1]
        weights = numpy.frombuffer(self._network.weights, numpy.float32).reshape(-1, HIDDEN)
        hidden = weights[[row for row in rows if row != BLANK]].sum(0).clip(0)
        first = FIRST_HEAD + (max(contract.mover(game), -1) + 1) * architecture.outputs
        outputs = (weights[first : first + architecture.outputs] @ hidden).tolist()
        outputs = (
            outputs if architecture.has_margins else [y / math.sqrt(1 + y * y) for y in outputs]
        )
        bases = [architecture.middle] * game.PLAYERS
        bases = [*contract.checked_values(game)] if architecture.is_additive else bases
        values = [base + architecture.spread * y for base, y in zip(bases, outputs, strict=False)]
        return (values[0], -values[0]) if len(values) < game.PLAYERS else (*values,)

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Only with `force` does it replace a file that is not a model."""
        from outplay.learning import model_file

        paths.save(path, paths.MODEL, [model_file.to_bytes(self._network)], force)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Model:
        from outplay.learning import model_file

        return cls(model_file.read_file(paths.named(path, "a model")))

    def __reduce__(self) -> tuple[object, ...]:
        from outplay.learning import model_file

        return model_from, (model_file.to_bytes(self._network),)

    def __repr__(self) -> str:
        architecture = self._network.architecture
        inputs = architecture.rows - architecture.first_input
        return f"<Model of {printable(architecture.game, 60)}, with {inputs:,} inputs>"


def model_from(content: bytes) -> Model:
    from outplay.learning import model_file

    return Model(model_file.from_bytes("the pickle", content))


def adopt(model: Model, game: Game) -> None:
    (network := model._network._replace(rules=None)).require_for(game)
    model._network = network._replace(rules=network.architecture.rules_of(game))


def network_of(model: Model) -> Network:
    return model._network


@evaluator_for.register
def _(model: Model, game: Game, judges: bool = True) -> Evaluator | None:
    return evaluator_for(model._network, game, judges)


model_from.__module__ = "outplay.pickles"
