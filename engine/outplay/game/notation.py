"""Moves and positions as text: their names, writing them, and playing them."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from outplay.errors import IllegalMoveError, NotationError
from outplay.game import contract
from outplay.game.moves import mark, paired, place_of
from outplay.game.states import attributes, performed

# The names of moves: how they are made, and which move a word names.


COLOUR_CODE = re.compile("\x1b\\[[0-9;]*+[mK]")

_BRACKETED = r"\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)"
_WORD = {False: re.compile(rf"{_BRACKETED}|[^\s;,]+"), True: re.compile(rf"{_BRACKETED}|[^\s;]+")}
_WORD_END = {False: re.compile(r"[\s;,]|\Z"), True: re.compile(r",*+(?:[\s;]|\Z)")}


class AmbiguousError(NotationError):
    """Text that fits several moves."""


def usual_name(move: Any) -> str:
    if isinstance(move, tuple):
        return f"({','.join(map(_part_name, move))})"
    return _part_name(move)


def _part_name(part: Any) -> str:
    """An object's address would name another move the next time that the moves are made."""
    if type(part) is not object and str(part) == object.__repr__(part):
        return f"{type(part).__name__}({','.join(map(str, attributes(part).values()))})"
    return str(part)


def squeezed(name: str) -> str:
    """Without colour codes or spaces, but for one between two numbers."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(COLOUR_CODE.sub("", name).split()))


def _bare(name: str) -> str:
    return re.sub(r"[\s()]", "", COLOUR_CODE.sub("", name))


def named(game: Any, text: str) -> list[Any]:
    """The move with this name, in a list that is empty if there is none.

    The exact name comes first, then the exact name in brackets, then one that differs only in its
    spaces, brackets and case. Where several moves fit equally, none is chosen.
    """
    pairs = [(str(game.format_move(move)), move) for move in game.moves()]
    found = [pair for pair in pairs if pair[0] == text]
    found = found or [pair for pair in pairs if f"({pair[0]})" == text]
    found = found or [pair for pair in pairs if pair[0] == text.strip()]
    found = found or _near(pairs, text)
    if any(not _alike(move, found[0][1]) for _, move in found[1:]):
        if len({name for name, _ in found}) > 1:
            raise AmbiguousError("this is ambiguous: write the move exactly as it is listed")
        raise AmbiguousError(
            f"this is ambiguous: {len(found)} moves have this name; "
            "give each its own in format_move()"
        )
    return [move for _, move in found[:1]]


def _near(pairs: list[tuple[str, Any]], text: str) -> list[tuple[str, Any]]:
    """`1 12` is never `11 2`. Nor is `s1` ever `S1`, where case tells two legal moves apart."""
    bare, numbers = _bare(text), re.findall(r"\d+", COLOUR_CODE.sub("", text))
    names = {_bare(name) for name, _ in pairs}
    found = [
        (name, move)
        for name, move in pairs
        if _bare(name).lower() == bare.lower()
        and (
            numbers == re.findall(r"\d+", bare)
            or numbers == re.findall(r"\d+", COLOUR_CODE.sub("", name))
        )
    ]
    if len({name.lower() for name in names}) == len(names):
        return found
    return [pair for pair in found if _bare(pair[0]) == bare] or (found if len(found) > 1 else [])


def _alike(one: Any, other: Any) -> bool:
    try:
        return one is other or mark(one) == mark(other)
    except TypeError:  # it cannot be pictured
        return bool(one == other)


def own_names_first(inherited: Callable[[Any, str], Any]) -> Callable[[Any, str], Any]:
    """`parse_move` for a class that renames the moves, and inherits a reader of the old names."""

    def parse_move(self: Any, text: str) -> Any:
        if found := named(self, text):
            return found[0]
        move = inherited(self, text)
        if _shape(str(self.format_move(move))) == _shape(text):  # a new name, of no legal move
            raise IllegalMoveError("this move is not legal here")
        return move

    return parse_move


def _shape(name: str) -> str:
    return re.sub("[a-z]", "a", re.sub(r"\d+", "0", _bare(name).lower()))


def _have_commas(names: Iterable[str]) -> bool:
    return any("," in re.sub(r"\(.*\)", "", name) for name in names)


def words_in(text: str, names: list[str]) -> list[str]:
    """Commas part the words, unless these names have them."""
    words = (word.rstrip(",") for word in _WORD[_have_commas(names)].findall(text))
    return [word for word in words if word]


def words_at(text: str, at: int, names: list[str]) -> list[str]:
    """Each of these names that the text has at this place, as it is spelt there, or else a word."""
    commas, found = _have_commas(names), set[str]()
    for fold in (str, str.lower):
        for name in names:
            for form in (name, squeezed(name), f"({name})"):
                word = text[at : at + len(form)]
                is_whole = word.endswith(")") or _WORD_END[commas].match(text, at + len(word))
                if word and is_whole and fold(word) == fold(form):
                    found.add(word)
        if found:
            return sorted(found)
    plain = _WORD[commas].match(text, at)
    return [plain[0].rstrip(",")] if plain and plain[0].strip(",") else []


# Moves as text: writing them, playing them, and saying what is wrong with one.


_LISTED_MOVES = 16
_GAME = "outplay.game.base"
_MOST_READINGS = 64  # of one line, that are followed at once
_GAP = re.compile(r"[\s;,]*+")
# What a file's reader would take for a remark, a spreadsheet's marks or another format, and a name
# that holds an address.
_UNFIT = re.compile(
    r"""^[\s;"`<]|^[\[{]++\w*+\s*+"|(?<!\S)(?:#|%|//)|[\s,;|]$|at ?0 ?x[0-9A-Fa-f]++>"""
)


class Reading(NamedTuple):
    """How far a written line could be played."""

    game: Any
    moves: list[Any]  # with any passes filled in
    fault: IllegalMoveError | NotationError | None = None


def printable(text: str, most: int | None = None) -> str:
    """Text from outside, with nothing in it that a terminal or a parser would act on."""
    text = "".join(mark if mark.isprintable() else repr(mark)[1:-1] for mark in text)
    return text if most is None or len(text) <= most else f"{text[: most - 3]}..."


def quoted(text: str) -> str:
    return f'"{printable(text, 40)}"'


def line_as_text(game: Any, moves: Iterable[Any]) -> list[str]:
    """A line of moves as text. Each is written in the position that it is played from."""
    game, words = game.copy(), []
    for move in moves:
        words.append(str(game.format_move(move)))
        performed(game, move)
    return words


def written(game: Any, moves: Iterable[Any]) -> str:
    """A line that `Game.after` and the readers of files take for these moves, and no others.

    It raises a `NotationError` if the moves' names allow none.
    """
    moves = list(moves)
    names, reason = line_as_text(game, moves), None
    short = [squeezed(name) for name in names]
    for words in (short, names, *([f"({word})" for word in form] for form in (names, short))):
        text = " ".join(words)
        if not (fault := _misreading(game, text, moves, names)):
            return text
        reason = reason or fault
    raise NotationError(
        f"the line {quoted(' '.join(names))} cannot be written so that it reads back: {reason}"
    )


def shown(game: Any, moves: Iterable[Any]) -> str:
    """A line for a person to read: one that reads back if there is one, or else the names."""
    moves = list(moves)
    names = line_as_text(game, moves)
    if _misreading(game, " ".join(names), moves, names):
        with contextlib.suppress(NotationError):
            return written(game, moves)
    return printable(" ".join(names))


def _misreading(game: Any, text: str, moves: list[Any], names: list[str]) -> str | None:
    """Why the text would not be read as these moves, which have these names."""
    if not text.isprintable() or _UNFIT.search(text):
        return "a file cannot hold these names; have format_move() give plainer ones"
    try:
        if text and game.copy().outplay_position(text) is not None:
            return "outplay_position() takes it for a board"
        _, found = replay(game, text)
    except ValueError as error:
        return str(error)
    is_same = len(found) == len(moves) and all(
        paired([one], [other]) == [0] for one, other in zip(found, moves, strict=True)
    )
    if is_same and line_as_text(game, found) == names:
        return None
    return "it is read as other moves; see that parse_move() undoes format_move()"


def choices(legal: list[Any], write: Any) -> str:
    if not legal:
        return "the game is over"
    more = f" and {len(legal) - _LISTED_MOVES} more" if len(legal) > _LISTED_MOVES else ""
    names = [str(write(move)) for move in legal[:_LISTED_MOVES]]
    return f"legal moves are {printable(' '.join(names))}{more}"


def replay(start: Any, text: str) -> tuple[Any, list[Any]]:
    """The game after a written line, and the line's moves with any passes filled in."""
    if not isinstance(text, str):
        raise NotationError(f"moves must be written as text, not as {type(text).__name__}")
    game, moves, fault = read_line(start, text)
    if fault:
        raise fault
    return game, moves


def read_line(start: Any, text: str) -> Reading:
    """Plays a written line on a copy of `start`, as far as it can be played."""
    if type(start).split_moves.__module__ == _GAME:
        return _read_names(start, text)
    is_renamed = type(start).parse_move.__module__ == own_names_first.__module__
    if is_renamed and not (reading := _read_names(start, text)).fault:
        return reading  # the `split_moves` that it inherits knows only the old names
    game, moves = start.copy(), []
    for place, word in enumerate(start.split_moves(text), 1):
        try:
            moves += play_numbered(game, word, place)
        except (IllegalMoveError, NotationError) as fault:
            return Reading(game, moves, fault)
    return Reading(game, moves)


def _read_names(start: Any, text: str) -> Reading:
    """A name may hold spaces or separators, so where it ends depends on the moves that are legal.
    Every way to part the text is followed, and only one may reach its end."""
    waiting: list[tuple[int, int, Any, list[Any]]] = [(0, 1, start.copy(), [])]
    whole: list[Reading] = []
    failed, furthest = Reading(start, []), -1
    while waiting and len(whole) + len(waiting) // _MOST_READINGS < 2:
        waiting.sort(key=lambda reading: reading[0])
        at, place, game, moves = waiting.pop(0)
        ahead = _next_words(game, text, at)
        if not ahead:
            whole.append(Reading(game, moves))
        for word, end in ahead:
            child, line = (game.copy(), [*moves]) if len(ahead) > 1 else (game, moves)
            try:
                line += play_numbered(child, word, place)
                waiting.append((end, place + 1, child, line))
            except AmbiguousError as fault:
                return Reading(child, line, fault)
            except (IllegalMoveError, NotationError) as fault:
                if end > furthest:
                    failed, furthest = Reading(child, line, fault), end
    if waiting or len(whole) > 1:
        reason = "it can be parted into moves in several ways; put brackets round each move"
        return Reading(start.copy(), [], AmbiguousError(f"{quoted(text)} is ambiguous: {reason}"))
    return whole[0] if whole else failed


def _next_words(game: Any, text: str, at: int) -> list[tuple[str, int]]:
    """Each word that may come next, and where it ends."""
    gap = _GAP.match(text, at)
    assert gap
    if at == len(text):
        return []
    legal = contract.possible_moves(game)
    names = [str(game.format_move(move)) for move in legal]
    if not at and gap.end() and text in names:  # a name that begins with a separator
        return [(text, len(text))]
    if names == ["pass"]:  # which may be left out
        performed(game := game.copy(), legal[0])
        names += [str(game.format_move(move)) for move in game.moves()]
    return [(word, gap.end() + len(word)) for word in words_at(text, gap.end(), names)]


def play_numbered(game: Any, word: str, place: int) -> list[Any]:
    """`play_written`, with the move's place in its line in any error."""
    try:
        return play_written(game, word)
    except (IllegalMoveError, NotationError) as error:
        raise type(error)(f"move {place} ({quoted(word)}): {error}") from None


def play_written(game: Any, word: str) -> list[Any]:
    """Plays one written move, after a forced pass if that was left out. Returns what it played."""
    legal, played = contract.possible_moves(game), []
    if (
        len(legal) == 1
        and game.format_move(legal[0]) == "pass"
        and not _names(game, word, legal[0])
    ):
        performed(game, legal[0])
        legal, played = list(game.moves()), legal
    if not legal:
        raise IllegalMoveError("the game is already over")
    try:
        move = game.parse_move(word)
        if place_of(move, legal) is None:
            raise IllegalMoveError("this move is not legal here")
    except (IllegalMoveError, NotationError) as error:
        raise type(error)(f"{error}; {choices(legal, game.format_move)}") from None
    except (ValueError, LookupError, TypeError):  # from a game's own `parse_move`
        raise NotationError(f"this is not a move; {choices(legal, game.format_move)}") from None
    performed(game, move)
    return [*played, move]


def _names(game: Any, word: str, move: Any) -> bool:
    try:
        return bool(game.parse_move(word) == move)
    except (ValueError, LookupError, TypeError):
        return False
