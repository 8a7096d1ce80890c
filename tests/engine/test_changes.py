"""An answer is for the game as it was at the call, whatever has been changed in place."""

import pickle
import types
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import outplay
from docs.examples.newcomer_games import Nim
from outplay import Book, Engine, GameError, OutplayError

pytestmark = pytest.mark.filterwarnings("ignore::outplay.SlowGameWarning")

TABLES = {"bonus": [[0, 0, 0]]}
OPTIONS = types.SimpleNamespace(sign=1)


def bonus(move):
    return TABLES["bonus"][0][move]


class Picks(outplay.Game):
    """Each player in turn takes a weight, twice. The heaviest is best."""

    QUICKEST_WIN = False
    extra = [0, 0, 0]

    def __init__(self, weights=(1, 5, 2)):
        self.ply, self.lead, self.weights = 0, 0, list(weights)

    def turn(self):
        return self.ply % 2

    def moves(self):
        return range(3 if self.ply < 3 else 0)

    def perform(self, move):
        gain = self.weights[move] + self.extra[move] + bonus(move)
        self.lead += -gain if self.ply % 2 else gain
        self.ply += 1

    def value(self):
        return self.lead * OPTIONS.sign, -self.lead * OPTIONS.sign


CHANGES = {
    "a nested global": lambda patch: patch.setitem(TABLES, "bonus", [[9, 0, 0]]),
    "a class attribute": lambda patch: patch.setattr(Picks, "extra", [9, 0, 0]),
    "a setting": lambda patch: patch.setattr(OPTIONS, "sign", -1),
    "a helper": lambda patch: patch.setitem(globals(), "bonus", lambda move: 9 * (move == 0)),
    "a helper's code": lambda patch: patch.setattr(bonus, "__code__", (lambda m: -9 * m).__code__),
    "a method": lambda patch: patch.setattr(Picks, "value", lambda g: (-g.lead, g.lead)),
}


def results_of_every_kind(game, compiled, folder):
    engine = Engine(table_mb=1, compiled=compiled)
    book = Book(folder / "book").build(game, plies=0, engine=engine)
    with ThreadPoolExecutor(1) as pool:
        found = engine.solve_many([game], executor=pool)
    found += [engine.solve(game), engine.search(game, depth=3), *engine.solve_many([game, game])]
    found += [Engine(table_mb=1, compiled=compiled, book=book).solve(game)]
    return [*found, pickle.loads(pickle.dumps(engine.solve(game)))]


@pytest.mark.parametrize("compiled", [True, False])
def test_a_line_is_safe_from_changes_to_the_object(compiled, tmp_path):
    results = results_of_every_kind(game := Picks(), compiled, tmp_path)
    game.weights[0] = 9
    game.perform(2)
    assert [(result.pv, result.values) for result in results] == [([1, 1, 1], (5, -5))] * 7


def test_a_line_is_safe_once_constants_have_become_parameters():
    engine, games = Engine(compiled=True), [Picks((1, 5 + more, 2)) for more in range(5)]
    results = [engine.solve(game) for game in games]
    for game in games:
        game.weights[0] = 99
    assert [result.pv for result in results] == [[1, 1, 1]] * 5


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize("change", CHANGES)
def test_a_line_is_refused_while_the_rules_differ(change, compiled, tmp_path):
    results = results_of_every_kind(Picks(), compiled, tmp_path)
    with pytest.MonkeyPatch.context() as patch:
        CHANGES[change](patch)
        for result in (*results, pickle.loads(pickle.dumps(results[1]))):
            with pytest.raises(GameError, match="changed since the search"):
                _ = result.pv
    assert [result.pv for result in results] == [[1, 1, 1]] * 7


STATS = {"calls": 0, "most": 3}


class Counted(Nim):
    made, cache = [], {}

    def __init__(self, stones):
        super().__init__(stones)
        self.made.append(stones)

    def moves(self):
        STATS["calls"] += 1
        return range(1, 1 + self.cache.setdefault(self.stones, min(self.stones, 3)))[
            : STATS["most"]
        ]


@pytest.mark.thorough
def test_logs_and_caches_are_no_change_and_hide_none(monkeypatch):
    results = [outplay.solve(Counted(stones)) for stones in (5, 9, 14, 18)]
    assert [sum(result.pv) for result in results[:3]] == [5, 9, 14]
    monkeypatch.setitem(STATS, "most", 2)
    with pytest.raises(GameError, match="changed since"):
        _ = results[3].pv


def test_a_result_pickled_without_its_rules_still_has_its_line():
    result = outplay.solve(Picks())
    rebuild, (version, fields) = result._line.__reduce__()
    del fields["rules"], fields["past"]
    assert rebuild(version, fields)(True) == ([1, 1, 1], (5, -5))


@pytest.mark.parametrize("change", CHANGES)
def test_a_book_is_matched_again(change, tmp_path):
    book = Book(tmp_path / "book").build(Picks(), plies=1, engine=Engine(compiled=False))
    engine = Engine(compiled=False, book=book)
    assert engine.solve(Picks()).nodes == 0
    with pytest.MonkeyPatch.context() as patch:
        CHANGES[change](patch)
        with pytest.raises(OutplayError, match="changed rules"):
            engine.solve(Picks())
    assert engine.solve(Picks()).nodes == 0


def test_a_worker_that_has_the_old_rules_does_not_answer(monkeypatch):
    engine = Engine(table_mb=1, compiled=False)
    with ProcessPoolExecutor(1) as pool:
        assert engine.solve_many([Picks()], executor=pool)[0].move == 1
        CHANGES["a nested global"](monkeypatch)
        with pytest.raises(GameError, match="plays differently on a worker"):
            engine.solve_many([Picks()], executor=pool)


LIMITS = [0]


class EndsAtALimit(Nim):
    def __init__(self, limit=0):
        super().__init__()
        self.limit = limit

    def is_over(self):
        return self.stones <= self.limit + LIMITS[0]


@pytest.mark.parametrize("compiled", [True, False])
def test_a_class_is_tried_again_with_other_rules_or_parameters(compiled, monkeypatch):
    engine = Engine(table_mb=1, compiled=compiled)
    engine.solve(EndsAtALimit())
    with pytest.raises(GameError, match="is_over"):
        engine.solve(EndsAtALimit(4))
    monkeypatch.setitem(globals(), "LIMITS", [4])
    with pytest.raises(GameError, match="is_over"):
        engine.solve(EndsAtALimit())
