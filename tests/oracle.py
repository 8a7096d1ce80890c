"""Comparisons with naive minimax, and the random games to make them on."""

import functools
from collections import Counter

import outplay
from docs.examples.positions import child
from outplay.game.results import ending
from outplay.game.states import position
from outplay.naive import minimax


def fields(score):
    return score.outcome, score.value, score.plies


def assert_agrees(engine, game, depth=None):
    """The score, the move and the line of one search must be minimax's."""
    expected = minimax(game, depth)
    found = engine.solve(game) if depth is None else engine.search(game, depth=depth)
    opposed = game.PLAYERS == 1 or (game.PLAYERS == 2 and game.ZERO_SUM)
    if game.REPEATS and depth is not None:
        if opposed and {expected.score.outcome, found.score.outcome} & {"win", "loss"}:
            assert fields(found.score) == fields(expected.score)
        elif opposed:
            worths = [_worth(game, end, game.turn()) for end in possible_ends(game, depth)]
            assert min(worths) <= (0, found.score.value, 0) <= max(worths)
        else:
            assert found.values in {values for values, _ in possible_ends(game, depth)}
        return
    assert fields(found.score) == fields(expected.score)
    assert found.values == expected.values
    assert found.exact or depth is not None
    if game.REPEATS and opposed and not game.QUICKEST_WIN:
        return
    if game.PLAYERS != 2 or not game.ZERO_SUM:
        assert found.move == expected.move
    if not game.REPEATS or (opposed and found.score.value):
        end = game.copy()
        for move in found.pv:
            end.play(move)
        assert tuple(end.value()) == expected.values
        assert found.score.plies in (None, len(found.pv))


def _worth(game, end, player):
    values, plies = end
    side = 0 if plies is None else (values[player] > 0) - (values[player] < 0)
    return side, values[player], -side * plies if side and game.QUICKEST_WIN else 0


def possible_ends(root, depth):
    """What minimax with `REPEATS` may give if any position can forget the line that led to it, as
    one from the table has. Each is the values, and the plies to the end or None for an estimate."""
    known, visits = {}, 1 if has_opposed_cycles(root) else 2  # after which a return is a draw

    def ends(game, depth, line):
        here, moves = position(game), list(game.moves())
        earlier = sum((here, visit) in line for visit in range(visits))
        if earlier == visits:
            return {((0,) * game.PLAYERS, 0)}
        if not moves or (depth == 0 and game.quiet()):
            return {(tuple(game.value()), None if moves else 0)}
        line |= {(here, earlier)}
        lines = {line, frozenset([(here, 0)])} if depth else {line}
        for seen in lines:
            if (here, depth, seen) not in known:
                known[here, depth, seen] = choices(game, moves, max(depth - 1, 0), seen)
        return set().union(*(known[here, depth, seen] for seen in lines))

    def choices(game, moves, depth, line):
        options, mover = [], game.turn()
        for move in moves:
            after = child(game, move)
            options.append({(v, p if p is None else p + 1) for v, p in ends(after, depth, line)})
        floors = [min(_worth(game, end, mover) for end in option) for option in options]
        return {
            end
            for place, option in enumerate(options)
            for end in option
            if _worth(game, end, mover) >= max(floors)
            and _worth(game, end, mover) not in floors[:place]
        }

    return ends(root, depth, frozenset())


def by_threefold(graph, history=()):
    """Each move's score in a graph of opposed players, played out to a third occurrence."""

    def worth(end, player):
        value = -end[0] if player else end[0]
        return value, -value * end[1]

    @functools.cache
    def end_of(at, counts):
        """The first player's value, and the plies from the move that leads to this place."""
        if not graph.edges[at]:
            return graph.values[at][0], 1
        if counts[at] >= 2:
            return 0, 1
        counts = (*counts[:at], counts[at] + 1, *counts[at + 1 :])
        ends = (end_of(to, counts) for to in graph.edges[at])
        value, plies = max(ends, key=lambda end: worth(end, graph.turns[at]))
        return value, plies + 1

    seen = Counter(position.at for position in [*history, graph])
    ends = {
        to: end_of(to, tuple(seen[at] for at in range(len(graph.edges)))) for to in graph.moves()
    }
    return {
        to: ending(worth(end, graph.turn())[0], end[1], graph.QUICKEST_WIN)
        for to, end in ends.items()
    }


def maxn_by_threefold(graph, history=()):
    """The line of max-n, played out to a third occurrence, and every player's value at its end."""

    def worth(end, player):
        value = end[1][player]
        return value, -((value > 0) - (value < 0)) * len(end[0])

    @functools.cache
    def end_of(at, counts):
        if not graph.edges[at]:
            return [], tuple(graph.values[at])
        if counts[at] >= 2:
            return [], (0,) * graph.PLAYERS
        counts = (*counts[:at], counts[at] + 1, *counts[at + 1 :])
        ends = ((to, *end_of(to, counts)) for to in graph.edges[at])
        lines = [([to, *line], values) for to, line, values in ends]
        return max(lines, key=lambda end: worth(end, graph.turns[at]))

    seen = Counter(position.at for position in history)
    return end_of(graph.at, tuple(seen[at] for at in range(len(graph.edges))))


def scores_with_cycles(graph):
    """Each move's score in a graph that has `REPEATS`, for any number of players."""
    if has_opposed_cycles(graph):
        return by_threefold(graph)
    scores = {}
    for move in graph.moves():
        line, values = maxn_by_threefold(child(graph, move), [graph])
        scores[move] = ending(values[graph.turn()], len(line) + 1, graph.QUICKEST_WIN)
    return scores


def has_opposed_cycles(graph):
    return graph.REPEATS and graph.PLAYERS <= 2 and graph.ZERO_SUM


class Graph(outplay.Game):
    """A game given as a table of positions, so that any tangle of rules can be tried."""

    def __init__(self, edges, turns, values, calm):
        self.edges, self.turns, self.values, self.calm = edges, turns, values, calm
        self.at = 0

    def turn(self):
        return self.turns[self.at]

    def moves(self):
        return self.edges[self.at]

    def perform(self, move):
        self.at = move

    def value(self):
        return self.values[self.at]

    def quiet(self):
        return self.calm[self.at]

    def plies_left(self):
        return 3 * (len(self.turns) - self.at)


class KnowingGraph(Graph):
    """Its `score_bounds` are the true result on one side, on the other, or on both."""

    BEST_RESULT = 2

    def __init__(self, edges, turns, values, calm):
        super().__init__(edges, turns, values, calm)
        ends, self.known = {}, []
        for at in reversed(range(len(edges))):
            mover = turns[at]
            options = [(ends[to][0], ends[to][1] + 1) for to in edges[at]] or [(values[at], 0)]
            ends[at] = max(options, key=lambda end: (end[0][mover], -end[0][mover] * end[1]))
            true = ends[at][0][mover], ends[at][1]
            self.known.insert(0, (true if at % 3 else (-2, 0), (2, 0) if at % 3 == 1 else true))

    def score_bounds(self):
        return self.known[self.at]


def _variant(name, **settings):
    return type(name, (Graph,), settings)


CyclicGraph = _variant("CyclicGraph", REPEATS=True, BEST_RESULT=2)
CyclicThreeWayGraph = _variant("CyclicThreeWayGraph", PLAYERS=3, REPEATS=True)
GRAPHS = [
    Graph,
    KnowingGraph,
    _variant("MarginGraph", QUICKEST_WIN=False),
    _variant("BoundedGraph", BEST_RESULT=2),
    CyclicGraph,
    _variant("CyclicMarginGraph", REPEATS=True, QUICKEST_WIN=False),
    _variant("SolitaireGraph", PLAYERS=1),
    _variant("FriendlyGraph", ZERO_SUM=False),
    _variant("ThreeWayGraph", PLAYERS=3, QUICKEST_WIN=False),
    CyclicThreeWayGraph,
]


def random_graph(kind, chance):
    """Transpositions, extra turns, ties and, if the kind allows them, cycles."""
    size = chance.randint(2, 16 if not kind.REPEATS else 11 if has_opposed_cycles(kind) else 5)
    edges, values = [], []
    for at in range(size):
        targets = range(size) if kind.REPEATS else range(at + 1, min(at + 6, size))
        count = 0 if at and chance.random() < 0.25 else chance.randint(1, 3)
        edges.append(chance.sample(targets, min(count, len(targets))))
        most = 9 if edges[-1] else 2
        row = [chance.randint(-most, most) for _ in range(kind.PLAYERS)]
        values.append([row[0], -row[0]] if kind.PLAYERS == 2 and kind.ZERO_SUM else row)
    turns = [chance.randrange(kind.PLAYERS) for _ in range(size)]
    return kind(edges, turns, values, [chance.random() < 0.8 for _ in range(size)])


def lightened(graph):
    """The same game, with its tables on a class of its own. A search that runs as Python then
    neither copies nor hashes them at each node."""
    tables = {name: value for name, value in vars(graph).items() if name != "at"}
    game = object.__new__(type(type(graph).__name__, (type(graph),), tables))
    game.at = graph.at
    return game


def random_position(game, plies, chance):
    """The game after some random moves, none of which ends it."""
    for _ in range(plies):
        moves = list(game.moves())
        for move in chance.sample(moves, len(moves)):
            if not (after := child(game, move)).is_over():
                game = after
                break
    return game
