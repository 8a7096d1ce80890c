"""What an unfinished solve says is true, and says more as it goes on."""

import pickle
import random

import pytest

import outplay
from outplay import Engine
from outplay.cli import long_solves
from outplay.engine import call
from outplay.game.results import weakened
from outplay.games import ConnectFour, Hex
from outplay.naive import minimax
from tests import oracle
from tests.cli.test_commands import run  # noqa: F401 (a fixture)


@pytest.mark.sampled
@pytest.mark.parametrize("kind", oracle.GRAPHS[:-1], ids=lambda kind: kind.__name__)
def test_the_bounds_hold_wherever_a_solve_is_stopped(kind):
    chance, engine, narrowed = random.Random(6), Engine(1), set()
    for _ in range(25):
        game, weak = oracle.random_graph(kind, chance), chance.random() < 0.3
        truth = weakened(minimax(game).score) if weak else minimax(game).score
        for nodes in range(0, 40, 3):
            engine.clear()
            low, high = (found := engine.solve(game, weak=weak, nodes=nodes)).bounds
            assert low <= truth <= high
            assert (found.done == 1) == found.exact == (found.settled is None)
            narrowed.add((str(low), str(high)))
    assert len(narrowed) > 4


@pytest.mark.parametrize("game", [ConnectFour(7, 5), ConnectFour(8, 4), ConnectFour(6, 6)])
def test_the_share_done_is_a_guide_to_the_nodes_that_are_left(game):
    whole = Engine().solve(game, weak=True).nodes
    early, *late = (
        Engine().solve(game, weak=True, nodes=int(whole * share)).done
        for share in (0.03, 0.7, 0.8, 0.9)
    )
    assert 0 < early < 0.25 and 2 * early < max(late) < 1


def test_a_solve_that_is_out_of_reach_is_not_said_to_be_nearly_done(monkeypatch):
    monkeypatch.setattr(call, "REPORT_SECONDS", 0)
    seen = []
    Engine().solve(Hex(7), weak=True, nodes=1_000_000, progress=seen.append)
    assert max(result.done for result in seen) < 0.01


def test_a_stopped_solve_has_no_estimate_for_a_score(monkeypatch):
    monkeypatch.setattr(call, "REPORT_SECONDS", 0)
    engine = Engine()
    found = engine.solve(ConnectFour(8, 7), progress=lambda _: engine.stop())
    assert (str(found.score), found.settled) == ("unknown", (0, 8))
    copy = pickle.loads(pickle.dumps(found))
    assert (copy.bounds, copy.done, copy.settled) == (found.bounds, found.done, found.settled)
    assert [bound.outcome for bound in found.bounds] == ["loss", "win"]


def test_the_command_logs_its_progress_and_prints_no_estimate(run, monkeypatch):  # noqa: F811
    monkeypatch.setattr(call, "REPORT_SECONDS", 0)
    monkeypatch.setattr(long_solves, "LOG_SECONDS", 0)
    _, out, err = run("solve hex --set size=6 --nodes 300000")
    assert "score  unproven for" in out and "% of the proof done" in out
    assert "solving: unproven, 0 of 36 moves settled, about " in err


def test_analyse_may_find_only_who_wins():
    game = ConnectFour(5, 4).after("23")
    weak = {move: weakened(score) for move, score in outplay.analyse(game).items()}
    assert outplay.analyse(game, weak=True) == weak
    with pytest.raises(outplay.OutplayError, match="no depth or time"):
        outplay.analyse(game, weak=True, depth=2)
