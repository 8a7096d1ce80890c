"""`outplay analyse`."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

import outplay
from outplay.cli import export, options
from outplay.cli.answers import Printer, painted, score_fields
from outplay.cli.boards import Players
from outplay.cli.inputs import Entry, Inputs
from outplay.cli.loaders import connected, load_game, make_engine
from outplay.cli.output import one_line, paint, say, say_json
from outplay.cli.progress import Progress
from outplay.errors import ArgumentError
from outplay.game.notation import line_as_text, shown
from outplay.game.results import Score
from outplay.game.states import child_of
from outplay.play.review import Judge, Turn, best_first, described, own_moves

ANALYSE_EXAMPLES = [
    "outplay analyse connect4 44536225",
    'outplay analyse tictactoe "5 2 1 9 7 4 3"',
    "outplay analyse othello --file games.txt --review --depth 8",
    "outplay analyse connect4 --file positions.txt --output labels.npz",
]

Review = Annotated[
    bool | None,
    typer.Option(
        "--review/--no-review",
        help="Judge the moves played, not the next one. A finished game is reviewed by default.",
    ),
]
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="PATH", help="Write the scores to a NumPy .npz file."),
]


def analyse(
    game: options.GameName,
    position: options.Position = None,
    settings: options.Settings = None,
    file: options.File = None,
    json: options.Json = False,
    review: Review = None,
    line: options.Line = None,
    depth: options.Depth = None,
    time: options.Time = None,
    weak: options.Weak = False,
    threads: options.Threads = 1,
    table_mb: options.TableMb = 64,
    book: options.BookPath = None,
    plain: options.Plain = False,
    output: Output = None,
    force: options.Force = False,
    scheduler: options.Scheduler = None,
) -> None:
    """Score every move of a position, or mark a game's mistakes.

    Scores are exact unless --depth or --time limits the search of each position. The openings of
    the larger games need a limit.
    """
    inputs = Inputs(load_game(game, settings), position, file)
    if review and not inputs.many and not position:
        raise ArgumentError("--review needs a game's moves, as POSITION or in --file")
    engine, progress = make_engine(table_mb, threads, book, plain), inputs.progress("analysing")
    judge = Judge(engine, depth, time, weak, progress.on_result)
    line = not (inputs.many or book) if line is None else line
    progress.hint = "" if judge.limited else "(--time sets a limit)"
    if (output or scheduler) and (review or time is not None or not inputs.many):
        raise ArgumentError("--output and --scheduler need --file, and take no --review or --time")
    if output:
        output = export.destination(output, force)
    in_batches = inputs.many and time is None and bool(scheduler or not inputs.may_wait)

    def is_reviewed(entry: Entry) -> bool:
        return bool(entry.moves) and (entry.game.is_over() if review is None else review)

    def answers() -> Iterator[tuple[Entry, dict[Any, Score] | None]]:
        for burst in inputs.bursts():
            for reviewed, run in itertools.groupby(burst, is_reviewed):
                if in_batches and not reviewed:
                    yield from export.scored(judge, run, executor)
                else:
                    yield from ((entry, None) for entry in run)

    with progress, connected(scheduler) as executor:
        if output:
            export.save(judge, inputs, executor, output, force, progress)
        for count, (entry, scores) in enumerate(() if output else answers()):
            if inputs.many and not json:
                say(("\n" if count else "") + paint(one_line(entry.text), bold=True))
            if is_reviewed(entry):
                _review(judge, entry, json)
            else:
                found = judge.scores(entry.game) if scores is None else best_first(scores)
                _print_scores(judge, entry, found, json, line)
            progress.done = entry.line
    inputs.finish()


def _print_scores(
    judge: Judge, entry: Entry, scores: dict[Any, Score], json: bool, with_line: bool
) -> None:
    game = entry.game
    if not json:
        say(Players(game).draw(game) + "\n")
    if not scores:
        Printer(json, False, with_line).print(entry.text, game, judge.engine.solve(game))
        return
    best, best_score = (pairs := own_moves(game, scores))[0]
    named = [(game.format_move(move), score) for move, score in pairs]
    if json:
        fields = {"position": entry.text, "move": game.format_move(best)}
        moves = [{"move": name} | score_fields(score) for name, score in named]
        line = {"line": line_as_text(game, judge.line(game, best))} if with_line else {}
        say_json(fields | score_fields(best_score) | {"moves": moves} | line)
        return
    named = [(one_line(str(name)), score) for name, score in named]
    width = max(len("move"), *(len(name) for name, _ in named))
    say(f"{'move':{width}}  score for {Players(game).name(game.turn())}")
    for name, score in named:
        say(f"{name:{width}}  {painted(score)}")
    if with_line:
        say(f"\nbest line: {shown(game, judge.line(game, best))}")


def _review(judge: Judge, entry: Entry, json: bool) -> None:
    """Works from the end, where answers are quick and fill the table for the earlier ones."""
    games = [entry.start]
    for move in entry.moves[:-1]:
        games.append(child_of(games[-1], move))
    turns: list[Turn] = []
    try:
        with Progress("reviewing", total=len(games)) as progress:
            progress.hint = "(Ctrl-C shows the moves judged so far)"
            for index in reversed(range(len(games))):
                if games[index].turn() != outplay.CHANCE:
                    turns.insert(0, judge.turn(index + 1, games[index], entry.moves[index]))
                progress.advance()
    except KeyboardInterrupt:
        if turns:
            _print_review(entry, turns, judge.verdicts(turns), json)
        raise
    _print_review(entry, turns, judge.verdicts(turns), json)


def _print_review(entry: Entry, turns: list[Turn], verdicts: dict[int, str], json: bool) -> None:
    if json:
        moves = [_turn_fields(turn, verdicts.get(turn.number)) for turn in turns]
        final = outplay.solve(entry.game).score if entry.game.is_over() else outplay.Score()
        say_json({"position": entry.text, "move": None} | score_fields(final) | {"review": moves})
        return
    players = Players(entry.game)
    say(players.draw(entry.game) + "\n")
    names = [players.name(turn.game.turn()) for turn in turns]
    words = [one_line(str(turn.game.format_move(turn.move))) for turn in turns]
    name_width, word_width = (max(map(len, texts), default=0) for texts in (names, words))
    score_width = max((len(described(turn.score)) for turn in turns), default=0)
    for turn, name, word in zip(turns, names, words, strict=True):
        row = f"{turn.number:3}. {name:{name_width}}  {word:{word_width}}  "
        if verdict := verdicts.get(turn.number):
            remark = paint(f"{'??' if turn.blunder else '?'} {verdict}", "red", bold=True)
            best = one_line(str(turn.game.format_move(turn.best)))
            better = f"better was {best} ({described(turn.best_score)})"
            say(f"{row}{painted(turn.score, score_width)}  {remark}; {better}")
        else:
            say(row + painted(turn.score))
    count = len(verdicts)
    say(f"\n{count or 'no'} mistake{'' if count == 1 else 's'} marked")


def _turn_fields(turn: Turn, verdict: str | None) -> dict[str, Any]:
    write = turn.game.format_move
    played = {"number": turn.number, "player": turn.game.turn(), "move": write(turn.move)}
    best = {"move": write(turn.best)} | score_fields(turn.best_score)
    return played | score_fields(turn.score) | {"mistake": verdict, "best": best}
