"""`outplay learn`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import outplay
from outplay.cli import options
from outplay.cli.keeping import clear_of, keep
from outplay.cli.loading import load_game, load_model, load_position
from outplay.cli.output import one_line, say, say_json
from outplay.cli.progress import Progress
from outplay.model import paths

if TYPE_CHECKING:
    from outplay.learning import Lesson

EXAMPLES = [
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
        Path | None, typer.Option("--start", metavar="PATH", help="Go on from this model.")
    ] = None,
    threads: options.Threads = 1,
    seed: Annotated[int | None, typer.Option("--seed", metavar="N", help="For its luck.")] = None,
    force: options.Force = False,
    json: options.Json = False,
) -> None:
    """Learn an evaluation from the rules alone, by self-play. Ctrl-C saves what there is."""
    root = load_position(load_game(game, settings), position)
    file, earlier = paths.destination(path, paths.MODEL, force), load_model(start)

    def report(lesson: Lesson) -> None:
        seconds, positions, strength, games = lesson
        shown = f"{strength:.0%} against MCTS" if root.PLAYERS > 1 else f"scores {strength:,.6g}"
        if json:
            say_json(lesson._asdict())
        else:
            told = f"  {shown} in {games} game" + "s" * (games > 1) if games else ""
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
