"""Brief trials of a class, for the mistakes that would otherwise give a wrong answer in silence."""

from __future__ import annotations

import contextlib
import copy
import inspect
import itertools
import random
from collections import deque
from collections.abc import Callable, Iterator
from time import perf_counter
from typing import Any

from outplay.errors import GameError
from outplay.guards.referee import Referee
from outplay.guards.surroundings import Surroundings, surroundings
from outplay.model.game import Game
from outplay.model.moves import in_order
from outplay.model.states import ATOMS, attributes, child_of, clone, differences, freeze, is_array

TRIAL_SECONDS = 0.02
TRIAL_GAMES, TRIAL_PLIES, BRIEF_PLIES = 8, 500, 100
MOST_VARIANTS = 8  # of one class's parameters that get a trial of their own
STEADY_ASKINGS = 16


def vet(game: Game, around: Surroundings | None) -> None:
    """Tries a class's own `revert` and `is_over`, and again if its rules or parameters change.

    A game that runs as Python comes with its surroundings, and is also tried for shared state.
    """
    reverts, ends = hasattr(game, "revert"), type(game).is_over is not Game.is_over
    if not (around or reverts or ends):
        return
    plain, around = around is not None, around or surroundings(game)
    if plain:
        _once(_try_sharing, game, around)
    if reverts or ends:
        _once(_try_own_methods, game, around)
    if plain and not around.may_draw:
        _once(_try_playing, game, around)


def chance_in(game: Game) -> str | None:
    """How chance decides more than the order of the moves in some seeded games, if it does."""
    referee = Referee(game, strict=False)
    with referee.surroundings.playing():
        for trial in itertools.islice(trial_games(game), TRIAL_PLIES):
            referee.moves(trial)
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
    for trial in trial_games(game) if type(game).is_over is not Game.is_over else ():
        check_is_over(trial)


def _once(trial: Callable[[Game], None], game: Game, around: Surroundings) -> None:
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


def trial_games(game: Game) -> Iterator[Game]:
    """Positions of seeded games, each on a copy. A slow game gets fewer."""
    chance, due = random.Random(0), perf_counter() + TRIAL_SECONDS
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
        trial = child_of(game, move)
        trial.revert(move)
        for name in differences(game, trial):
            was, now = (attributes(g).get(name, getattr(g, name, None)) for g in (game, trial))
            raise GameError(
                f"revert({move!r}) does not undo perform({move!r}): "
                f"self.{name} was {was!r}, and is now {now!r}"
            )


def check_sharing(game: Any) -> None:
    """Refuses a game whose moves change a list of its class or module that the rules then read.

    Every copy would see those changes. A cache or a log there is harmless, and passes. The compiler
    refuses them all, so a game that has compiled does not need this.
    """
    _once(_try_sharing, game, surroundings(game))


def _try_sharing(game: Any) -> None:
    try:
        shared = {name: (value, copy.deepcopy(value)) for name, value in _containers(game)}
    except Exception:  # what cannot be copied could not be put back
        shared = {}
    if shared and _trial_changes(game):
        changed = [name for name, (now, was) in shared.items() if freeze(now) != freeze(was)]
        for name in changed:
            _restore(*shared[name])
        if changed:
            raise GameError(
                f"perform() changes {' and '.join(changed)}, which every copy of the game shares; "
                "make the state in __init__, on self"
            )


def _containers(game: Any) -> Iterator[tuple[str, Any]]:
    """The mutable values of the game's classes, and the globals that their methods name."""
    for base in type(game).__mro__:
        for name, member in vars(base).items():
            found = {} if name.startswith("__") else {f"{base.__name__}.{name}": member}
            if inspect.isfunction(member):
                used = inspect.getclosurevars(member)
                found = {**used.globals, **used.nonlocals}
            for label, value in found.items():
                if isinstance(value, list | dict | set | deque | bytearray) or is_array(value):
                    yield label, value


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
