"""What was played in a match's games: how they opened, and which moves were taken when offered."""

from __future__ import annotations

import dataclasses
import enum
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from outplay.game import contract
from outplay.game.chance import CHANCE
from outplay.game.moves import mark, place_of
from outplay.game.states import clone, performed
from outplay.game.trials import own_chance
from outplay.play.standings import Standings, sheet_of

MOST_GAMES, MOST_PLIES = 2000, 50_000  # that are played through again, as Python
MOST_NAMES, MOST_VALUES = 24, 12  # of the moves, and of one part of them, for each to be a kind


class Usage(NamedTuple):
    """Of the first so many games."""

    openings: list[tuple[str, ...]]  # the players' first two moves, in each
    # For each kind of move, by game: the choices at which it was offered, and was taken
    offered: dict[str, Counter[int]]
    taken: dict[str, Counter[int]]


class _Choice(NamedTuple):
    game: int
    offered: list[int]  # the moves, by their numbers
    taken: int


def usage_in(standings: Standings) -> Usage:
    """A move of a random opening is no choice, and nor is a forced one. No game can be played
    through again if the rules draw random numbers of their own."""
    if own_chance(standings.starts[0]):
        return Usage([], {}, {})
    opened, plies, openings, choices = sheet_of(standings).opened, 0, [], []
    numbers, moves, names = dict[Any, int](), list[Any](), list[str]()
    for place, (start, played) in enumerate(zip(standings.starts, standings.games, strict=True)):
        if place == MOST_GAMES or plies > MOST_PLIES:
            break
        game, line, plies = clone(start), list[str](), plies + len(played.moves)
        for ply, move in enumerate(played.moves):
            if place_of(move, legal := contract.listed(game)) is None:  # a rare draw of that kind
                return Usage([], {}, {})
            if contract.mover(game) != CHANCE:
                line += [str(game.format_move(move))] if len(line) < 2 else []
                if len(legal) > 1 and (opened is None or ply >= opened[place]):
                    own = []
                    for one in (*legal, move):
                        own.append(numbers.setdefault(mark(one), len(numbers)))
                        if own[-1] == len(moves):
                            moves.append(one)
                            names.append(str(game.format_move(one)))
                    choices.append(_Choice(place, own[:-1], own[-1]))
            performed(game, move)
        openings.append((*line,))
    kinds = _kinds(moves, names)
    offered, taken = (defaultdict[str, Counter[int]](Counter) for _ in range(2))
    for choice in choices:
        on_offer = Counter(kind for number in choice.offered for kind in kinds[number])
        for kind in on_offer:
            if on_offer[kind] < len(choice.offered):  # or there was nothing else
                offered[kind][choice.game] += 1
                taken[kind][choice.game] += kind in kinds[choice.taken]
    return Usage(openings, offered, taken)


def _kinds(moves: list[Any], names: list[str]) -> list[set[str]]:
    """A move is of several: its class, and each part of it that has only a few values."""
    if len(moves) <= MOST_NAMES:
        return [{name} for name in names]
    parts, values = [dict(_parts(move)) for move in moves], defaultdict[str, set[str]](set)
    for own in parts:
        for part, value in own.items():
            values[part].add(value)
    few = {part for part, seen in values.items() if len(seen) <= MOST_VALUES}
    if not any(len(values[part]) > 1 for part in few) and len(moves) <= MOST_NAMES**2:
        return [{name} for name in names]
    return [{f"{part}{own[part]}" for part in few & own.keys()} for own in parts]


def _parts(move: Any) -> Iterator[tuple[str, str]]:
    if isinstance(move, str):
        yield "", move.partition(" ")[0]
    elif dataclasses.is_dataclass(move) or hasattr(move, "_fields"):
        yield "", (kind := type(move).__name__)
        fields = getattr(move, "_fields", None) or [one.name for one in dataclasses.fields(move)]
        yield from ((f"{kind}: {name} = ", _text(getattr(move, name))) for name in fields)
    elif isinstance(move, tuple | list) and move:
        is_tagged = isinstance(move[0], str | enum.Enum)
        yield "", _text(move[0]) if is_tagged else f"{len(move)} parts"
        head = f"{_text(move[0])}: " if is_tagged else ""
        for place, part in enumerate(move[is_tagged:], 1):
            yield f"{head}part {place} = ", _text(part)
    else:
        yield (
            "",
            _text(move) if move is None or isinstance(move, enum.Enum) else type(move).__name__,
        )


def _text(value: Any) -> str:
    return str(value.name if isinstance(value, enum.Enum) else value)
