"""How an engine uses its book."""

from __future__ import annotations

import os
import random
from time import perf_counter
from typing import Any

from outplay.books import outcomes, rules
from outplay.books.book import Book, reader_of
from outplay.books.indexing import informed
from outplay.books.outcomes import Outcome
from outplay.books.reading import Edition, changed_rules
from outplay.kernel.worker import ALL_MOVES
from outplay.model import contract
from outplay.model.game import Game
from outplay.model.moves import in_order
from outplay.runtime.halts import LimitReached
from outplay.runtime.runner import Binding
from outplay.session import tasks
from outplay.session.answers import Answer
from outplay.session.searcher import Verdict
from outplay.session.session import Guide, Session
from outplay.session.solving import solve_unaided

SCOUT_AFTER_NODES = 1000  # an easier solve is over before a way into the book could be found
SCOUTED_POSITIONS = 500
INDEX_AFTER_NODES = 1000  # for each row


class Consultant:
    """A book as a searcher's oracle."""

    def __init__(self, book: Book | str | os.PathLike[str]) -> None:
        self.book = book if isinstance(book, Book) else Book(book)
        self._reader = reader_of(self.book)
        if not isinstance(book, Book) and not self._reader.store.exists():
            raise self._reader.store.error("no such book; Book(path).build makes one")

    def answers(self, game: Game, moves: list[Any]) -> list[Answer]:
        edition = self._reader.edition(game)
        return _answers(edition, game, moves) if edition else []

    def verdict(self, game: Game, moves: list[Any], seed: int | None) -> Verdict | None:
        if (edition := self._reader.edition(game)) is None:
            return None
        if (seed is not None or contract.is_maxn(game)) and edition.shuffles:
            moves = in_order(moves)
        if not (answers := _answers(edition, game, moves)):
            return None
        if seed is not None:
            random.Random(seed).shuffle(answers)
        answer = max(answers, key=lambda answer: answer.raw)
        return Verdict(moves[answer.place], answer, edition.surroundings)

    def inform(self, binding: Binding) -> Binding:
        """A book is indexed for the solver only once a solve has proved long."""
        return binding

    def guide(self, session: Session) -> Guide | None:
        edition = self._reader.edition(session.game)
        if edition is None or session.game.REPEATS:  # there, a result depends on the line to it
            return None
        return _Approach(session, edition)


def _answers(edition: Edition, game: Game, moves: list[Any]) -> list[Answer]:
    found = _look_up(edition, game, moves)
    return [outcome.answer(game, place) for place, outcome in enumerate(found)]


def _look_up(edition: Edition, game: Game, moves: list[Any]) -> list[Outcome]:
    if (row := edition.find(game)) is None:
        return []
    names = [rules.plain(move) for move in moves]
    if {*names} != row.moves.keys():
        raise changed_rules(edition.store, game)
    return [row.moves[name] for name in names]


# By a move's plain form: its outcome if it enters the book, or the ways on if it leads towards it.
Ways = dict[Any, "Outcome | Ways"]


class _Approach:
    """Walks the lines that lead into the book, and leaves every other move to the solver."""

    def __init__(self, session: Session, edition: Edition, ways: Ways | None = None) -> None:
        self.session, self.game, self.moves = session, session.game, session.moves
        self._edition, self._ways = edition, ways
        self._names = [rules.plain(move) for move in self.moves]

    def _listed(self, game: Game) -> list[Any]:
        referee = self.session.binding.referee
        return referee.moves(game) if referee else contract.listed(game)

    def solve(self, weak: bool, only: int) -> Answer:
        if self._ways is None:
            self._ways = self._scout(len(self.moves))
            if not self._ways:
                self._ways = None
                if answer := self._try_for(SCOUT_AFTER_NODES, weak, only):
                    return answer
                self._ways = self._scout(SCOUTED_POSITIONS)
        if not self._ways and (answer := self._try_before_indexing(weak, only)):
            return answer
        if not self._ways or (only != ALL_MOVES and self._names[only] not in self._ways):
            return solve_unaided(self.session, weak, only)
        place, outcome = self._choose(weak) if only == ALL_MOVES else (only, self._outcome(only))
        return outcome.answer(self.game, place).weak_if(weak)

    def _try_before_indexing(self, weak: bool, only: int) -> Answer | None:
        """Where no way into the book is near, the solver looks for its positions, once it has spent
        as long as it takes to index them. That may compile, for which a time limit has no room."""
        session = self.session
        if not session.binding.entry or session.binding.known or session.call.deadline:
            return None
        nodes = 0 if self._edition.indexes else INDEX_AFTER_NODES * self._edition.store.count()
        if not (answer := self._try_for(nodes, weak, only)):
            session.binding = informed(session, self._edition)
        return answer

    def _try_for(self, nodes: int, weak: bool, only: int) -> Answer | None:
        call, limit = self.session.call, self.session.call.node_limit
        brief = call.nodes + nodes
        call.node_limit = brief if limit is None else min(limit, brief)
        try:
            return solve_unaided(self.session, weak, only)
        except LimitReached:
            if (limit is not None and limit <= brief) or call.is_over(perf_counter()):
                raise
            return None
        finally:
            call.node_limit = limit

    def _scout(self, budget: int) -> Ways:
        """Looks breadth first for the nearest positions of the book."""
        ways: Ways = {}
        level: list[tuple[Game, tuple[Any, ...]]] = [(self.game, ())]
        while level and not ways:
            parents, level = level, []
            for game, path in parents:
                if budget <= 0 or self.session.call.is_over(perf_counter()):
                    return ways
                for move in self._listed(game):
                    budget -= 1
                    name, after = rules.plain(move), self.session.child(game, move)
                    if found := _look_up(self._edition, after, self._listed(after)):
                        branch: Any = ways
                        for step in path:
                            branch = branch.setdefault(step, {})
                        branch[name] = outcomes.best(after, found).earlier(game)
                    level.append((after, (*path, name)))
        return ways

    def _outcome(self, place: int) -> Outcome:
        way = (self._ways or {}).get(self._names[place])
        if way is None:
            return outcomes.solved(self.session, place)
        if isinstance(way, Outcome):
            return way
        after = self.session.after(place)
        return _Approach(after, self._edition, way)._choose(False)[1].earlier(after.game)

    def _choose(self, weak: bool) -> tuple[int, Outcome]:
        """The book's moves go first, so that the others need only be shown to be no better."""
        game, player = self.game, contract.turn(self.game)
        leading = [place for place, name in enumerate(self._names) if name in (self._ways or ())]
        found = {place: self._outcome(place) for place in leading}
        for place in range(len(self.moves)):
            if place in found:
                continue
            if not contract.is_maxn(game):
                raw = outcomes.best(game, found.values()).answer(game, 0).raw
                if weak and raw > 0:
                    break
                if tasks.try_goal(self.session, None, raw + 1, place).s.score <= raw:
                    continue
            found[place] = self._outcome(place)
        place = max(sorted(found), key=lambda place: found[place].rank(player))
        return place, found[place]

    def is_under_way(self) -> bool:
        return bool(self._ways)
