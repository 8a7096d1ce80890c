"""The layouts that the compiler chooses: when it takes each, and that none changes an answer."""

import copy
import dataclasses
import random
from collections import deque

import numpy as np
import pytest

import outplay
from outplay import naive
from outplay.compiler import catalog, lowering
from outplay.compiler.back.module import uses_heap
from outplay.compiler.ir import STORES, Op
from outplay.compiler.lowering import analysed
from tests.compiler.probes import assert_compiles, assert_same, loaded, probe
from tests.oracle import assert_agrees


def program_of(game):
    return catalog.find(game)[0].program


def is_flat(game):
    """Whether its positions have nothing on the heap."""
    return not program_of(game).sizes.room


def solved(game, compiled=True):
    return outplay.Engine(table_mb=1, compiled=compiled).solve(game)


LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


class Noughts(outplay.Game):
    """Tic-tac-toe. A subclass says how the marks are kept."""

    def __init__(self):
        self.player, self.won = 0, False
        self.start()

    def start(self):
        self.cells = [None] * 9

    def owner(self, at):
        return self.cells[at]

    def put(self, at):
        self.cells[at] = self.player

    def turn(self):
        return self.player

    def moves(self):
        return [] if self.won else [at for at in range(9) if self.owner(at) is None]

    def perform(self, at):
        self.put(at)
        self.won = any(all(self.owner(one) == self.player for one in line) for line in LINES)
        self.player = 1 - self.player

    def value(self):
        return (0, 0) if not self.won else (1, -1) if self.player else (-1, 1)


class InADict(Noughts):
    def start(self):
        self.marks = {}

    def owner(self, at):
        return self.marks.get(divmod(at, 3))

    def put(self, at):
        self.marks[divmod(at, 3)] = self.player


class InANewDict(InADict):
    def put(self, at):
        self.marks = {**self.marks, divmod(at, 3): self.player}


class InSets(Noughts):
    def start(self):
        self.sides = [set(), set()]

    def owner(self, at):
        return 0 if at in self.sides[0] else 1 if at in self.sides[1] else None

    def put(self, at):
        self.sides[self.player].add(at)


class InFrozensets(InSets):
    def start(self):
        self.sides = frozenset(), frozenset()

    def put(self, at):
        first, second = self.sides
        self.sides = (first, second | {at}) if self.player else (first | {at}, second)


@dataclasses.dataclass(frozen=True)
class Mark:
    owner: int


class InStacks(Noughts):
    def start(self):
        self.stacks = [[] for _ in range(9)]

    def owner(self, at):
        return self.stacks[at][-1].owner if self.stacks[at] else None

    def put(self, at):
        self.stacks[at].append(Mark(self.player))


class Copied(Noughts):
    def put(self, at):
        self.cells = copy.deepcopy(self.cells)
        self.cells[at] = self.player


class InATuple(Noughts):
    def start(self):
        self.cells = (None,) * 9

    def put(self, at):
        self.cells = (*self.cells[:at], self.player, *self.cells[at + 1 :])


class Logged(Noughts):
    def start(self):
        super().start()
        self.log, self.boards, self.last, self.trail, self.count = [], [], None, (), 0

    def put(self, at):
        self.log.append(at)
        self.boards.append(copy.deepcopy(self.cells))
        self.last, self.trail = at, self.trail + (at,)  # noqa: RUF005
        self.count += at
        super().put(at)


class Frame:
    def __init__(self, before, filled):
        self.before, self.filled = before, filled


class Linked(Noughts):
    """Only a part of the link is read."""

    def start(self):
        super().start()
        self.frame = Frame(None, 0)

    def moves(self):
        return super().moves() if self.frame.filled < 9 else []

    def put(self, at):
        self.frame = Frame(self.frame, self.frame.filled + 1)
        super().put(at)


FLAT = [InADict, InANewDict, InSets, InFrozensets, InStacks, Copied, InATuple, Logged]


@pytest.mark.parametrize("style", [*FLAT, Linked])
def test_a_style_has_the_answers_and_the_transpositions_of_plain_lists(style):
    assert is_flat(style()) or style is Linked
    engine, rng = outplay.Engine(table_mb=1, compiled=True), random.Random(0)
    for plies in range(6):
        game, plain = style(), Noughts()
        for _ in range(plies):
            game.perform(move := rng.choice(game.moves()))
            plain.perform(move)
        if not plain.is_over():
            assert engine.analyse(game) == outplay.analyse(plain)
    assert engine.solve(style()).score.value == 0
    # A search that told apart the orders of the moves would take several times as many.
    assert solved(style()).nodes < 1.5 * solved(Noughts()).nodes


@pytest.mark.parametrize("style", [InADict, InFrozensets, InStacks, Logged, Linked])
def test_many_positions_have_their_own_lines(style):
    games = [style().after(line) for line in ("0 1", "0 4", "4 1", "8 5 2")]
    for game, result in zip(games, outplay.solve_many(games), strict=True):
        assert result.score == naive.minimax(game).score
        for move in result.pv:
            game.play(move)
        assert game.is_over() and game.value() == result.values


@pytest.mark.parametrize("style", [InADict, InStacks, Logged])
def test_a_tablebase_and_a_search_that_uses_it_agree_with_the_rules(style):
    root = style().after("0 4 8 1")
    table = outplay.tabulate(root)
    for move in root.moves():
        child = root.after(str(move))
        assert table.score(child) == naive.minimax(child).score
    before = style().after("0 4 8")
    assert outplay.Engine(table_mb=1, book=table).solve(before).score == solved(before).score


def test_a_log_of_another_shape_is_noticed():
    assert solved(Logged()).score.value == 0
    game = Logged()
    game.log = None
    with pytest.raises(AttributeError):
        solved(game, None)


class Piles(outplay.Game):
    PLAYERS = 1

    def __init__(self):
        self.log, self.pile, self.ply = [], [], 0

    def moves(self):
        return [1, 2] if self.ply < 3 else []

    def perform(self, move):
        self.log.append(move)
        self.pile.append(move)
        self.ply += 1

    def value(self):
        return [len(self.pile)]


def test_a_log_that_is_also_a_list_that_is_read_is_kept():
    assert solved(Piles()).score.value == 3
    game = Piles()
    game.log = game.pile
    assert solved(game).score.value == 6


class Ring(outplay.Game):
    """Nobody need ever take the last step, which loses."""

    REPEATS = True

    def __init__(self):
        self.at, self.player, self.ply, self.log, self.last = 0, 0, 0, [], None

    def turn(self):
        return self.player

    def moves(self):
        return [] if self.at == 3 else [0, 1]

    def perform(self, step):
        self.at, self.player = self.at + step, 1 - self.player
        self.ply += 1
        self.log.append(step)
        self.last = step

    def value(self):
        return (0, 0) if self.at < 3 else (1, -1) if self.player == 0 else (-1, 1)


class OrderedRing(Ring):
    def move_priority(self, step):
        return step == self.last


class ShortRing(Ring):
    """It reads its counter, so it never repeats. Whoever is to move at the end wins."""

    def moves(self):
        return [] if self.ply == 7 else [0]

    def value(self):
        return (0, 0) if self.ply < 7 else (-1, 1)


@pytest.mark.parametrize("compiled", [True, False])
def test_a_log_that_no_rule_reads_does_not_prevent_a_repetition(compiled):
    assert solved(Ring(), compiled).score.value == 0
    assert solved(OrderedRing(), compiled).score.value == 0
    assert solved(ShortRing(), compiled).score.value == -1


def test_naive_minimax_and_a_match_draw_such_a_game_too():
    assert naive.minimax(Ring()).score.value == 0
    standings = outplay.match(Ring(), [lambda game: 0, lambda game: 0], games=2)
    assert list(standings.points) == [0.5, 0.5]


class Wanderer(outplay.Game):
    """Its keys and its list grow past any first guess."""

    PLAYERS = 1

    def __init__(self, steps):
        self.left, self.at, self.seen, self.bags = steps, (0, 0), {(0, 0)}, [[], []]

    def moves(self):
        return [0] if self.left else []

    def perform(self, move):
        self.left, self.at = self.left - 1, (self.at[0] + 1, self.at[1] - 1)
        self.seen.add(self.at)
        self.bags[0].append(self.left)

    def value(self):
        return [1000 * len(self.seen) + sum(self.bags[0]) % 1000 + len(self.bags[1])]


def test_a_container_that_outgrows_its_layout_is_given_another():
    for steps in 90, 2:
        assert solved(Wanderer(steps)).score.value == naive.minimax(Wanderer(steps)).score.value


def test_dense_containers():
    assert_compiles(
        [
            "self.seen.add((n, 1))\nself.seen.discard((2, 1))\nlen(self.seen)",
            "((n, 1) in self.seen) + 2 * ((n - 9, 1) in self.seen) + 4 * (None in self.seen)",
            "((n, True) in self.seen) + 2 * ((n, 1, 1) in self.seen) + 4 * (n in self.seen)",
            "self.seen.remove((n, 1))\n0",
            "other = {(k, n % 2) for k in range(n)}\n"
            "digits(map(len, (other | self.seen, other & self.seen, other ^ self.seen)))",
            "sum(r * 7 + c for r, c in self.seen - {(n, 1)})",
            "self.counts[n] = self.counts.get(n, 0) + 1\nsum(self.counts.values())",
            "self.counts[n]",
            "del self.counts[n]\nlen(self.counts)",
            "other = dict(self.counts)\nother[n] = None\n(other == self.counts) + 2 * len(other)",
            "for k in self.counts:\n    self.counts[n] = 1\nlen(self.counts)",
            "for key in self.seen:\n    self.seen.discard((n, 1))\nlen(self.seen)",
        ],
        "self.seen, self.counts = {(2, 1), (3, 1), (0, 0)}, {4: 5, 1: 2}",
    )


@pytest.mark.parametrize(
    "case",
    [
        "self.marks[n] = 1\ndigits(self.marks)",
        "self.marks[n] = 1\nnext(iter(self.marks))",
        "self.marks[n] = 1\nself.marks.popitem()[0]",
        "self.marks[n] = 1\nmax(self.marks, key=self.marks.get)",
        "self.marks[n] = 1\ndigits(dict(self.marks))",
        "self.marks[n] = 1\nfor k in self.marks:\n    if k > 1:\n        break\nk",
    ],
)
def test_the_order_of_a_dict_is_kept_where_the_rules_can_see_it(case):
    assert_compiles([case], "self.marks = {5: 1, 3: 1}")


@pytest.mark.parametrize(
    "case",
    [
        "old = self.rows\nself.rows = [[n] * 3, [1] * 3]\nold[0][0]",
        "old = self.rows[n % 2]\nself.rows = [[n] * 3, [9] * 3]\nold[0]",
        "new = [[n] * 3, [1] * 3]\nself.rows = new\nnew[n % 2][0] = 7\ndigits(self.rows[0])",
        "self.rows = [[0] * 3] * 2\nself.rows[n % 2][1] = 7\ndigits(self.rows[0])",
        "new = [[0] * 3] * (len(self.rows) + (n > 9))\nself.rows = new\n"
        "self.rows[n % 2][1] = 7\ndigits(self.rows[0])",
        "self.rows[0], self.rows[1] = self.rows[n % 2], self.rows[0]\nself.rows[0][0] += 1\n"
        "digits(self.rows[0] + self.rows[1])",
        "self.rows[1] = row = [n, n, n]\nkept = [row] * n\nself.rows[1][0] = 9\n"
        "sum(one[0] for one in kept)",
        "old = self.rows\nself.rows = [row[:] for row in old]\nold is self.rows",
        "copies = []\nfor k in range(n):\n    copies.append(copy.deepcopy(self.rows))\n"
        "    copies[-1][0][0] = k\ndigits(one[0][0] for one in copies)",
        "before = None\nfor k in range(n):\n    now = copy.deepcopy(self.rows)\n"
        "    now[0][0] += k + (before[0][0] if before else 0)\n    before = now\n"
        "before[0][0] if before else 0",
        "both = copy.deepcopy((self.rows, self.rows[0]))\nboth[1][0] = n\nboth[0][0][0]",
        "nested(self.rows, n)",
        "row = self.rows[0]\nrenew(self, n)\nrow[0]",
    ],
)
def test_an_object_is_overwritten_only_if_no_rule_can_tell(case):
    definitions = """
        import copy

        def nested(rows, n):
            rows = copy.deepcopy(rows)
            rows[0][0] += n
            return 2 * nested(rows, n - 1) + rows[0][0] if n else 0

        def renew(game, n):
            if n > 1:
                return renew(game, n - 2)
            game.rows = [[n + 20] * 3, [n] * 3]
    """
    assert_compiles([case], "self.rows = [[1, 2, 3], [4, 5, 6]]", definitions)


def test_bounded_lists():
    cases = [
        "self.piles[n % 2].append(n)\ndigits(self.piles[0])",
        "self.piles[1].insert(n - 2, 9)\ndigits(self.piles[1])",
        "self.piles[1].pop(n - 1) + digits(self.piles[1])",
        "del self.piles[1][1:n]\ndigits(self.piles[1])",
        "self.piles[0] = [k for k in self.piles[1] if k != n]\ndigits(self.piles[0])",
        "self.piles[n % 2].pop()",
    ]
    kind = probe(cases, "self.piles = [[], [1, 2, 3, 4]]")
    assert_same(kind, cases)
    assert is_flat(kind(0, 5))


class Shuttle(outplay.Game):
    """A position comes back only if what a list or a dict has lost leaves no trace."""

    REPEATS = True

    def __init__(self):
        self.piles, self.marks, self.count = [[1, 2], []], {}, 0

    def turn(self):
        return len(self.piles[1]) % 2

    def moves(self):
        return [0]

    def perform(self, move):
        if self.marks:
            self.piles[0].append(self.piles[1].pop())
            self.marks = {key: one for key, one in self.marks.items() if key != 3}
        else:
            self.piles[1].append(self.piles[0].pop())
            self.marks[3] = len(self.piles[0])

    def value(self):
        return 1, -1


def test_equal_positions_lie_alike_however_they_were_reached():
    result = solved(Shuttle())
    assert is_flat(Shuttle()) and result.score.value == 0
    assert result.depth == solved(Shuttle(), False).depth


def test_constant_calls():
    definitions = """
        def squares():
            return [at for at in range(11, 89) if 1 <= at % 10 <= 8]

        def steps(by):
            return {at: (at + by, at - by) for at in range(30)}

        def spoilt():
            return [at * at % 11 for at in range(40)]
    """
    assert_compiles(
        [
            "squares()[n * 9] + len(squares()) + (n + 17 in squares())",
            "steps(2)[n * 7][n % 2] + steps(3)[n][0]",
            "own = spoilt()\nown[n] = 99\nsum(own) + sum(spoilt())",
        ],
        definitions=definitions,
    )


class Striding(outplay.Game):
    """A helper reads an attribute that the rules change only late in a game."""

    PLAYERS = 1

    def __init__(self, stride):
        self.stride, self.total, self.ply = stride, 0, 0

    def places(self):
        return [at for at in range(60) if at % self.stride == 1]

    def moves(self):
        return self.places()[:2] if self.ply < 3 else []

    def perform(self, at):
        self.total, self.ply = self.total + at, self.ply + 1
        if self.ply == 2:
            self.stride += 1

    def value(self):
        return [self.total]


def test_a_call_that_reads_the_state_is_not_taken_for_a_constant():
    assert [solved(Striding(stride)).score.value for stride in (3, 5)] == [13, 19]


def test_long_lists_are_sorted_stably():
    assert_compiles(
        [
            "digits(sorted(k * 37 % 41 for k in range(n * 13)))",
            "digits(sorted(range(n * 9 + 8), key=lambda k: k * 7 % 5))",
            "digits(sorted(range(n * 9 + 8), key=lambda k: (k % 3, k % 2), reverse=True))",
        ]
    )


class Queue(outplay.Game):
    PLAYERS = 1

    def __init__(self):
        self.waiting, self.total = deque([1, 2, 3]), 0

    def moves(self):
        return [1, 2] if self.total < 12 else []

    def perform(self, move):
        self.total += self.waiting.popleft() + len(self.waiting)
        self.waiting.extend([move] * move)

    def value(self):
        return [self.total + sum(self.waiting)]


def test_a_queue_of_the_state_loses_its_first_item():
    assert solved(Queue()).score == naive.minimax(Queue()).score


class Token:
    def __init__(self, worth, below):
        self.worth, self.below = worth, below


class Piling(outplay.Game):
    """It starts with none of the objects that its moves make."""

    PLAYERS, QUICKEST_WIN = 1, False

    def __init__(self):
        self.top, self.ply, self.words = None, 0, []

    def moves(self):
        return range(1, 4 * (self.ply < 4))

    def perform(self, worth):
        self.top, self.ply = Token(worth, self.top), self.ply + 1
        self.words.append("a long word " * worth)

    def value(self):
        total, token = sum(map(len, self.words)), self.top
        while token:
            total, token = 5 * total - token.worth, token.below
        return [total]


def test_a_later_position_keeps_the_objects_that_the_first_had_none_of():
    solved(Piling())
    for line in ("2", "1 3", "3 2 1"):
        game = Piling().after(line)
        assert solved(game).score.value == naive.minimax(game).score.value


@pytest.mark.parametrize("name", ["random_walks", "numpy_games", "re_play"])
def test_a_module_is_not_taken_for_another_whose_name_begins_its_own(name):
    source = "def stones():\n    return 7\nclass Pile(Game):\n    PLAYERS, left = 1, 2\n"
    source += "    def moves(self):\n        return range(self.left)\n"
    source += "    def perform(self, move):\n        self.left -= 1\n"
    source += "    def value(self):\n        return [stones()]\n"
    assert solved(loaded(source, __name__=name, Game=outplay.Game)["Pile"]()).score.value == 7


class Spelt(outplay.Game):
    """Its string keeps its length, but for one move at the end."""

    PLAYERS, QUICKEST_WIN = 1, False

    def __init__(self, cells=".........."):
        self.cells, self.ply = cells, 0

    def moves(self):
        return range(4 * (self.ply < 3))

    def perform(self, at):
        mark = "yy" if (self.ply, at) == (self.LONGER_AT, 2) else "x"
        self.cells, self.ply = self.cells[:at] + mark + self.cells[at + 1 :], self.ply + 1

    def value(self):
        return [10 * len(self.cells) + self.cells.count("x")]

    LONGER_AT = 9


class Stretched(Spelt):
    LONGER_AT = 2


@pytest.mark.parametrize("kind", [Spelt, Stretched])
@pytest.mark.parametrize("cells", ["..........", "x" * 12, "...."])
def test_a_string_may_outgrow_the_length_that_it_was_taken_to_keep(kind, cells):
    assert solved(kind(cells)).score.value == naive.minimax(kind(cells)).score.value


def test_a_string_that_is_only_ever_overwritten_is_taken_to_keep_its_length():
    assert 10 in {getattr(var.cell, "length", 0) for var in operations(Spelt())}


def operations(game, function="perform"):
    return [var for block in analysed(game).functions[function] for var in block.ops]


class Zeros(Noughts):
    def start(self):
        self.board = np.zeros(9)

    def owner(self, at):
        return None if self.board[at] == 0 else int(self.board[at] > 1.25)

    def put(self, at):
        self.board[at] = self.player + 1


class Halves(Zeros):
    def put(self, at):
        self.board[at] = self.player / 2 + 1


@pytest.mark.parametrize(("kind", "is_narrow"), [(Zeros, True), (Halves, False)])
def test_floats_that_are_only_ever_whole_take_a_byte_each(kind, is_narrow):
    assert (program_of(kind()).sizes.flat_size < 9 * 8) == is_narrow
    for corner in (0.0, 1.0, 2.0, 1.5, -0.0, 1e300):
        game = kind().after("4 1")
        game.board[8] = corner
        assert solved(game).score == naive.minimax(game).score


def test_a_list_of_moves_is_not_made_to_tell_whether_the_game_is_over():
    assert not any(map(uses_heap, operations(Noughts(), "over")))


def test_a_functions_own_lists_grow_and_keep_apart():
    assert_compiles(
        [
            "found = []\nfor at in range(40 * n):\n    found.append(at * at)\ndigits(found)",
            "a, b = [1], [2]\nfor at in range(9 * n):\n    a, b = b, a\n    a.append(at)\n"
            "digits(a + b)",
            "a = [] if n % 2 else [7]\nfor at in range(n):\n    b, a = a, [at] * at\n"
            "    b.append(n)\n    a += b\ndigits(a)",
            "queue, total = collections.deque([1]), 0\nwhile queue:\n    at = queue.popleft()\n"
            "    total += at\n    queue.extend([2 * at, 2 * at + 1] * (at < 20 * n))\ntotal",
        ]
    )


class Prizes(outplay.Game):
    """`moves()` is tried as a constant call before anything else reads the array."""

    PLAYERS, QUICKEST_WIN = 1, False

    def __init__(self, prizes):
        self.prizes, self.total = np.array(prizes), 0

    def moves(self):
        found = []
        if hasattr(self, "prizes") and not self.total:
            for prize in self.prizes:
                found.append(int(prize))
        return found

    def perform(self, prize):
        self.total = prize

    def value(self):
        return [self.total]


def test_a_call_that_is_not_folded_after_all_loses_no_attribute():
    for best in range(4, 9):
        assert solved(Prizes([1, 2, best])).score.value == best


class Wordy(outplay.Game):
    """Its moves are long, and of several kinds."""

    PLAYERS, QUICKEST_WIN = 1, False

    def __init__(self):
        self.ply = self.total = 0

    def moves(self):
        if self.ply == 3:
            return []
        if self.ply == 1:
            return ["stop", None]
        return [(n, -n, 300 * n, 70_000 * n, n % 2 == 0, -(2**40) * n, 5) for n in range(3)]

    def perform(self, move):
        gain = sum(move) % 11 if isinstance(move, tuple) else len(move or "")
        self.ply, self.total = self.ply + 1, 3 * self.total + gain

    def value(self):
        return [self.total]


def test_a_long_move_comes_back_as_it_was_listed():
    engine, later = outplay.Engine(table_mb=1, compiled=True), Wordy()
    later.perform(later.moves()[2])
    for game in (Wordy(), later):
        assert engine.analyse(game) == outplay.Engine(compiled=False).analyse(game)
        assert solved(game).pv == solved(game, compiled=False).pv


def test_a_temporary_is_copied_without_the_links_that_nothing_reads():
    case = """
        node = None
        for at in range(n + 2):
            node = Node(at, [at] * n, node)
        twin = copy.deepcopy(node)
        twin.worth += 1
        10 * twin.worth + node.worth
    """
    definitions = """
        import copy
        class Node:
            def __init__(self, worth, notes, before):
                self.worth, self.notes, self.before = worth, notes, before
    """
    kind = probe([case], definitions=definitions)
    assert_same(kind, [case])
    functions = analysed(kind(0, 5)).functions.values()
    ops = [var for blocks in functions for block in blocks for var in block.ops]
    written = {var.cell for var in ops if var.op in STORES}
    structs = [var.about.struct for var in ops if var.op is Op.COPY]
    assert structs and all(written.issuperset(struct.cells) for struct in structs)


def test_a_dict_whose_order_is_read_lies_in_the_state():
    class Queueing(outplay.Game):
        PLAYERS, QUICKEST_WIN = 1, False

        def __init__(self):
            self.ply, self.waiting, self.served = 0, {}, {7: 1}

        def moves(self):
            return range(4 * (self.ply < 6))

        def perform(self, move):
            self.ply += 1
            if move in self.waiting:
                self.served[next(iter(self.waiting), 9)] = self.waiting.pop(move)
            else:
                self.waiting[move] = self.ply
            if len(self.served) > 2:
                self.served.popitem()

        def value(self):
            pairs = *self.waiting.items(), *self.served.items()
            return [sum(n * (key + 1) * held for n, (key, held) in enumerate(pairs)) % 101]

    assert "state waiting._keys[]" in lowering.listing(Queueing())
    assert_agrees(outplay.Engine(compiled=True), Queueing())
