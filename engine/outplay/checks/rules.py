"""Seeded games, along which the rules and the speed hooks are held to their contract."""

from __future__ import annotations

import functools
import math
import random
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

from outplay.checks.lines import at, described
from outplay.checks.spelling import check_spelling
from outplay.engine import queries
from outplay.engine.call import Call
from outplay.engine.solve import solve
from outplay.engine.state import EngineState, Settings
from outplay.errors import GameError, SlowGameWarning
from outplay.game import arguments, contract, members
from outplay.game.base import Game
from outplay.game.chance import CHANCE
from outplay.game.hook_trial import HookTrial, claims_of
from outplay.game.moves import mark, place_of, same_moves
from outplay.game.questions import Questions
from outplay.game.referee import Referee
from outplay.game.results import Score
from outplay.game.scores import MAX_PLY
from outplay.game.silence import silently
from outplay.game.states import child_of, clone, differences, freeze, position
from outplay.game.trials import check_is_over, check_revert, check_sharing
from outplay.searches.answers import LimitReached
from outplay.searches.chance_nodes import MOST_LISTED
from outplay.searches.rule_calls import HOOKS, RULE_HOOKS, SPEED_HOOKS
from outplay.searches.solver import SOLVER

# Budgets, which keep a check to seconds.
CHILDREN = 20_000  # looked at along the games
LARGE = 1000  # a child counts once more for each so many characters that its state takes to write
COMPARED_CHILDREN = 2_500  # scored both compiled and as Python
OUTCOMES = 25  # those that a move is taken to lead to, in a game with chance
SOLVED_NODES = {True: 2_000_000, False: 20_000}  # compiled, and not
TRIAL_MOVES = 20_000  # made in holding the hooks against minimax
ENDLESS_PLIES = 200  # of a game that may repeat

SHOWN_MOVES = 12  # of a line that never ends


class Stop(NamedTuple):
    """A position, and the moves that led to it."""

    game: Any
    line: tuple[str, ...]


def check(game: Game, *, games: int = 50, seed: int = 0) -> None:
    """Raises GameError, with the moves that show the fault, if the game or a hook is wrong."""
    arguments.check_game(game, may_hide=True)
    check_spelling(game)
    silently(game, _check, game, games, seed)


def _check(game: Game, games: int, seed: int) -> None:
    check_sharing(game)
    checker = _Checker(game, random.Random(seed))
    played = []
    for _ in range(arguments.count("games", games, least=1) or 1):
        played.append(checker.play())
        if checker.children > CHILDREN:
            break
    checker.compare_compiled([stop for stops in played for stop in stops])
    if members.is_hidden(game):
        from outplay.checks.hidden import check_hidden

        check_hidden(game, checker.chance, _heft(game))
    checker.check_hooks(played)
    if (
        set(claims_of(game, checker.spec)).intersection(members.SOLVERS_HOOKS)
        and not checker.has_chance
    ):
        HookTrial(game, TRIAL_MOVES // _heft(game), seed).run()


class _Checker:
    def __init__(self, start: Game, chance: random.Random) -> None:
        self.start, self.chance = start, chance
        self.referee = Referee(start)
        self.children = 0
        self.questions = Questions()
        self.spec = spec = self.referee.spec
        self.has_chance = spec.has_chance
        self.repeats = bool(start.REPEATS or self.has_chance)
        # Only the exact solver relies on them.
        is_solvers = not (self.has_chance or spec.is_maxn)
        hooks = [*SPEED_HOOKS] if is_solvers else []
        self.hooks = [hook for hook in hooks if hook in spec.hooks]
        self.keys: dict[Any, dict[Any, Stop]] = {}  # the different positions that have each key
        self.hooked = EngineState(Settings(table_mb=16, tries_hooks=False))
        self.compiled = False
        self.has_runs = spec.is_hidden  # of chance's moves, which may be too many to list
        self.nodes = 0

    @functools.cached_property
    def bare(self) -> EngineState:
        """It ignores the hooks."""
        off = frozenset(fact for fact, hook in HOOKS.items() if hook not in RULE_HOOKS)
        return EngineState(
            Settings(16, compiled=self.compiled and None, off=off, tries_hooks=False)
        )

    # The rules

    def play(self) -> list[Stop]:
        stops, seen = [Stop(clone(self.start), ())], set[Any]()
        while True:
            with at(stops[-1].line):
                seen.add(self.questions.position_of(stops[-1].game))
                children = self._visit(stops[-1])
            for child in children:
                with at(child.line):
                    movers = {contract.mover(one.game) for one in (stops[-1], child)}
                    self.has_runs |= movers == {CHANCE} or len(children) > MOST_LISTED
                    if position(child.game) in seen and not self.repeats:
                        raise GameError(
                            "this position has occurred before; set REPEATS = True"
                            if differences(stops[-1].game, child.game)
                            else "perform() changed nothing; it must change self, not a copy"
                        )
            if children and len(stops) > MAX_PLY:
                with at((*stops[-1].line[:SHOWN_MOVES], "...")):
                    raise contract.too_deep(self.start, True)
            if not children or (self.repeats and len(stops) > ENDLESS_PLIES):
                with at((*stops[-1].line[:SHOWN_MOVES], "...")):
                    Game.roll(clone(stops[-1].game), self.chance)  # to see that chance ends
                return stops
            stops.append(self.chance.choice(children))

    def _visit(self, stop: Stop) -> list[Stop]:
        game = stop.game
        moves = self.questions.ask(game, "moves", contract.listed)
        if not same_moves(moves, self.referee.moves(clone(game))):
            raise GameError("moves() gives different moves each time it is called")
        if len(set(map(mark, moves))) < len(moves) and contract.mover(game) != CHANCE:
            raise GameError(f"moves() gives a move twice: {moves}")
        check_is_over(clone(game))
        if self.questions.ask(game, "turn", contract.mover) == CHANCE:
            self.has_chance = self.repeats = True
            self.hooks = []
            if moves:
                weights = self.questions.ask(game, "weight", lambda g: contract.weights(g, moves))
                moves = [move for move, weight in zip(moves, weights, strict=True) if weight]
        self.questions.ask(game, "quiet", contract.quiet)
        self.questions.ask(game, "value", contract.checked_values)
        self.referee.values(clone(game))
        if self.has_chance and not self.spec.is_maxn:
            arguments.value_bounds(game)
            contract.worth(game)
        elif not moves and not self.spec.is_maxn:
            contract.result(game)
        for hook in set(self.hooks) - {"move_priority"}:
            self.questions.ask(game, hook, functools.partial(_answer_of, hook))
        if "candidate_moves" in self.hooks:
            for move in contract.listed(game, contract.candidates):
                if place_of(move, moves) is None:
                    raise GameError(f"candidate_moves() gives {move!r}, which is not a legal move")
        if moves and contract.mover(game) != CHANCE:
            check_playing_hooks(game, moves, self.chance)
        check_clocks(game, moves, self.chance)
        if hasattr(game, "revert"):
            check_revert(game)
        if moves and self.children > CHILDREN:  # the game in hand is still played to its end
            moves = [self.chance.choice(moves)]
        self.children += len(moves) * _heft(game)
        twice = self.chance.randrange(len(moves)) if moves else None
        return [self._child(stop, move, place == twice) for place, move in enumerate(moves)]

    def _child(self, stop: Stop, move: Any, thorough: bool) -> Stop:
        line = (*stop.line, stop.game.format_move(move))
        try:
            child = Stop(self.referee.child(stop.game, move), line)
        except GameError:
            raise
        except Exception as error:
            raise GameError(f"perform({move!r}) raised {error!r}") from error
        if thorough:
            twin = child_of(stop.game, move)
            for name in differences(child.game, twin):
                raise GameError(
                    f"perform({move!r}) leaves self.{name} different each time; "
                    "a game cannot use chance of its own; have turn() return outplay.CHANCE"
                )
            if "move_priority" in self.hooks:
                self.questions.ask(twin, "move_priority", lambda g: contract.priority(g, move))
        if "table_key" in self.hooks:
            sharing = self.keys.setdefault(freeze(child.game.table_key()), {})
            if len(sharing) < 4:
                sharing.setdefault(position(child.game), child)
        return child

    # The compiler

    def compare_compiled(self, stops: list[Stop]) -> None:
        plain = EngineState(Settings(table_mb=1, compiled=False, tries_hooks=False))
        if not (stops := [stop for stop in stops if contract.mover(stop.game) != CHANCE]):
            return
        with at(stops[0].line):
            first = stops[0].game
            self.compiled = self.hooked.ask(
                first, contract.listed(first), lambda call: not call.root.referee, proving=False
            )
        depth = 1 + (self.has_chance and not self.has_runs)  # so that outcomes are weighed
        scores = functools.partial(queries.scores, depth=depth, may_hide=True)
        budget = COMPARED_CHILDREN
        for stop in self.chance.sample(stops, len(stops)):
            with at(stop.line):
                expected = scores(plain, stop.game)
                found = scores(self.hooked, stop.game) if self.compiled else expected
                if found is not expected and not same_moves(found, expected):
                    raise GameError(f"compiled, the moves score {found}; as Python, {expected}")
            budget -= (len(expected) + 1) * (OUTCOMES if self.has_chance else 1) * _heft(stop.game)
            if budget < 0:
                return

    # The hooks

    def check_hooks(self, played: list[list[Stop]]) -> None:
        """Works back from each game's end for as long as a search without hooks can keep up."""
        if not self.hooks:
            return
        for sharing in self.keys.values():
            if len(sharing) > 1 and self.nodes < SOLVED_NODES[self.compiled] // 2:
                self._check_key(list(sharing.values()))
        solved = []
        for stops in played:
            for stop in reversed(stops):
                with at(stop.line):
                    score = self._solved(stop.game)
                    if score is None:
                        break
                    self._check_claims(stop.game, score)
                solved.append((stop, score))
        for stop, score in solved:  # last, because this cannot say which hook is at fault
            with at(stop.line):
                self._check_answer(stop.game, score)

    def _solved(self, game: Game) -> Score | None:
        if self.nodes > SOLVED_NODES[self.compiled]:
            return None
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", SlowGameWarning)
            result = queries.solve(self.bare, game, nodes=SOLVED_NODES[self.compiled] // 100)
        self.nodes += result.nodes + 100 * self.compiled
        return result.score if result.exact else None

    def _check_key(self, stops: list[Stop]) -> None:
        def worth(stop: Stop) -> Any:
            with at(stop.line):
                score = self._solved(stop.game)
                if score and "banked_value" in self.hooks:
                    return (score.value or 0) - stop.game.banked_value()
                return score

        first = worth(stops[0])
        if first is not None:
            for stop in stops[1:]:
                if (other := worth(stop)) is not None and other != first:
                    raise GameError(
                        f"table_key() is the same {described(stops[0].line)} and "
                        f"{described(stop.line)}, but one is worth {first} to the player to move "
                        f"and the other {other}"
                    )

    def _check_claims(self, game: Any, score: Score) -> None:
        if "score_bounds" in self.hooks and (game.QUICKEST_WIN or not game.REPEATS):
            low, high = contract.bounds(game, 0)
            value = contract.scored(score.value or 0, "value()")
            if (
                not low
                <= (contract.ended(value, score.plies or 0) if game.QUICKEST_WIN else value)
                <= high
            ):
                raise GameError(
                    f"score_bounds() gives {game.score_bounds()}, but this is a {score}"
                )
        if "candidate_moves" in self.hooks:
            self._check_candidates(game, score)

    def _check_answer(self, game: Game, score: Score) -> None:
        hooked = queries.solve(self.hooked, game, nodes=SOLVED_NODES[self.compiled] // 10)
        if hooked.exact and hooked.score != score:
            raise GameError(
                f"the speed hooks ({', '.join(self.hooks)}) change the answer "
                f"from {score} to {hooked.score}"
            )

    def _check_candidates(self, game: Game, score: Score) -> None:
        moves, worth_trying = contract.listed(game), contract.listed(game, contract.candidates)
        if not worth_trying:
            return

        def one_is_best(call: Call) -> bool:
            try:
                places = (place_of(move, call.moves) or 0 for move in worth_trying)
                return any(solve(call, only=place).score == score for place in places)
            except LimitReached:
                return True

        nodes = SOLVED_NODES[self.compiled] // 100
        if not self.bare.ask(game, moves, one_is_best, SOLVER, proving=True, nodes=nodes):
            best = game.format_move(queries.solve(self.bare, game).move)
            raise GameError(f"candidate_moves() leaves out {best}, the best move ({score})")


def _heft(game: Game) -> int:
    return 1 + len(repr(position(game))) // LARGE


def _answer_of(hook: str, game: Game) -> Any:
    answer = getattr(game, hook)()
    return freeze(list(answer) if isinstance(answer, Iterator) else answer)


# The hooks by which a game sets its clocks apart, and names the moves that a draw forestalls.


RESET, TO_DRAW = "outplay_reset_clocks", "outplay_plies_to_draw"


def check_clocks(game: Any, moves: list[Any], luck: random.Random) -> None:
    """Until a clock runs out, the game must go as it would with its clocks reset."""
    possible = contract.possible_moves(clone(game)) if moves else moves
    if not same_moves(possible, moves):
        raise GameError(f"outplay_possible_moves() gives {possible}, but moves() gives {moves}")
    if not contract.has_hook(game, RESET):
        if contract.has_hook(game, TO_DRAW):
            raise GameError(f"{TO_DRAW}() is of no use without {RESET}()")
        return
    if not game.REPEATS:
        raise GameError(f"{RESET}() is of no use unless REPEATS = True")
    fresh, left = contract.rewound(game), _left(game)
    values = contract.checked_values(clone(game))
    if same_moves(moves, contract.listed(clone(fresh))):
        if values != contract.checked_values(clone(fresh)) or game.turn() != fresh.turn():
            raise GameError(f"{RESET}() changes value() or turn(), which may not read a clock")
    elif left > 0:
        raise GameError(f"{RESET}() changes the moves, but {TO_DRAW}() is not yet 0")
    elif moves or any(values):
        raise GameError("a clock that has run out must end the game in a draw")
    if moves:
        move = luck.choice(moves)
        child = child_of(game, move)
        if contract.identity(child) != contract.identity(child_of(fresh, move)):
            raise GameError(f"{RESET}() changes where {game.format_move(move)} leads")
        if _left(child) < left - 1:
            raise GameError(
                f"{TO_DRAW}() gives {left}, but only {_left(child)} after {game.format_move(move)}"
            )


def _left(game: Any) -> float:
    return contract.to_draw(clone(game)) if contract.has_hook(game, TO_DRAW) else math.inf


# The hooks that only a `Player` uses.


def check_playing_hooks(game: Any, moves: list[Any], luck: random.Random) -> None:
    if contract.has_hook(game, "outplay_noisy_moves"):
        for move in contract.listed(clone(game), contract.noisy):
            if place_of(move, moves) is None:
                raise GameError(f"outplay_noisy_moves() gives {move!r}, which is not a legal move")
    if contract.has_hook(game, "outplay_move_promise"):
        contract.promise(clone(game), luck.choice(moves))
    if contract.has_hook(game, "outplay_moves_stay_legal") and contract.stay_legal(clone(game)):
        left = [*moves]
        move = left.pop(luck.randrange(len(left)))
        if (after := contract.listed(child_of(game, move))) and not same_moves(after, left):
            raise GameError(
                f"outplay_moves_stay_legal() is true, but after {move!r} the moves are not the rest"
            )
