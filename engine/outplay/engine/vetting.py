"""Trying what a game claims before an answer rests on it, once for each fingerprint."""

from __future__ import annotations

from time import thread_time
from typing import Any

from outplay.compiler import cache, catalog
from outplay.engine.runner import Root
from outplay.errors import CompileError, GameError
from outplay.game.base import Game
from outplay.game.dependencies import dependencies
from outplay.game.fingerprints import whole_key
from outplay.game.hook_trial import FalseClaim, HookTrial, claims_of
from outplay.game.trials import chance_in, try_questions

QUESTION_SECONDS = 0.25
MOVES, SECONDS = 3000, 0.12  # whichever runs out first
# Trials in one process, for the same code. A position near the end uses up one and proves little,
# and each set of constants on `self` is another fingerprint.
MOST_TRIALS = 8


def is_vetted(root: Root) -> bool:
    """Whether no position of its program is due any further trial."""
    has_own_methods = hasattr(root.game, "revert") or type(root.game).is_over is not Game.is_over
    return not has_own_methods and root.entry is not None and root.salt in root.entry.tried_salts


def try_hooks(root: Root) -> None:
    """Raises GameError if a hook is found to be false."""
    passed = root.entry.tried_salts if root.entry else set()
    if root.salt in passed or len(passed) >= MOST_TRIALS:
        return
    if not (hooks := claims_of(root.game, root.spec)) or _has_passed(root.game, hooks):
        passed.add(root.salt)


def _has_passed(game: Any, hooks: list[str]) -> bool:
    """Whether it needs no further trial."""
    around = dependencies(game)
    trials, passed = around.notes.setdefault("hook trials", ([], set()))
    if len(trials) >= MOST_TRIALS or (name := f"hooks-{whole_key(game, around)}.outplay") in passed:
        return True
    if cache.read(name):
        passed.add(name)
        return True
    due = thread_time() + SECONDS
    trial = HookTrial(game, MOVES, len(trials), lambda: thread_time() > due)
    try:
        with around.playing():
            trial.run()
    except FalseClaim as fault:
        hook = next(name for name in hooks if name in str(fault))
        raise GameError(
            f"a claim of {type(game).__name__} does not hold: {fault}. Mend it, or turn it off by "
            f"writing `{hook} = None` in the class"
        ) from None
    trials.append(name)
    if is_thorough := trial.made >= MOVES or thread_time() > due:
        passed.add(name)
        cache.write(name, b"passed")
    return is_thorough


def try_shuffling(game: Any, entry: catalog.Entry) -> None:
    """Compiled code leaves a shuffled list as it is, so the shuffle must decide no more than the
    order of the moves. Seeded games are played in Python to see that it does."""
    if entry.spec.is_maxn:
        entry.chance = "its moves are shuffled, and their order decides max-n's ties"
    elif entry.chance is None:
        entry.chance = chance_in(game) or ""
    if entry.chance:
        raise CompileError(catalog.explain(game, entry.chance, None, []))


def try_asking(game: Any, entry: catalog.Entry) -> None:
    """For rules whose `moves()` or `value()` may write to the state."""
    if not cache.read(name := f"questions-{entry.program.name}.outplay"):
        try_questions(game, QUESTION_SECONDS)
        cache.write(name, b"passed")
    entry.was_asked = True
