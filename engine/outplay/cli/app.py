"""The verbs, and the one place where a failure becomes a message and an exit status.

Every verb's module is imported on every run, so each imports anything heavy inside its function.
A verb's docstring is its help, and its examples close that help.
"""

from __future__ import annotations

import contextlib
import re
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

import outplay
from outplay.cli import failures, options, output
from outplay.cli.analyse import ANALYSE_EXAMPLES, analyse
from outplay.cli.loaders import load_model
from outplay.cli.match import MATCH_EXAMPLES, match
from outplay.cli.output import prepare_streams
from outplay.cli.play import PLAY_EXAMPLES, play
from outplay.cli.profile import BENCH_EXAMPLES, PROFILE_EXAMPLES, bench, profile
from outplay.cli.search import (
    CHECK_EXAMPLES,
    PERFT_EXAMPLES,
    SEARCH_EXAMPLES,
    SOLVE_EXAMPLES,
    check,
    perft,
    search,
    solve,
)
from outplay.cli.signals import leave_pools, stoppable
from outplay.cli.stores import (
    ACCEPT_EXAMPLES,
    BOOK_EXAMPLES,
    EQUILIBRIUM_EXAMPLES,
    LEARN_EXAMPLES,
    TABULATE_EXAMPLES,
    accept,
    book,
    equilibrium,
    learn,
    tabulate,
)

app = typer.Typer(
    name="outplay",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _examples(lines: Sequence[str]) -> str:
    return "\n  ".join(["\b\nExamples:", *lines])  # \b keeps the lines from being rewrapped


def _register(verb: Callable[..., None], examples: Sequence[str]) -> None:
    app.command(epilog=_examples(examples))(verb)


UCI_EXAMPLES = ["outplay uci", "outplay uci --model chess.model"]


def uci(model: options.ModelPath = None) -> None:
    """Play chess through the Universal Chess Interface, on standard input and output."""
    from outplay.adapters.uci import Dialogue

    Dialogue(lambda line: print(line, flush=True), load_model(model)).hold(sys.stdin)


_register(solve, SOLVE_EXAMPLES)
_register(search, SEARCH_EXAMPLES)
_register(stoppable(analyse), ANALYSE_EXAMPLES)
_register(stoppable(play), PLAY_EXAMPLES)
_register(stoppable(match), MATCH_EXAMPLES)
_register(stoppable(learn), LEARN_EXAMPLES)
_register(check, CHECK_EXAMPLES)
_register(perft, PERFT_EXAMPLES)
_register(stoppable(profile), PROFILE_EXAMPLES)
_register(stoppable(bench), BENCH_EXAMPLES)
_register(stoppable(book), BOOK_EXAMPLES)
_register(stoppable(tabulate), TABULATE_EXAMPLES)
_register(stoppable(equilibrium), EQUILIBRIUM_EXAMPLES)
_register(accept, ACCEPT_EXAMPLES)
_register(uci, UCI_EXAMPLES)


def _show_version(wanted: bool) -> None:
    if wanted:
        output.say(f"outplay {outplay.__version__}")
        raise typer.Exit


@app.callback(
    invoke_without_command=True,
    epilog=_examples(["outplay solve connect4 4453", "outplay play othello", "outplay solve -h"]),
)
def _outplay(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Solve, study and play board and card games: the built-in ones, or your own Python class."""
    if context.invoked_subcommand is None:
        output.say(context.get_help())


def _guarded(arguments: Sequence[str] | None) -> list[str]:
    """A board with an empty first square, or a negative move, would be taken for an option."""
    words = sys.argv[1:] if arguments is None else arguments
    return [f" {word}" if re.match(r"-([0-9]|[-XOxo*.\s]{7})", word) else word for word in words]


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command, and returns its exit status."""
    prepare_streams(owns_process=arguments is None)
    status = _status_of(arguments)
    if status and arguments is None:
        leave_pools(status)
    return status


def _status_of(arguments: Sequence[str] | None) -> int:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", outplay.SlowGameWarning)
            warnings.showwarning = lambda message, *_: output.complain(f"warning: {message}")
            status = app(_guarded(arguments), prog_name="outplay", standalone_mode=False)
    except KeyboardInterrupt:
        return failures.INTERRUPTED
    except Exception as error:
        message = failures.describe(error)
        if message is None:
            raise
        with contextlib.suppress(typer.Exit):  # nobody may be left to tell
            output.complain(message)
        return failures.BAD_INPUT
    return status or 0
