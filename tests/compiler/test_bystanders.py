"""What has no bearing on a game does not stop it compiling. What has, is never left out."""

import copy
import logging
import threading
import warnings

import pytest

import outplay
from docs.examples.newcomer_games import Nim
from tests.compiler.probes import loaded
from tests.oracle import assert_agrees

LOG = logging.getLogger("chatty")


class Chatty(Nim):
    def moves(self):
        print("listing the moves of", self.stones)
        return super().moves()

    def perform(self, take):
        LOG.warning("taking %d", take)
        super().perform(take)


@pytest.mark.parametrize(
    "call",
    [
        lambda game: outplay.Engine(compiled=True).solve(game).move,
        lambda game: outplay.Engine(compiled=True).search(game, depth=9).move,
        lambda game: max((scores := outplay.Engine(compiled=True).analyse(game)), key=scores.get),
        lambda game: outplay.Player(nodes=2000, method="mcts", seed=0).choose(game).move,
    ],
)
def test_a_search_is_silent_and_the_game_is_not(call, capsys, caplog):
    move = call(game := Chatty(6))
    assert move == outplay.solve(Nim(6)).move
    assert (capsys.readouterr().out, caplog.messages) == ("", [])
    game.play(move)
    assert "listing the moves of 6" in capsys.readouterr().out
    assert caplog.messages == [f"taking {move}"]


def test_rules_that_are_asked_to_run_as_python_are_heard(capsys):
    outplay.Engine(compiled=False).solve(Chatty(6))
    assert "listing the moves of 1" in capsys.readouterr().out


class Locked(Nim):
    def __init__(self, stones):
        super().__init__(stones)
        self.idle, self.held = threading.Lock(), threading.RLock()

    def perform(self, take):
        with self.held:
            super().perform(take)


@pytest.mark.parametrize("compiled", [True, False])
def test_a_lock_in_the_state(compiled):
    assert_agrees(outplay.Engine(compiled=compiled), Locked(9))
    outplay.check(Locked(9), games=2)


_TALLYING = """
import collections, logging, threading
import outplay

LOG, LOCK = logging.getLogger("tallying"), threading.Lock()
CALLS, TRAIL, COUNTS = 0, [], collections.Counter()
ALIAS, SETTINGS = TRAIL, {{"trail": TRAIL}}

def calls():
    return CALLS

def quotient():
    global CALLS
    try:
        CALLS = 6 // CALLS
    except ZeroDivisionError:
        return 9
    return 0

def is_free():
    try:
        LOCK.release()
    except RuntimeError:
        return 9
    return 0

class Tallying(outplay.Game):
    PLAYERS, made, seen = 1, 0, set()

    def __init__(self):
        self.ply, self.total, self.cells = 0, 0, [0]

    def add(self, number):
        self.cells[0] += number

    def __repr__(self):
        self.add(1)
        return ""

    def moves(self):
        return range(3 * (self.ply < 3))

    def perform(self, move):
        global CALLS
        {}
        self.ply, self.total = self.ply + 1, self.total * 3 + (move + self.ply) % 3 + ({})

    def value(self):
        return [self.total]
"""


@pytest.mark.parametrize(
    "write",
    [
        "CALLS += 1",
        "CALLS += 1; print(CALLS, f'{CALLS:>4}', end='')",
        "TRAIL.append((move, self.total))",
        "COUNTS[move] += 1",
        "COUNTS[move] = COUNTS.get(move, 0) + 1",
        "Tallying.made += 1",
        "type(self).made += 1",
        "Tallying.seen.add(self.total)",
        "TRAIL.append(self.cells); CALLS += 1",
        "with LOCK: CALLS += 1",
        "if LOG.isEnabledFor(10): LOG.debug('%s', len(self.cells)); print(f'{move}')",
    ],
)
def test_a_tally_that_no_rule_reads_is_left_out(write):
    game = loaded(_TALLYING.format(write, 0))["Tallying"]()
    assert outplay.Engine(compiled=True).solve(game).score.value == 26


@pytest.mark.parametrize(
    ("write", "read"),
    [
        ("CALLS = move", "CALLS"),
        ("CALLS = move", "calls()"),
        ("CALLS = move", "len(str(CALLS * 9))"),
        ("CALLS = move", "len(f'{CALLS * 9}')"),
        ("CALLS = move", "globals()['CALLS']"),
        ("TRAIL.append(move)", "TRAIL[-1]"),
        ("TRAIL.append(move)", "ALIAS[-1]"),
        ("TRAIL.append(move)", "SETTINGS['trail'][-1]"),
        ("TRAIL.clear(); TRAIL.extend([0] * move)", "len(TRAIL)"),
        ("COUNTS[0] = move", "COUNTS.get(0)"),
        ("COUNTS[0] = move", "COUNTS[0] > 1"),
        ("Tallying.made = move", "self.made"),
        ("CALLS = self.cells; CALLS.append(move)", "len(self.cells) * move"),
        ("CALLS = self.cells; CALLS += [move]", "self.cells[-1]"),
        ("Tallying.made = self.cells; Tallying.made[0] = move", "self.cells[0]"),
        ("COUNTS[0] = self.cells; COUNTS[0][0] += move", "self.cells[0]"),
        ("TRAIL.append(self.cells); TRAIL[-1].append(move)", "self.cells[-1]"),
        ("CALLS = self; CALLS.add(move)", "self.cells[0]"),
        ("CALLS = self.add; CALLS(move)", "self.cells[0]"),
        ("COUNTS[0] = self.add; COUNTS[0](move)", "self.cells[0]"),
        ("CALLS = self; print(CALLS, end='')", "self.cells[0] * move"),
        ("CALLS = move", "quotient()"),
        ("print(self, end='')", "self.cells[0] * move"),
        ("print([{1: self}], end='')", "self.cells[0] * move"),
        ("if LOG.isEnabledFor(50): self.add(move)", "self.cells[0]"),
        ("if LOG.isEnabledFor(50): self.cells[0] = move; LOG.debug('')", "self.cells[0]"),
        ("LOCK.acquire() if move else 0", "is_free()"),
        ("type(self).made = move", "Tallying.made"),
        ("Tallying.seen.clear(); Tallying.seen.add(move)", "2 in self.seen"),
    ],
)
def test_one_that_a_rule_reads_is_not(write, read):
    game = loaded(_TALLYING.format(write, read))["Tallying"]()
    with warnings.catch_warnings(action="ignore", category=outplay.SlowGameWarning):
        assert_agrees(outplay.Engine(table_mb=1), game)


class Remembering(Nim):
    def __init__(self, stones):
        super().__init__(stones)
        self.listed, self.asked = None, 0

    def moves(self):
        self.asked += 1
        if self.listed is None:
            self.listed = list(super().moves())
        return self.listed

    def perform(self, take):
        self.listed = None
        super().perform(take)


def test_a_cache_that_moves_fills_passes_the_check():
    outplay.check(Remembering(9), games=3)
    assert_agrees(outplay.Engine(compiled=True), Remembering(9))


def test_a_cache_that_goes_stale_does_not():
    class Stale(Remembering):
        perform = Nim.perform

    with pytest.raises(outplay.GameError, match=r"moves\(\) changes self\.(listed|asked)"):
        outplay.check(Stale(9))


class Debugged(Nim):
    DEBUG = False

    def perform(self, take, verbose=False):
        if verbose or self.DEBUG:
            input(take.to_bytes(1, "big"))
        super().perform(take)

    def value(self):
        return super().value() if self.stones else (lambda: 1j).__code__.co_consts


def test_a_refusal_leaves_out_a_branch_that_is_never_taken():
    with pytest.raises(outplay.CompileError, match="co_consts") as caught:
        outplay.Engine(compiled=True).solve(Debugged(5))
    assert "input" not in str(caught.value)


@pytest.mark.filterwarnings("ignore::outplay.SlowGameWarning")
@pytest.mark.parametrize("part", [lambda game: game, lambda game: game.pile])
def test_a_lock_that_deepcopy_fails_on_is_not_passed_over(part):
    class Pile:
        def __init__(self):
            self.size, self.lock = 3, threading.Lock()

    class Copying(outplay.Game):
        PLAYERS = 1

        def __init__(self):
            self.pile = Pile()

        def moves(self):
            return range(self.pile.size)

        def perform(self, move):
            self.pile.size = move + (copy.deepcopy(part(self)) is None)

        def value(self):
            return [0]

    with pytest.raises(TypeError, match="lock"):
        outplay.Engine(1).solve(Copying())
