"""The principal variation behind a result, which is worked out only if somebody asks for it."""

from __future__ import annotations

import os
import pickle
from collections.abc import Callable
from typing import Any

from outplay.compiler.catalog import Entry
from outplay.compiler.lookups import Lookups
from outplay.engine.call import Call
from outplay.engine.history import drawn_on_return
from outplay.engine.runner import Root, salt_from
from outplay.engine.solve import solve
from outplay.engine.state import EngineState, Origin, Settings
from outplay.errors import GameError, OutplayError
from outplay.game import contract
from outplay.game.base import Game
from outplay.game.chance import CHANCE
from outplay.game.dependencies import Dependencies
from outplay.game.fingerprints import Fingerprint, described, fingerprint
from outplay.game.moves import place_of
from outplay.game.portable import portable
from outplay.game.results import Line, Result, line_finder_of, read_proven
from outplay.game.scores import MAX_PLY
from outplay.game.silence import silently
from outplay.game.spec import spec_of
from outplay.game.states import (
    attributes,
    clone,
    has_views,
    is_immutable,
    performed,
    shallow_clone,
    unread,
)
from outplay.searches.answers import Answer, Goal, LimitReached
from outplay.searches.iterative_deepening import break_tie

# What shows that the rules are still those of the call. A text says why no line can be had. A
# pickle has a fingerprint as JSON, and one of an earlier release has a test or nothing.
Rules = Entry | Dependencies | dict[str, Any] | Callable[[], bool] | str | None

CHANGED = "the game's rules, or a table or setting that they read, have changed since the search"
CUT_APART = "pickling has cut apart the game's arrays that shared memory"


def snapshot(state: EngineState, root: Root) -> Game:
    """The game as it is now, safe from any later change to the object."""
    game, entry = root.game, root.entry
    if entry is None or not entry.program.packer.is_flat:
        return clone(game)  # type: ignore[no-any-return]
    _, constants = template_of(state, entry, game)
    return shallow_clone(game, constants)  # type: ignore[no-any-return]


def template_of(state: EngineState, entry: Entry, game: Game) -> tuple[Game, dict[str, Any]]:
    """A game's `read_part`, and the constants in it that could be changed. All the games of one
    entry have equal constants, so one copy serves their snapshots."""
    if state.template is None or state.template[0] is not entry:
        part, packed = read_part(entry, game), entry.program.packer.names
        own = attributes(part).items()
        constants = {k: v for k, v in own if k not in packed and not is_immutable(v)}
        state.template = entry, part, constants
    return state.template[1:]


def read_part(entry: Entry, game: Game) -> Game:
    """A copy of a game, with only the attributes that its rules read."""
    read = {step.name for step in entry.program.steps if step.how == "own"}
    read.update(entry.program.packer.names)
    part = object.__new__(type(game))
    for name, value in attributes(game).items():
        if name in read:
            object.__setattr__(part, name, value)
    return clone(part)


class LineFinder:
    """Works out a result's line, by searching each position along it. The table makes that
    quick, for as long as the engine exists."""

    __slots__ = ("answer", "game", "line", "move", "origin", "past", "rules", "weak")

    def __init__(
        self,
        origin: Origin | None,
        game: Game,
        move: Any,
        answer: Answer,
        weak: bool,
        rules: Rules = None,
        past: list[Game] | None = None,
    ) -> None:
        self.origin, self.game, self.move, self.answer, self.weak = origin, game, move, answer, weak
        self.rules, self.past = rules, past
        self.line: Line | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        rules, game, past = self.rules, unread(self.game), self.past
        if isinstance(rules, Entry | Dependencies):
            rules = self._obstacle() or (CUT_APART if has_views(game) else None)
            rules = rules or fingerprint(game, ("quiet",), with_state=False).to_json()
        try:
            game, past = portable(game), past and [*map(portable, past)]
        except pickle.PicklingError as error:
            rules = f"it has been pickled, and {error}"
        fields = {"game": game, "move": self.move, "weak": self.weak, "rules": rules, "past": past}
        return line_from, (1, fields | {"answer": self.answer[:7]})

    def __call__(self, with_moves: bool) -> Line:
        values, value = self.answer.values, self.answer.score.value
        if self.line or (values is not None and not with_moves):
            return self.line or ([], values or ())
        if obstacle := self._obstacle():
            raise GameError(
                f"this result's line can no longer be worked out: {obstacle}; "
                "read pv and values before that, or search again"
            )
        if values is None and value is not None:
            values = contract.opposed_values(self.game, contract.turn(self.game), value)
        if values is not None and not with_moves:
            return [], values
        line, final = silently(self.game, self._walk)
        self.line = line, values or final
        return self.line

    def _obstacle(self) -> str | None:
        rules, game = self.rules, self.game
        if isinstance(rules, Entry):
            quickly = rules.watch.admits(game, attributes(game)) and rules.watch.class_unchanged()
            return None if quickly or Lookups(game).replay(rules.program.steps) else CHANGED
        if isinstance(rules, Dependencies):
            return None if rules.unchanged() else CHANGED
        if isinstance(rules, dict):
            changes = Fingerprint.from_json(rules).changes(game)
            return f"{described(changes)} since the search" if changes else None
        if callable(rules):
            return None if rules() else CHANGED
        return rules

    def _walk(self) -> Line:
        state = self.origin.state() if self.origin else EngineState(Settings())
        game, line, depth = clone(self.game), [self.move], self.answer.depth
        spec, salt = spec_of(game), salt_from(os.urandom(8))
        seen = drawn_on_return(game, self.past or ()) if spec.draws_repetitions else set()
        history = self.past and [*self.past, self.game]
        if spec.draws_repetitions and spec.is_maxn:
            history = history or [self.game]
        elif spec.draws_repetitions and not self.answer.score.value:
            seen.add(contract.identity(game))  # whereas a win may lead back through the root
        while self.answer.depth != 0:
            move = line[-1]
            if len(line) == 1 and not is_immutable(move):  # it may be a piece of the caller's game
                moves = contract.listed(game)
                move = moves[self.answer.place if (at := place_of(move, moves)) is None else at]
            performed(game, move)
            depth = depth and depth - 1
            if spec.draws_repetitions and contract.identity(game) in seen:
                return line, (0,) * game.PLAYERS
            if contract.over(game) or (depth == 0 and game.quiet()) or len(line) >= MAX_PLY:
                break
            if contract.mover(game) == CHANCE:  # nothing can be expected from here on
                break
            line.append(self._next_move(state, game, depth, history, salt))
            if history and spec.is_maxn:
                seen, history = drawn_on_return(game, history), [*history, clone(game)]
            elif spec.draws_repetitions:
                seen.add(contract.identity(game))
        return line, contract.checked_values(game)

    def _next_move(
        self, state: EngineState, game: Game, depth: int | None, history: Any, salt: int
    ) -> Any:
        if len(moves := contract.listed(game)) == 1:
            return moves[0]
        oracle = state.oracle if depth is None and not history else None
        if oracle and (verdict := oracle.verdict(game, moves, None)):
            return verdict.move
        weak, goal = self.weak and not game.REPEATS, Goal.SOLVE if depth is None else Goal.DEPTH

        def ask(call: Call) -> Any:
            call.guide = oracle.guide(call) if oracle else None
            if depth is None:
                answer = solve(call, weak)
            else:
                answer = call.search_for(goal).to_depth(call, depth, is_last=False)
            if game.PLAYERS == 1:
                answer = break_tie(call, answer, weak)
            return call.moves[answer.place]

        try:
            return state.ask(
                game, moves, ask, goal, proving=depth is None, history=history, salt=salt
            )
        except LimitReached:
            raise OutplayError("the engine was stopped while it worked out this line") from None


def line_from(version: int, fields: dict[str, Any]) -> LineFinder:
    """Unpickles one."""
    if version != 1:
        raise pickle.UnpicklingError("this result is from a later release of outplay; upgrade")
    fields["answer"] = Answer(*fields["answer"])
    return LineFinder(None, **fields)


line_from.__module__ = "outplay.pickles"


class PackedLine:
    """A LineFinder that is made only when needed, as making one takes as long as an easy solve."""

    __slots__ = ("_parts",)

    def __init__(self, *parts: Any) -> None:
        self._parts = parts

    @property
    def answer(self) -> Answer:
        (_, _, _, timed, weak), *_, raw = self._parts
        return Answer(0, raw, read_proven(raw, True, timed), True, None).weak_if(weak)

    def _finder(self) -> LineFinder:
        (origin, entry, template, _, weak), state, own, move, _ = self._parts
        game = entry.program.packer.unpack(template, state) if state else template
        for name, value in own.items():
            if name not in attributes(template) or is_immutable(value):
                object.__setattr__(game, name, value)
        return LineFinder(origin, game, move, self.answer, weak, entry)

    def __call__(self, with_moves: bool) -> Line:
        return self._finder()(with_moves)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._finder().__reduce__()


def answer_behind(result: Result) -> Answer | None:
    """What the search found, unless the result's line has been worked out or it has none."""
    finder = line_finder_of(result)
    return finder.answer if isinstance(finder, LineFinder | PackedLine) else None
