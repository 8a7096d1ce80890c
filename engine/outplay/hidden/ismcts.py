"""A player's move by information-set MCTS: filling the pool of worlds, and reading the trees."""

from __future__ import annotations

import contextlib
import itertools
from array import array
from collections.abc import Callable
from time import perf_counter
from typing import Any, NamedTuple

from outplay.compiler.catalog import packed_for
from outplay.engine.call import Call
from outplay.engine.runner import Root, Runner
from outplay.game import contract, views
from outplay.game.base import Game
from outplay.game.record import Record
from outplay.hidden.chain import Sprout
from outplay.hidden.worlds import LISTING_STEPS, Sampler
from outplay.searches.answers import REPORT_SECONDS, LimitReached
from outplay.searches.hidden import ismcts
from outplay.searches.hidden.ismcts import FIELDS, ISMCTS, MOVES, ROOT
from outplay.searches.memory import Region
from outplay.searches.worker import NO_LIMIT

FEWEST_WORLDS, MOST_WORLDS = 16, 4096
WORLDS_A_SECOND, SIMULATIONS_A_WORLD = 2048, 16
STEPS_A_SECOND = 1_000_000  # in listing the histories
APART = 1 / 64  # of the chain's burn-in, between two worlds
# Of the time that is left. Only the burn-in may take more.
DRAWING_SHARE, LOADING_SHARE = 1 / 3, 1 / 3
POOL_BYTES = 1 << 28


Sprouts = dict[int, tuple[Record, Sprout | None]]  # by player, from their last move


class Choice(NamedTuple):
    place: int  # among the true game's moves
    values: tuple[float, ...]
    visits: list[float]


def pool_size(seconds: float | None, simulations: int | None) -> int:
    sizes = [MOST_WORLDS]
    sizes += [] if seconds is None else [int(seconds * WORLDS_A_SECOND)]
    sizes += [] if simulations is None else [simulations // SIMULATIONS_A_WORLD]
    return max(min(sizes), FEWEST_WORLDS)


class Simulation:
    """One move's search. The call is about the game's start, or about a world that was redealt."""

    def __init__(self, call: Call, game: Game, worlds: int) -> None:
        self._call, self._game, self._player = call, game, contract.turn(game)
        self._hashes = [*map(views.move_hash, contract.listed(game))]
        size = 8 * (game.PLAYERS + call.kept_words)
        self._size = min(worlds, max(POOL_BYTES // size, 1))
        self._worlds = Region(8 + self._size * size)
        self._given: dict[str, Any] = {
            "player": self._player,
            "kept_words": call.kept_words,
            "worlds": self._worlds,
        }

    def draw_worlds(self, record: Record, sprouts: Sprouts) -> None:
        call = self._call
        sampler = Sampler(call, self._game, record, self._player, self._size)
        steps = min(self._size * STEPS_A_SECOND // WORLDS_A_SECOND, LISTING_STEPS)
        due = call.deadline and perf_counter() + (call.deadline - perf_counter()) * DRAWING_SHARE
        earlier, sprout = sprouts.pop(self._player, (None, None))
        if (
            earlier
            and earlier.start is record.start
            and earlier.moves == record.moves[: len(earlier.moves)]
        ):
            sampler.sprout = sprout
        with contextlib.suppress(LimitReached):
            sampler.draw(steps, APART, due)
        sprouts[self._player] = record, sampler.sprout
        lines = sampler.lines()
        call.rng.shuffle(lines)  # as there may not be time for them all
        sampler.drawn.words[1 : 1 + len(lines) * len(record.moves)] = memoryview(
            array("q", itertools.chain(*lines))
        )
        given: dict[str, Any] = {"drawn": sampler.drawn, "plies": len(record.moves), **self._given}
        with contextlib.suppress(LimitReached), call.share(LOADING_SHARE if due else 1):
            call.run(ISMCTS, ismcts.add_histories, **given)

    def add_worlds(self, worlds: list[Game]) -> Game | None:
        """Returns one that the root's program cannot hold, if there is one."""
        call = self._call
        share = call.share(LOADING_SHARE if call.deadline else 1)
        with contextlib.suppress(LimitReached), share:
            for world in worlds[: self._size]:
                if not (root := _moved(call.root, world)):
                    return world
                call.run_task(root, ISMCTS, ismcts.add_world, self._given)
                if call.is_late(perf_counter()):
                    break
        return None

    def run(self, playouts: int | None, report: Callable[[Choice], object] | None) -> Choice | None:
        """None if there has been no time for a simulation."""
        call = self._call
        if not self._worlds.words[0]:
            return None
        threads = call.state.threads if call.root.entry else 1
        runners = [call.runner(ISMCTS, thread) for thread in range(threads)]
        trees = [self._new_tree(call.state.settings.table_mb / threads) for _ in runners]
        given = self._given | {"is_judged": call.root.evaluator is not None}
        given["playouts"] = -(-playouts // threads) if playouts else NO_LIMIT
        for runner, tree in zip(runners, trees, strict=True):
            runner.load(call.root, ismcts.run_simulations, given | tree | {"rng": call.new_seed()})
            runner.arrays["reward_sums"].bytes[:] = bytes(8 * call.spec.players)
        due = perf_counter() + REPORT_SECONDS

        def on_poll() -> None:
            nonlocal due
            if report and perf_counter() >= due and (found := self._choice(runners, trees)):
                report(found)
                due = perf_counter() + REPORT_SECONDS

        call.on_poll = on_poll if report else None
        try:
            with contextlib.suppress(LimitReached):
                call.run_each(call.root, runners, call.work)
        finally:
            call.on_poll = None
        if call.on_task:
            call.on_task(call.look(ISMCTS, ismcts.log_root, logged_plies=1, **trees[0]))
        return self._choice(runners, trees)

    def _new_tree(self, megabytes: float) -> dict[str, Any]:
        """With the root's block, whose moves are in the true game's order."""
        used = ROOT + MOVES + FIELDS * len(self._hashes)
        tree = Region(max(int(megabytes * 2**20), 8 * used), sparse=True)
        tree.words[ismcts.USED], tree.words[ROOT + ismcts.COUNT] = used, len(self._hashes)
        for place, move in enumerate(self._hashes):
            tree.words[ROOT + MOVES + FIELDS * place + ismcts.HASH] = move
        chains = 1 << min(128 * self._size, len(tree.words) // 16 + 1).bit_length() - 1
        lent = {"tree": tree, "stats": tree, "chains": Region(8 * chains)}
        return lent | {"room": len(tree.words), "chain_mask": chains - 1}

    def _choice(self, runners: list[Runner], trees: list[dict[str, Any]]) -> Choice | None:
        """The move with the most visits, and of those the best."""

        def column(which: int) -> list[float]:
            start = ROOT + MOVES + which
            own = (one["tree"].bytes.cast("d")[start::FIELDS][: len(self._hashes)] for one in trees)
            return [*map(sum, zip(*own, strict=True))]

        visits, sums = column(ismcts.VISITS), column(ismcts.SUM)
        if not (total := sum(visits)):
            return None
        place = max(range(len(visits)), key=lambda at: (visits[at], sums[at]))
        rewards = (runner.arrays["reward_sums"].bytes.cast("d") for runner in runners)
        values = [sum(own) / total for own in zip(*rewards, strict=True)]
        values[self._player] = sums[place] / visits[place]
        if self._call.spec.players == 2 and not self._call.spec.is_maxn:
            values[1 - self._player] = -values[self._player]
        return Choice(place, (*values,), visits)

    def close(self) -> None:
        self._call.runner(ISMCTS).discard_all()


def _moved(root: Root, world: Game) -> Root | None:
    game = root.evaluator.game_for(world) if root.evaluator else world
    if not root.entry:
        return root._replace(game=game)
    packed = packed_for(root.entry, game)
    if not packed or packed.parameters != root.parameters:
        return None
    return root._replace(game=game, state=packed.state)
