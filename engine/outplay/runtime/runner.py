"""One thread's worker for one search of one game, compiled or not."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from outplay.compiler.catalog import Entry
from outplay.guards.referee import Referee
from outplay.kernel.network import Networked
from outplay.kernel.questions import QUESTIONS
from outplay.kernel.repetitions import ONCE, Repeating, identify_root, place_in_past
from outplay.kernel.search import Search, Task
from outplay.kernel.table import Tabled
from outplay.kernel.worker import ALL_MOVES, NO_LIMIT, TECHNIQUES, fields_of
from outplay.model import contract
from outplay.model.codecs.base import digest
from outplay.runtime.memory import Region, Table
from outplay.runtime.past import Past, one_short_of_a_draw

if TYPE_CHECKING:
    from outplay.model.labels import Labelling
    from outplay.runtime.networks import Loan

MOST_SLOTS = 1 << 21  # for the moves along one line of play


class Binding(NamedTuple):
    """A game, ready to be searched. It has an entry if it is compiled, and otherwise a referee."""

    game: Any
    moves: list[Any]
    entry: Entry | None
    referee: Referee | None
    state: bytes
    parameters: dict[int, bytes]
    salt: int
    is_real: bool  # its values may be floats, and its scores hold their codes
    has_chance: bool
    reach: int = 0  # the best result, if the compiler has inferred one
    labelling: Labelling | None = None  # of a tablebase that is being made or consulted
    known: dict[str, Any] | None = None  # the registers and arrays that hold the latter
    past: Past | None = None
    loan: Loan | None = None  # of a network, whose readings the game gives


def salt_from(*parts: object) -> int:
    return int(digest(*parts)[:15], 16)


def with_loan(binding: Binding, loan: Loan | None) -> Binding:
    if loan is None:
        return binding
    return binding._replace(loan=loan, salt=binding.salt ^ loan.salt)


def traits_of(binding: Binding, counting: bool, off: frozenset[str]) -> dict[str, int]:
    game, is_real = binding.game, binding.is_real
    # Without distances, a winning move could lead round a cycle for ever.
    quickest = bool(game.QUICKEST_WIN or (game.REPEATS and not contract.is_maxn(game)))
    hooks = {
        f"has_{name}": question.is_for(game) and f"has_{name}" not in off
        for name, question in QUESTIONS.items()
        if question.is_hook
    }
    if (quickest or is_real) and contract.has_hook(game, "banked_value"):
        # The key leaves out what is banked, and these scores cannot be shifted.
        hooks["has_key"] = hooks["has_banked"] = False
    if binding.past:  # what these say of a position may rest on a line that is now a draw
        hooks["has_key"] = hooks["has_bounds"] = hooks["has_candidates"] = False
    judges = binding.loan is not None and binding.loan.judges
    hooks["has_readings"] = judges or bool(binding.loan and binding.entry)
    with contract.scoring(is_real):
        best_result = (
            contract.scored(contract.best_result(game) or 0, "BEST_RESULT") or binding.reach
        )
    return {
        "players": game.PLAYERS,
        "quickest": quickest,
        "repeats": bool(game.REPEATS),
        "has_past": binding.past is not None,
        "has_chance": binding.has_chance,
        "is_opposed": not contract.is_maxn(game),
        "has_labels": binding.labelling is not None,
        "has_model": judges,
        "is_light": binding.entry is not None and not binding.entry.program.packer.others,
        "best_result": best_result,
        "lanes": binding.entry.program.lanes if binding.entry and "vectors" not in off else 0,
        "is_real": is_real,
        **hooks,
        "counting": counting,
        "interpreted": binding.entry is None,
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
        self.is_tabled = issubclass(search.worker, Tabled)
        fields, sizes = fields_of(search.worker), search.sizes(traits, capacity)
        self.arrays = {
            name: Region(8 * sizes[name]) if name in sizes else table.shared[name]
            for name in fields.arrays
        }
        self._consults = traits["has_labels"]
        self.items = fields.items
        self._salt = salt_from(search.name)
        # The registers at the start of every task.
        self.blank = dict.fromkeys(fields.registers, 0)
        self.blank |= {"budget": NO_LIMIT, "only": ALL_MOVES, "capacity": capacity}
        if self.is_tabled:
            self.blank |= table.parts(thread)

    def load(self, binding: Binding, task: Task, given: dict[str, Any]) -> None:
        """Makes ready for a task, with the `given` registers set and arrays lent."""
        if past := self.recall(binding):
            given = given | past.registers
        if binding.loan and issubclass(self.search.worker, Networked):
            given = binding.loan.registers | given
        self.task = task
        self._reset(binding)
        s, table = self.s, self._table
        for name, value in (
            given | binding.known if binding.known and self._consults else given
        ).items():
            setattr(s, name, self._array(name, value) if type(value) is Region else value)
        if self.is_tabled:
            table.tasks += 1
            s.age, s.epoch, s.salt = table.calls, table.tasks << 20, binding.salt ^ self._salt
            if past and self.search.is_exact:
                s.salt ^= past.registers["past_salt"]
                if "only" not in given:
                    s.salt ^= past.root_salt

    def recall(self, binding: Binding) -> Past | None:
        """The past, with its checks worked out, if there is one that this search heeds."""
        if not (binding.past and issubclass(self.search.worker, Repeating)):
            return None
        if not binding.past.registers:
            binding.past.registers = self._registers_of(binding.past, binding)
        return binding.past

    def _registers_of(self, past: Past, root: Binding) -> dict[str, Any]:
        read = past.read(type(root.game), root.entry, root.parameters)
        earlier = [self._check(root._replace(game=game, state=state)) for game, state in read]
        checks = one_short_of_a_draw([*earlier, own := self._check(root)])
        if not self.traits["is_opposed"]:
            checks |= {check ^ ONCE for check in earlier if check not in checks}
        mask = (2 << len(checks).bit_length()) - 1
        region = Region(8 * mask + 8)
        words: Any = region.words
        for check in checks:
            words[place_in_past(words, mask, check)] = check | 1
        # A root that has occurred before gets an entry, which is false for a line that returns.
        past.root_salt = salt_from(own) if own in checks else 0
        return {"past": region, "past_mask": mask, "past_salt": salt_from(sorted(checks))}

    def _check(self, binding: Binding) -> int:
        self.task = identify_root
        self._reset(binding)
        self.run(lambda: True)
        return self.s.score  # type: ignore[no-any-return]

    def _reset(self, binding: Binding) -> None:
        """Blanks the registers, and puts the position in slot 0."""
        raise NotImplementedError

    def _array(self, name: str, region: Region) -> Any:
        """What the worker holds for an array."""
        raise NotImplementedError

    def root_move(self, place: int) -> Any:
        """The move that the last task had at this place of the root, if it listed them."""
        raise NotImplementedError

    def line(self) -> list[Any]:
        """The moves that the last task has traced."""
        raise NotImplementedError

    def run(self, poll: Callable[[], bool]) -> int:
        """Runs the loaded task. Returns 0, or the reason why it halted."""
        raise NotImplementedError
