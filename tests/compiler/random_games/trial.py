"""The verdict on one class.

The module defines `Random`, and may define `SETTINGS`, each of which `change(game, setting)` puts
in force. The oracle has a module of its own, which nothing that outplay does can disturb.
"""

import enum
import traceback
import warnings
from typing import NamedTuple

import outplay
from outplay.errors import IntegerOverflowError
from tests.compiler.probes import loaded
from tests.compiler.random_games import oracle


class Verdict(enum.StrEnum):
    AGREED = "agreed"
    RAISED = "raised as Python does"
    REFUSED = "agreed uncompiled"
    OVERFLOWED = "overflowed"
    MISMATCH = "mismatch"
    CRASH = "crash"


class Outcome(NamedTuple):
    verdict: Verdict
    detail: str = ""


class Mismatch(Exception):
    pass


class RaisedAlike(Exception):
    pass


def judge(source):
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("ignore")  # NumPy's overflows, and `~` of a bool
        warnings.simplefilter("always", outplay.SlowGameWarning)
        try:
            _try_every_setting(loaded(source), loaded(source))
            outcome = Outcome(Verdict.AGREED)
        except RaisedAlike as error:
            outcome = Outcome(Verdict.RAISED, str(error))
        except Mismatch as error:
            return Outcome(Verdict.MISMATCH, str(error))
        except IntegerOverflowError:
            return Outcome(Verdict.OVERFLOWED, "an integer grew past 256 bits")
        except Exception:
            return Outcome(Verdict.CRASH, traceback.format_exc(limit=-4))
    if not warned:
        return outcome
    message = str(warned[0].message)
    if "cannot follow this line" in message:  # it raised where Python does not
        return Outcome(Verdict.MISMATCH, message)
    return Outcome(Verdict.REFUSED, message.splitlines()[0].split(": ", 2)[-1])


def _set(module, game, setting):
    if setting is not None:
        module["change"](game, setting)
    return game


def _maker(module, setting):
    return lambda: _set(module, module["Random"](), setting)


def _try_every_setting(module, oracles):
    """One game and one engine last through all the settings, beside new ones."""
    game, engine = module["Random"](), outplay.Engine(table_mb=1)
    plain = outplay.Engine(table_mb=1, compiled=False)
    for setting in module.get("SETTINGS", [None]):
        make, truth = _maker(module, setting), _maker(oracles, setting)
        expected, when = oracle.answers(truth), "" if setting is None else f" at setting {setting}"
        _set(module, game, setting)
        _search(f"the same engine{when}", engine, game, expected)
        _search(f"a new engine{when}", outplay.Engine(table_mb=1), make(), expected)
        _search(f"as Python{when}", plain, game, expected)
    for first in list(expected)[::5]:
        if later := oracle.answers(truth, [first]):
            _search(f"after perform({first})", engine, oracle.played(make, [first]), later)
            _search(f"after('{first}')", engine, game.after(str(first)), later)
        _play_on("copies", game, first, truth, outplay.Game.copy)
    if game.PLAYERS == 1:
        _tabulate(game, expected)
    _play_on("the caller's game", game, first, truth, lambda same: same)


def _require(what, found, expected):
    if found != expected:
        raise Mismatch(f"{what}: {found}, and by the rules {expected}")


def _search(what, engine, game, expected):
    errors = tuple(answer for answer in expected.values() if isinstance(answer, type))
    try:
        scores = engine.analyse(game)
    except errors as error:
        if any(frame.name == "perform" for frame in traceback.extract_tb(error.__traceback__)):
            raise RaisedAlike(repr(error)) from error
        raise
    _require(f"{what}, the moves", sorted(scores), sorted(expected))
    for move, score in scores.items():
        _require(f"{what}, move {move}", _answer(score), expected[move])
    result, best = engine.solve(game), max(expected.values(), key=oracle.rank)
    _require(f"{what}, solved", _answer(result.score), best)
    _require(f"{what}, the worth of the move chosen", expected[result.move], best)


def _answer(score):
    return score.value, score.plies if score.value else None


def _play_on(what, game, first, truth, each_time):
    """Plays to the end, on what `each_time` makes of the game before every move."""
    line, moves = [], [first]
    while moves:
        game = each_time(game)
        game.perform(moves[0])
        line.append(moves[0])
        moves = list(game.moves())
    _require(f"{what}, after {line}", game.value(), oracle.played(truth, line).value())


def _tabulate(game, expected):
    """A tablebase is labelled by compiled code, and each look in it by Python."""
    try:
        with warnings.catch_warnings():
            if hasattr(game, "told_apart"):  # the "shared" family's, which is tabulated as Python
                warnings.filterwarnings("ignore", ".*only Python can tell apart")
            table = outplay.tabulate(game)
    except outplay.GameError as error:
        if "cannot see the variables" in str(error):  # of a closure that the rules change
            return
        raise
    for move, (value, _) in expected.items():
        _require(f"tabulated, move {move}", table.score(game.after(str(move))).value, value)
