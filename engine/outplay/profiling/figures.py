"""From a recording to the plain data that every view of a profile is drawn from."""

from __future__ import annotations

from typing import Any

from outplay.game.base import Game
from outplay.game.moves import place_of
from outplay.game.notation import line_as_text
from outplay.game.results import Result
from outplay.profiling import sampler, tree
from outplay.profiling.lines import costliest_lines, lines_left_out
from outplay.profiling.recorder import Recording
from outplay.searches import counters

Data = dict[str, Any]

# Programs read these names in a profile's data, so they stay as they were released.
_SHOWN_AS = {"solver": "exact", "negamax": "depth", "pvs": "selective", "mcts": "montecarlo"}


def figures(game: Game, recording: Recording, solving: bool, table_mb: float) -> Data:
    result, counts = recording.result, recording.counts
    totals = [sum(row[kind] for row in counts) for kind in range(counters.KINDS)]
    is_finished = result.exact or not solving
    root_moves = _root_moves(game, recording, is_finished or result.score.outcome == "win")
    iterations = _iterations(game, recording.iterations)
    searches = dict.fromkeys(task.search.name for task in recording.tasks)
    return {
        "game": type(game).__name__,
        "kind": "solve" if solving else "search",
        "finished": is_finished,
        "searches": [_SHOWN_AS.get(name, name) for name in searches],
        "result": _answer(game, result) | {"exact": result.exact, "compiled": result.compiled},
        "totals": _ply(totals),
        "plies": [{"ply": ply} | _ply(row) for ply, row in enumerate(counts)],
        "iterations": iterations,
        "nodes_after_iterations": result.nodes - sum(row["nodes"] for row in iterations),
        "root_moves": root_moves,
        "nodes_outside_root_moves": result.nodes - sum(row["nodes"] for row in root_moves),
        "table": _table(totals, recording, table_mb),
        "time": _time(recording),
        "lines": costliest_lines(game, recording.samples, recording.line_samples),
        "left_out": lines_left_out(game, recording.root),
    }


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _ply(row: list[int]) -> Data:
    expanded, tried = row[counters.EXPANDED], row[counters.TRIED]
    return {
        "nodes": row[counters.NODES],
        "expanded": expanded,
        "cutoffs": row[counters.CUTOFFS],
        "first_move_cutoffs": row[counters.FIRST_CUTOFFS],
        "first_move_rate": _ratio(row[counters.FIRST_CUTOFFS], row[counters.CUTOFFS]),
        "moves": _ratio(row[counters.MOVES], expanded),
        "branching": _ratio(tried, expanded),
        "best_branching": _ratio(tried - row[counters.WASTED], expanded),
        "extended": row[counters.EXTENDED],
        "wins_in_one": row[counters.WINS_IN_ONE],
    }


def _answer(game: Game, result: Result) -> Data:
    line = line_as_text(game, result.pv)
    return {
        "move": line[0] if line else None,
        "score": str(result.score),
        "outcome": result.score.outcome,
        "value": result.score.value,
        "plies": result.score.plies,
        "line": line,
        "depth": result.depth,
        "nodes": result.nodes,
        "seconds": result.seconds,
    }


def _iterations(game: Game, results: list[Result]) -> list[Data]:
    rows = []
    nodes = 0
    seconds = 0.0
    for result in results:
        own = {"nodes": result.nodes - nodes, "seconds": result.seconds - seconds}
        rows.append(_answer(game, result) | own)
        nodes, seconds = result.nodes, result.seconds
    return rows


def _root_moves(game: Game, recording: Recording, has_best: bool) -> list[Data]:
    nodes, result = tree.root_nodes(recording.tasks), recording.result
    moves = [] if game.is_over() else recording.offered(game, 0)
    best = place_of(result.move, moves) if has_best else None
    return [
        {
            "move": str(game.format_move(move)),
            "nodes": nodes[place],
            "share": nodes[place] / max(result.nodes, 1),
            "best": place == best,
        }
        for place, move in enumerate(moves)
    ]


def _table(totals: list[int], recording: Recording, megabytes: float) -> Data:
    """A child that the table settles before it is visited counts as a probe, a hit and a cut-off.
    Any other is counted when it is visited."""
    early = totals[counters.CHILD_CUTOFFS]
    probes, hits = totals[counters.PROBES] + early, totals[counters.HITS] + early
    return {
        "megabytes": megabytes,
        "probes": probes,
        "hits": hits,
        "hit_rate": _ratio(hits, probes),
        "cutoffs": totals[counters.TABLE_CUTOFFS] + early,
        "stores": totals[counters.STORES],
        "overwrites": totals[counters.OVERWRITES],
        "entries": recording.entries,
        "capacity": recording.capacity,
        "fill": recording.entries / recording.capacity,
    }


def _time(recording: Recording) -> Data:
    samples, result = recording.samples.total(), recording.result
    return {
        "compile_seconds": recording.compile_seconds,
        "load_seconds": recording.load_seconds,
        "search_seconds": result.seconds,
        "samples": samples,
        "method": sampler.method(samples, recording.runs, result.compiled),
        "parts": [
            {"part": part, "share": count / samples, "seconds": result.seconds * count / samples}
            for part, count in sampler.by_part(recording.samples).most_common()
        ],
    }
