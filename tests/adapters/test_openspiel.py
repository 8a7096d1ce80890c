"""The bot, in OpenSpiel's own games and match runner."""

import itertools
import random

import pytest

import outplay
from outplay.adapters.spiel_games import Translation

pyspiel = pytest.importorskip("pyspiel")
Bot = pytest.importorskip("outplay.adapters.openspiel").Bot


@pytest.mark.thorough
@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize(
    "name",
    ["connect_four", "mnk(m=6,n=5,k=4)", "othello", "mancala", "checkers", "hex(board_size=5)"],
)
@pytest.mark.usefixtures("nodes_for_time")
def test_the_bot_beats_a_random_one_in_openspiels_match_runner(name, seat):
    game = pyspiel.load_game(name)
    bots = [Bot(game, time=0.02), pyspiel.make_uniform_random_bot(1 - seat, 7)]
    returns = pyspiel.evaluate_bots(game.new_initial_state(), bots[:: -1 if seat else 1], 0)
    assert returns[seat] == 1


@pytest.mark.sampled
@pytest.mark.parametrize("name", ["leduc_poker", "hearts", "hearts(pass_cards=false)"])
@pytest.mark.usefixtures("nodes_for_time")
def test_the_bot_plays_card_games_in_openspiels_match_runner(name):
    game = pyspiel.load_game(name)
    others = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(1, game.num_players())]
    bots, games = [Bot(game, time=0.02), *others], 300 if name == "leduc_poker" else 12
    returns = [pyspiel.evaluate_bots(game.new_initial_state(), bots, n) for n in range(games)]
    own, *rest = map(sum, zip(*returns, strict=True))
    assert own > sum(rest) / len(rest)


@pytest.mark.parametrize("seat", [0, 1])
def test_tic_tac_toe_is_never_lost_to_any_sequence_of_replies(seat):
    game = pyspiel.load_game("tic_tac_toe")
    bot = Bot(game, time=60)

    def results(state):
        if state.is_terminal():
            return {state.returns()[seat]}
        ours = state.current_player() == seat
        choices = [bot.step(state)] if ours else state.legal_actions()
        return set().union(*(results(state.child(action)) for action in choices))

    assert results(game.new_initial_state()) == {0, 1}


@pytest.mark.thorough
@pytest.mark.usefixtures("nodes_for_time")
def test_pig_has_openspiels_rules_and_the_bot_wins_most_games():
    game, chance, wins = pyspiel.load_game("pig(winscore=30)"), random.Random(0), 0
    bot, ours = Bot(game, time=0.003), Translation(game)
    for seat in [0, 1] * 10:
        state = game.new_initial_state()
        while not (position := ours.replay(tuple(state.history()))[0]).is_over():
            assert position.turn() == (
                outplay.CHANCE if state.is_chance_node() else state.current_player()
            )
            assert [ours.actions(position, m)[0] for m in position.moves()] == state.legal_actions()
            is_ours = state.current_player() == seat
            state.apply_action(bot.step(state) if is_ours else chance.choice(state.legal_actions()))
        state.apply_action(bot.step(state))
        assert state.is_terminal() and [*position.value()] == state.returns()
        wins += state.returns()[seat] > 0
    assert wins >= 14
    with pytest.raises(outplay.OutplayError, match="chance is to move"):
        bot.step(game.new_initial_state().child(0))


@pytest.mark.thorough
@pytest.mark.usefixtures("nodes_for_time")
def test_the_bot_can_take_over_in_the_middle_of_a_multiple_jump():
    game, rng, taken_over = pyspiel.load_game("checkers"), random.Random(1), 0
    bot = Bot(game, time=0.005)
    for _ in range(10):
        state = game.new_initial_state()
        while not state.is_terminal():
            mover = state.current_player()
            state.apply_action(rng.choice(state.legal_actions()))
            if state.current_player() == mover:
                bot.restart_at(state)
                assert bot.step(state) in state.legal_actions()
                taken_over += 1
    assert taken_over > 10


def test_checkers_moves_become_the_actions_that_openspiel_names_alike():
    game, state = outplay.games.Checkers(), pyspiel.load_game("checkers").new_initial_state()
    (action,) = Translation(pyspiel.load_game("checkers")).actions(game, game.parse_move("12-16"))
    assert state.action_to_string(action) == "a3b4"


def test_the_policy_is_the_winning_move():
    game = pyspiel.load_game("tic_tac_toe")
    state = game.new_initial_state().child(0).child(3).child(1).child(4)
    assert Bot(game, time=60).step_with_policy(state) == ([(2, 1.0)], 2)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("chess", "tic_tac_toe, mnk, connect_four, othello, mancala, checkers, .*not 'chess'"),
        ("misere(game=tic_tac_toe())", "not 'misere'"),
        ("checkers(rows=6,columns=6)", "must be 8x8"),
        ("mnk(m=19,n=19)", "from 1 to 15"),
        ("hex(board_size=1)", "one row"),
    ],
)
def test_an_unsupported_game_is_refused_with_the_reason(name, message):
    with pytest.raises(outplay.OutplayError, match=message):
        Bot(pyspiel.load_game(name))


def test_a_state_that_the_bot_cannot_play_is_refused():
    game = pyspiel.load_game("connect_four")
    bot, finished = Bot(game), game.new_initial_state()
    for action in (0, 1, 0, 1, 0, 1, 0):
        finished.apply_action(action)
    refused = {
        "the game is over": finished,
        "but the state is of": pyspiel.load_game("connect_four(rows=5)").new_initial_state(),
        "history does not lead": game.new_initial_state(
            game.new_initial_state().child(3).to_json()
        ),
    }
    for message, state in refused.items():
        with pytest.raises(outplay.OutplayError, match=message):
            bot.step(state)
    with pytest.raises(outplay.OutplayError, match="load_game"):
        Bot("connect_four")


def test_the_bots_checkers_are_drawn_when_openspiels_are():
    game, rng, draws = pyspiel.load_game("checkers"), random.Random(0), 0
    for _ in range(12):
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))
        ours, begun = Translation(game).replay(tuple(state.history()))
        assert ours.is_over() and not begun and [*ours.value()] == state.returns()
        draws += not any(state.returns())
    assert draws


@pytest.mark.parametrize("name", ["hex(board_size=4,swap=true)", "hex(board_size=2)", "hex"])
def test_hex_has_openspiels_rules(name):
    game, rng = pyspiel.load_game(name), random.Random(0)
    for _ in range(40):
        state, ours = game.new_initial_state(), Translation(game).start
        while not state.is_terminal():
            assert [*ours.moves()] == state.legal_actions()
            state.apply_action(move := rng.choice(state.legal_actions()))
            ours.perform(move)
        assert ours.is_over() and [*ours.value()] == state.returns()


@pytest.mark.parametrize("other", ["mnk(m=3,n=3,k=2)", "mnk(m=3,n=4,k=3)"])
@pytest.mark.usefixtures("nodes_for_time")
def test_a_state_with_other_rules_is_refused_even_on_the_same_board(other):
    bot = Bot(pyspiel.load_game("mnk(m=3,n=3,k=3)"), time=0.01)
    assert bot.step(pyspiel.load_game("mnk(k=3,m=3,n=3)").new_initial_state()) in range(9)
    with pytest.raises(outplay.OutplayError, match="but the state is of"):
        bot.step(pyspiel.load_game(other).new_initial_state())


def small_games():
    sizes = [(1, 1), (1, 4), (4, 1), (2, 3), (5, 2)]
    for k, (m, n) in itertools.product((1, 2, 3), sizes):
        if k <= max(m, n):
            yield f"mnk(m={m},n={n},k={k})"
            yield f"connect_four(columns={m},rows={n},x_in_row={k},egocentric_obs_tensor=true)"
    for goal, horizon in itertools.product((1, 9), (0, 1, 2, 3, 6, 1000)):
        yield f"pig(winscore={goal},horizon={horizon})"
    yield "hex(board_size=9,num_rows=2,num_cols=2,swap=true,string_rep=explicit)"
    yield "hex(board_size=3,plain_obs_tensor=true)"


@pytest.mark.parametrize("name", [*small_games()])
def test_every_parameter_gives_openspiels_game(name):
    game, rng = pyspiel.load_game(name), random.Random(0)
    ours = Translation(game)
    for _ in range(20):
        state = game.new_initial_state()
        while not state.is_terminal():
            position = ours.replay(tuple(state.history()))[0]
            actions = sorted(ours.actions(position, move)[0] for move in position.moves())
            assert actions == state.legal_actions() or (not actions and "pig" in name)
            state.apply_action(rng.choice(state.legal_actions()))
        position = ours.replay(tuple(state.history()))[0]
        assert position.is_over() and [*position.value()] == state.returns()


def test_pig_is_searched_with_its_horizon():
    def worth(state):
        if state.is_terminal():
            return state.returns()[0]
        if state.is_chance_node():
            return sum(odds * worth(state.child(face)) for face, odds in state.chance_outcomes())
        best = min if state.current_player() else max
        return best(worth(state.child(action)) for action in state.legal_actions())

    game = pyspiel.load_game("pig(winscore=6,horizon=4)")
    found = outplay.Engine(table_mb=1, compiled=False).search(Translation(game).start, depth=12)
    assert found.score.value == pytest.approx(worth(game.new_initial_state()))
