"""How well a `Player` plays. Each match is a test, so that processes can share them out."""

import time

import pytest

import outplay
from outplay import Player
from outplay.games import Checkers, ConnectFour, Hex, Othello

pyspiel = pytest.importorskip("pyspiel")
spiel_matches = pytest.importorskip("bench.spiel_matches")

GAMES, SECONDS = 100, 0.02
TITLES = [title for title in spiel_matches.ON_LISTS if title != "Othello"]


def written(standings):
    low, high = standings.intervals[0]
    return f"{standings.points[0]:.1%} ({low:.0%} to {high:.0%})"


@pytest.mark.slow
@pytest.mark.parametrize("title", TITLES)
def test_rules_alone_against_openspiels_mcts(figures, title):
    def measure():
        share = spiel_matches.points(title, GAMES, SECONDS, SECONDS)
        return {"points": f"{share:.1%}"}

    figures(f"{title} on lists, 20 ms against OpenSpiel's MCTS at 20 ms", measure)


@pytest.mark.slow
@pytest.mark.parametrize("title", TITLES)
def test_auto_against_the_better_of_its_methods(figures, title):
    game = spiel_matches.start_of(title)

    def measure():
        methods = [Player(SECONDS, method=method) for method in ("mcts", "alphabeta")]
        first = outplay.match(game, methods, games=20, seed=1)
        better = methods[first.points[0] < 0.5]
        found = outplay.match(game, [Player(SECONDS), better], games=2 * GAMES)
        return {"MCTS against alpha-beta, in 20": written(first), "points": written(found)}

    figures(f"{title} on lists, auto against its better method", measure)


class NoEstimate:
    """Given an estimate, our MCTS may use it and play nothing out, which is no fair race."""

    def value(self):
        return super().value() if self.is_over() else (0, 0)


class BareFour(NoEstimate, ConnectFour):
    pass


class BareOthello(NoEstimate, Othello):
    pass


@pytest.mark.parametrize(
    ("title", "game", "name"),
    [
        ("Connect Four", BareFour(), "connect_four"),
        ("Hex", Hex(), "hex"),
        ("Othello", BareOthello(), "othello"),
    ],
)
def test_playouts_against_openspiels(figures, title, game, name):
    """Each from the start with a new tree, and ours in the style that it would play in."""
    state, rates = pyspiel.load_game(name).new_initial_state(), {"outplay": 0, "OpenSpiel": 0}

    def timed(who, search):
        started = time.perf_counter()
        rates[who] = max(rates[who], search() / (time.perf_counter() - started))

    def measure():
        for seed in range(7):
            (player := Player(0.1, method="mcts")).prepare(game)
            timed("outplay", lambda: player.choose(game).nodes)
            bot = spiel_matches.mcts(state.get_game(), seed, 0.1)
            timed("OpenSpiel", lambda: bot.mcts_search(state).explore_count)  # noqa: B023
        shown = {who: f"{rate:,.0f}" for who, rate in rates.items()}
        return shown | {"ratio": f"{rates['outplay'] / rates['OpenSpiel']:.1f}"}

    figures(f"Playouts a second in {title}", measure)


class Exact(Player):
    """The exact depth search, as a player that `match` tells the history."""

    def prepare(self, game):
        self.engine = outplay.Engine()
        self.engine.search(game, depth=1, history=[game.copy()])

    def choose(self, game, history):
        return self.engine.search(game, time=SECONDS, history=history)

    def __getstate__(self):
        return {name: value for name, value in super().__getstate__().items() if name != "engine"}


@pytest.mark.slow
@pytest.mark.parametrize("game", [Checkers(), Othello()], ids=lambda game: type(game).__name__)
def test_selective_against_exact(figures, game):
    players = [Player(SECONDS, method="alphabeta"), Exact()]

    def measure():
        found = outplay.match(game, players, games=GAMES, opening=4, limit=200)
        return {"points": written(found)}

    figures(f"{type(game).__name__}, selective against exact at 20 ms", measure)


@pytest.mark.slow
def test_three_kings_against_one(figures):
    start = Checkers.from_fen("B:WK32:BK1,K5,K2")

    def measure():
        players = [Player(level="hard")] * 2
        played = outplay.match(start, players, games=20, opening=0).games
        won = sum(game.values[0] > 0 for game in played)
        return {"won": f"{won} of 20", "longest": f"{max(len(g.moves) for g in played)} plies"}

    figures("Checkers, three kings against one, both at hard", measure)
