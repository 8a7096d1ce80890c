"""Putting questions to rules that run as Python, and seeing that chance has no say in the answers.

A draw is harmless if it only shuffles the moves, comes from a generator that is part of the state,
or is made no use of. Any other is chance, however seldom it shows. The question is also asked
again, most often when a line first draws, as a shuffle may decide more than an order and a library
may draw where no trace sees it.
"""

from __future__ import annotations

import contextlib
import functools
from collections import Counter
from collections.abc import Callable
from time import perf_counter
from typing import Any, TypeVar

from outplay.errors import GameError
from outplay.game import contract
from outplay.game.dependencies import dependencies
from outplay.game.moves import in_order, paired, same_moves
from outplay.game.randomness import UNTRACED, Site, traced, uses_a_draw
from outplay.game.spec import spec_of
from outplay.game.states import (
    attributes,
    child_of,
    clone,
    differences,
    exactly,
    performed,
    with_move,
)

T = TypeVar("T")

# At a line's first draw, and falling with the square of their count. A library, or a generator of
# the user's own, may draw where no trace sees it.
RETRIES, SHUFFLE_RETRIES, UNSEEN_RETRIES = 500, 32, 16
# Tracing a question about doubles its cost. All are traced where the rules name a source of chance.
ALL_TRACED, THEN_ONE_IN = 20_000, 7
ORDER_PLIES, ORDER_LISTINGS = 12, 32
UNSEEN = Site(line=-1)


class Referee:
    """It serves one call. Rules that cannot reach a source of chance are simply asked."""

    def __init__(self, game: Any, strict: bool = True) -> None:
        self.spec, self.dependencies = spec_of(game), dependencies(game)
        self.strict = strict  # raise on meeting chance, and not just note it
        self.chance: str | None = None  # what was seen
        self.retry_seconds = float("inf")  # for asking one question again
        self.is_late: Callable[[float], bool] | None = None  # whether a limit has passed
        self._game = game
        self._may_pass = contract.may_pass(game)
        self._asked = 0
        self._draws = Counter[tuple[str, Site]]()
        self._orders: set[Site] = set()  # the lines that shuffle the moves
        # In max-n the order decides ties and so the scores, which must not be left to chance.
        self.sorts = self.spec.is_maxn and self.shuffles

    @property
    def _watching(self) -> bool:
        return self.dependencies.may_draw and self.chance is None

    @functools.cached_property
    def shuffles(self) -> bool:
        """Whether the moves, or the candidates, come in an order that varies."""
        if not self.dependencies.may_draw:
            return False
        questions = [contract.moves]
        if "candidate_moves" in self.spec.hooks and not self.spec.is_maxn:
            questions.append(contract.candidates)
        games: list[Any] = []
        with contextlib.suppress(Exception):  # the search reports it, if it ever gets there
            game = clone(self._game)
            for _ in range(ORDER_PLIES):
                if not (moves := contract.listed(game)):
                    break
                if len(moves) > 1:
                    games.append(game)
                game = child_of(game, moves[0])
        return any(
            _varies(game, question, 1 + ORDER_LISTINGS // len(games))
            for game in games
            for question in questions
        )

    def moves(self, game: Any) -> list[Any]:
        player = game.turn() if self._may_pass else 0
        if not self._watching:
            moves = contract.listed(game)
        else:
            _, moves = self._ask("moves", lambda: (_offer, game), _other_offer)
        if moves and self._may_pass:
            contract.require_same_turn(player, game.turn())
        return in_order(moves) if self.sorts else moves

    def over(self, game: Any) -> int:
        if self._may_pass:
            return int(not self.moves(game))
        if not self._watching:
            return contract.over(game)
        return self._ask("over", lambda: (contract.over, game), _other_end)  # type: ignore[no-any-return]

    def child(self, game: Any, move: Any) -> Any:
        if not self._watching:
            return child_of(game, move)

        def difference(one: Any, other: Any) -> str | None:
            for name in differences(one, other):
                if exactly(attributes(one).get(name)) != exactly(attributes(other).get(name)):
                    return f"perform({move!r}) leaves self.{name} different each time"
            return None

        return self._ask("perform", lambda: (performed, *with_move(game, move)), difference)

    def values(self, game: Any) -> tuple[int, ...]:
        return self.judged(game, contract.checked_values)

    def judged(self, game: Any, question: Callable[[Any], T]) -> T:
        """Asks for a value. Only an estimate may be noisy."""
        return self.final(game, question) if self._watching and self.over(game) else question(game)

    def final(self, game: Any, question: Callable[[Any], T]) -> T:
        """Asks for the value of a finished game."""
        if not self._watching:
            return question(game)
        return self._ask("value", lambda: (question, game), _other_value)  # type: ignore[no-any-return]

    def _ask(
        self,
        kind: str,
        prepare: Callable[[], tuple[Any, ...]],
        difference: Callable[[Any, Any], str | None],
    ) -> Any:
        """`prepare` gives a function and its arguments."""
        question, *args = prepare()
        self._asked += 1
        if (
            self._asked > ALL_TRACED
            and self._asked % THEN_ONE_IN
            and not self.dependencies.names_chance
        ):
            return question(*args)
        answer, sites = traced(self.dependencies.generators, question, *args)
        drew = [site for site in sorted(sites) if not (site.private and kind == "perform")]
        budgets = [
            (self._retries(kind, site), site) for site in drew or ([] if sites else [UNSEEN])
        ]
        retries, site = max(budgets, default=(0, UNSEEN))
        due = perf_counter() + self.retry_seconds
        for _ in range(retries):
            if self.is_late and self.is_late(perf_counter()):
                break
            question, *args = prepare()
            if found := difference(answer, question(*args)):
                self._note(found, site)
            if found or perf_counter() > due:
                break
        if self.chance is None and (suspects := self._suspects(kind, drew)):
            harmless = self._orders | sites.difference(suspects)
            if uses_a_draw(self.dependencies, harmless, *prepare()):
                method = "moves" if kind == "over" else kind
                self._note(f"{method}() makes use of a random number or of the clock", suspects[0])
        return answer

    def _suspects(self, kind: str, drew: list[Site]) -> list[Site]:
        """The draws that do not merely order the moves."""
        drew = [site for site in drew if site != UNTRACED]
        if kind in ("moves", "over"):
            self._orders.update(site for site in drew if site.shuffles)
            if len(drew) == 1 and not self._orders and self.shuffles:  # in some way of its own
                self._orders.update(drew)
        return [site for site in drew if site not in self._orders]

    def _retries(self, kind: str, site: Site) -> int:
        self._draws[kind, site] += 1
        count = self._draws[kind, site]
        if site is UNSEEN:
            return max(UNSEEN_RETRIES // count**2, int(count.bit_count() == 1))
        most = SHUFFLE_RETRIES if site.shuffles else RETRIES
        return max(most // count**2, int(count < most or count % THEN_ONE_IN == 0))

    def _note(self, found: str, site: Site) -> None:
        self.chance = f"{found}; a game cannot use chance of its own"
        if site.file:
            self.chance += f" ({site.file}, line {site.line})"
        if self.strict:
            raise GameError(
                f"{self.chance}. Have turn() return outplay.CHANCE and moves() give the outcomes, "
                "or draw the numbers in __init__"
            )


def _varies(game: Any, question: Callable[[Any, list[Any]], int], listings: int) -> bool:
    first = contract.listed(game, question)
    places = list(range(len(first)))
    return any(paired(first, contract.listed(game, question)) != places for _ in range(listings))


def _offer(game: Any) -> tuple[int, list[Any]]:
    moves = contract.listed(game)
    return contract.mover(game) if moves else 0, moves


def _other_offer(one: tuple[int, list[Any]], other: tuple[int, list[Any]]) -> str | None:
    if not same_moves(one[1], other[1]):
        return f"moves() gives different moves each time it is called: {one[1]}, then {other[1]}"
    return "turn() gives a different player each time" if one[0] != other[0] else None


def _other_end(one: int, other: int) -> str | None:
    return "moves() gives different moves each time, and at times none" if one != other else None


def _other_value(one: object, other: object) -> str | None:
    return f"value() of one finished game gives {one}, then {other}" if one != other else None
