"""How an engine uses its book."""

from __future__ import annotations

import os
import random
from time import perf_counter
from typing import TYPE_CHECKING, Any

from outplay.books import outcomes, rules
from outplay.books.book import Book
from outplay.books.outcomes import Outcome
from outplay.books.reading import Edition, changed_rules
from outplay.kernel.worker import ALL_MOVES
from outplay.model import contract
from outplay.model.game import Game
from outplay.model.moves import in_order
from outplay.model.results import Result
from outplay.model.states import clone
from outplay.runtime.tasks import LimitReached
from outplay.session.lines import LineFinder, legal_moves
from outplay.session.session import Answer, Root

if TYPE_CHECKING:
    from outplay.api.engine import Engine

SCOUT_AFTER_NODES = 1000  # an easier solve is over before a way into the book could be found
SCOUTED_POSITIONS = 500


class Consultant:
    def __init__(self, book: Book | str | os.PathLike[str]) -> None:
        self._book = book if isinstance(book, Book) else Book(book)
        if not isinstance(book, Book) and not self._book._store.exists():
            raise self._book._store.error("no such book; Book(path).build makes one")

    def answers(self, game: Game, moves: list[Any]) -> list[Answer]:
        """Every move's answer, or none if the position is not in the book."""
        edition = self._book._reader.edition(game) if moves else None
        return _answers(edition, game, moves, False) if edition else []

    def result(
        self, engine: Engine, game: Game, moves: list[Any], weak: bool, seed: int | None = None
    ) -> Result | None:
        started = perf_counter()
        if (edition := self._book._reader.edition(game) if moves else None) is None:
            return None
        if (seed is not None or contract.is_maxn(game)) and edition.shuffles:
            moves = in_order(moves)
        if not (answers := _answers(edition, game, moves, weak)):
            return None
        if seed is not None:
            random.Random(seed).shuffle(answers)
        answer = max(answers, key=lambda answer: answer.raw)
        move = moves[answer.place]
        line = LineFinder(engine, clone(game), move, answer, weak, edition.surroundings)
        depth, seconds = answer.score.plies or 0, perf_counter() - started
        return Result(move, answer.score, True, depth, 0, seconds, False, line)

    def guide(self, root: Root) -> Root:
        """The root of a position that is not in the book, but whose lines may reach it."""
        edition = self._book._reader.edition(root.game)
        if edition is None or root.game.REPEATS:  # there, a result depends on the line to it
            return root
        return _Approach(root, edition)


def _answers(edition: Edition, game: Game, moves: list[Any], weak: bool) -> list[Answer]:
    found = _look_up(edition, game, moves)
    return [outcome.answer(game, place, weak) for place, outcome in enumerate(found)]


def _look_up(edition: Edition, game: Game, moves: list[Any]) -> list[Outcome]:
    if (row := edition.find(game)) is None:
        return []
    names = [rules.plain(move) for move in moves]
    if {*names} != row.moves.keys():
        raise changed_rules(edition.store, game)
    return [row.moves[name] for name in names]


# By a move's plain form: its outcome if it enters the book, or the ways on if it leads towards it.
Ways = dict[Any, "Outcome | Ways"]


class _Approach(Root):
    """Walks the lines that lead into the book, and leaves every other move to the kernel."""

    def __init__(self, root: Root, edition: Edition, ways: Ways | None = None) -> None:
        super().__init__(root.session, root.binding)
        self._edition, self._ways = edition, ways
        self._names = [rules.plain(move) for move in self.moves]

    def _listed(self, game: Game) -> list[Any]:
        referee = self.binding.referee
        return referee.moves(game) if referee else legal_moves(game)

    def solve(self, weak: bool = False, only: int = ALL_MOVES) -> Answer:
        if self._ways is None:
            self._ways = self._scout(len(self.moves))
            if not self._ways:
                self._ways = None
                if answer := self._try_briefly(weak, only):
                    return answer
                self._ways = self._scout(SCOUTED_POSITIONS)
        if not self._ways or (only != ALL_MOVES and self._names[only] not in self._ways):
            return super().solve(weak, only)
        place, outcome = self._choose(weak) if only == ALL_MOVES else (only, self._outcome(only))
        return outcome.answer(self.game, place, weak)

    def _try_briefly(self, weak: bool, only: int) -> Answer | None:
        session, limit = self.session, self.session.node_limit
        brief = session.nodes + SCOUT_AFTER_NODES
        session.node_limit = brief if limit is None else min(limit, brief)
        try:
            return super().solve(weak, only)
        except LimitReached:
            if limit is not None and limit <= brief:
                raise
            return None
        finally:
            session.node_limit = limit

    def _scout(self, budget: int) -> Ways:
        """Looks breadth first for the nearest positions of the book."""
        ways: Ways = {}
        level: list[tuple[Game, tuple[Any, ...]]] = [(self.game, ())]
        deadline = self.session.deadline
        while level and not ways:
            parents, level = level, []
            for game, path in parents:
                if budget <= 0 or self.session.stopped or (deadline and perf_counter() > deadline):
                    return ways
                for move in self._listed(game):
                    budget -= 1
                    name, after = rules.plain(move), self.child(game, move)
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
            return outcomes.solved(self, place)
        if isinstance(way, Outcome):
            return way
        after = self.child(self.game, self.moves[place])
        binding = self.session.resources.bind(after, legal_moves(after), self.binding.referee)
        root = Root(self.session, binding)
        return _Approach(root, self._edition, way)._choose(False)[1].earlier(after)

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
                if self._window(None, raw, raw + 1, place).s.score <= raw:
                    continue
            found[place] = self._outcome(place)
        place = max(sorted(found), key=lambda place: found[place].rank(player))
        return place, found[place]

    def _proven(self) -> Answer:
        """On the way to the book, the kernel's bounds are for some other move or position."""
        return self.guess() if self._ways else super()._proven()
