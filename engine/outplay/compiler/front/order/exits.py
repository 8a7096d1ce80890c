"""A loop that is left early, by `break` or `return`, is left at whichever member comes first.

That makes no difference if it has changed nothing, and every member that could end it would end it
alike, and no member would raise. Where the code does not show that, the loop goes on to the end and
compares them.
"""

from __future__ import annotations

from outplay.compiler.front.order.loops import Loop, reached
from outplay.compiler.ir import EFFECTS, Block, Cell, End, Int, Op, Site, Var

_BUSY = EFFECTS - {Op.INDEX} | {Op.ALLOCATE}


def uses_member(loop: Loop) -> bool:
    """For a loop that never comes round: whether anything is made of its first item."""
    found = [loop.iteration.args[0]]
    for value in found:
        for _, user in loop.flow.users.get(value, []):
            if user is None or user.role != loop.iteration.role:
                return True
            if user not in found:
                found.append(user)
    return False


def _argument_lists(block: Block) -> list[list[Int]]:
    return [block.args, *(var.args for var in block.ops)]


def _redirect(block: Block, place: int, target: Block) -> None:
    """The new target has no parameters."""
    block.targets[place] = target
    if block.end is End.JUMP:
        block.args = []


class Exits:
    """The edges that leave a loop early. The *tail* of one is all the code that may follow it."""

    def __init__(self, loop: Loop) -> None:
        self.loop = loop
        self.inside = {*loop.blocks}  # and the blocks that only work out what an exit hands on
        blocks = [*loop.blocks]
        for block in blocks:
            for target in block.targets:
                if target not in self.inside and self._only_hands_on(target):
                    self.inside.add(target)
                    blocks.append(target)
                    loop.learn(target)
        self.edges = [
            (block, target)
            for block in blocks
            for target in block.targets
            if target not in self.inside and target not in loop.flow.doomed
            if (block, target) != (loop.test, loop.test.targets[1])
        ]
        self.tails = {
            target: reached([target], lambda b: [t for t in b.targets if t is not loop.head])
            for _, target in self.edges
        }
        self.needs = {target: self._needed(tail) for target, tail in self.tails.items()}

    def _only_hands_on(self, block: Block) -> bool:
        if block.end is not End.JUMP or block is self.loop.test.targets[1]:
            return False
        is_idle = all(var.op not in _BUSY for var in block.ops)
        return is_idle and self.inside.issuperset(self.loop.flow.before[block])

    def _needed(self, tail: list[Block]) -> list[Var]:
        """The loop's own values that the code after an exit uses, and that its end would lack."""
        args = [arg for block in tail for args in _argument_lists(block) for arg in args]
        block_of, early = self.loop.flow.block_of, self.loop.early
        own = (a for a in args if isinstance(a, Var) and block_of.get(a) in self.inside)
        return [a for a in dict.fromkeys(own) if self.loop.atoms(a) or block_of[a] not in early]

    def _outcome(self, block: Block, target: Block) -> list[Int]:
        given = block.args if block.end is End.JUMP else []
        return [*given, *self.needs[target]]

    def are_separate(self) -> bool:
        """Whether what an exit leads to owes nothing to the rounds before it."""
        loop = self.loop
        if not self.edges:
            return True
        carried: list[Int] = [param for param in loop.head.params if param is not loop.counter]
        for value in carried:
            users = (user for _, user in loop.flow.users.get(value, []))
            carried += [user for user in users if user in loop.values and user not in carried]
        outcomes = (value for edge in self.edges for value in self._outcome(*edge))
        sources = (loop.flow.block_of[value] for needs in self.needs.values() for value in needs)
        is_independent = {*carried}.isdisjoint(outcomes) and loop.early.isdisjoint(sources)
        return is_independent and not loop.written

    def are_alike(self) -> bool:
        """Whether they `lead_alike`, and no member could raise before one is taken."""
        may_raise = self.edges and self.loop.may_stop() and not self.loop.about.seeks_move
        return not may_raise and self.lead_alike()

    def lead_alike(self) -> bool:
        """Whether every exit leads to one place with the same values, whatever the member."""
        loop = self.loop
        outcomes = {(to, (*map(loop.form, self._outcome(at, to)),)) for at, to in self.edges}
        return len(outcomes) <= 1 and not any(loop.atoms(v) for _, one in outcomes for v in one)

    def compare(self, site: Site, guessed: Cell | None) -> None:
        """Has the loop note the first exit, and take it at the end if no other has differed.

        While `guessed` holds 0, the first is Python's first, and the loop ends there.
        """
        loop, where = self.loop, site.where
        head, targets = loop.head, [*self.tails]
        old = [*head.params]
        # The loop now also carries the first exit's number, or 0, and all that the exit hands on.
        which = Var(Op.PARAM, [], where)
        slots = {target: [Var(Op.PARAM, [], where) for _ in target.params] for target in targets}
        kept: dict[Int, Var] = {  # the code after several exits may be the same
            value: Var(Op.PARAM, [], where) for needs in self.needs.values() for value in needs
        }
        new = [which, *kept.values(), *(slot for target in targets for slot in slots[target])]
        for block in loop.flow.before[head]:
            block.args += new if block in loop.within else [0] * len(new)
        head.params += new

        def emit(block: Block, op: Op, *args: Int) -> Var:
            block.ops.append(Var(op, [*args], where, site=site if op is Op.CHECK else None))
            return block.ops[-1]

        # Each exit becomes a block that compares it with the first, and goes round again.
        for block, target in self.edges:
            given: dict[Var, Int] = {which: targets.index(target) + 1}
            places = *slots[target], *(kept[value] for value in self.needs[target])
            given |= zip(places, self._outcome(block, target), strict=True)
            noting = Block()
            is_first = emit(noting, Op.EQ, which, 0)
            agrees = emit(noting, Op.EQ, 0, 0)
            for slot, value in given.items():
                agrees = emit(noting, Op.AND, agrees, emit(noting, Op.EQ, slot, value))
            emit(noting, Op.CHECK, emit(noting, Op.OR, is_first, agrees))
            following = loop.about.following
            if guessed:
                noting.ops.append(is_guess := Var(Op.LOAD, [0], where, guessed))
                following = emit(noting, Op.SELECT, is_guess, following, loop.iteration.args[1])
            args = [following if param is loop.counter else param for param in old]
            args += [
                emit(noting, Op.SELECT, is_first, given[slot], slot) if slot in given else slot
                for slot in new
            ]
            noting.close(End.JUMP, args, head)
            _redirect(block, block.targets.index(target), noting)

        shared = {block for tail in self.tails.values() for block in tail} & loop.flow.doomed
        for block in self.inside:  # what stops the search may share its code with what follows
            for place, target in enumerate(block.targets):
                if target in shared:
                    _redirect(block, place, Block(end=End.FAIL, site=site))

        # At its end, the loop takes the exit that it has noted.
        rest = loop.test.targets[1]
        for number, target in enumerate(targets, 1):
            for block in self.tails[target]:
                for args in _argument_lists(block):
                    args[:] = [kept.get(arg, arg) for arg in args]
            choice, taking = Block(), Block()
            taking.close(End.JUMP, [*slots[target]], target)
            choice.close(End.BRANCH, [emit(choice, Op.EQ, which, number)], taking, rest)
            rest = choice
        loop.test.targets[1] = rest
