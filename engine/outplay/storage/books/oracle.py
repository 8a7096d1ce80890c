"""How an engine uses its book."""

from __future__ import annotations

import os
import random
from time import perf_counter
from typing import Any

from outplay.engine.call import Call, Guide
from outplay.engine.runner import Root
from outplay.engine.state import Verdict
from outplay.game import contract
from outplay.game.base import Game
from outplay.game.moves import in_order
from outplay.game.scores import bits_of
from outplay.game.stable_hash import Unhashable
from outplay.searches.answers import Answer, Goal, LimitReached
from outplay.searches.memory import Region
from outplay.searches.tablebase_index import insert, length_for, place_for
from outplay.searches.worker import ALL_MOVES
from outplay.storage.books import Book, outcomes, reader_of, rules
from outplay.storage.books.lookup import Edition, changed_rules
from outplay.storage.books.outcomes import Outcome
from outplay.storage.hash_scheme import hash_scheme_for

SCOUT_AFTER_NODES = 1000  # an easier solve is over before a way into the book could be found
SCOUTED_POSITIONS = 500
INDEX_AFTER_NODES = 1000  # for each row


class BookOracle:
    """A book as a state's oracle."""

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
        if (seed is not None or edition.spec.is_maxn) and edition.shuffles:
            moves = in_order(moves)
        if not (answers := _answers(edition, game, moves)):
            return None
        if seed is not None:
            random.Random(seed).shuffle(answers)
        answer = max(answers, key=lambda answer: answer.raw)
        return Verdict(moves[answer.place], answer, edition.dependencies)

    def inform(self, root: Root) -> Root:
        """A book is indexed for the solver only once a solve has proved long."""
        return root

    def guide(self, call: Call) -> Guide | None:
        edition = self._reader.edition(call.game)
        if edition is None or call.game.REPEATS:  # there, a result depends on the line to it
            return None
        return _Approach(call, edition)


def _answers(edition: Edition, game: Game, moves: list[Any]) -> list[Answer]:
    found = _look_up(edition, game, moves)
    return [outcome.answer(game, edition.spec, place) for place, outcome in enumerate(found)]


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

    def __init__(self, call: Call, edition: Edition, ways: Ways | None = None) -> None:
        self.call, self.game, self.moves = call, call.game, call.moves
        self._edition = edition
        self._ways = ways
        self._solver = call.search_for(Goal.SOLVE)
        self._names = [rules.plain(move) for move in self.moves]

    def _listed(self, game: Game) -> list[Any]:
        referee = self.call.root.referee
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
            return self._solver.solve(self.call, weak, only)
        place, outcome = self._choose(weak) if only == ALL_MOVES else (only, self._outcome(only))
        return outcome.answer(self.game, self.call.spec, place).weak_if(weak)

    def _try_before_indexing(self, weak: bool, only: int) -> Answer | None:
        """Where no way into the book is near, the solver looks for its positions, once it has spent
        as long as it takes to index them. That may compile, for which a time limit has no room."""
        call = self.call
        if not call.root.entry or call.root.known or call.deadline:
            return None
        nodes = 0 if self._edition.indexes else INDEX_AFTER_NODES * self._edition.store.count()
        if not (answer := self._try_for(nodes, weak, only)):
            call.root = informed(call, self._edition)
        return answer

    def _try_for(self, nodes: int, weak: bool, only: int) -> Answer | None:
        call, limit = self.call, self.call.node_limit
        brief = call.nodes + nodes
        call.node_limit = brief if limit is None else min(limit, brief)
        try:
            return self._solver.solve(self.call, weak, only)
        except LimitReached:
            if (limit is not None and limit <= brief) or call.is_late(perf_counter()):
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
                if budget <= 0 or self.call.is_late(perf_counter()):
                    return ways
                for move in self._listed(game):
                    budget -= 1
                    name, after = rules.plain(move), self.call.child(game, move)
                    if found := _look_up(self._edition, after, self._listed(after)):
                        branch: Any = ways
                        for step in path:
                            branch = branch.setdefault(step, {})
                        branch[name] = outcomes.best(after, found).earlier(self.call.spec)
                    level.append((after, (*path, name)))
        return ways

    def _outcome(self, place: int) -> Outcome:
        way = (self._ways or {}).get(self._names[place])
        if way is None:
            return outcomes.solved(self.call, place)
        if isinstance(way, Outcome):
            return way
        with self.call.after(place):
            return (
                _Approach(self.call, self._edition, way)._choose(False)[1].earlier(self.call.spec)
            )

    def _choose(self, weak: bool) -> tuple[int, Outcome]:
        """The book's moves go first, so that the others need only be shown to be no better."""
        game, player = self.game, contract.turn(self.game)
        leading = [place for place, name in enumerate(self._names) if name in (self._ways or ())]
        found = {place: self._outcome(place) for place in leading}
        for place in range(len(self.moves)):
            if place in found:
                continue
            if not self.call.spec.is_maxn:
                raw = outcomes.best(game, found.values()).answer(game, self.call.spec, 0).raw
                if weak and raw > 0:
                    break
                if not self._solver.reaches(self.call, None, raw + 1, place):
                    continue
            found[place] = self._outcome(place)
        place = max(sorted(found), key=lambda place: found[place].rank(player))
        return place, found[place]

    def reaches(self, raw: int, only: int) -> Answer | None:
        return self._solver.reaches(self.call, None, raw, only)

    def proven_so_far(self) -> Answer:
        """On a way into the book, the solver's registers are about some other move or position."""
        return self.call.unproven() if self._ways else self._solver.proven_so_far(self.call)


# A book's rows as a tablebase's index, in which the compiled solver can look for itself.


def informed(call: Call, edition: Edition) -> Root:
    """The call's root, with the book's positions. An edition keeps those of its last call."""
    root, count = call.root, edition.store.count()
    try:
        hash_scheme = hash_scheme_for(root, merge=False)
    except Unhashable:
        return root
    if (hash_scheme, count) not in edition.indexes:
        edition.indexes = {(hash_scheme, count): _indexed(call, edition, hash_scheme, count)}
    known = edition.indexes[hash_scheme, count]
    return root._replace(hash_scheme=hash_scheme._replace(settings=()), known=known)


def _indexed(call: Call, edition: Edition, hash_scheme: Any, count: int) -> dict[str, Any]:
    is_maxn, homes = call.spec.is_maxn, 2 * count + 1
    words = 1 + (call.game.PLAYERS if is_maxn else 1)
    index, rows = Region(16 * length_for(homes, count)), Region(8 * words * (count + 1))
    for number, (_, row, game) in zip(range(count), edition.rows(), strict=False):
        if call.is_late(perf_counter()):
            raise LimitReached
        if row.moves and not hash_scheme.differences(game):
            values, plies = outcomes.best(game, row.moves.values())
            floats = map(bits_of, values if is_maxn else [values[contract.turn(game)]])
            for at, word in enumerate([plies, *floats], number * words):
                rows.words[at] = word
            key, check = hash_scheme.stable_hash(game)
            entries: Any = index.words
            insert(entries, place_for(entries, homes, key, check), key, check << 32 | number)
    return {"index": index, "rows": rows, "homes": homes, "row_count": count, "row_words": words}
