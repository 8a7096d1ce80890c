"""`outplay solve`."""

from __future__ import annotations

import collections
import contextlib
from collections.abc import Generator, Iterable, Iterator

from outplay import Engine, Game, Result
from outplay.cli import options
from outplay.cli.answers import Printer
from outplay.cli.inputs import Entry, Inputs
from outplay.cli.loading import connected, load_game, make_engine
from outplay.errors import ArgumentError

EXAMPLES = [
    "outplay solve connect4 4453",
    "outplay solve connect4 --file positions.txt --json",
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
    scheduler: options.Scheduler = None,
    model: options.ModelPath = None,
    plain: options.Plain = False,
) -> None:
    """Find the best move and the result of perfect play.

    If --time or --nodes cuts the proof short, the answer is the best move found by then.
    """
    inputs = Inputs(load_game(game, settings), position, file)
    limited = time is not None or nodes is not None
    if scheduler is not None and not inputs.many:
        raise ArgumentError("--scheduler shares out the positions of --file; give that too")
    if scheduler is not None and (limited or seed is not None):
        raise ArgumentError("--scheduler cannot be used with --time, --nodes or --seed")
    engine = make_engine(table_mb, threads, book, plain, model)
    if line is None:  # the rest of the line would not keep to a limit, nor stay in a book
        line = not (inputs.many or limited or book)
    printer = Printer(json, inputs.many, line)
    batched = inputs.many and not (inputs.may_wait or limited or seed is not None)

    with inputs.progress("solving") as progress:

        def solve_one(game: Game) -> Result:
            report = progress.on_result
            return engine.solve(game, weak=weak, time=time, nodes=nodes, seed=seed, progress=report)

        answers = (
            _solve_in_batches(engine, inputs, weak, scheduler)
            if batched or scheduler is not None
            else ((entry, solve_one(entry.game)) for entry in inputs)
        )
        with contextlib.closing(answers):
            for entry, result in answers:
                printer.print(entry.text, entry.game, result)
                progress.done = entry.line
    inputs.finish()


def _solve_in_batches(
    engine: Engine, inputs: Inputs, weak: bool, scheduler: str | None
) -> Generator[tuple[Entry, Result]]:
    from outplay.batches import solve_stream

    waiting: collections.deque[Entry] = collections.deque()

    def games(entries: Iterable[Entry]) -> Iterator[Game]:
        for entry in entries:
            waiting.append(entry)
            yield entry.game

    with connected(scheduler) as executor:
        for entries in inputs.bursts():
            results = solve_stream(engine, games(entries), weak=weak, executor=executor)
            with contextlib.closing(results):
                for result in results:
                    yield waiting.popleft(), result
