"""`learn`, on games that are small enough to know the truth of."""

import functools
import json
import random
import signal

import pytest

import outplay
from docs.examples import dice_games, newcomer_games
from outplay import Player
from outplay.compiler import program
from outplay.games import MNK, Pig
from tests.cli.test_commands import NIM, run  # noqa: F401 (a fixture)
from tests.learning.test_model import Noughts
from tests.oracle import random_position


def share_of_sound_moves(model):
    engine, chance = outplay.Engine(), random.Random(0)
    player, sound = Player(depth=1, evaluation=model), 0
    for plies in [1, 2, 3, 4] * 25:
        scores = engine.analyse(game := random_position(Noughts(), plies, chance))
        sound += scores[player.choose(game).move].outcome == max(scores.values()).outcome
    return sound / 100


def test_it_learns_goes_on_from_a_model_and_never_compiles_for_new_weights(monkeypatch):
    untaught, lessons = outplay.learn(Noughts(), time=0, seed=0), []
    before, compiled = share_of_sound_moves(untaught), []
    monkeypatch.setattr(program, "observers", [compiled.append])
    begun = outplay.learn(Noughts(), positions=100_000, threads=2, seed=0)
    taught = outplay.learn(Noughts(), positions=2_000_000, start=begun, seed=1)
    # Threads race, so a seed does not repeat a lesson. The share is 0.965, give or take 0.01.
    assert before < 0.7 and share_of_sound_moves(taught) > 0.9 and not compiled
    # With no time to spar in, only the first and the last reports have games of their own.
    again = outplay.learn(
        Noughts(), time=0, positions=5000, start=taught, seed=2, progress=lessons.append
    )
    assert share_of_sound_moves(again) > 0.85
    assert len(lessons) == 10 and all(0 <= lesson.strength <= 1 for lesson in lessons)
    assert [bool(lesson.games) for lesson in lessons] == [True, *[False] * 8, True]


@pytest.mark.thorough
def test_a_game_that_is_too_large_is_told_of_its_log():
    class Logged(Noughts):
        def __init__(self):
            super().__init__()
            self.log = []

        def perform(self, move):
            super().perform(move)
            self.log.append([[move] * 20 for _ in range(20)])

        def revert(self, move):
            super().revert(move)
            self.log.pop()

    with pytest.raises(outplay.GameError, match=r"1,024 numbers.* the moves in self\.log, or"):
        outplay.learn(Logged(), time=0)


def test_ctrl_c_returns_what_has_been_learnt():
    def press(lesson):
        lessons.append(lesson)
        if lesson.positions > 500_000:
            signal.raise_signal(signal.SIGINT)

    lessons = []
    model = outplay.learn(Noughts(), time=0, positions=3_000_000, seed=0, progress=press)
    assert len(lessons) == 2 and share_of_sound_moves(model) > 0.85


@pytest.mark.thorough
def test_with_chance_its_values_are_near_the_true_ones():
    """On the positions of good play, as it seldom meets the others."""
    model, table = outplay.learn(Pig(20), positions=3_000_000, seed=0), outplay.tabulate(Pig(20))
    best, rng, errors = outplay.Player(book=table), random.Random(0), []
    for _ in range(100):
        game = Pig(20)
        while not game.is_over():
            errors.append(abs(model(game)[game.turn()] - table.score(game).value))
            game.play(best.choose(game).move)
            game.roll(rng)
    assert sum(errors) / len(errors) < 0.1


@pytest.mark.thorough
def test_one_of_three_players_learns_to_beat_random_ones():
    game = MNK(4, 4, 3, players=3)
    model = outplay.learn(game, positions=300_000, seed=0)
    player, other = Player(depth=1, evaluation=model), Player(method="random")
    assert outplay.match(game, [player, other, other], games=60, opening=0).points[0] > 0.85


@pytest.mark.thorough
def test_a_lone_player_scores_more_than_by_the_games_own_value():
    def total(**settings):
        played = outplay.match(game, [Player(depth=1, **settings)], games=20, opening=0).games
        return sum(one.values[0] for one in played)

    game = dice_games.Game2048(3)
    assert total(evaluation=outplay.learn(game, positions=1_500_000, seed=0)) > 1.5 * total()


def test_a_game_that_does_not_compile_is_refused_with_the_line():
    with pytest.raises(outplay.CompileError, match=r"newcomer_games.py, line \d+"):
        outplay.learn(newcomer_games.PatternWordGame(), time=1)


@pytest.mark.parametrize("given", [{"time": None}, {"start": "a.model"}, {"threads": 0}])
def test_a_bad_argument_is_named(given):
    with pytest.raises(outplay.OutplayError, match=f"{next(iter(given))} must be"):
        outplay.learn(Noughts(), **given)


@pytest.mark.thorough
def test_the_command_learns_and_the_other_verbs_use_the_model(run, monkeypatch, tmp_path):  # noqa: F811
    monkeypatch.setattr(outplay, "learn", functools.partial(outplay.learn, positions=1_000_000))
    (tmp_path / "nim.py").write_text(NIM)
    status, out, _ = run("learn nim.py nim.model --time 1 --seed 0 --json")
    assert status == 0 and json.loads(out.splitlines()[-1])["positions"] > 0
    assert (
        run("solve nim.py --model nim.model")[1].split("line")[0]
        == run("solve nim.py")[1].split("line")[0]
    )
    match = run("match nim.py -p depth=1,random --model nim.model -n 20 --opening 0 --json")[1]
    assert json.loads(match)["points"][0] > 0.8
    assert "wins" in run("play nim.py -p computer,easy --model nim.model")[1]
    status, _, err = run("play tictactoe -p easy,hard --model nim.model --seed 1")
    assert status == 2 and "it is for Nim" in err
