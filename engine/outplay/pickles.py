"""All that a stored pickle may name, besides the public names. None of it can move or change."""

from __future__ import annotations

import contextlib
import random
import sys
from types import ModuleType
from typing import Any, NamedTuple

from outplay import lazy
from outplay.engine.pv import line_from
from outplay.game import contract
from outplay.game.codecs.base import digest
from outplay.game.dependencies import dependencies
from outplay.game.moves import in_order
from outplay.game.portable import constant
from outplay.game.record import Record
from outplay.game.states import clone

__all__ = ["Conduct", "Record", "constant", "line_from"]

lazy.export(
    __name__,
    {
        "Cells": ".parallel.analyses",
        "Sheet": ".parallel.analyses",
        "Played": ".play.match_game",
        "model_from": ".learning.model",
        "strategy_from": ".hidden.strategy",
        "tablebase_from": ".storage.tablebases",
    },
)

# The names in the pickles of earlier releases, by module, and where each is now.
_RESULTS = {"Result": "outplay:Result", "Score": "outplay:Score"}
_LINES = {"LineFinder": "outplay.engine.pv:LineFinder"}
_ANSWERS = {"Answer": "outplay.searches.answers:Answer"}
_PACKAGES = "runtime model session guards matches batches networks books tablebases"
_EARLIER: dict[str, dict[str, str]] = {
    # Python imports a module's package first, unless `outplay` has been imported already.
    **{f"outplay.{package}": {} for package in _PACKAGES.split()},
    "outplay.results": _RESULTS,
    "outplay.lines": _LINES,
    "outplay.runtime.root": _ANSWERS,
    "outplay.model.results": _RESULTS,
    "outplay.model.chance": {"Mover": "outplay.game.chance:Mover"},
    "outplay.session.lines": _LINES,
    "outplay.session.answers": _ANSWERS,
    "outplay.guards.behaviour": {"Conduct": "outplay.pickles:Conduct"},
    "outplay.api.engine": {"Engine": "outplay:Engine"},
    "outplay.api.player": {"Player": "outplay:Player"},
    "outplay.matches.standings": {"Standings": "outplay:Standings"},
    "outplay.matches.games": {"Played": "outplay.pickles:Played"},
    "outplay.batches.analyses": {
        "Analyses": "outplay:Analyses",
        "Sheet": "outplay.pickles:Sheet",
        "Cells": "outplay.pickles:Cells",
    },
    "outplay.networks.model": {"_unpickled": "outplay.pickles:model_from"},
    "outplay.books.book": {"Book": "outplay:Book"},
    "outplay.tablebases.tablebase": {
        "Tablebase": "outplay:Tablebase",
        "_from_bytes": "outplay.pickles:tablebase_from",
    },
}


class _EarlierModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name not in _EARLIER[self.__name__]:
            raise AttributeError(name)
        import pkgutil

        return pkgutil.resolve_name(_EARLIER[self.__name__][name])


sys.modules.update({name: _EarlierModule(name) for name in _EARLIER})

GAMES, PLIES = 8, 100


class Conduct(NamedTuple):
    """How an earlier release's result knows its rules: by how some seeded games went."""

    game: Any
    digest: str

    def __call__(self) -> bool:
        with dependencies(self.game).playing():
            return _played(self.game) == self.digest


def _played(start: Any) -> str:
    chance = random.Random(0)
    seen: list[object] = [getattr(start, name) for name in contract.SETTINGS]
    for _ in range(GAMES):
        with contextlib.suppress(Exception):  # a search reports it, if it ever gets there
            game = clone(start)
            for _ in range(PLIES):
                if not (moves := in_order(contract.listed(game))):
                    seen.append(contract.checked_values(game))
                    break
                seen.append((contract.mover(game), len(moves)))
                game.perform(moves[int(chance.random() * len(moves))])
    return digest(seen)
