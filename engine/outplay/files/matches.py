"""The games of a match. Each has a remark, and then a line that gives its last position:

    # hard v mcts: 1, -1 [7 plies, check 5f0c21ab]
    4 4 3 3 2 2 1

The plies are the last of the line. Those before them lead to the start of the match. The check sums
up how they went, so that they are not taken for a game from another start, or with other settings.
A start that is a new game, but may also come of moves from another, has `, after` and those moves
at the end of the brackets.
"""

from __future__ import annotations

import contextlib
import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from outplay.errors import NotationError
from outplay.files.records import Record, Source, uncommented
from outplay.game import contract
from outplay.game.base import Game, split_position
from outplay.game.notation import printable, replay
from outplay.game.states import clone, performed
from outplay.storage import paths

_CHECKED = re.compile(
    r"# .*: .* \[([0-9]{1,9}) pl(?:y|ies), check ([0-9a-f]{8})(?:, after (.*))?\]"
)
_UNCHECKED = re.compile(r"# .+: -?(?:[0-9.]|inf).*")  # as release 0.1 wrote it
_OPPOSED = re.compile(r"# .+ v .+: (?:[-+0-9.einf]+, )+[-+0-9.einf]+")
_LINES_TRIED = 200  # of a file that is to be replaced
_ANOTHER_START = (
    "this game was played from another start, or with other settings or rules; give those of its "
    "match, or delete the remarks to read the moves as they are"
)


def check_of(start: Game, moves: Sequence[Any], plies: int) -> str:
    """For the last `plies` of the moves. It rests on what the rules say, and not on their state."""
    game, course = clone(start), []
    for place, move in enumerate(moves):
        if place >= len(moves) - plies:
            course.append(f"{int(contract.mover(game))}:{len(contract.possible_moves(game))}")
        performed(game, move)
    if contract.over(game):
        course += [f"{float(value) + 0.0:.9g}" for value in contract.checked_values(game)]
    return f"{zlib.crc32(' '.join(course).encode()):08x}"


def remark(
    players: Sequence[str], values: Sequence[float], plies: int, check: str, after: str
) -> str:
    result = f"{printable(' v '.join(players))}: {', '.join(map(str, values))}"
    proof = f"{plies} {'ply' if plies == 1 else 'plies'}, check {check}"
    return f"# {result} [{proof}, after {after}]" if after else f"# {result} [{proof}]"


def is_match(source: Source) -> bool:
    """Whether a match's remark comes before anything but other remarks."""
    for line in map(str.strip, source.stream.opening.splitlines()):
        if _CHECKED.fullmatch(line) or uncommented(line):
            return bool(_CHECKED.fullmatch(line))
    return False


def read_match(source: Source) -> Iterator[Record]:
    above = None
    for number, text in source.lines():
        if above and text and not text.startswith("# "):
            yield _checked_game(source, number, text, above)
        elif uncommented(text):
            yield _added_line(source, number, uncommented(text))
        above = _CHECKED.fullmatch(text) if text else above


def _added_line(source: Source, number: int, text: str) -> Record:
    record = source.position(number, text)
    if re.fullmatch(r"[0-9\s,]+", text) and 1 < len(re.findall("[0-9]+", text)) < len(record.moves):
        reason = "this may hold scores, which belong in a file of their own, and not in a match's"
        return source.refuse(record, number, NotationError(reason))
    return record


def _checked_game(source: Source, number: int, text: str, above: re.Match[str]) -> Record:
    """The reader may have been given the game's start, or the match's."""
    plies, check = int(above[1]), above[2]
    line = uncommented(text)
    refused = None
    other = f"{above[3]} {line}" if above[3] else " ".join(line.split()[-plies:])
    for reading in dict.fromkeys([text, line, other]):
        record = source.position(number, reading)
        if record.game is not None and check_of(record.start, record.moves, plies) == check:
            return record
        refused = refused or record
    assert refused
    if refused.error:
        return refused
    return source.refuse(refused, number, NotationError(_ANOTHER_START))


def kind_for(origin: Game) -> paths.Kind:
    """Any game's saved match is of the kind, and so is a bare list of this game's lines."""

    def recognises(file: Path) -> bool:
        lines = (head := paths.head(file)).decode(errors="replace").splitlines()
        lines = lines[:-1] if len(head) == paths.HEAD_BYTES else lines
        lines = [*filter(None, map(str.strip, lines))][:_LINES_TRIED]
        if lines and (_CHECKED.fullmatch(lines[0]) or all(map(_OPPOSED.fullmatch, lines[::2]))):
            return True
        games = [line for line in lines if not _UNCHECKED.fullmatch(line)]
        return bool(games) and all(_is_line(origin, line) for line in games)

    return paths.Kind("a list of games", recognises)


def _is_line(origin: Game, text: str) -> bool:
    with contextlib.suppress(Exception):  # a game's own reader may never have met such text
        return bool(replay(*split_position(origin, text))[1])
    return False
