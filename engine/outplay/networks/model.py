"""The model, as its users see it."""

from __future__ import annotations

import bisect
import math
import os

from outplay.errors import ArgumentError
from outplay.kernel.network import BIAS, BLANK, CODING_FIELDS, FIRST_HEAD
from outplay.kernel.rows import HIDDEN
from outplay.model import arguments, contract, paths
from outplay.model.game import Game
from outplay.model.notation import printable
from outplay.networks.network import Network, coding


class Model:
    """An evaluation of one game. `outplay.learn` makes one, and `Model.load` reads one."""

    def __init__(self, network: Network) -> None:
        if not isinstance(network, Network):
            raise ArgumentError("a Model comes from outplay.learn(game), or from Model.load(path)")
        self._network = network

    def __call__(self, game: Game) -> tuple[float, ...]:
        """Every player's estimated value. For a finished game, that is its own `value()`."""
        import numpy

        from outplay.networks.reading import reader

        arguments.check_game(game)
        self._network.require_for(game)
        plan = self._network.plan
        if contract.over(game):
            return (*map(float, contract.checked_values(game)),)
        reader(plan.shape, plan.by_hook)(game, readings := list[int]())
        table, rows = coding(plan), [BIAS]
        for place, reading in enumerate(readings):
            count, at = table[CODING_FIELDS * place : CODING_FIELDS * (place + 1)]
            if count:
                rows.append(table[bisect.bisect_right(table, reading, at, at + count) - 1 + count])
            else:
                rows += [at + bit for bit in range(reading.bit_length()) if reading >> bit & 1]
        weights = numpy.frombuffer(self._network.weights, numpy.float32).reshape(-1, HIDDEN)
        hidden = weights[[row for row in rows if row != BLANK]].sum(0).clip(0)
        first = FIRST_HEAD + (max(contract.mover(game), -1) + 1) * plan.outputs
        outputs = (weights[first : first + plan.outputs] @ hidden).tolist()
        if plan.players == 1:
            return (contract.checked_values(game)[0] + plan.spread * outputs[0],)
        outputs = outputs if plan.has_margins else [y / math.sqrt(1 + y * y) for y in outputs]
        values = [plan.middle + plan.spread * y for y in outputs]
        return (values[0], -values[0]) if plan.is_opposed else (*values,)

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Only with `force` does it replace a file that is not a model."""
        from outplay.networks import storage

        paths.save(path, paths.MODEL, [storage.to_bytes(self._network)], force)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Model:
        from outplay.networks import storage

        file = paths.named(path, "a model")
        try:
            if file.exists() and not file.is_file():
                raise storage.ModelError(f"cannot read {file}: it is not a file")
            with file.open("rb") as opened:
                content = opened.read(storage.LARGEST_FILE)
        except OSError as error:
            raise storage.ModelError(f"cannot read {file}: {error.strerror}") from None
        return cls(storage.from_bytes(str(file), content))

    def __reduce__(self) -> tuple[object, ...]:
        from outplay.networks import storage

        return _unpickled, (storage.to_bytes(self._network),)

    def __repr__(self) -> str:
        plan = self._network.plan
        return (
            f"<Model of {printable(plan.game, 60)}, with {plan.rows - plan.first_input:,} inputs>"
        )


def _unpickled(content: bytes) -> Model:
    from outplay.networks import storage

    return Model(storage.from_bytes("the pickle", content))


def adopt(model: Model, game: Game) -> None:
    (network := model._network._replace(rules=None)).require_for(game)
    model._network = network._replace(rules=network.plan.rules_of(game))


def network_of(model: Model) -> Network:
    return model._network
