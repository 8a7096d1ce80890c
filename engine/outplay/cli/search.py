"""The verbs that search one position: `solve`, `search`, `perft` and `check`."""

from __future__ import annotations

import collections
import contextlib
import warnings
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from typing import Annotated, Any

import typer

import outplay
from outplay import Engine, Game, Result
from outplay.cli import options
from outplay.cli.answers import Printer
from outplay.cli.inputs import Entry, Inputs
from outplay.cli.loaders import connected, load_game, load_position, make_engine
from outplay.cli.long_solves import reporting
from outplay.cli.output import one_line, say, say_json, with_source_inline
from outplay.cli.progress import Progress
from outplay.errors import ArgumentError
from outplay.game import contract
from outplay.game.members import is_hidden
from outplay.game.states import child_of

SOLVE_EXAMPLES = [
    "outplay solve connect4 4453",
    "outplay solve connect4 --file positions.txt --json",
    "outplay solve connect4 --set width=8 --weak --checkpoint 8x6.checkpoint",
    "outplay solve nim.py:Nim --set stones=30",
]


def solve(
    game: options.GameName,
    position: options.Position = None,
    settings: options.Settings = None,
    file: options.File = None,
    json: options.Json = False,
    line: options.Line = None,
    weak: options.Weak = False,
    time: options.Time = None,
    nodes: options.Nodes = None,
    seed: options.Seed = None,
    threads: options.Threads = 1,
    table_mb: options.TableMb = 64,
    book: options.BookPath = None,
    checkpoint: options.Checkpoint = None,
    scheduler: options.Scheduler = None,
    model: options.ModelPath = None,
    plain: options.Plain = False,
) -> None:
    """Find the best move and the result of perfect play.

    If --time or --nodes cuts the proof short, the answer is the best move found by then.
    """
    inputs = Inputs(load_game(game, settings), position, file)
    limited = time is not None or nodes is not None
    if checkpoint is not None and inputs.many:
        raise ArgumentError("--checkpoint keeps the solve of one position; leave out --file")
    if scheduler is not None and inputs.many and (limited or seed is not None):
        raise ArgumentError("--scheduler with --file cannot be used with --time, --nodes or --seed")
    engine = make_engine(table_mb, threads, book, plain, model)
    if line is None:  # the rest of the line would not keep to a limit, nor stay in a book or a file
        line = not (inputs.many or limited or book or checkpoint or scheduler)
    printer = Printer(json, inputs.many, line, is_solve=True)
    batched = inputs.many and not (inputs.may_wait or limited or seed is not None)

    with inputs.progress("solving") as progress, connected(scheduler) as executor:

        def solve_one(game: Game) -> Result:
            asked: Any = {"weak": weak, "time": time, "nodes": nodes, "seed": seed}
            if inputs.many:
                return engine.solve(game, progress=progress.on_result, **asked)
            with reporting(progress, checkpoint) as report:
                return engine.solve(
                    game, progress=report, checkpoint=checkpoint, executor=executor, **asked
                )

        answers = (
            _solve_in_batches(engine, inputs, weak, executor)
            if batched or (inputs.many and executor is not None)
            else ((entry, solve_one(entry.game)) for entry in inputs)
        )
        with contextlib.closing(answers):
            for entry, result in answers:
                printer.print(entry.text, entry.game, result)
                progress.done = entry.line
    inputs.finish()


def _solve_in_batches(
    engine: Engine, inputs: Inputs, weak: bool, executor: Any
) -> Generator[tuple[Entry, Result]]:
    from outplay.parallel.streams import solve_stream

    waiting: collections.deque[Entry] = collections.deque()

    def games(entries: Iterable[Entry]) -> Iterator[Game]:
        for entry in entries:
            waiting.append(entry)
            yield entry.game

    for entries in inputs.bursts():
        results = solve_stream(engine, games(entries), weak=weak, executor=executor)
        with contextlib.closing(results):
            for result in results:
                yield waiting.popleft(), result


SEARCH_EXAMPLES = [
    "outplay search othello f5d6c3 --time 2",
    'outplay search checkers "11-15" --depth 12',
]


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


PERFT_EXAMPLES = [
    "outplay perft othello --depth 8",
    "outplay perft checkers 11-15 --depth 6 --divide",
]


def perft(
    game: options.GameName,
    position: options.Position = None,
    *,
    depth: Annotated[
        int, typer.Option("--depth", "-d", metavar="PLIES", help="The length of the sequences.")
    ],
    divide: Annotated[
        bool, typer.Option("--divide", help="Also give the count under each first move.")
    ] = False,
    settings: options.Settings = None,
    json: options.Json = False,
) -> None:
    """Count the move sequences of one length, to test a game's rules."""
    board = load_position(load_game(game, settings), position)
    counts = Counter[str]()  # two moves may be written alike
    with Progress("counting"):
        if divide and depth > 0:
            for move in contract.possible_moves(board):
                counts[str(board.format_move(move))] += outplay.perft(
                    child_of(board, move), depth - 1
                )
        total = sum(counts.values()) if counts else outplay.perft(board, depth)
    if json:
        fields = {"position": position or "", "depth": depth, "count": total}
        say_json(fields | {"moves": counts} if divide else fields)
    else:
        say(
            "\n".join(
                [*(f"{one_line(move)}: {count}" for move, count in counts.items()), str(total)]
            )
        )


CHECK_EXAMPLES = ["outplay check nim.py:Nim", "outplay check connect4 --set width=9"]


def check(
    game: options.GameName,
    position: options.Position = None,
    settings: options.Settings = None,
    json: options.Json = False,
) -> None:
    """Test a game's rules and speed hooks, and say whether it compiles.

    A fault is reported with the moves that show it, and exit status 2.
    """
    board = load_position(load_game(game, settings), position)
    obstacle = None
    with Progress("checking"), warnings.catch_warnings():
        warnings.simplefilter("ignore", outplay.SlowGameWarning)  # reported below instead
        outplay.check(board)
        try:
            if is_hidden(board):
                outplay.Player(method="mcts", table_mb=1, compiled=True).prepare(board)
            else:
                outplay.Engine(table_mb=1, compiled=True).prepare(board)
        except outplay.CompileError as error:
            obstacle = one_line(with_source_inline(str(error)))
    name = type(board).__name__
    if json:
        say_json({"game": name, "ok": True, "compiled": obstacle is None, "obstacle": obstacle})
    elif obstacle is None:
        say(f"{name}: no fault found, and it compiles")
    else:
        say(f"{name}: no fault found, but it runs as plain Python: {obstacle}")
