"""How an engine uses a tablebase."""

from __future__ import annotations

import random
from typing import Any

from outplay.compiler.parts import changing_fields
from outplay.kernel.questions import QUESTIONS
from outplay.model import contract
from outplay.model.chance import has_chance
from outplay.model.game import Game
from outplay.model.surroundings import surroundings
from outplay.runtime.runner import Binding
from outplay.session.answers import Answer
from outplay.session.searcher import Verdict
from outplay.session.session import Session
from outplay.tablebases.contents import Found
from outplay.tablebases.tablebase import Tablebase, recogniser_of


class TableConsultant:
    """A tablebase as a searcher's oracle."""

    def __init__(self, table: Tablebase) -> None:
        self.book, self._recogniser = table, recogniser_of(table)
        self._contents = self._recogniser.contents

    def _after(self, game: Game, moves: list[Any]) -> list[Found]:
        if not self._recogniser.find(game) or self._is_misled(game):
            return []
        found = self._recogniser.after(game, moves)
        return found if all(self._contents.beats_the_clock(game, one) for one in found) else []

    def _is_misled(self, game: Game) -> bool:
        """A tablebase ignores clocks, and only in a duel do its distances say if they matter."""
        about = self._contents.about
        return QUESTIONS["to_draw"].is_for(game) and (about.is_maxn or about.has_chance)

    def _answer(self, game: Game, place: int, found: Found) -> Answer:
        score = self._contents.score(game, found, has_chance(game))
        return Answer(place, 0, score, True, None, found.values)

    def answers(self, game: Game, moves: list[Any]) -> list[Answer]:
        return [self._answer(game, *pair) for pair in enumerate(self._after(game, moves))]

    def verdict(self, game: Game, moves: list[Any], seed: int | None) -> Verdict | None:
        if not (found := self._after(game, moves)):
            return None
        places = self._contents.best(game, found)
        place = places[0] if seed is None else random.Random(seed).choice(places)
        return Verdict(moves[place], self._answer(game, place, found[place]), surroundings(game))

    def guide(self, session: Session) -> None:
        """The search itself looks positions up."""

    def inform(self, binding: Binding) -> Binding:
        about, index, rows = self._contents
        if not (about.is_whole or binding.is_real or binding.has_chance):
            if binding.entry is None and not about.has_chance:
                raise contract.FloatMet
            return binding
        if (about.has_chance and not binding.has_chance) or self._is_misled(binding.game):
            return binding
        differing, labelling = self._recogniser.admit(binding.game), about.labelling
        if binding.entry:  # whose code compares only the settings that it can change
            changing = changing_fields(binding.entry.program.packer)
            if not {*differing}.issubset(changing):
                return binding
            settings = (setting for setting in labelling.settings if setting[0] in changing)
            labelling = labelling._replace(settings=(*settings,))
        known = {"index": index.whole(), "rows": rows.whole(), "merges": bool(about.labelling.keys)}
        known |= {name: getattr(about, name) for name in ("homes", "positions", "row_words")}
        return binding._replace(labelling=labelling, known=known)
