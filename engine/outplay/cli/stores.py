"""The verbs that fill a file (`book`, `tabulate`, `equilibrium`, `learn`), and `accept`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import outplay
from outplay.cli import options
from outplay.cli.answers import move_text, painted, score_fields
from outplay.cli.boards import Players
from outplay.cli.loaders import connected, load_game, load_model, load_position, make_engine
from outplay.cli.output import one_line, say, say_json
from outplay.cli.progress import Progress
from outplay.cli.signals import clear_of, keep
from outplay.game import contract
from outplay.storage import paths

if TYPE_CHECKING:
    from outplay.hidden.equilibrium import Report
    from outplay.learning.training import TrainingReport


BOOK_EXAMPLES = [
    "outplay book connect4 small.book --set width=5 --set height=4 --plies 6",
    "outplay book connect4 centre.book --from 4444433 --plies 2 --scheduler tcp://HOST:8786",
]


def book(
    game: options.GameName,
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The book's file.")],
    *,
    plies: Annotated[
        int, typer.Option("--plies", metavar="N", help="Hold every position this near the root.")
    ],
    position: options.Root = None,
    settings: options.Settings = None,
    scheduler: options.Scheduler = None,
    threads: options.Threads = 1,
    table_mb: options.TableMb = 64,
    json: options.Json = False,
) -> None:
    """Build a book of solved positions, or resume building one."""
    root = load_position(load_game(game, settings), position)
    engine, made = make_engine(table_mb, threads), outplay.Book(path)
    with connected(scheduler) as executor, Progress("building") as progress:
        made.build(root, plies=plies, executor=executor, engine=engine, progress=progress.update)
    result = outplay.Engine(table_mb=1, book=made).solve(root)
    move = move_text(root, result)
    if json:
        answer = {"position": position or "", "move": move} | score_fields(result.score)
        say_json(answer | {"book": str(path), "positions": len(made)})
    else:
        best = "" if move is None else f", with {move}"
        say(one_line(f"{path}: {len(made):,} positions; the root is a {result.score}{best}"))


TABULATE_EXAMPLES = [
    "outplay tabulate tictactoe",
    "outplay tabulate pig pig.table --merge",
    "outplay tabulate connect4 small.table --set width=5 --set height=4 --threads 2",
]


def tabulate(
    game: options.GameName,
    path: Annotated[
        Path | None, typer.Argument(metavar="PATH", help="Save the tablebase here, for --book.")
    ] = None,
    position: options.Root = None,
    settings: options.Settings = None,
    merge: Annotated[
        bool, typer.Option("--merge", help="Keep one position for each table_key().")
    ] = False,
    memory_mb: Annotated[
        float | None,
        typer.Option("--memory-mb", metavar="MIB", help="The most to use. Half of what is free."),
    ] = None,
    threads: options.Threads = 1,
    force: options.Force = False,
    json: options.Json = False,
) -> None:
    """Solve every position that can be reached, working back from the ends."""
    root = load_position(load_game(game, settings), position)
    file = paths.destination(path, paths.TABLEBASE, force) if path else None
    with Progress("tabulating") as progress:
        table = outplay.tabulate(
            root, merge=merge, memory_mb=memory_mb, threads=threads, progress=progress.update
        )

    def show() -> None:
        score, has_move = table.score(root), root.turn() != outplay.CHANCE and not root.is_over()
        move = root.format_move(table.best_move(root)) if has_move else None
        if json:
            whole = {"positions": len(table), "counts": table.counts, "longest": table.longest}
            answer = {"position": position or "", "move": move} | score_fields(score)
            say_json(answer | whole | {"path": str(path) if path else None})
            return
        say(f"positions  {len(table):,}")
        if counts := table.counts:
            won, drawn, lost = (counts[outcome] for outcome in ("win", "draw", "loss"))
            say(f"results    {won:,} won, {drawn:,} drawn, {lost:,} lost")
            say(f"longest    {table.longest} plies")
        say(f"score      {painted(score)} for {Players(root).name(contract.side(root))}")
        if move is not None:
            say(f"move       {one_line(str(move))}")

    with clear_of(file):
        if keep(file, force, table.save, show) and not json:
            say(one_line(f"saved in {file}"))


EQUILIBRIUM_EXAMPLES = [
    "outplay equilibrium leduc",
    "outplay equilibrium kuhn.py:Kuhn kuhn.strategy --exploitability 1e-6",
]


def equilibrium(
    game: options.GameName,
    path: Annotated[
        Path | None, typer.Argument(metavar="PATH", help="Save the strategy here, for --book.")
    ] = None,
    settings: options.Settings = None,
    exploitability: Annotated[
        float,
        typer.Option("--exploitability", metavar="VALUE", help="Stop once it is this low."),
    ] = 1e-3,
    time: options.Time = None,
    threads: options.Threads = 1,
    force: options.Force = False,
    json: options.Json = False,
) -> None:
    """Find how two players should mix their moves, in a game with hidden information."""
    start = load_game(game, settings)
    file = paths.destination(path, paths.STRATEGY, force) if path else None
    with Progress("minimising regret") as progress:

        def report(report: Report) -> None:
            iterations, figure, _ = report
            progress.hint = f"{iterations:,} iterations  exploitability {figure:.3g}"

        strategy = outplay.equilibrium(
            start, exploitability=exploitability, time=time, threads=threads, progress=report
        )

    def show() -> None:
        if json:
            found = {"value": strategy.value, "exploitability": strategy.exploitability}
            say_json(found | {"information_sets": len(strategy), "path": path and str(path)})
            return
        say(f"information sets  {len(strategy):,}")
        say(f"value             {strategy.value[0]:+.6g} for {Players(start).name(0)}")
        say(f"exploitability    {strategy.exploitability:.3g}")

    with clear_of(file):
        if keep(file, force, strategy.save, show) and not json:
            say(one_line(f"saved in {file}"))


LEARN_EXAMPLES = [
    "outplay learn hex hex7.model --set size=7",
    "outplay learn nim.py:Nim better.model --start first.model --time 300 --threads 4",
]


def learn(
    game: options.GameName,
    path: Annotated[Path, typer.Argument(metavar="PATH", help="Save the model here, for --model.")],
    position: options.Root = None,
    settings: options.Settings = None,
    time: Annotated[
        float, typer.Option("--time", "-t", metavar="SECONDS", help="How long to learn for.")
    ] = 60,
    start: Annotated[
        Path | None,
        typer.Option("--start", metavar="PATH", help="Go on from this model, or a variant's."),
    ] = None,
    threads: options.Threads = 1,
    seed: Annotated[int | None, typer.Option("--seed", metavar="N", help="For its luck.")] = None,
    force: options.Force = False,
    json: options.Json = False,
) -> None:
    """Learn an evaluation from the rules alone, by self-play. Ctrl-C saves what there is."""
    root = load_position(load_game(game, settings), position)
    file, earlier = paths.destination(path, paths.MODEL, force), load_model(start)

    def report(report: TrainingReport) -> None:
        seconds, positions, strength, games, (low, high) = report
        shown = f"scores {strength:,.6g} ({low:,.4g} to {high:,.4g})"
        if root.PLAYERS > 1:
            shown = f"{strength:.0%} ({low:.0%} to {high:.0%}) against MCTS"
        if json:
            say_json(report._asdict())
        else:
            noun = "games" if games > 1 else "game"
            told = f"  {shown} in {games} {noun}" if games else ""
            say(f"{seconds:5.0f} s  {positions:>12,} positions{told}")

    model = None
    with clear_of(file):
        try:
            with Progress("learning"):
                model = outplay.learn(
                    root, time=time, threads=threads, start=earlier, seed=seed, progress=report
                )
        except BaseException as error:
            model = model or vars(error).get("model")
            raise
        finally:
            if model and keep(file, force, model.save) and not json:
                say(one_line(f"saved in {file}"))


ACCEPT_EXAMPLES = ["outplay accept nim.py:Nim nim.book"]


def accept(
    game: options.GameName,
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A book, a tablebase or a model.")],
    position: Annotated[
        str | None, typer.Option("--from", metavar="POSITION", help="The file's root.")
    ] = None,
    settings: options.Settings = None,
) -> None:
    """Go on using a file after an edit to the rules that changes no result.

    It is still refused if the game is seen to play otherwise.
    """
    board = load_position(load_game(game, settings), position)
    outplay.accept(board, path)
    say(f"{path} is now for this {type(board).__name__}")
