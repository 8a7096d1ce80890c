"""The verdict on one class."""

import enum
import traceback
import warnings
from typing import NamedTuple

import outplay
from outplay.errors import IntegerOverflowError
from tests.compiler.probes import loaded


class Verdict(enum.StrEnum):
    AGREED = "agreed"
    RAISED = "raised as Python does"
    REFUSED = "refused"
    MISMATCH = "mismatch"
    CRASH = "crash"


class Outcome(NamedTuple):
    verdict: Verdict
    detail: str = ""


def _played_out(kind):
    """Each first move's value, or the type of its exception. No code of outplay's takes part."""
    values = {}
    for first in kind().moves():
        game, moves = kind(), [first]
        try:
            while moves:
                game.perform(moves[0])
                moves = game.moves()
            values[first] = game.value()[0]
        except Exception as error:
            values[first] = type(error)
    return values


def judge(source):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # NumPy's overflows, and `~` of a bool
        kind = loaded(source)["Random"]
        expected = _played_out(kind)
        errors = tuple(value for value in expected.values() if isinstance(value, type))
        try:
            scores = outplay.Engine(table_mb=1, compiled=True).analyse(kind())
        except outplay.CompileError as error:
            return _given_up(str(error))
        except IntegerOverflowError:
            return Outcome(Verdict.REFUSED, "an integer grew past 256 bits")
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            if isinstance(error, errors) and any(frame.name == "perform" for frame in frames):
                return Outcome(Verdict.RAISED, repr(error))
            return Outcome(Verdict.CRASH, traceback.format_exc())
    found = {move: score.value for move, score in scores.items()}
    if found != expected:
        wrong = {m: (found.get(m), value) for m, value in expected.items() if found.get(m) != value}
        return Outcome(Verdict.MISMATCH, f"compiled and in Python: {wrong}")
    return _tabulated(kind, expected)


def _tabulated(kind, expected):
    """A tablebase is labelled by compiled code, and each look in it by Python."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        warnings.simplefilter("error", outplay.SlowGameWarning)
        try:
            table = outplay.tabulate(kind())
            found = {move: table.score(kind().after(str(move))).value for move in expected}
        except outplay.SlowGameWarning:
            return Outcome(Verdict.REFUSED, "it has no compiled label")
        except Exception:
            return Outcome(Verdict.CRASH, traceback.format_exc())
    if found != expected:
        return Outcome(Verdict.MISMATCH, f"tabulated {found}, and in Python {expected}")
    return Outcome(Verdict.AGREED)


def _given_up(message):
    if "cannot follow this line" in message:  # it raised where Python does not
        return Outcome(Verdict.MISMATCH, message)
    return Outcome(Verdict.REFUSED, message.splitlines()[0].split(": ", 2)[-1])
