"""How an engine uses a tablebase."""

from __future__ import annotations

import random
from typing import Any

from outplay.compiler.parts import changing_fields
from outplay.engine.call import Call
from outplay.engine.runner import Root
from outplay.engine.state import Verdict
from outplay.game import contract
from outplay.game.base import Game
from outplay.game.dependencies import dependencies
from outplay.game.spec import Spec, spec_of
from outplay.searches.answers import Answer
from outplay.searches.rule_calls import RULE_CALLS
from outplay.storage.tablebases import Tablebase, recogniser_of
from outplay.storage.tablebases.contents import Found


class TablebaseOracle:
    """A tablebase as a state's oracle."""

    def __init__(self, table: Tablebase) -> None:
        self.book, self._recogniser = table, recogniser_of(table)
        self._contents = self._recogniser.contents

    def _after(self, game: Game, moves: list[Any]) -> list[tuple[Found, Answer]]:
        if not self._recogniser.find(game) or self._is_misled(spec := spec_of(game)):
            return []
        contents, found = self._contents, self._recogniser.after(game, moves)
        if not all(contents.beats_the_clock(game, one) for one in found):
            return []
        return [
            (one, Answer(at, 0, contents.score(game, one, spec.has_chance), True, None, one.values))
            for at, one in enumerate(found)
        ]

    def _is_misled(self, spec: Spec) -> bool:
        """A tablebase ignores clocks, and only in a duel do its distances say if they matter."""
        about = self._contents.about
        return (about.is_maxn or about.has_chance) and RULE_CALLS["to_draw"].is_for(spec)

    def answers(self, game: Game, moves: list[Any]) -> list[Answer]:
        return [answer for _, answer in self._after(game, moves)]

    def verdict(self, game: Game, moves: list[Any], seed: int | None) -> Verdict | None:
        if not (after := self._after(game, moves)):
            return None
        places = self._contents.best(game, [found for found, _ in after])
        place = places[0] if seed is None else random.Random(seed).choice(places)
        return Verdict(moves[place], after[place][1], dependencies(game))

    def guide(self, call: Call) -> None:
        """The search itself looks positions up."""

    def inform(self, root: Root) -> Root:
        about, index, rows = self._contents
        if not (about.is_whole or root.is_real or root.spec.has_chance):
            if root.entry is None and not about.has_chance:
                raise contract.FloatMet
            return root
        if (about.has_chance and not root.spec.has_chance) or self._is_misled(root.spec):
            return root
        differing, hash_scheme = self._recogniser.admit(root.game), about.hash_scheme
        if root.entry:  # whose code compares only the settings that it can change
            changing = changing_fields(root.entry.program.packer)
            if not {*differing}.issubset(changing):
                return root
            settings = (setting for setting in hash_scheme.settings if setting[0] in changing)
            hash_scheme = hash_scheme._replace(settings=(*settings,))
        known = {
            "index": index.whole(),
            "rows": rows.whole(),
            "merges": bool(about.hash_scheme.keys),
        }
        known |= {name: getattr(about, name) for name in ("homes", "row_count", "row_words")}
        return root._replace(hash_scheme=hash_scheme, known=known)
