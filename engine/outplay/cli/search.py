"""`outplay search`."""

from __future__ import annotations

from outplay.cli import options
from outplay.cli.answers import Printer
from outplay.cli.inputs import Inputs
from outplay.cli.loading import load_game, make_engine

EXAMPLES = ["outplay search othello f5d6c3 --time 2", 'outplay search checkers "11-15" --depth 12']


def search(
    game: options.GameName,
    position: options.Position = None,
    settings: options.Settings = None,
    file: options.File = None,
    json: options.Json = False,
    line: options.Line = None,
    depth: options.Depth = None,
    time: options.Time = None,
    nodes: options.Nodes = None,
    seed: options.Seed = None,
    threads: options.Threads = 1,
    table_mb: options.TableMb = 64,
    plain: options.Plain = False,
) -> None:
    """Find a good move within a depth, a time or a number of nodes.

    With no limit, the search goes to the game's own DEPTH.
    """
    inputs = Inputs(load_game(game, settings), position, file)
    engine = make_engine(table_mb, threads, plain=plain)
    printer = Printer(json, inputs.many, not inputs.many if line is None else line)
    with inputs.progress("searching") as progress:
        for entry in inputs:
            report = progress.on_result
            result = engine.search(
                entry.game, depth=depth, time=time, nodes=nodes, seed=seed, progress=report
            )
            printer.print(entry.text, entry.game, result)
            progress.done = entry.line
    inputs.finish()
