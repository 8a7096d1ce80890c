"""What a session needs of one thread's worker, compiled or not."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from outplay.compiler.catalog import Entry
from outplay.guards.referee import Referee
from outplay.kernel import counters
from outplay.kernel.drivers import ANSWER_FIELDS
from outplay.kernel.worker import Traits
from outplay.model import contract
from outplay.model.scores import MAX_PLY
from outplay.runtime.memory import Region, Table

BATCH = 256
TECHNIQUES = tuple(name for name in Traits.__annotations__ if name.startswith("use_"))


class Binding(NamedTuple):
    """A game, ready to be searched. It has an entry if it is compiled, and otherwise a referee."""

    game: Any
    moves: list[Any]
    entry: Entry | None
    referee: Referee | None
    state: bytes
    parameters: dict[int, bytes]
    salt: int


def traits_of(
    game: Any, solving: bool, counting: bool, off: frozenset[str], best_result: int | None = None
) -> dict[str, int]:
    """`best_result` is what the compiler inferred, or None if the game runs as Python."""
    maxn = contract.is_maxn(game)
    # Without distances, a winning move could lead round a cycle for ever.
    quickest = bool(game.QUICKEST_WIN or (game.REPEATS and not maxn))
    hooks = {
        trait: not maxn and trait not in off and contract.has_hook(game, hook)
        for trait, hook in contract.HOOKS.items()
    }
    if quickest and contract.has_hook(game, "banked_value"):
        hooks["has_key"] = False  # it leaves out what is banked, and these scores cannot be shifted
    return {
        "players": game.PLAYERS,
        "maxn": maxn,
        "quickest": quickest,
        "repeats": bool(game.REPEATS),
        "best_result": game.BEST_RESULT or best_result or 0,
        **hooks,
        "solving": solving,
        "counting": counting,
        "interpreted": best_result is None,
        **{name: name not in off for name in TECHNIQUES},
    }


class Runner:
    s: Any  # the worker's registers
    compiled: bool

    def __init__(self, traits: dict[str, int], table: Table, capacity: int) -> None:
        players, plies, counting = traits["players"], MAX_PLY + 2, traits["counting"]
        sizes = {
            "history": players << contract.HISTORY_BITS,
            "line": 2 * plies,
            "assumed": plies,
            "values": players,
            "vectors": players * plies,
            "answers": ANSWER_FIELDS * BATCH,
            "counters": counters.KINDS * plies if counting else 1,
            "log": counters.LOG_FIELDS * counters.LOG_SIZE if counting else 1,
            "queue": capacity,
        }
        self.traits = traits
        self.arrays = {name: Region(8 * size) for name, size in sizes.items()}
        self.arrays |= {"table": table.region, "busy": table.busy}

    def set_root(self, binding: Binding) -> None:
        raise NotImplementedError

    def root_move(self, place: int) -> Any:
        """The move that the last task had at this place of the root, if it listed them."""
        raise NotImplementedError

    def run(self, poll: Callable[[], bool]) -> int:
        """Runs the task in the registers. Returns 0, or the reason why it halted."""
        raise NotImplementedError
