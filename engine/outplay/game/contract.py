"""Each call that a search makes to the rules, with the checks on its answer.

These functions are compiled together with the game. When one fails there, it is run again as
Python on the same position, which raises the real exception with a real traceback.
"""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Callable, Container, Iterator
from contextvars import ContextVar
from enum import Enum
from itertools import islice
from operator import index
from typing import Any

from outplay.errors import GameError
from outplay.game import members
from outplay.game.chance import CHANCE
from outplay.game.claims import TO_DRAW, is_disowned
from outplay.game.dependencies import dependencies
from outplay.game.details import details_of, told_apart
from outplay.game.scores import (
    COARSER,
    MAX_MOVES,
    MAX_PLY,
    MAX_VALUE,
    MAX_WHOLE,
    bits_of,
    code_of,
    finished,
    threshold_for,
)
from outplay.game.states import attributes, clone, is_immutable, is_numpy_scalar, position

DEEPEST_MOVE = 3  # of the tuples and objects inside a move that its code covers
HISTORY_BITS = 12
PRIORITY_LIMIT, PROMISE_LIMIT = 1 << 30, 1 << 24

SETTINGS = members.SETTINGS
_CHANCE = int(CHANCE)

NO_WEIGHT = "weight() gave 0 for all of chance's outcomes, or more in all than a float can hold"
PASSED = "moves() changes whose turn it is; make the pass a move of its own"
UNDEFINED = "chance can lead to values of both inf and -inf, which have no mean; use finite ones"

_takes_floats = ContextVar("takes_floats", default=True)


class FloatMet(Exception):
    """A search that scores ints as they are has met a float, and must start again."""


class TooLarge(GameError):
    """An int is past the limit for a game of ints."""


class TooDeep(GameError):
    """A line of play is past the limit."""


class ChanceMet(GameError):
    """A player was wanted, and chance is to move. A search then starts again, and allows for it."""


@contextlib.contextmanager
def scoring(floats: bool) -> Iterator[None]:
    """Says how values are scored in the block. Outside any, each is given a float's code."""
    token = _takes_floats.set(floats)
    try:
        yield
    finally:
        _takes_floats.reset(token)


def has_hook(game: Any, name: str | None) -> bool:
    if not callable(getattr(type(game), name or "", None)):
        return False
    return name == TO_DRAW or not is_disowned(game, name or "")


def best_result(game: Any) -> Any:
    if game.BEST_RESULT is None or not is_claimed(game, "BEST_RESULT"):
        return None
    return game.BEST_RESULT


def value_bounds(game: Any) -> Any:
    if game.VALUE_BOUNDS is None or not is_claimed(game, "VALUE_BOUNDS"):
        return None
    return game.VALUE_BOUNDS


def is_claimed(game: Any, name: str) -> bool:
    """The compiler has its own version of this."""
    return not is_disowned(game, name)


def has_clocks(game: Any) -> bool:
    return bool(game.REPEATS) and has_hook(game, "outplay_reset_clocks")


def rewound(game: Any) -> Any:
    """A copy with its clocks reset, or the game itself if it has none."""
    if has_clocks(game):
        reset(game := clone(game), None)
    return game


def identity(game: Any) -> object:
    """The same for positions that count as a repetition."""
    return identifier(game)(rewound(game))


def identifier(game: Any) -> Callable[[Any], object]:
    """The same, for the positions of this game once their clocks are reset."""
    logs, around = logs_of(game), dependencies(game)
    if "told apart" not in around.notes:
        around.notes["told apart"] = told_apart(around)
    if (told := around.notes["told apart"]) is None:
        return functools.partial(position, but=logs)

    def in_detail(game: Any) -> object:
        found, own = position(game, logs), attributes(game)
        changing = (n for n, _ in found if n in around.assigned or not is_immutable(own[n]))
        return found, *details_of(game, changing, told).values()

    return in_detail


def logs_of(game: Any) -> Container[str]:
    """The attributes that the rules write and never read. They are no part of a repetition."""
    return dependencies(game, (*members.RULES, "is_over")).logs if game.REPEATS else ()


def whole(number: Any, source: str) -> int:
    """The number as a Python int. The compiler has its own version of this."""
    try:
        return index(number)
    except TypeError:
        if type(number).__name__ == "bool":  # NumPy's
            return int(number)
        raise GameError(f"{source} must give numbers, not {number!r}") from None


def is_sequence(value: object) -> bool:
    """The compiler has its own version of this."""
    return hasattr(value, "__len__") and hasattr(value, "__getitem__")


def is_float(number: object) -> bool:
    """The compiler has its own version of this, and of the next three."""
    return isinstance(number, float) or type(number).__name__ == "float32"


def takes_floats() -> bool:
    return _takes_floats.get()


def float_met() -> None:
    raise FloatMet


def as_code(part: Any) -> int:
    """A number for a part of a move."""
    if type(part) is str:
        return int.from_bytes(part.encode(errors="replace")[:16], "little") % 65521
    return index(part) if isinstance(part, int) or is_numpy_scalar(part) else 0


def fields_of(part: Any) -> tuple[Any, ...]:
    """Those of a move that is an object. The compiler has its own version of this."""
    if type(part).__module__ == "builtins" or isinstance(part, Enum | int):
        return ()
    return (*(value for _, value in sorted(attributes(part).items())),)


def mover(game: Any) -> int:
    """The player to move, or CHANCE, which is negative."""
    player = whole(game.turn(), "turn()")
    if not (0 <= player < game.PLAYERS or player == _CHANCE):
        raise _no_player(game, player)
    return player


def turn(game: Any) -> int:
    player = whole(game.turn(), "turn()")
    if not 0 <= player < game.PLAYERS:
        raise _no_player(game, player)
    return player


def side(game: Any) -> int:
    """The player whom a position's score is for. Where chance is to move, that is the first."""
    return max(mover(game), 0)


def _no_player(game: Any, player: int) -> GameError:
    if player == _CHANCE:
        return ChanceMet(
            "chance is to move here, so there is no move to choose; "
            "play an outcome first, or call roll() for a random one"
        )
    return GameError(
        f"turn() returned {player}, but the players are numbered 0 to {game.PLAYERS - 1}"
    )


def _given(found: Any) -> Any:
    if found is None:
        raise GameError("moves() returned None; yield the moves, or return a list of them")
    return found


def _collect(found: Any, out: list[Any]) -> int:
    for move in _given(found):
        if len(out) == MAX_MOVES:
            raise GameError(f"a position has more than {MAX_MOVES} moves, which is the limit")
        out.append(move)
    return len(out)


def moves(game: Any, out: list[Any]) -> int:
    return _collect(game.moves(), out)


def candidates(game: Any, out: list[Any]) -> int:
    return _collect(game.candidate_moves(), out)


def noisy(game: Any, out: list[Any]) -> int:
    return _collect(game.outplay_noisy_moves(), out)


def null(game: Any, move: Any) -> None:
    game.outplay_null_move()


def promise(game: Any, move: Any) -> float:
    rank = whole(game.outplay_move_promise(move), "outplay_move_promise()")
    return float(max(-PROMISE_LIMIT, min(rank, PROMISE_LIMIT)))


def possible(game: Any, out: list[Any]) -> int:
    return _collect(game.outplay_possible_moves(), out)


def reset(game: Any, move: Any) -> None:
    game.outplay_reset_clocks()


def to_draw(game: Any) -> int:
    if not is_claimed(game, "outplay_plies_to_draw"):
        return 0
    return max(0, min(whole(game.outplay_plies_to_draw(), "outplay_plies_to_draw()"), MAX_VALUE))


def stay_legal(game: Any) -> int:
    return 1 if game.outplay_moves_stay_legal() else 0


def features(game: Any, out: list[int]) -> None:
    game.outplay_inputs(out)


def perform(game: Any, move: Any) -> None:
    game.perform(move)


def over(game: Any) -> int:
    found, is_over = _given(game.moves()), 1
    if not must_drain(found):
        for _ in found:
            return 0
        return 1
    for _ in islice(found, MAX_MOVES + 1):
        is_over = 0
    return is_over


def may_pass(game: Any) -> bool:
    """Whether `moves()` may write what `turn()` reads."""
    if (found := (notes := dependencies(game).notes).get("may pass")) is None:
        written = dependencies(game, ("moves",)).writes.names
        found = notes["may pass"] = not written.isdisjoint(dependencies(game, ("turn",)).names)
    return found


def require_same_turn(before: int, after: int) -> None:
    """A search may ask for the turn before the moves or after them, so that must not matter. The
    compiler has its own version of this."""
    if before != after:
        raise GameError(PASSED)


def _moves_in_turn(game: Any, out: list[Any]) -> int:
    player = whole(game.turn(), "turn()")
    if count := moves(game, out):
        require_same_turn(player, mover(game))
    return count


def _over_in_turn(game: Any) -> int:
    player = whole(game.turn(), "turn()")
    if not (is_over := over(game)):
        require_same_turn(player, mover(game))
    return is_over


IN_TURN: dict[Any, Any] = {moves: _moves_in_turn, over: _over_in_turn}  # for rules that `may_pass`


def must_drain(found: Any) -> bool:
    """A generator may yield between making a trial move and taking it back, and so must be run to
    its end. The compiler has its own version of this, which knows whether it writes."""
    return type(found) not in (list, tuple, range)


def quiet(game: Any) -> int:
    return 1 if game.quiet() else 0


def judged(game: Any) -> Any:
    """The compiler has its own version of this, for which the search has just called back."""
    return game.evaluation(game.game)


def _values(game: Any) -> Any:
    values = game.value()
    if not is_sequence(values) or len(values) != game.PLAYERS:
        raise GameError(
            f"value() must return one number for each of the {game.PLAYERS} players, not {values!r}"
        )
    return values


def _checked(number: Any, source: str) -> Any:
    """The number as a Python int or float."""
    if is_float(number):
        if number != number:
            raise GameError(f"{source} gave NaN, which is neither better nor worse than any value")
        return float(number)
    return whole(number, source)


def scored(number: Any, source: str) -> int:
    """A value as a search knows it."""
    value = _checked(number, source)
    if takes_floats():
        if not is_float(value) and abs(value) > MAX_WHOLE:
            return _huge_code(value, source)
        return code_of(bits_of(float(value)))
    if is_float(value):
        float_met()
    if not -MAX_VALUE <= value <= MAX_VALUE:
        raise TooLarge(f"{source} gave {value}, but values must lie within ±{MAX_VALUE:,}")
    return value  # type: ignore[no-any-return]


def _huge_code(value: int, source: str) -> int:
    """Such ints could tie. But those that stand for a win are round numbers, which do not, or are
    one less, like `sys.maxsize`, and then take the code below."""
    size = abs(value)
    is_less = size & 1
    digits = size + is_less
    if digits & digits - 1:
        while digits % 10 == 0:
            digits //= 10
        if digits >= 10**11:
            raise GameError(
                f"{source} gave {value}, but whole numbers are exact only within ±10**15; "
                "use smaller ones, or a float if twelve digits will do"
            )
    code = code_of(bits_of(float(size))) - is_less
    return code if value > 0 else -code


def ended(value: int, plies: int) -> int:
    """The score of a game that ends with a `scored` value after this many plies."""
    return finished(value, plies, threshold_for(takes_floats()))


def all_values(game: Any, out: list[int]) -> None:
    for value in _values(game):
        out.append(scored(value, "value()"))


def _require_opposed(values: Any) -> None:
    if _checked(values[0], "value()") != -_checked(values[1], "value()"):
        raise GameError(
            f"value() returned {values!r}, which does not sum to zero; return (x, -x), or set "
            "ZERO_SUM = False if the players are not opposed"
        )


def estimate(game: Any) -> int:
    """The value for the player to move, in a game of one player or of two opposed ones."""
    values = _values(game)
    first = scored(values[0], "value()")
    if game.PLAYERS == 1:
        return first
    _require_opposed(values)
    return -first if turn(game) else first


def result(game: Any) -> int:
    value = estimate(game)
    best = best_result(game)
    if best is not None and abs(value) > scored(best, "BEST_RESULT"):
        raise _past_best(game, game.value()[turn(game)])
    return value


def _past_best(game: Any, value: Any) -> GameError:
    return GameError(f"a finished game is worth {value}, but BEST_RESULT is {game.BEST_RESULT}")


def worth(game: Any) -> float:
    """The first player's value, in a game with chance of one player or of two opposed ones."""
    values = _values(game)
    if game.PLAYERS == 2:
        _require_opposed(values)
    value = float(_checked(values[0], "value()"))
    bounds, best = value_bounds(game), best_result(game)
    if bounds is not None and not bounds[0] <= value <= bounds[1]:
        raise GameError(f"value() gave {values[0]}, but VALUE_BOUNDS is {game.VALUE_BOUNDS}")
    if best is not None and abs(value) > best and over(game):
        raise _past_best(game, values[0])
    return value


def worths(game: Any, out: list[int]) -> None:
    for value in _values(game):
        out.append(bits_of(float(_checked(value, "value()"))))


def weight(game: Any, move: Any) -> float:
    given = game.weight(move)
    if given is None or isinstance(given, str) or not 0 <= given < math.inf:
        raise GameError(
            f"weight({move!r}) gave {given!r}; a weight must be a finite number, and not negative"
        )
    return float(given)


def weights(game: Any, outcomes: list[Any]) -> list[float]:
    """Those of all of chance's outcomes."""
    found = [weight(game, one) if has_hook(game, "weight") else 1.0 for one in outcomes]
    if not 0 < sum(found) < math.inf:
        raise GameError(NO_WEIGHT)
    return found


def _bound(game: Any, bound: Any, ply: int, side: int) -> int:
    """A bound as a solve's score; `side` is -1 for a lower bound and 1 for an upper one."""
    timed = isinstance(bound, tuple)
    value = scored(bound[0] if timed else bound, "score_bounds()")
    if not (game.QUICKEST_WIN or game.REPEATS):
        return value
    if timed:
        plies = whole(bound[1], "score_bounds()")
        if not 0 <= plies <= MAX_PLY:
            raise GameError(f"score_bounds() gave {plies} plies; the range is 0 to {MAX_PLY}")
        return ended(value, ply + plies)
    if value * side >= 0:
        return ended(value, ply)
    # This result may come at any distance, so only the next smaller one is ruled out.
    return ended(value + side, ply) if value + side else value


def bounds(game: Any, ply: int) -> tuple[int, int]:
    low, high = game.score_bounds()
    return _bound(game, low, ply, -1), _bound(game, high, ply, 1)


def priority(game: Any, move: Any) -> int:
    rank = _checked(game.move_priority(move), "move_priority()")
    if is_float(rank):
        return code_of(bits_of(rank)) >> COARSER
    return max(-PRIORITY_LIMIT, min(int(rank), PRIORITY_LIMIT))


def plies_left(game: Any) -> int:
    return max(0, min(whole(game.plies_left(), "plies_left()"), MAX_PLY))


def banked(game: Any) -> int:
    return scored(game.banked_value(), "banked_value()")


def key(game: Any) -> Any:
    return game.table_key()


def move_code(game: Any, move: Any) -> int:
    """A move's place in the history table."""
    code = _coded(0, move, DEEPEST_MOVE)
    return code >> (32 - HISTORY_BITS)


def _coded(code: int, part: Any, depth: int) -> int:
    if depth and isinstance(part, (tuple, list)):
        for inner in part:
            code = _coded(code, inner, depth - 1)
        return code
    if depth and (fields := fields_of(part)):
        return _coded(code, fields, depth)
    number = as_code(part)
    return (code + number + number.bit_length()) * 0x9E3779B1 & 0xFFFFFFFF


def listed(game: Any, question: Callable[[Any, list[Any]], int] = moves) -> list[Any]:
    """The legal moves, or those that a hook gives."""
    if question is not moves:
        question(game, found := list[Any]())
        return found
    found = [*islice(_given(game.moves()), MAX_MOVES + 1)]
    if len(found) > MAX_MOVES:
        _collect(found, [])  # raises
    return found


def possible_moves(game: Any) -> list[Any]:
    """The moves that a written game may go on with, even where this one is drawn."""
    return listed(game, possible if has_hook(game, "outplay_possible_moves") else moves)


def opposed_values(game: Any, player: int, value: Any) -> tuple[Any, ...]:
    """Everyone's value from one player's, in a game of one player or of two opposed ones."""
    return ((-value, value) if player else (value, -value))[: game.PLAYERS]


def checked_values(game: Any) -> tuple[Any, ...]:
    """Every player's value as the game gives it: an int or a float."""
    given = _values(game)
    values = tuple([_checked(value, "value()") for value in given])
    if game.PLAYERS == 2 and game.ZERO_SUM:
        _require_opposed(given)
    return values


def too_deep(game: Any, solving: bool, has_chance: bool = False) -> GameError:
    if members.is_hidden(game):
        advice = "an equilibrium needs a game that always ends, so use a Player"
    elif has_chance and solving:
        advice = (
            "if positions recur, or chance may go on for ever, outplay.tabulate(game) finds the "
            "expected values; otherwise search to a depth"
        )
    elif has_chance:
        advice = (
            "chance never ends, or quiet() never comes true; "
            "see that perform() hands the turn to a player, or if dice may follow dice without "
            "end, use a Player, which samples them"
        )
    elif not solving:
        advice = "quiet() must come true within that many"
    elif game.REPEATS:
        advice = "search to a depth or for a time instead"
    else:
        advice = (
            "if positions can recur, set REPEATS = True; otherwise see that perform() changes self "
            "and that moves() gives nothing at the end, or search to a depth"
        )
    return TooDeep(f"a line of play passed the limit of {MAX_PLY} plies; {advice}")
