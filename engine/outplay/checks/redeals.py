"""Checks that a `redeal` forgets the true deal.

From two games that a player cannot tell apart, its deals must be distributed alike. So those from
one may resemble it no more than do those from the other.
"""

from __future__ import annotations

import contextlib
import itertools
import math
import random
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple, cast

from outplay.checks.lines import at, described
from outplay.errors import GameError
from outplay.game import views
from outplay.game.base import Game
from outplay.game.codecs.base import ATOMS
from outplay.game.new_games import arguments_of, new_game
from outplay.game.redeals import offer_to, redeals
from outplay.game.states import attributes, clone
from outplay.game.trials import logs_in

DEALS = 64  # from each game of a pair
NEW_GAMES, NEW_PAIRS = 300, 8
SURELY = 5.5  # standard deviations, which a fair redeal passes once in ten million tries
DEEPEST = 4  # containers, one within another

Feature = tuple[str, object, int]  # a container's name, a place in it or None, and an item's hash


class Twins(NamedTuple):
    """Games that a player cannot tell apart. With no `other`, the redeal is asked for one."""

    player: int
    one: Game
    other: Game | None
    line: tuple[str, ...]


def check_redeal(start: Game, pairs: list[Twins], luck: random.Random) -> None:
    settings = arguments_of(start)
    made = [game for _ in range(NEW_GAMES) if (game := new_game(type(start), settings))]
    logs, leanings = {*logs_in(start).split(" and ")}, []
    for twins in [*_new_twins(made), *pairs]:
        with at(twins.line):
            leanings += _leaning(twins, logs, luck)
    if leanings:
        most, name, twins = max(leanings, key=lambda one: one[0])
        if max(most, sum(one[0] for one in leanings) / math.sqrt(len(leanings))) > SURELY:
            raise _favours(twins.player, name, twins.line)
    for player in range(start.PLAYERS):
        with at(()):
            kept = _secret_kept(made, player, luck) if made else None
        if kept:
            raise _favours(player, kept, ())


def _favours(player: int, name: str, line: tuple[str, ...]) -> GameError:
    return GameError(
        f"{described(line)}: redeal({player}, rng) favours the true {name}, which player {player} "
        "cannot see; deal all that is unseen again, in a way that does not depend on where it was"
    )


def _new_twins(made: list[Game]) -> list[Twins]:
    """New games, shuffled apart, that look the same to a player."""
    first: dict[tuple[int, ...], Game] = {}
    found = []
    for game in made:
        for player in range(game.PLAYERS):
            seen = player, views.view(game, player), offer_to(game, player)
            if (twin := first.setdefault(seen, game)) is not game:
                found.append(Twins(player, twin, game, ()))
    return found[-NEW_PAIRS:]


def _leaning(twins: Twins, logs: set[str], luck: random.Random) -> list[tuple[float, str, Twins]]:
    """By how many standard deviations the deals lean to their own game, and where most of all."""
    player, one = twins.player, cast(Any, twins.one)
    other = twins.other or next(redeals(one, player, luck))
    first, second = _features(one), _features(other)
    held = {key[0] for key in first ^ second if key[1] is None}
    parts = dict(_parts(one))
    in_order = {key[0] for key in first ^ second} - held
    logs = logs | {name for name in in_order if _is_own(parts.get(name), one.view(player))}
    signs = {key: 1 if key in first else -1 for key in first ^ second if key[0] not in logs}
    totals, by_name = [], Counter[str]()
    for side, game in (1, one), (-1, other):
        for world in itertools.islice(redeals(game, player, luck), DEALS if signs else 1):
            met = signs.keys() & _features(world)
            totals.append(sum(signs[key] for key in met))
            for key in met:
                by_name[key[0]] += side * signs[key]
    if not (spread := statistics.stdev(totals)):
        return []
    lead = (sum(totals[:DEALS]) - sum(totals[DEALS:])) / (spread * math.sqrt(2 * DEALS))
    return [(lead, max(sorted(by_name), key=by_name.__getitem__), twins)]


def _is_own(hand: Any, view: Any) -> bool:
    """Whether a view has all the cards of a list, if in another order."""
    cards = sorted(map(_hash_of, hand)) if isinstance(hand, list) else None
    shown = (part for _, part in _parts(view) if isinstance(part, list | tuple | set | frozenset))
    return any(sorted(map(_hash_of, part)) == cards for part in shown)


def _secret_kept(made: list[Game], player: int, luck: random.Random) -> str | None:
    """A hand that is never dealt again, though one of its cards could change places with another
    and only some other player would know. Large deals are never met twice by chance."""
    ever = defaultdict[str, set[int]](set)
    for name, _, item in itertools.chain(*map(_features, made)):
        ever[name].add(item)
    game = made[0]
    held = {key for key in _features(game) if key[1] is None}
    worlds = itertools.islice(redeals(game, player, luck), DEALS)
    dealt = {key[0] for world in worlds for key in _features(world) ^ held if key[1] is None}
    hands = {name: part for name, part in _parts(game) if isinstance(part, list) and part}
    seen = [views.view(game, seat) for seat in range(game.PLAYERS)]
    for (name, hand), (rival, pile) in itertools.permutations(hands.items(), 2):
        given, taken = (
            [
                place
                for place, item in enumerate(map(_hash_of, cards))
                if item in ever[target] and (target, None, item) not in held
            ]
            for cards, target in ((hand, rival), (pile, name))
        )
        if name in dealt or not (given and taken):
            continue
        parts, here, there = dict(_parts(twin := clone(game))), given[0], taken[0]
        parts[name][here], parts[rival][there] = parts[rival][there], parts[name][here]
        now = [views.view(twin, seat) for seat in range(game.PLAYERS)]
        if now != seen and now[player] == seen[player]:
            return name
    return None


def _parts(holder: Any, name: str = "self", depth: int = DEEPEST) -> Iterator[tuple[str, Any]]:
    yield name, holder
    if type(holder) in ATOMS or not depth:
        return
    inner = {f"{name}.{key}": part for key, part in attributes(holder).items()}
    if isinstance(holder, list | tuple | dict):
        entries = holder.items() if isinstance(holder, dict) else enumerate(holder)
        inner = {f"{name}[{key!r}]": part for key, part in entries if type(part) not in ATOMS}
    for own, part in inner.items():
        yield from _parts(part, own, depth - 1)


def _features(game: Game) -> set[Feature]:
    found = set[Feature]()
    for name, part in _parts(game):
        if isinstance(part, set | frozenset):
            found.update((name, None, _hash_of(item)) for item in part)
        elif isinstance(part, list | tuple | dict):
            for place, item in part.items() if isinstance(part, dict) else enumerate(part):
                if not isinstance(item, list | set | dict):  # which is a part itself
                    found.update([(name, place, code := _hash_of(item)), (name, None, code)])
        elif type(part) in ATOMS or not attributes(part):
            found.add((name, 0, _hash_of(part)))
    return found


def _hash_of(item: Any) -> int:
    with contextlib.suppress(GameError):  # it is no plain value, and so no card
        return views.move_hash(item)
    return 0
