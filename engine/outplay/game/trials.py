"""Brief trials of a class, for the mistakes that would otherwise give a wrong answer in silence."""

from __future__ import annotations

import contextlib
import copy
import itertools
import random
from collections import deque
from collections.abc import Callable, Iterator
from operator import is_
from time import perf_counter
from typing import Any

from outplay.errors import GameError
from outplay.game import contract
from outplay.game.base import Game
from outplay.game.constants import changed_by_play, constants_of, contents
from outplay.game.dependencies import Dependencies, Found, dependencies
from outplay.game.moves import in_order
from outplay.game.questions import ChangedByAsking, Questions
from outplay.game.referee import Referee
from outplay.game.states import (
    ATOMS,
    SHARED,
    attributes,
    clone,
    copy_and_parts,
    differences,
    freeze,
    is_array,
    performed,
    with_move,
)

TRIAL_SECONDS = 0.02
TRIAL_GAMES, TRIAL_PLIES, BRIEF_PLIES = 8, 500, 100
MOST_VARIANTS = 8  # of one class's parameters that get a trial of their own
STEADY_ASKINGS = 16
MOST_NAMED = 3


def vet(game: Game, around: Dependencies | None) -> None:
    """Tries a class's own `revert` and `is_over`, and again if its rules or parameters change.

    A game that runs as Python comes with its surroundings, and is also tried for shared state.
    """
    reverts, ends = hasattr(game, "revert"), type(game).is_over is not Game.is_over
    if not (around or reverts or ends):
        return
    plain, around = around is not None, around or dependencies(game)
    if plain:
        _check_sharing(game, around)
    if reverts or ends:
        _once(_try_own_methods, game, around)
    if plain and not around.may_draw:
        _once(_try_playing, game, around)
    if plain and not around.names_chance:
        _once(try_questions, game, around)


def try_questions(game: Game, seconds: float = TRIAL_SECONDS) -> None:
    """Raises GameError if asking for the moves or the values changes how a seeded game goes on."""
    questions = Questions()
    for trial in map(clone, trial_games(game, seconds)):
        try:
            questions.ask(trial, "moves", contract.listed)
            questions.ask(trial, "value", contract.checked_values)
        except ChangedByAsking as error:
            raise GameError(str(error)) from None
        except Exception:  # a fault that the search reports if it ever gets there
            return


def chance_in(game: Game) -> str | None:
    """How chance decides more than the order of the moves in some seeded games, if it does."""
    referee = Referee(game, strict=False)
    with referee.dependencies.playing():
        for trial in itertools.islice(trial_games(game), TRIAL_PLIES):
            referee.moves(trial)
    return referee.chance


def own_chance(game: Game) -> str | None:
    """The same for the moves, or for what they do, unless the game keeps the generator."""
    if not dependencies(game).may_draw:
        return None
    referee = Referee(game, strict=False)
    with referee.dependencies.playing():
        for trial in itertools.chain([game], itertools.islice(trial_games(game), BRIEF_PLIES)):
            for move in referee.moves(trial := clone(trial))[:1]:
                referee.child(trial, move)
    return referee.chance


def _try_playing(game: Game) -> None:
    """Lets the surroundings see whether the rules write to them, as a generator would."""
    with contextlib.suppress(Exception):
        for trial in itertools.islice(trial_games(game), BRIEF_PLIES):
            trial.value()


def _try_own_methods(game: Game) -> None:
    check_sharing(game)
    if hasattr(game, "revert"):
        check_revert(game)
    if type(game).is_over is not Game.is_over:
        for trial in trial_games(game):
            check_is_over(trial)


def _once(trial: Callable[[Game], None], game: Game, around: Dependencies) -> None:
    """Skips a trial that these rules have passed with the same parameters, which are the plain
    attributes that they read and never assign."""
    passed: list[dict[str, Any]] = around.notes.setdefault(trial.__name__, [])
    own = attributes(game)
    if len(passed) < MOST_VARIANTS and not any(_has(own, parameters) for parameters in passed):
        with around.playing():
            trial(game)
        names = (own.keys() & around.names) - around.assigned
        passed.append({name: own[name] for name in names if type(own[name]) in ATOMS})


def _has(own: dict[str, Any], parameters: dict[str, Any]) -> bool:
    return all(
        type(own.get(name)) is type(value) and own.get(name) == value
        for name, value in parameters.items()
    )


def trial_games(game: Game, seconds: float = TRIAL_SECONDS) -> Iterator[Game]:
    """Positions of seeded games, each on a copy. A slow game gets fewer."""
    chance, due = random.Random(0), perf_counter() + seconds
    for _ in range(TRIAL_GAMES):
        trial = clone(game)
        for _ in range(TRIAL_PLIES):
            try:
                trial.perform(chance.choice(list(trial.moves())))
            except Exception:  # the end, or a fault that the search reports if it ever gets there
                break
            yield trial
            if perf_counter() > due:
                return


def check_is_over(game: Game) -> None:
    if bool(game.is_over()) != Game.is_over(game):
        raise GameError(
            f"is_over() returns {game.is_over()}, but moves() gives {list(game.moves())}; the "
            "search asks only moves(), which must give nothing exactly when the game is over"
        )


def check_revert(game: Any) -> None:
    """Tries every move of this position. The search itself copies, which is faster."""
    for move in list(game.moves() or ()):
        trial, own = with_move(game, move)
        performed(trial, own).revert(own)
        for name in differences(game, trial):
            was, now = (attributes(g).get(name, getattr(g, name, None)) for g in (game, trial))
            raise GameError(
                f"revert({move!r}) does not undo perform({move!r}): "
                f"self.{name} was {was!r}, and is now {now!r}"
            )


def check_sharing(game: Any) -> None:
    """Refuses a game whose moves change something of its class or module that the rules read.

    Every copy would see those changes. A cache or a log there is harmless, and passes. The compiler
    refuses them all, so a game that has compiled does not need this.
    """
    _check_sharing(game, dependencies(game))


def _check_sharing(game: Any, around: Dependencies) -> None:
    parts = copy_and_parts(game)[1]
    itself = around.reached.get(id(game))
    if itself and not any(around.writes.is_scratch(one.value) for one in itself.holders()):
        raise GameError(
            f"the rules reach this game by the name {itself}, which for a copy would still mean "
            "the original; pass it to them as an argument, or use self"
        )
    for key, found in constants_of(type(game)).changed.items():
        if key in parts:
            raise _shared_state([found], "give self a copy of its own")
    _once(_try_sharing, game, around)


def _try_sharing(game: Any) -> None:
    around = dependencies(game)
    reached = [one for one in around.reached.values() if _is_container(one.value)]
    if not reached:
        return
    parts, saved = copy_and_parts(game)[1], [copy.copy(one.value) for one in reached]
    is_affected = _trial_changes(game)
    pairs = zip(reached, saved, strict=True)
    changed = [(one, was) for one, was in pairs if is_affected and not _is_same(one.value, was)]
    for one, was in changed:
        _restore(one.value, was)
    if changed:
        raise _shared_state([one for one, _ in changed], "make the state in __init__, on self")
    aliased = [one for one in reached if parts.get(id(one.value), one.value) is not one.value]
    if aliased and (moved := changed_by_play(aliased, lambda: copy_and_parts(game))):
        raise _shared_state(moved, "give self a copy of its own")


def _shared_state(changed: list[Found], advice: str) -> GameError:
    names = " and ".join(map(str, changed[:MOST_NAMED]))
    return GameError(f"perform() changes {names}, which every copy of the game shares; {advice}")


@contextlib.contextmanager
def constants_kept(game: Any) -> Iterator[None]:
    """For a move so rare that no trial has met it, which changes what the copies share."""
    known = constants_of(type(game))
    tried = [*known.tried]
    before = [contents(one.value) for one in tried]
    known.searches += 1
    try:
        yield
    finally:
        known.searches -= 1
    if changed := [
        one for one, was in zip(tried, before, strict=True) if contents(one.value) != was
    ]:
        raise _shared_state(changed, "give self a copy of its own")


def _is_container(value: Any) -> bool:
    return isinstance(value, list | dict | set | deque | bytearray) or is_array(value)


def _is_same(container: Any, saved: Any) -> bool:
    if is_array(container):
        return bool(container.tobytes() == saved.tobytes())
    items = [[*one, *(one.values() if isinstance(one, dict) else ())] for one in (container, saved)]
    return len(items[0]) == len(items[1]) and (
        (isinstance(saved, set) and container == saved) or all(map(is_, *items))
    )


def _trial_changes(game: Any) -> bool:
    """Whether playing on a copy changes what the game itself says."""

    def says() -> Any:
        return freeze([game.turn(), in_order(list(game.moves())), game.value()])

    with contextlib.suppress(Exception):
        before = says()
        for _ in trial_games(game):
            for part in [part for part, now in enumerate(says()) if now != before[part]]:
                if len({says()[part] for _ in range(STEADY_ASKINGS)}) == 1:  # else it is noise
                    return True
    return False


def _restore(container: Any, contents: Any) -> None:
    if is_array(container):
        container[...] = contents
    else:
        container.clear()
        (getattr(container, "update", None) or container.extend)(contents)


# Finding a record of the moves in a game's state, which tells every line from every other.


PLIES, DEEPEST = 8, 3


def logs_in(game: Game) -> str:
    """Names the lists that grow at each of a few seeded moves, if there are any."""
    trial, luck = clone(game), random.Random(0)
    growing = dict(_lengths(trial, "self", DEEPEST))
    with contextlib.suppress(Exception):  # the end, or a fault that is a search's to report
        for _ in range(PLIES):
            trial.perform(luck.choice([*trial.moves()]))
            now = _lengths(trial, "self", DEEPEST)
            growing = {path: length for path, length in now if length > growing.get(path, length)}
        return " and ".join(growing)
    return ""


def _lengths(holder: object, path: str, depth: int) -> Iterator[tuple[str, int]]:
    for name, value in attributes(holder).items():
        if isinstance(value, list | tuple | deque):
            yield f"{path}.{name}", len(value)
        elif depth and not isinstance(value, SHARED):
            yield from _lengths(value, f"{path}.{name}", depth - 1)
