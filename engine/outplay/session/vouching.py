"""Giving a game's hooks their trial before an answer rests on them, once for each fingerprint."""

from __future__ import annotations

from time import thread_time
from typing import Any

from outplay.compiler import cache
from outplay.errors import GameError
from outplay.guards.hooks import FalseClaim, HookTrial, claims_of
from outplay.model.fingerprints import whole_key
from outplay.model.surroundings import surroundings
from outplay.runtime.runner import Binding

MOVES, SECONDS = 3000, 0.12  # whichever runs out first
# Trials in one process, for the same code. A position near the end uses up one and proves little,
# and each set of constants on `self` is another fingerprint.
MOST_TRIALS = 8


def vouch(binding: Binding) -> None:
    """Raises GameError if a hook is found to be false."""
    passed = binding.entry.vouched if binding.entry else set()
    if binding.salt in passed or len(passed) >= MOST_TRIALS:
        return
    if not (hooks := claims_of(binding.game)) or _has_passed(binding.game, hooks):
        passed.add(binding.salt)


def _has_passed(game: Any, hooks: list[str]) -> bool:
    """Whether it needs no further trial."""
    around = surroundings(game)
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
