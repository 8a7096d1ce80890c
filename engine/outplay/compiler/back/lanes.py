"""The rules for several children at once, each in a lane of a vector.

Both sides of every branch are worked out, and selects choose between them where they meet. The
state is held in registers, and between rule calls in rows, one for each of its words. A lane that
would stop only raises a flag; the search then starts again without lanes, to find out why.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from outplay.compiler.back.assembly import ANSWER, Number, Unsuited, VectorAssembly, constant
from outplay.compiler.back.emit import Function, Shared
from outplay.compiler.graph import dominated
from outplay.compiler.ir import STORES, Block, Cell, End, Functions, Home, Int, Op, Site, Var, Where
from outplay.compiler.layout import LANE_WORDS, is_moving
from outplay.compiler.ranges import is_computed, span, width
from outplay.searches.simd import ASKED, LANES, ROWS
from outplay.searches.worker import LANE_FAULT

PARAMETERS = "ptr %memory, ptr %rows, ptr %slot, ptr %other, i64 %live, i64 %ply, i64 %row"
MOST_OPERATIONS = 4000
OPERATIONS_FOR_A_GATHER = 48  # with fewer than this to each, one child at a time is quicker
# Code of this many operations is jumped over if no lane needs it. The second figure is for a
# condition that differs from lane to lane, which makes the jump hard to predict.
SKIPPED_FROM, SELDOM_SKIPPED_FROM = 12, 90

_FAILURES = End.FAIL, End.REFUSE
_SUITED = {
    *(Op.ADD, Op.SUB, Op.MUL, Op.FLOORDIV, Op.MOD, Op.AND, Op.OR, Op.XOR, Op.SHL, Op.SHR, Op.MIN),
    *(Op.MAX, Op.ABS, Op.BIT_COUNT, Op.BIT_LENGTH, Op.LT, Op.LE, Op.GT, Op.GE, Op.EQ, Op.NE),
    *(Op.SELECT, Op.BELOW, Op.NONZERO, Op.PLY, Op.CALL, Op.LOAD, Op.CHECK, Op.INDEX, Op.FIT),
    *STORES,
}
Word = tuple[Cell, int]


@dataclass(eq=False)
class _Term:
    """One side of a branch."""

    text: str
    other: _Term | None = None


class _Path(NamedTuple):
    """A way into a block."""

    terms: tuple[_Term, ...]  # a lane goes this way if all of these hold
    args: list[Number]
    words: dict[Word, str]


class _RuleCall(Function, VectorAssembly):
    def __init__(self, shared: Shared, functions: Functions, name: str) -> None:
        super().__init__(shared, name)
        self._functions, self._calls = functions, [name]
        self._path = _Path((), [], {})
        self._paths: dict[Block | None, list[_Path]] = {}  # None is the function's return
        self._failed, self._gathers, self._size = "false", 0, 0
        self.start("entry")
        self._live = self.mask_of("%live")

    def run(self, words: dict[Word, str]) -> _Path:
        path = self._function(self.name, _Path((), [], words))
        if self._gathers * OPERATIONS_FOR_A_GATHER > max(self._size, 2 * OPERATIONS_FOR_A_GATHER):
            raise Unsuited
        failed = self.any_of(self.do(f"and i1 {self._failed}, {self._live}"))
        with self.only_if(self.intrinsic("expect", 1, f"i1 {failed}", "i1 false"), ends=True):
            self.line(f"ret {ANSWER} {{i64 {LANE_FAULT}, i64 0, i64 0, i64 0}}")
        return path

    def text(self) -> str:
        self.answer([])
        head = f"define {ANSWER} @lanes.{self.name}({PARAMETERS}) nounwind alwaysinline {{"
        return "\n".join([head, *self.lines, "}"])

    def word(self, cell: Cell, index: Int, slot: str = "%slot") -> str:
        """One that is in memory."""
        loaded = super().load(cell, [index], slot)
        return self.resize(loaded, 64)

    def moves(self, cell: Cell) -> str:
        """A slot past the last move holds an old one, which is why its range is not declared."""
        stride, first = (
            self.shared.sizes.state_at + self.shared.sizes.state_size,
            self.address(cell, [0]),
        )
        return self.joined(
            [self.do(f"load i64, ptr {self.offset(first, lane * stride)}") for lane in range(LANES)]
        )

    # The flow of control

    def _function(self, name: str, path: _Path) -> _Path:
        blocks, outer = self._functions[name], self._paths
        self._size += sum(len(block.ops) for block in blocks)
        if self._size > MOST_OPERATIONS or (tree := dominated(blocks)) is None:
            raise Unsuited
        self._paths = {blocks[0]: [path]}
        self._region(blocks[0], tree, len(path.terms))
        returns, self._paths = self._paths.get(None), outer
        if not returns:
            raise Unsuited
        return self._met(returns)

    def _region(self, block: Block, tree: dict[Block, list[Block]], known: int) -> None:
        """A block, and all that is reached only through it. `known` terms have been looked at."""
        if block not in self._paths:
            return
        self._path = path = self._met(self._paths.pop(block))
        self.values.update(zip(block.params, path.args, strict=True))
        with self._skipping(path.terms[known:], _size_of(block, tree)):
            for var in filter(is_computed, block.ops):
                self._operation(var)
            self._leave(block)
            for inner in tree[block]:
                self._region(inner, tree, len(path.terms))

    @contextlib.contextmanager
    def _skipping(self, terms: tuple[_Term, ...], size: int) -> Iterator[None]:
        if size < SELDOM_SKIPPED_FROM:
            terms = tuple(term for term in terms if term.text not in self.vectors)
        if not terms or size < SKIPPED_FROM:
            yield
            return
        needed = self._all(terms)
        if needed in self.vectors:
            needed = self.any_of(self.do(f"and i1 {needed}, {self._live}"))
        before, failed, first = self.label, self._failed, int(self.fresh()[2:])
        with self.only_if(needed):
            yield
            inside = self.label
        carried: dict[str, str] = {}

        def carry(text: str, bits: int, otherwise: str = "zeroinitializer") -> str:
            if text[:2] != "%v" or not first < int(text[2:]) <= last:
                return text
            if text not in carried:
                phi = (
                    f"phi {self.type_of(text, bits)} [{text}, %{inside}], [{otherwise}, %{before}]"
                )
                carried[text] = (self.varying if text in self.vectors else self.as_written)(phi)
            return carried[text]

        last = int(self.fresh()[2:])
        for paths in self._paths.values():
            for place, (inner, args, words) in enumerate(paths):
                for term in inner:
                    term.text = carry(term.text, 1)
                args = [arg._replace(text=carry(arg.text, arg.bits)) for arg in args]
                paths[place] = _Path(inner, args, {at: carry(w, 64) for at, w in words.items()})
        self._failed = self.do(f"or i1 {carry(self._failed, 1)}, {failed}")

    def _all(self, terms: tuple[_Term, ...]) -> str:
        text = "true"
        for term in terms:
            text = term.text if text == "true" else self.do(f"and i1 {text}, {term.text}")
        return text

    def _met(self, paths: list[_Path]) -> _Path:
        (_, args, words), *others = paths[::-1]
        shared = 0
        while all(
            len(p.terms) > shared and p.terms[shared] is paths[0].terms[shared] for p in paths
        ):
            shared += 1
        for terms, more_args, more_words in others:
            taken = self._all(terms[shared:])
            args = [
                old._replace(text=self.select(taken, old.bits, new.text, old.text))
                for old, new in zip(args, more_args, strict=True)
            ]
            words = {
                at: self.select(taken, 64, more_words.get(at, "0"), words.get(at, "0"))
                for at in words | more_words
            }
        ways = _merged([path.terms for path in paths])
        if len(ways) == 1:
            return _Path(ways[0], args, words)
        either = "false"
        for terms in ways:
            either = self.do(f"or i1 {either}, {self._all(terms[shared:])}")
        return _Path((*ways[0][:shared], _Term(either)), args, words)

    def _leave(self, block: Block) -> None:
        terms, _, words = self._path
        ways: list[tuple[Block | None, tuple[_Term, ...], list[Number]]] = []
        if block.end is End.RETURN:
            ways = [(None, terms, [Number(self._as(arg, 64), 64, True) for arg in block.args])]
        elif block.end is End.JUMP:
            pairs = block.passed()
            args = [
                Number(self._as(arg, width(p)) if p.demand else "0", width(p) or 64, p.low < 0)
                for p, arg in pairs
            ]
            ways = [(block.targets[0], terms, args)]
        elif block.end is not End.BRANCH:
            self.check("false", None)
        elif (ends := span(block.args[0]))[0] == ends[1]:
            ways = [(block.targets[not ends[0]], terms, [])]
        else:
            yes = _Term(self.do(f"freeze i1 {self._compare(Op.NE, block.args[0], 0)}"))
            yes.other = _Term(self.do(f"xor i1 {yes.text}, true"), yes)
            sides = [*zip(block.targets, (yes, yes.other), strict=True)]
            if len(going := [side for side in sides if side[0].end not in _FAILURES]) == 1:
                self.check(going[0][1].text, None)
                ways = [(going[0][0], terms, [])]
            else:
                ways = [(target, (*terms, term), []) for target, term in sides]
        for target, taken, args in ways:
            self._paths.setdefault(target, []).append(_Path(taken, args, words))

    def check(self, condition: str, site: Site | None) -> None:
        broken = self.do(f"xor i1 {self.do(f'freeze i1 {condition}')}, true")
        here = self.do(f"and i1 {broken}, {self._all(self._path.terms)}")
        self._failed = self.do(f"or i1 {self._failed}, {here}")

    def _call(self, var: Var) -> None:
        if var.about in self._calls:
            raise Unsuited
        self._calls.append(var.about)
        terms = self._path.terms
        self._path = self._function(var.about, self._path._replace(args=[]))._replace(terms=terms)
        self._calls.pop()

    # Operations. Each also runs for the lanes that did not come this way, and must do no harm.

    def _operation(self, var: Var) -> None:
        if var.op is Op.TEXT_EQUAL and any(span(arg)[0] >= 0 for arg in var.args):
            return super()._operation(var)
        if var.op not in _SUITED:
            raise Unsuited
        if var.op in (Op.FLOORDIV, Op.MOD) and not 0 < span(var.args[1])[0] == span(var.args[1])[1]:
            raise Unsuited
        if not (var.cell and var.op in STORES):
            return super()._operation(var)
        if var.cell.home is not Home.SCRATCH and self.name != "perform":
            raise Unsuited
        words, value = dict(self._path.words), self._as(var.args[1], 64)
        for at, is_it in self._choices(var.cell, var.args[0]):
            words[at] = self.select(is_it, 64, value, words.get(at, "0"))
        self._path = self._path._replace(words=words)

    def _choices(self, cell: Cell, index: Int) -> list[tuple[Word, str]]:
        """Each word that an index may mean, and whether it does."""
        low, high = max(span(index)[0], 0), min(span(index)[1], cell.count - 1)
        if cell.home is Home.HEAP or cell.size > 8 or high - low >= LANE_WORDS:
            raise Unsuited
        self._size += high - low
        if low == high:
            return [((cell, low), "true")]
        return [((cell, at), self._compare(Op.EQ, index, at)) for at in range(low, high + 1)]

    def load(self, cell: Cell, place: list[Int], slot: str = "%slot") -> Number:
        if cell.home is Home.CONSTANT:
            return self._looked_up(cell, place[0])
        if cell.home is Home.PARAMETER:
            if place[0] != 0:
                raise Unsuited
            return super().load(cell, place, slot)
        text = None
        for at, is_it in (
            self._choices(cell, place[0]) if cell.home is not Home.MOVE else [((cell, 0), "")]
        ):
            found = self._path.words.get(at, "0")
            text = found if text is None else self.select(is_it, 64, found, text)
        return Number(text or "0", 64, cell.low < 0)

    def _looked_up(self, cell: Cell, index: Int) -> Number:
        bits, signed = (cell.high - cell.low).bit_length(), cell.low < 0
        at = self.do(f"freeze i64 {self._as(index, 64)}")
        if bits * len(cell.data) <= 64 and cell.size <= 8:  # the whole table is in one word
            table = sum(n - cell.low << bits * place for place, n in enumerate(cell.data))
            shift = self.do(f"and i64 {self.do(f'mul i64 {at}, {bits}')}, 63")
            field = self.do(f"lshr i64 {constant(table, 64)}, {shift}")
            field = self.do(f"and i64 {field}, {constant((1 << bits) - 1, 64)}")
            return Number(self.do(f"add i64 {field}, {constant(cell.low, 64)}"), 64, signed)
        at = self.intrinsic("umin", 64, f"i64 {at}", f"i64 {len(cell.data) - 1}")
        if at not in self.vectors:
            return super().load(cell, [self._named(at)])
        if cell.size > 8:
            raise Unsuited
        self._gathers += 1  # the CPU's own instruction for this is slower on many
        lanes = [self.word(cell, self._named(self.lane_of(at, lane))) for lane in range(LANES)]
        return Number(self.joined(lanes), 64, signed)

    def _named(self, text: str) -> Var:
        var = Var(Op.PARAM, [], Where("", 0), low=0, high=1 << 32)
        self.values[var] = Number(text, 64, False)
        return var


def _size_of(block: Block, tree: dict[Block, list[Block]]) -> int:
    own = sum(SELDOM_SKIPPED_FROM if v.op is Op.CALL else is_computed(v) for v in block.ops)
    return own + sum(_size_of(inner, tree) for inner in tree[block])


def _merged(ways: list[tuple[_Term, ...]]) -> list[tuple[_Term, ...]]:
    """Two ways that differ only in the side of their last branch are one."""
    for way in ways:
        if way and (twin := (*way[:-1], way[-1].other)) in ways:
            return _merged([way[:-1], *(other for other in ways if other not in (way, twin))])
    return ways


def write_lanes(shared: Shared, functions: Functions) -> dict[str, str]:
    """The text of each rule call that can be put in lanes, and of `adopt`. They serve only a game
    that has bounds."""
    if "bounds" not in functions:
        return {}
    cells = [cell for cell in shared.cells if cell.home in (Home.STATE, Home.MOVE)]
    state = [(cell, at) for cell in cells if cell.home is Home.STATE for at in range(cell.count)]
    moves = [(cell, 0) for cell in cells if cell.home is Home.MOVE]
    if len(state + moves) > LANE_WORDS or any(cell.size > 8 or is_moving(cell) for cell in cells):
        return {}
    if any(cell.size < 8 for cell, _ in moves):
        return {}
    rows = {at: row for row, at in enumerate(state + moves, ROWS)}
    out = _RuleCall(shared, functions, "perform")
    given = {(cell, at): out.word(cell, at, "%other") for cell, at in state}
    try:
        made = out.run(given | {at: out.moves(at[0]) for at in moves}).words
    except (Unsuited, RecursionError):
        return {}
    for at, row in rows.items():
        out.write_row(row, made[at])
    varying, texts = {at for at in rows if made[at] in out.vectors}, {"perform": out.text()}

    out = _RuleCall(shared, functions, "adopt")
    for cell, index in state:
        word = out.read_lane(rows[cell, index], "%row" if (cell, index) in varying else 0)
        out.store(cell, [index], out.resize(Number(word, 64, True), 8 * cell.size))
    texts["adopt"] = out.text()

    for name in ASKED:
        if name in functions:
            out = _RuleCall(shared, functions, name)
            words = {
                at: out.read_row(r) if at in varying else out.read_lane(r, 0)
                for at, r in rows.items()
            }
            with contextlib.suppress(Unsuited, RecursionError):
                for place, result in enumerate(out.run(words).args):
                    out.write_row(out.do(f"add i64 %row, {place}"), out.spread(result.text))
                texts[name] = out.text()
    return texts
