"""One thread's worker for one search of one game, compiled or not."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from outplay.compiler.catalog import Entry, packed_for
from outplay.engine.evaluator import Evaluator
from outplay.engine.history import History
from outplay.game import contract
from outplay.game.codecs.base import digest
from outplay.game.referee import Referee
from outplay.game.spec import Spec
from outplay.game.states import unread
from outplay.searches.memory import Region, Table
from outplay.searches.nnue import Nnue
from outplay.searches.repetitions import ONCE, Repetitions, identify_root, place_in_past
from outplay.searches.rule_calls import RULE_CALLS
from outplay.searches.search import Search, Task
from outplay.searches.transposition import Transpositions
from outplay.searches.worker import ALL_MOVES, NO_LIMIT, TECHNIQUES

if TYPE_CHECKING:
    from outplay.game.stable_hash import HashScheme

MOST_SLOTS = 1 << 21  # for the moves along one line of play
MOST_STATE_WORDS = 48


class Root(NamedTuple):
    """A position, ready to be searched. It has an entry if it is compiled, or else a referee."""

    game: Any
    moves: list[Any]
    spec: Spec
    entry: Entry | None
    referee: Referee | None
    state: bytes
    parameters: dict[int, bytes]
    salt: int
    is_real: bool  # its values may be floats, and its scores hold their codes
    reach: int = 0  # the best result, if the compiler has inferred one
    hash_scheme: HashScheme | None = None  # of a tablebase that is being made or consulted
    known: dict[str, Any] | None = None  # the registers and arrays that hold the latter
    history: History | None = None
    evaluator: Evaluator | None = None  # unless it is the game's own `value()`

    def judged_by(self, evaluator: Evaluator | None) -> Root:
        if evaluator is None:
            return self
        return self._replace(evaluator=evaluator, salt=self.salt ^ evaluator.salt)


def salt_from(*parts: object) -> int:
    return int(digest(*parts)[:15], 16)


def traits_of(root: Root, counting: bool, off: frozenset[str]) -> dict[str, int]:
    spec, entry, evaluator = root.spec, root.entry, root.evaluator or Evaluator()
    # Without distances, a winning move could lead round a cycle for ever.
    quickest = spec.quickest_win or (spec.repeats and not spec.is_maxn)
    hooks = {
        f"has_{name}": rule_call.is_for(spec) and f"has_{name}" not in off
        for name, rule_call in RULE_CALLS.items()
        if rule_call.is_hook
    }
    if (quickest or root.is_real) and "banked_value" in spec.hooks:
        # The key leaves out what is banked, and these scores cannot be shifted.
        hooks["has_key"] = hooks["has_banked"] = False
    if root.history:  # what these say of a position may rest on a line that is now a draw
        hooks["has_key"] = hooks["has_bounds"] = hooks["has_candidates"] = False
    # As Python, a network would cost more than its order of the moves saves.
    hooks["has_features"] = evaluator.has_model or (evaluator.orders_moves and entry is not None)
    sizes = entry.program.sizes if entry else None
    words = sizes.flat_size // 8 if sizes and not sizes.room else 0
    with contract.scoring(root.is_real):
        best_result = contract.scored(spec.best_result or 0, "BEST_RESULT") or root.reach
    return {
        "players": spec.players,
        "quickest": quickest,
        "repeats": spec.repeats,
        "has_past": root.history is not None,
        "has_chance": spec.has_chance,
        "is_opposed": not spec.is_maxn,
        "has_tablebase": root.hash_scheme is not None,
        "has_model": evaluator.has_model,
        "is_light": entry is not None and not entry.program.packer.others,
        "state_words": words if words <= MOST_STATE_WORDS else 0,
        "best_result": best_result,
        "lanes": entry.program.lanes if entry and "vectors" not in off else 0,
        "is_real": root.is_real,
        **hooks,
        "counting": counting,
        "interpreted": entry is None,
        **{name: name not in off for name in TECHNIQUES},
    }


class Runner:
    s: Any  # the worker's registers
    task: Task
    compiled: bool
    due: int  # the node count at which its call must look at the node limit and the table again

    def __init__(
        self, search: Search, traits: dict[str, int], table: Table, thread: int, capacity: int
    ) -> None:
        self.search, self.traits, self._table = search, traits, table
        self.is_tabled = issubclass(search.worker, Transpositions)
        fields, sizes = search.fields, search.sizes(traits, capacity)
        self.arrays = {
            name: Region(8 * sizes[name]) if name in sizes else table.shared[name]
            for name in fields.arrays
        }
        self._heeds_history = issubclass(search.worker, Repetitions)
        self.items = fields.items
        self._salt = salt_from(search.name)
        # The registers at the start of every task.
        self.blank = dict.fromkeys(fields.registers, 0)
        self.blank |= {"budget": NO_LIMIT, "only": ALL_MOVES, "capacity": capacity}
        if self.is_tabled:
            self.blank |= table.parts(thread)

    def load(self, root: Root, task: Task, given: dict[str, Any]) -> None:
        """Makes ready for a task, with the `given` registers set and arrays lent. With `only` may
        come `only_move`, from the `listing`, which spares listing the others again."""
        history = root.history if self._heeds_history else None
        if history:
            given = given | self.history_registers(root)
        if root.evaluator and issubclass(self.search.worker, Nnue):
            given = root.evaluator.registers | given
        if root.known and self.traits["has_tablebase"]:
            given = given | root.known
        self.task = task
        self._reset(root)
        s, table = self.s, self._table
        for name, value in given.items():
            if name == "only_move":
                self._place_move(value)
                s.is_listed = True
            else:
                setattr(s, name, self._array(name, value) if type(value) is Region else value)
        if self.is_tabled:
            table.tasks += 1
            s.age, s.epoch, s.salt = table.age, table.tasks << 20, root.salt ^ self._salt
            if history and self.search.is_exact:
                s.salt ^= history.registers["past_salt"]
                if "only" not in given:
                    s.salt ^= history.root_salt

    def history_registers(self, root: Root) -> dict[str, Any]:
        """Nothing, if there is no history that this search heeds."""
        if not (history := root.history) or not self._heeds_history:
            return {}
        if history.registers:
            return history.registers
        reader = type(root.game), root.entry, *root.parameters.values()
        read = self._reader(root, history.positions)
        earlier = history.occurrences(reader, read)
        own, identity = read(None)
        checks = {*earlier.drawing}
        if own in earlier.seen or identity in earlier.forms:
            checks.add(own)
        if root.spec.is_maxn:
            checks |= {check ^ ONCE for check in earlier.seen - checks}
        mask = (2 << len(checks).bit_length()) - 1
        region = Region(8 * mask + 8)
        words: Any = region.words
        for check in checks:
            words[place_in_past(words, mask, check)] = check | 1
        # A root that has occurred before gets an entry, which is false for a line that returns.
        history.root_salt = salt_from(own) if own in checks else 0
        salt = salt_from(sorted(checks))
        history.registers = {"past": region, "past_mask": mask, "past_salt": salt}
        return history.registers

    def _reader(self, root: Root, positions: Sequence[Any]) -> Callable[[Any], Any]:
        """It gives the check and the identity of a position, or for None those of the root.

        Equal positions may differ in their types, as with 0 at first and 0.0 later, and so have
        other checks. The program may even take only the later ones."""
        game, has_forms = unread(root.game), not root.entry or root.entry.program.mixes_types
        identifier = functools.cache(lambda: contract.identifier(game))

        def identity(position: Any) -> object:
            return identifier()(contract.rewound(position))

        @functools.cache
        def latest() -> dict[object, Any]:
            return {identity(one): one for one in (*positions, game)}

        def read(position: Any) -> tuple[int, object] | None:
            if position is None:
                check, position = self._check(root), game
            elif (found := self._check_of(position, root)) is not None:
                check = found
            else:
                twin = latest()[identity(position)]
                return None if twin is position else read(None if twin is game else twin)
            return check, identity(position) if has_forms else check

        return read

    def _check_of(self, position: Any, root: Root) -> int | None:
        """None if the root's program could not reach the position."""
        game = root.evaluator.game_for(position) if root.evaluator else position
        if not root.entry:
            return self._check(root._replace(game=game))
        packed = packed_for(root.entry, game)
        if not packed or packed.parameters != root.parameters:
            return None
        return self._check(root._replace(game=game, state=packed.state))

    def _check(self, root: Root) -> int:
        self.task = identify_root
        self._reset(root)
        self.run(lambda: True)
        return self.s.score  # type: ignore[no-any-return]

    def _reset(self, root: Root) -> None:
        """Blanks the registers, and puts the position in slot 0."""
        raise NotImplementedError

    def listing(self, root: Root) -> list[Any]:
        """The root's moves, in this runner's form. A compiled one must just have listed them."""
        raise NotImplementedError

    def _place_move(self, move: Any) -> None:
        """Puts one of those in slot 1."""
        raise NotImplementedError

    def _array(self, name: str, region: Region) -> Any:
        """What the worker holds for an array."""
        raise NotImplementedError

    def root_move(self, place: int) -> Any:
        """The move that the last task had at this place of the root, if it listed them."""
        raise NotImplementedError

    def move_between(self, parent: int, child: int) -> Any:
        """The move in a slot, while a task runs."""
        raise NotImplementedError

    def discard_all(self) -> None:
        """Says that none of the states that its tasks have kept will be restored."""

    def line(self) -> list[Any]:
        """The moves that the last task has traced."""
        raise NotImplementedError

    def run(self, poll: Callable[[], bool]) -> int:
        """Runs the loaded task. Returns 0, or the reason why it halted."""
        raise NotImplementedError
