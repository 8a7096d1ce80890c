"""The line of play behind a result, which is worked out only if somebody asks for it."""

from __future__ import annotations

import pickle
from collections.abc import Container
from typing import Any

from outplay.compiler.catalog import Entry
from outplay.compiler.lookups import Lookups
from outplay.errors import GameError, OutplayError
from outplay.guards.behaviour import Conduct
from outplay.model import contract
from outplay.model.chance import CHANCE, may_have_chance
from outplay.model.fingerprints import Fingerprint, described, fingerprint
from outplay.model.game import Game
from outplay.model.moves import place_of
from outplay.model.results import Line, Result, line_finder_of, read_proven
from outplay.model.scores import MAX_PLY
from outplay.model.states import (
    attributes,
    clone,
    has_views,
    is_immutable,
    performed,
    shallow_clone,
    unread,
)
from outplay.model.surroundings import Surroundings
from outplay.model.travel import portable
from outplay.runtime.halts import LimitReached
from outplay.runtime.past import drawn_on_return
from outplay.runtime.resources import Resources
from outplay.runtime.runner import Binding
from outplay.searches import to_a_depth, to_the_end
from outplay.session.answers import Answer
from outplay.session.deepening import at_depth
from outplay.session.searcher import Origin, Searcher, Settings
from outplay.session.session import Session
from outplay.session.solving import solve
from outplay.session.ties import break_tie

# What shows that the rules are still those of the call. A text says why no line can be had. A
# pickle has a fingerprint as JSON, and one of an earlier release has a Conduct or nothing.
Rules = Entry | Surroundings | dict[str, Any] | Conduct | str | None

CHANGED = "the game's rules, or a table or setting that they read, have changed since the search"
CUT_APART = "pickling has cut apart the game's arrays that shared memory"


def snapshot(resources: Resources, binding: Binding) -> Game:
    """The game as it is now, safe from any later change to the object."""
    game, entry = binding.game, binding.entry
    if entry is None or not (packer := entry.program.packer).is_flat:
        return clone(game)  # type: ignore[no-any-return]
    # All the games of one entry have equal constants, so one private copy serves their snapshots.
    if resources.constants[0] is not entry:
        read = {step.name for step in entry.program.steps if step.how == "own"}
        resources.constants = entry, _copies(game, read - {*packer.names})
    copies = resources.constants[1]
    return shallow_clone(game, copies)  # type: ignore[no-any-return]


def _copies(game: Game, names: Container[str]) -> dict[str, Any]:
    own = attributes(clone(game)).items()
    return {name: value for name, value in own if name in names and not is_immutable(value)}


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
        if isinstance(rules, Entry | Surroundings):
            rules = self._obstacle() or (CUT_APART if has_views(game) else None)
            rules = rules or fingerprint(game, ("quiet",), with_state=False).to_json()
        try:
            game, past = portable(game), past and [*map(portable, past)]
        except pickle.PicklingError as error:
            rules = f"it has been pickled, and {error}"
        return LineFinder, (None, game, self.move, self.answer, self.weak, rules, past)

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
        line, final = self._walk()
        self.line = line, values or final
        return self.line

    def _obstacle(self) -> str | None:
        rules, game = self.rules, self.game
        if isinstance(rules, Entry):
            quickly = rules.watch.admits(game, attributes(game)) and rules.watch.class_unchanged()
            return None if quickly or Lookups(game).replay(rules.program.steps) else CHANGED
        if isinstance(rules, Surroundings):
            return None if rules.unchanged() else CHANGED
        if isinstance(rules, dict):
            changes = Fingerprint.from_json(rules).changes(game)
            return f"{described(changes)} since the search" if changes else None
        if isinstance(rules, Conduct):
            return None if rules.holds() else CHANGED
        return rules

    def _walk(self) -> Line:
        searcher = self.origin.searcher() if self.origin else Searcher(Settings())
        game, line, depth = clone(self.game), [self.move], self.answer.depth
        repeats = game.REPEATS and not may_have_chance(game)
        seen = drawn_on_return(game, self.past or ()) if repeats else set()
        history = self.past and [*self.past, self.game]
        if counts_returns := repeats and contract.is_maxn(game):
            history = history or [self.game]
        elif repeats and not self.answer.score.value:
            seen.add(contract.identity(game))  # whereas a win may lead back through the root
        while self.answer.depth != 0:
            move = line[-1]
            if len(line) == 1 and not is_immutable(move):  # it may be a piece of the caller's game
                moves = contract.listed(game)
                move = moves[self.answer.place if (at := place_of(move, moves)) is None else at]
            performed(game, move)
            depth = depth and depth - 1
            if repeats and contract.identity(game) in seen:
                return line, (0,) * game.PLAYERS
            if contract.over(game) or (depth == 0 and game.quiet()) or len(line) >= MAX_PLY:
                break
            if contract.mover(game) == CHANCE:  # nothing can be expected from here on
                break
            line.append(self._next_move(searcher, game, depth, history))
            if counts_returns and history:
                seen, history = drawn_on_return(game, history), [*history, clone(game)]
            elif repeats:
                seen.add(contract.identity(game))
        return line, contract.checked_values(game)

    def _next_move(
        self, searcher: Searcher, game: Game, depth: int | None, history: list[Game] | None
    ) -> Any:
        moves = contract.listed(game)
        oracle = searcher.oracle if depth is None and not history else None
        if oracle and (verdict := oracle.verdict(game, moves, None)):
            return verdict.move
        weak = self.weak and not game.REPEATS

        def ask(session: Session) -> Any:
            session.guide = oracle.guide(session) if oracle else None
            answer = solve(session, weak) if depth is None else at_depth(session, depth, last=False)
            if game.PLAYERS == 1:
                answer = break_tie(session, answer, weak)
            return session.moves[answer.place]

        search = to_the_end if depth is None else to_a_depth
        try:
            return searcher.ask(game, moves, ask, search, proving=depth is None, history=history)
        except LimitReached:
            raise OutplayError("the engine was stopped while it worked out this line") from None


class PackedLine:
    """A LineFinder that is made only when needed, as making one takes as long as an easy solve."""

    __slots__ = ("_parts",)

    def __init__(self, *parts: Any) -> None:
        self._parts = parts

    @property
    def answer(self) -> Answer:
        (_, _, _, timed, weak), _, _, raw = self._parts
        return Answer(0, raw, read_proven(raw, True, timed), True, None).weak_if(weak)

    def _finder(self) -> LineFinder:
        (origin, entry, template, _, weak), state, move, _ = self._parts
        game = entry.program.packer.unpack(template, state)
        return LineFinder(origin, game, move, self.answer, weak, entry)

    def __call__(self, with_moves: bool) -> Line:
        return self._finder()(with_moves)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._finder().__reduce__()


def answer_behind(result: Result) -> Answer | None:
    """What the search found, unless the result's line has been worked out or it has none."""
    finder = line_finder_of(result)
    return finder.answer if isinstance(finder, LineFinder | PackedLine) else None
