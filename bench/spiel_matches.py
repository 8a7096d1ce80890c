"""Games against OpenSpiel's MCTS, each played on its state and on our class side by side."""

import random
import re

import pyspiel

from bench.list_games import BareEinStein, ListHex, Ultimate
from docs.examples.plain_games import Breakthrough, ListFour, Reversi
from outplay import CHANCE, Player

CUBE = re.compile(r"\|(..)\|")


def cubes_in(state):
    rows = map(CUBE.findall, str(state).splitlines())
    return [[int(cube.translate({98: "", 119: "-", 95: "0"})) for cube in row] for row in rows]


def pawn_step(state, game, move):
    start, end = move
    direction = 3 * game.player + end % 8 - start % 8 + 1
    return ((6 * start + direction) * 2 + (game.cells[end] != 0),)


def cube_step(state, game, move):
    if game.turn() == CHANCE:
        return (move - 1,)
    (child := game.copy()).perform(move)
    return (next(a for a in state.legal_actions() if cubes_in(state.child(a)) == child.board),)


def set_up(state, luck):
    """OpenSpiel places the cubes by two events of chance, and then lets either player begin."""
    for _ in range(2):
        state.apply_action(luck.choice(state.legal_actions()))
    game = BareEinStein()
    game.board, game.player = cubes_in(state), state.child(0).current_player()
    return game


# OpenSpiel's name, our game from its first state, and the actions that make up one of our moves.
ON_LISTS = {
    "Hex 7x7": ("hex(board_size=7)", lambda *_: ListHex(), lambda _, g, m: (7 * m[0] + m[1],)),
    "Breakthrough": ("breakthrough", lambda *_: Breakthrough(8, 8), pawn_step),
    "Connect Four": ("connect_four", lambda *_: ListFour(), lambda _, game, move: (move,)),
    "Othello": (
        "othello",
        lambda *_: Reversi(8),
        lambda _, g, m: (8 * m[0] + m[1] if m[0] >= 0 else 64,),
    ),
    "Ultimate tic-tac-toe": (
        "ultimate_tic_tac_toe",
        lambda *_: Ultimate(),
        lambda _, game, move: move[game.sent_to >= 0 :],
    ),
    "EinStein würfelt nicht": ("einstein_wurfelt_nicht", set_up, cube_step),
}


def start_of(title):
    name, start, _ = ON_LISTS[title]
    return start(pyspiel.load_game(name).new_initial_state(), random.Random(0))


def points(title, games, seconds, their_seconds, **settings):
    """Each game has a new player."""
    total = 0
    for number in range(games):
        (player := Player(seconds, seed=number, **settings)).prepare(start_of(title))
        total += play(title, player, number, their_seconds)
    return total / games


def mcts(game, seed, seconds, simulations=10**9):
    """OpenSpiel's C++ bot, with the settings of its own examples."""
    rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
    return pyspiel.MCTSBot(
        game, rollouts, 2.0, simulations, 1000, True, seed, False, max_wall_clock_time=seconds
    )


def play(title, player, number, seconds):
    """Our share of one game. Each opening of two random moves serves two, with the same dice.
    Where OpenSpiel takes two actions for a move, it has its time for each."""
    name, start, actions_for = ON_LISTS[title]
    state, luck = pyspiel.load_game(name).new_initial_state(), random.Random(number // 2)
    game, bot, opening = start(state, luck), mcts(state.get_game(), number, seconds), 2
    while not state.is_terminal():
        moves = list(game.moves())
        if opening or game.turn() == CHANCE:
            move, opening = luck.choice(moves), opening - (game.turn() != CHANCE)
        elif game.turn() == number % 2:
            move = player.choose(game).move
        else:
            turns, begun, ahead = {actions_for(state, game, m): m for m in moves}, (), state.clone()
            while begun not in turns:
                begun += (bot.step(ahead),)
                ahead.apply_action(begun[-1])
            move = turns[begun]
        for action in actions_for(state, game, move):
            assert action in state.legal_actions()
            state.apply_action(action)
        game.perform(move)
    assert state.returns() == [(value > 0) - (value < 0) for value in game.value()]
    return (1 + state.returns()[number % 2]) / 2
