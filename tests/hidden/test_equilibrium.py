"""Equilibria and exploitability. The figures are OpenSpiel 2.0.2's."""

import pickle
from pathlib import Path

import pytest

import outplay
from outplay import Player, Strategy, equilibrium, exploitability
from outplay.errors import ArgumentError, StrategyError
from outplay.games import Hearts, LeducPoker, TicTacToe
from outplay.hidden import equilibrium as solver
from tests.hidden.games import Goofspiel, Kuhn, LiarsDice, Scrambled, uniform

KNOWN = {
    "kuhn": (Kuhn(), 12, 0.458333333),
    "leduc": (LeducPoker(), 936, 2.373611111),
    "dice": (LiarsDice(6), 24_576, 0.780744323),
    "four-sided dice": (LiarsDice(4), 1024, 0.655059524),
    "goofspiel 4": (Goofspiel(4), 162, 0.708333333),
    "goofspiel 5": (Goofspiel(5), 2124, 0.775),
}
RELEASED = Path(__file__).parent.parent / "released" / "leduc-format-1.strategy"


@pytest.mark.parametrize("name", KNOWN)
def test_the_number_of_information_sets(name):
    game, sets, _ = KNOWN[name]
    assert len(equilibrium(game, exploitability=0.01)) == sets


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.thorough] * (n == "dice")) for n in KNOWN]
)
def test_the_exploitability_of_uniform_play(name):
    game, _, figure = KNOWN[name]
    assert exploitability(game, uniform) == pytest.approx(figure, abs=1e-9)


@pytest.mark.parametrize(("game", "value"), [(Kuhn(), -1 / 18), (LeducPoker(), -0.085606424)])
def test_the_value_of_poker(game, value):
    found = equilibrium(game, exploitability=1e-6)
    assert found.value == pytest.approx((value, -value), abs=2e-6)
    assert exploitability(game, found) == pytest.approx(found.exploitability, abs=1e-12)


def test_kuhns_strategy_is_the_one_that_he_published():
    found = equilibrium(Kuhn(), exploitability=1e-6)

    def bets(text):
        return found(Kuhn().after(text))["b"]

    second = [bets(text) for text in ("Q J p", "J Q b", "J Q p", "J K b", "K J b")]
    assert second == pytest.approx([1 / 3, 1 / 3, 0, 1, 0], abs=1e-3)
    assert bets("K J") == pytest.approx(3 * bets("J K"), abs=1e-3)


@pytest.mark.parametrize("seed", range(6))
def test_a_random_games_figure_is_that_of_its_strategy_as_a_function(seed):
    found = equilibrium(Scrambled(seed))
    again = exploitability(Scrambled(seed), lambda game: found(game))
    assert again == pytest.approx(found.exploitability, abs=1e-12) and again <= 1e-3


def test_threads_find_the_same(monkeypatch):
    monkeypatch.setattr(solver, "THREAD_ENTRIES", 100)
    found = equilibrium(LeducPoker(), exploitability=0.01, threads=3)
    assert exploitability(LeducPoker(), found) == pytest.approx(found.exploitability)
    assert found.value[0] == pytest.approx(-0.0856, abs=0.02)


def test_progress_ends_with_the_figure_reached_and_no_time_ends_it_at_once():
    reports = []
    found = equilibrium(LeducPoker(), progress=reports.append)
    assert reports[0].exploitability > reports[-1].exploitability == found.exploitability
    assert equilibrium(LeducPoker(), time=0).exploitability == reports[0].exploitability


def test_a_game_that_is_too_large_is_refused(monkeypatch):
    with pytest.raises(StrategyError, match=r"too large.*some \de\+\d+ ways"):
        equilibrium(LiarsDice(6, 5))
    monkeypatch.setattr(solver, "free_memory", lambda: 1_000_000)
    with pytest.raises(StrategyError, match=r"too large.*more than 2,500 ways"):
        equilibrium(LeducPoker())


@pytest.mark.parametrize(("game", "why"), [(Hearts(), "two opposed"), (TicTacToe(), "hides no")])
def test_other_kinds_of_game_are_refused(game, why):
    with pytest.raises(ArgumentError, match=why):
        equilibrium(game)


@pytest.mark.parametrize("given", [{"p": 0.5}, {"p": 2, "b": -1}, {"x": 1}, None, {"p": "all"}])
def test_a_policy_must_give_probabilities_of_legal_moves(given):
    with pytest.raises(ArgumentError, match="sum to 1"):
        exploitability(Kuhn(), lambda game: given)


def test_a_strategy_is_the_same_from_a_file_and_from_a_pickle(tmp_path):
    found, game = equilibrium(Kuhn()), Kuhn().after("J Q b")
    found.save(path := tmp_path / "kuhn.strategy")
    for again in Strategy.load(path), pickle.loads(pickle.dumps(found)):
        assert (again(game), again.value, len(again)) == (found(game), found.value, 12)
    assert Player(book=path).choose(Kuhn().after("J K b")).move == "b"


def test_format_1_still_opens():
    found = Strategy.load(RELEASED)
    assert len(found) == 936 and exploitability(LeducPoker(), found) <= 1e-3


def test_any_damage_is_refused(tmp_path):
    equilibrium(Kuhn()).save(path := tmp_path / "kuhn.strategy")
    whole = path.read_bytes()
    for at in range(0, len(whole), 23):
        for content in whole[:at], whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]:
            path.write_bytes(content)
            with pytest.raises(StrategyError):
                Strategy.load(path)


def test_saving_spares_another_kind_of_file(tmp_path):
    (path := tmp_path / "notes").write_text("mine")
    with pytest.raises(outplay.OutplayError):
        equilibrium(Kuhn()).save(path)
    assert path.read_text() == "mine"


class Dearer(Kuhn):
    def value(self):
        return [2 * value for value in Kuhn.value(self)]


class Open(Kuhn):
    def view(self, player):
        return self.cards, self.bets


@pytest.mark.parametrize("game", [Dearer().after("J K"), Open().after("J K"), TicTacToe()])
def test_a_strategy_is_refused_for_other_rules(game):
    found = equilibrium(Kuhn())
    for ask in found, Player(book=found).choose:
        with pytest.raises(StrategyError, match="this strategy is for Kuhn"):
            ask(game)


def test_a_strategy_is_refused_for_other_settings():
    with pytest.raises(StrategyError, match="this strategy is for Goofspiel"):
        equilibrium(Goofspiel(3))(Goofspiel(4))
