"""Filling a book: list the positions, solve those at the edge, and back the results up."""

from __future__ import annotations

import contextlib
from collections import deque
from collections.abc import Callable, Collection, Hashable, Iterator
from typing import Any

from outplay.engine.call import Call
from outplay.engine.queries import legal_moves
from outplay.engine.state import EngineState
from outplay.errors import GameError, OutplayError
from outplay.game import contract
from outplay.game.base import Game
from outplay.game.fingerprints import fingerprint
from outplay.game.questions import play_alike
from outplay.game.referee import Referee
from outplay.game.scores import MAX_PLY
from outplay.game.spec import spec_of
from outplay.game.states import exactly, freeze, own_value
from outplay.parallel.solve_many import solve_group
from outplay.parallel.streams import run_chunks
from outplay.searches.answers import Goal, LimitReached
from outplay.storage.books import outcomes, rules, sketches
from outplay.storage.books.database import Row
from outplay.storage.books.lookup import Edition, Reader, changed_rules, has_parameters, key_of
from outplay.storage.books.outcomes import Outcome
from outplay.storage.dict_order import collections_in
from outplay.threads import deep_recursion

Progress = Callable[[int, int], object]
Line = tuple[Any, ...]

ROWS_TO_A_SAVE = 2000  # of those that need no search
MOST_FIRSTS, MOST_COMPARED, LINES = 5000, 100, 3  # positions, pairs, and lines from each pair


class Builder:
    def __init__(self, reader: Reader, root: Game, progress: Progress | None) -> None:
        self._reader, self._store, self._progress = reader, reader.store, progress
        self._referee = Referee(root)
        self._edition = Edition(reader.store, root, self._referee.dependencies)
        self._lines: dict[int, Line] = {}  # the positions wanted, each by its first shortest line
        self._saved: set[int] = set()
        self._unsaved: list[tuple[int, Row]] = []
        self._done = self._compared = 0
        self._firsts: dict[int, Game] = {}  # by identity
        self._known = _Known(self._edition, self._referee)

    def build(self, plies: int, state: EngineState, executor: Any) -> None:
        with self._referee.dependencies.playing():
            self._open()
            self._list_positions(plies)
        self._done = len(self._saved & self._lines.keys())
        self._save()
        if self._edition.root.REPEATS:
            self._analyse_each(state, executor)
        else:
            self._solve_edge(plies, state, executor)
            with deep_recursion(2 * MAX_PLY):
                for identity, game in self._missing():
                    self._back_up(identity, game, 0)
        self._save()

    def _open(self) -> None:
        """Makes the file, or reads all of it before anything is written."""
        store, edition, root = self._store, self._edition, self._edition.root
        behaviour, sketch = rules.behaviour(root), sketches.sketch(root)
        if not store.exists():
            name, parameters = type(root).__name__, sketches.parameters(root)
            known = {"game": name, "parameters": parameters, "rules": behaviour, "sketch": sketch}
            store.create(known | {"fingerprint": fingerprint(root).to_json()})
        store.check()
        self._reader.require_same_rules(root)
        about, keys = store.about(), {}
        if about["rules"] != behaviour or not has_parameters(root, about):
            raise changed_rules(store, root)
        for number, row, game in edition.rows():
            if (children := edition.children(row, game)) is None:
                raise changed_rules(store, root)
            for name, after in children.items():
                values, plies = row.moves[name]
                self._known.learn(self._known.name(after), Outcome(values, max(plies - 1, 0)))
            self._saved.add(identity := edition.identity(game))
            keys[key_of(identity)] = number
        if keys != store.keys() or about.get("sketch") != sketch:
            store.replace_derived(keys, sketch)
        self._reader.keep(edition)

    def _list_positions(self, plies: int) -> None:
        identity, lines = self._edition.identity, self._lines
        lines[identity(self._edition.root)] = ()
        level: list[Line] = [()]
        for _ in range(plies):
            parents, level = level, []
            for line in parents:
                game = self._game(line)
                for name, after in sorted(self._children(game).items()):
                    if (found := identity(after)) not in lines:
                        lines[found] = (*line, name)
                        level.append(lines[found])

    def _children(self, game: Game) -> dict[Any, Game]:
        moves = rules.legal(game, self._referee)
        children = {name: self._referee.child(game, move) for name, move in moves.items()}
        for child in children.values():
            if len(self._firsts) < MOST_FIRSTS and self._compared < MOST_COMPARED:
                self._compare(child)
        return children

    def _compare(self, game: Game) -> None:
        """Equal sets are one position, so the rules must not go by their order."""
        own = (one for name in self._edition.changing for one in _sets_in(game, name))
        if not any(len(one) > 1 for one in own):
            return
        first = self._firsts.setdefault(self._edition.identity(game), game)
        if first is game or exactly(first) == exactly(game):
            return
        self._compared += 1
        if not all(play_alike(first, game, rules.TRIAL_PLIES, seed) for seed in range(LINES)):
            raise GameError(
                "the rules tell apart positions whose attributes are equal, which a book cannot; "
                "if they go by the order of a set, put sorted() round it"
            )

    def _game(self, line: Line) -> Game:
        game = rules.follow(self._edition.root, line)
        assert game is not None
        return game

    def _missing(self, plies: int | None = None) -> Iterator[tuple[int, Game]]:
        for identity, line in self._lines.items():
            if identity not in self._saved and plies in (None, len(line)):
                yield identity, self._game(line)

    def _record(self, identity: int, moves: dict[Any, Outcome]) -> None:
        self._saved.add(identity)
        self._unsaved.append((key_of(identity), Row(self._lines[identity], moves)))
        if len(self._unsaved) >= ROWS_TO_A_SAVE:
            self._save()

    def _save(self) -> None:
        if self._unsaved:
            self._store.add(self._unsaved)
            self._done += len(self._unsaved)
            self._unsaved = []
        if self._progress:
            self._progress(self._done, len(self._lines))

    def _solve_edge(self, plies: int, state: EngineState, executor: Any) -> None:
        """Solves what lies one move past the edge, so that each move there has its score."""
        known, spec = self._known, self._edition.spec
        asked: dict[Hashable, None] = {}
        answered: deque[_Name] = deque()
        waiting: deque[tuple[int, dict[Any, _Name]]] = deque()

        def record_finished() -> None:
            while waiting and all(name in known for name in waiting[0][1].values()):
                identity, names = waiting.popleft()
                self._record(identity, {m: known[name].earlier(spec) for m, name in names.items()})

        def questions() -> Iterator[Game]:
            for identity, game in self._missing(plies):
                children = self._children(game)
                names = {move: known.name(after) for move, after in children.items()}
                waiting.append((identity, names))
                for move, name in names.items():
                    if name not in known and name[0] not in asked:
                        asked[name[0]] = None
                        answered.append(name)
                        yield children[move]
                record_finished()

        with contextlib.closing(run_chunks(state, _solve, questions(), executor)) as chunks:
            for _, answers in chunks:
                for outcome in answers:
                    known.learn(name := answered.popleft(), outcome)
                    del asked[name[0]]
                record_finished()
                self._save()

    def _back_up(self, identity: int, game: Game, depth: int) -> Outcome:
        """Records a position within the edge. A child may stand at any ply up to the next."""
        if depth > MAX_PLY:
            raise contract.too_deep(game, True)
        moves = {}
        for move, after in self._children(game).items():
            if (name := self._known.name(after)) not in self._known:
                below = self._back_up(self._edition.identity(after), after, depth + 1)
                self._known.learn(name, below)
            moves[move] = self._known[name].earlier(self._edition.spec)
        if identity not in self._saved and identity in self._lines:
            self._record(identity, moves)
        return outcomes.best(game, moves.values()) if moves else outcomes.final(game)

    def _analyse_each(self, state: EngineState, executor: Any) -> None:
        """A move that leads back to its position draws, so a child's result cannot be backed up."""
        games = (game for _, game in self._missing())
        with contextlib.closing(run_chunks(state, _analyse, games, executor)) as chunks:
            for chunk, answers in chunks:
                for game, moves in zip(chunk, answers, strict=True):
                    self._record(self._edition.identity(game), moves)
                self._save()


def _sets_in(game: Game, name: str) -> list[Collection[Any]]:
    return [one for one in collections_in(own_value(game, name), game) if not isinstance(one, dict)]


_Name = tuple[Hashable, int, int]  # a key, the player to move, and what that player has banked


class _Known:
    """Outcomes so far. Positions with the same `table_key` share one."""

    def __init__(self, edition: Edition, referee: Referee) -> None:
        self._edition, self._referee, spec = edition, referee, edition.spec
        self._keyed = "table_key" in spec.hooks and not spec.is_maxn
        self._banked = "banked_value" in spec.hooks
        if self._banked and spec.is_timed:  # a shifted value may prefer another distance
            self._keyed = False
        self._outcomes: dict[Hashable, Outcome] = {}

    def name(self, game: Game) -> _Name:
        if not self._keyed or game.is_over():
            name = self._edition.identity(game), 0, 0
            if game.is_over():
                self._outcomes[name[0]] = Outcome(self._referee.values(game), 0)
            return name
        hooked: Any = game
        banked = contract.whole(hooked.banked_value(), "banked_value()") if self._banked else 0
        return ("key", freeze(contract.key(game))), contract.turn(game), banked

    def learn(self, name: _Name, outcome: Outcome) -> None:
        key, player, banked = name
        if isinstance(key, tuple):
            outcome = Outcome((outcome.values[player] - banked,), outcome.plies)
        self._outcomes[key] = outcome

    def __contains__(self, name: _Name) -> bool:
        return name[0] in self._outcomes

    def __getitem__(self, name: _Name) -> Outcome:
        key, player, banked = name
        outcome = self._outcomes[key]
        if not isinstance(key, tuple):
            return outcome
        values = contract.opposed_values(self._edition.root, player, outcome.values[0] + banked)
        return Outcome(values, outcome.plies)


def _solve(state: EngineState, games: list[Game]) -> list[Outcome]:
    if games and not spec_of(games[0]).is_duel:
        return [_ask(state, game, outcomes.solved) for game in games]
    found = []
    for game, result in zip(games, solve_group(state, games, False), strict=True):
        if not result.exact or result.score.value is None:
            raise _stopped()
        if type(result.score.value) is not int:
            raise GameError("a book holds results that are ints, and value() may give floats")
        found.append(outcomes.opposed(game, result.score.value, result.score.plies or 0))
    return found


def _analyse(state: EngineState, games: list[Game]) -> list[dict[Any, Outcome]]:
    def every_move(call: Call) -> dict[Any, Outcome]:
        moves = enumerate(call.moves)
        return {rules.plain(move): outcomes.solved(call, place) for place, move in moves}

    return [_ask(state, game, every_move) for game in games]


def _ask(state: EngineState, game: Game, question: Callable[[Call], Any]) -> Any:
    try:
        return state.ask(game, legal_moves(game), question, Goal.SOLVE, proving=True)
    except LimitReached:
        raise _stopped() from None


def _stopped() -> OutplayError:
    return OutplayError("the engine was stopped; build again to resume")
