"""The line of play behind a result, which is worked out only if somebody asks for it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from outplay import arguments
from outplay.game import Game
from outplay.kernel import contract
from outplay.kernel.scores import MAX_PLY, finished
from outplay.results import Line, Result
from outplay.runtime.resources import Binding
from outplay.runtime.root import TO_A_DEPTH, Answer, Root, decode
from outplay.states import clone, position, shallow_clone

if TYPE_CHECKING:
    from outplay.engine import Engine


def legal_moves(game: Game) -> list[Any]:
    arguments.check_game(game)
    return contract.listed(game)


def final_result(game: Game, weak: bool) -> Result:
    values = contract.checked_values(game)
    raw = finished(values[contract.turn(game)], 0)
    score = decode(raw, True, True, bool(game.QUICKEST_WIN), weak)
    return Result(None, score, True, 0, 0, 0.0, False, ([], values))


def snapshot(game: Game, binding: Binding) -> Game:
    flat = binding.entry and binding.entry.program.packer.is_flat
    return shallow_clone(game) if flat else clone(game)


class LineFinder:
    """Works out a result's line, by searching each position along it. The table makes it quick."""

    __slots__ = ("answer", "engine", "game", "move", "weak")

    def __init__(
        self, engine: Engine | None, game: Game, move: Any, answer: Answer, weak: bool
    ) -> None:
        self.engine, self.game, self.move, self.answer, self.weak = engine, game, move, answer, weak

    def __reduce__(self) -> tuple[Any, ...]:
        return LineFinder, (None, self.game, self.move, self.answer, self.weak)

    def __call__(self, with_moves: bool) -> Line:
        values, value = self.answer.values, self.answer.score.value
        if values is None and value is not None:
            values = contract.opposed_values(self.game, contract.turn(self.game), value)
        if values is not None and not with_moves:
            return [], values
        line, final = self._walk()
        return line, values or final

    def _walk(self) -> Line:
        from outplay.defaults import default_engine

        engine = (self.engine or default_engine())._idle()
        game, line, depth = clone(self.game), [self.move], self.answer.depth
        seen = {position(game)}
        while self.answer.depth != 0:
            game.perform(line[-1])
            depth = depth and depth - 1
            if game.REPEATS and position(game) in seen:
                return line, (0,) * game.PLAYERS
            if game.is_over() or (depth == 0 and game.quiet()) or len(line) >= MAX_PLY:
                break
            if game.REPEATS:
                seen.add(position(game))
            line.append(self._next_move(engine, game, depth))
        return line, contract.checked_values(game)

    def _next_move(self, engine: Engine, game: Game, depth: int | None) -> Any:
        if depth is None:
            return engine.solve(game, weak=self.weak and not game.REPEATS).move

        def ask(root: Root) -> Any:
            answer = root.at_depth(depth, last=False)
            return root.moves[
                (root.break_tie(answer, False) if game.PLAYERS == 1 else answer).place
            ]

        return engine._ask(game, legal_moves(game), ask, TO_A_DEPTH)


class PackedLine:
    """A LineFinder that is made only when needed, as making one takes as long as an easy solve."""

    __slots__ = ("_parts",)

    def __init__(self, *parts: Any) -> None:
        self._parts = parts

    @property
    def answer(self) -> Answer:
        (_, _, template, weak), _, place, raw = self._parts
        score = decode(raw, True, True, bool(template.QUICKEST_WIN), weak)
        return Answer(place, raw, score, True, None)

    def _finder(self) -> LineFinder:
        (engine, packer, template, weak), state, place, _ = self._parts
        game = packer.unpack(template, state)
        return LineFinder(engine, game, [*game.moves()][place], self.answer, weak)

    def __call__(self, with_moves: bool) -> Line:
        return self._finder()(with_moves)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._finder().__reduce__()


def answer_behind(result: Result) -> Answer:
    """What the search found, for a result that has a move and whose line is not yet worked out."""
    assert isinstance(result._line, LineFinder | PackedLine)
    return result._line.answer
