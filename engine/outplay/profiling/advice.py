"""What to change, judging by a profile's figures. Each rule keeps quiet on thin evidence."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from outplay.game import contract
from outplay.game.base import Game
from outplay.game.spec import spec_of
from outplay.game.trials import logs_in
from outplay.profiling.figures import Data
from outplay.profiling.recorder import SEARCH, TABLE

ENOUGH_EVENTS = 200
ENOUGH_SAMPLES = 30
GOOD_FIRST_MOVE_RATE = 0.8
FULL = 0.9
MANY_OVERWRITES = 0.25  # of the stores
FEW_HITS, FEW_WITH_A_LOG = 0.01, 0.1  # deepening finds its own entries again
DEEP = 6  # a shallower search meets few transpositions in any game
DOMINANT = 0.6


class Case(NamedTuple):
    game: Game
    data: Data
    best_result: int  # as declared, or as the compiler has worked it out; 0 if unknown
    values: tuple[int, ...]  # at the end of the best line

    @property
    def solved_by_pruning(self) -> bool:
        is_solvers = not ((spec := spec_of(self.game)).is_maxn or spec.allows_chance)
        return self.data["kind"] == "solve" and is_solvers


def _compile(case: Case) -> str | None:
    if case.data["result"]["compiled"] or not case.data["result"]["nodes"]:
        return None
    return (
        "The search ran as plain Python: compiled, it visits nodes far faster. Pass compiled=True "
        "to see any line that is in the way, and rewrite that line."
    )


def _ordering(case: Case) -> str | None:
    totals = case.data["totals"]
    if totals["cutoffs"] < ENOUGH_EVENTS or totals["first_move_rate"] >= GOOD_FIRST_MOVE_RATE:
        return None
    if spec_of(case.game).allows_chance:  # whose search asks for no priority
        return None
    verb = "improve" if contract.has_hook(case.game, "move_priority") else "add"
    return (
        f"The first move causes {totals['first_move_rate']:.0%} of the cut-offs: {verb} "
        "move_priority(move), so that the likeliest best move gets the highest number."
    )


def _table_size(case: Case) -> str | None:
    table = case.data["table"]
    if table["fill"] < FULL or table["overwrites"] < MANY_OVERWRITES * table["stores"]:
        return None
    return (
        f"The table is full, and {table['overwrites'] / table['stores']:.0%} of the stores "
        f"overwrote another position: raise table_mb from {table['megabytes']:g}."
    )


def _transpositions(case: Case) -> str | None:
    table = case.data["table"]
    if table["probes"] < ENOUGH_EVENTS or table["fill"] >= FULL:
        return None
    share, logs = table["cutoffs"] / table["probes"], logs_in(case.game)
    if share >= (FEW_WITH_A_LOG if logs else FEW_HITS) or case.data["result"]["depth"] < DEEP:
        return None
    hook = ", or leave it out of a table_key()" if case.solved_by_pruning else ""
    where = f" in {logs}" if logs else ""
    return (
        f"The table answered {share:.1%} of its probes. If different orders of moves can reach one "
        f"position, something in the state tells them apart, such as a record of the moves{where}: "
        f"remove it{hook}."
    )


def _quiet(case: Case) -> str | None:
    totals = case.data["totals"]
    if totals["extended"] < max(ENOUGH_EVENTS, DOMINANT * totals["expanded"]):
        return None
    return (
        f"quiet() carried the search past its depth at {totals['extended']:,} of "
        f"{totals['nodes']:,} nodes: make it false only where value() would badly mislead."
    )


def _best_result(case: Case) -> str | None:
    result, game = case.data["result"], case.game
    if not case.solved_by_pruning or case.best_result or contract.has_hook(game, "score_bounds"):
        return None
    if not result["plies"] or result["nodes"] < ENOUGH_EVENTS:
        return None
    # The bound sets off probes for a quick end, which cost more than they save if there is none.
    if result["depth"] < 3 * result["plies"]:
        return None
    return (
        f"The result is a {result['score']}, yet lines of {result['depth']} plies were searched "
        "in case they gave a larger one: set BEST_RESULT to the most that a game can be worth."
    )


def _value_bounds(case: Case) -> str | None:
    game, totals = case.game, case.data["totals"]
    if game.PLAYERS != 2 or (spec := spec_of(game)).is_maxn or not spec.allows_chance:
        return None
    if contract.value_bounds(game) or totals["expanded"] < ENOUGH_EVENTS:
        return None
    return (
        "If the first player's value() always lies between two numbers, set VALUE_BOUNDS to them, "
        "and some of chance's outcomes need not be searched."
    )


def _zero_sum(case: Case) -> str | None:
    if case.game.PLAYERS != 2 or case.game.ZERO_SUM or sum(case.values) != 0:
        return None
    return (
        "ZERO_SUM is False, so nothing was pruned, but the two values on the best line sum to "
        "zero. If they always do, set ZERO_SUM = True."
    )


def _slow_method(case: Case) -> str | None:
    time = case.data["time"]
    if time["samples"] < ENOUGH_SAMPLES:
        return None
    part, share = time["parts"][0]["part"], time["parts"][0]["share"]
    if part in (SEARCH, TABLE) or share < DOMINANT:
        return None
    how = (
        "keep the state small, in ints or bitboards"
        if part == "perform()"
        else "have perform() keep up to date what it now works out afresh"
    )
    return f"{part} takes {share:.0%} of the time. To make it cheaper, {how}."


_RULES: dict[str, Callable[[Case], str | None]] = {
    "compile": _compile,
    "zero_sum": _zero_sum,
    "ordering": _ordering,
    "best_result": _best_result,
    "value_bounds": _value_bounds,
    "table_size": _table_size,
    "transpositions": _transpositions,
    "quiet": _quiet,
    "slow_method": _slow_method,
}


def advise(case: Case) -> list[Data]:
    return [{"topic": name, "text": text} for name, rule in _RULES.items() if (text := rule(case))]
