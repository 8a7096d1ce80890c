"""What to change, judging by a profile's figures. Each rule keeps quiet on thin evidence."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import NamedTuple

from outplay.compiler.catalog import packed_for
from outplay.game import contract
from outplay.game.base import Game
from outplay.game.members import is_hidden
from outplay.game.spec import spec_of
from outplay.game.states import exact_position
from outplay.game.trials import logs_in
from outplay.profiling import twins
from outplay.profiling.figures import Data
from outplay.profiling.recorder import Recording
from outplay.profiling.sampler import SEARCH, TABLE, by_part

ENOUGH_EVENTS = 200
ENOUGH_SAMPLES = 30
GOOD_FIRST_MOVE_RATE = 0.8
FULL = 0.9
MANY_OVERWRITES = 0.25  # of the stores
FEW_HITS = 0.1  # even with no transpositions, a search finds its own entries again
MANY_WINS_IN_ONE = 0.2  # of the nodes
DEEP = 6  # a shallower search meets few transpositions in any game
DOMINANT = 0.6


class Case(NamedTuple):
    game: Game
    data: Data
    recording: Recording

    @property
    def best_result(self) -> int:
        """As declared, or as the compiler has worked it out; 0 if unknown."""
        return max((runner.traits["best_result"] for runner in self.recording.runners), default=0)

    def key_of(self, game: Game) -> object:
        """What the table knows a position by. Compiled code may hold less of it than Python."""
        if self.solved_by_pruning and any(one.traits["has_key"] for one in self.recording.runners):
            return contract.key(game)
        root = self.recording.root
        if root and root.entry:
            packed = packed_for(root.entry, game)
            return packed and packed.state
        return exact_position(game)

    @property
    def solved_by_pruning(self) -> bool:
        is_solvers = not ((spec := spec_of(self.game)).is_maxn or spec.allows_chance)
        return self.data["kind"] == "solve" and is_solvers


def _compile(case: Case) -> str | None:
    if case.data["result"]["compiled"] or not case.data["result"]["nodes"]:
        return None
    return (
        "The search ran as plain Python: compiled, it visits nodes far faster. With compiled=True "
        "it either compiles, or names the line that is in the way."
    )


def _ordering(case: Case) -> str | None:
    totals = case.data["totals"]
    if totals["cutoffs"] < ENOUGH_EVENTS or totals["first_move_rate"] >= GOOD_FIRST_MOVE_RATE:
        return None
    if spec_of(case.game).allows_chance:  # whose search asks for no priority
        return None
    # A search by depth asks for no priority either, if it can order moves without playing them.
    has_promise = contract.has_hook(case.game, "outplay_move_promise")
    hook = "outplay_move_promise" if has_promise and not case.solved_by_pruning else "move_priority"
    verb = "improve" if contract.has_hook(case.game, hook) else "add"
    return (
        f"The first move causes {totals['first_move_rate']:.0%} of the cut-offs: {verb} "
        f"{hook}(move), so that the likeliest best move gets the highest number."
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
    if table["probes"] < ENOUGH_EVENTS or table["fill"] >= FULL or len(case.data["plies"]) <= DEEP:
        return None
    if (share := table["cutoffs"] / table["probes"]) >= FEW_HITS:
        return None
    if (names := twins.keeping_apart(case.game, case.key_of)) is None:
        return None
    logs = [log for log in logs_in(case.game).split(" and ") if {*log.split(".")[1:2]} & {*names}]
    where = " and ".join(logs or [f"self.{name}" for name in names])
    what = f"a record of the moves in {where}" if names else "the order in which they hold things"
    hook = ", or leave it out of a table_key()" if case.solved_by_pruning else ""
    return (
        f"The table answered {share:.1%} of its probes. Different orders of moves give positions "
        f"that play alike, but are told apart by {what}: if the rules do not need that, remove "
        f"it{hook}."
    )


def _score_bounds(case: Case) -> str | None:
    totals = case.data["totals"]
    if not case.solved_by_pruning or contract.has_hook(case.game, "score_bounds"):
        return None
    if totals["wins_in_one"] < max(ENOUGH_EVENTS, MANY_WINS_IN_ONE * totals["nodes"]):
        return None
    return (
        f"{totals['wins_in_one'] / totals['nodes']:.0%} of the nodes were visited only to find a "
        "win in one move: add a score_bounds() that sees such a win, and otherwise says that none "
        "can come so soon."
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
    if case.game.PLAYERS != 2 or case.game.ZERO_SUM or not case.data["finished"]:
        return None
    if sum(case.recording.result.values) != 0:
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
    rows = [row for row in case.data["lines"] if part in row["parts"]]
    lead = f"{part} takes {share:.0%} of the time"
    is_divided = by_part(case.recording.line_samples)[part] >= ENOUGH_SAMPLES / 2
    if part == "perform()" and is_divided and sum(row["parts"][part] for row in rows) < share / 2:
        return f"{lead}, mostly to copy the state: keep that small, in ints or bitboards."
    how = "do less in it" if part == "perform()" else "have perform() keep up to date what it needs"
    if not rows:
        return f"{lead}. To make it cheaper, {how}."
    row = max(rows, key=lambda row: row["parts"][part])
    source = f" ({row['source']})" if row["source"] else ""
    return (
        f"{lead}. Its costliest line, with {row['parts'][part]:.0%}, is line {row['line']} of "
        f"{os.path.basename(row['file'])}, in {row['function']}{source}. To make it cheaper, {how}."
    )


_RULES: dict[str, Callable[[Case], str | None]] = {
    "compile": _compile,
    "zero_sum": _zero_sum,
    "ordering": _ordering,
    "best_result": _best_result,
    "value_bounds": _value_bounds,
    "table_size": _table_size,
    "transpositions": _transpositions,
    "score_bounds": _score_bounds,
    "quiet": _quiet,
    "slow_method": _slow_method,
}


def advise(case: Case) -> list[Data]:
    topics = ("compile", "slow_method") if is_hidden(case.game) else _RULES
    return [{"topic": name, "text": text} for name in topics if (text := _RULES[name](case))]
