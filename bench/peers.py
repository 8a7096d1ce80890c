"""Other libraries, set up to answer the same questions. Each is skipped if it is not installed."""

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

WON = 10**12  # above every estimate


def bitbully_solvers(lines):
    """BitBully's two calls, each with a fresh 64 MiB table and no book."""
    core = pytest.importorskip("bitbully.bitbully_core")
    boards = [core.BoardCore() for _ in lines]
    for board, line in zip(boards, lines, strict=True):
        for column in line:
            assert board.play(int(column) - 1)

    def mtdf():
        solve = core.BitBullyCore().mtdf
        return lambda: [solve(board, 0) for board in boards]

    def null_window():
        solve = core.BitBullyCore().nullWindow
        return lambda: [solve(board) for board in boards]

    return {"BitBully mtdf": mtdf, "BitBully nullWindow": null_window}


def leaf_value(game, player):
    """The game's own evaluation, with finished games ranked as outplay ranks them."""
    value = game.value()[player]
    return value * WON if game.is_over() else value


def easyai_search(game, depth):
    """easyAI's Negamax with its table, on the very same rules and evaluation."""
    easyai = pytest.importorskip("easyAI")

    class Wrapped(easyai.TwoPlayerGame):
        def __init__(self, game):
            self.game, self.current_player, self.undo = game, game.turn() + 1, []

        def possible_moves(self):
            return list(self.game.moves())

        def make_move(self, move):
            self.undo.append(self.game)
            self.game = object.__new__(type(game))
            vars(self.game).update(vars(self.undo[-1]))
            self.game.perform(move)

        def unmake_move(self, move):
            self.game = self.undo.pop()

        def is_over(self):
            return self.game.is_over()

        def scoring(self):
            return leaf_value(self.game, self.game.turn())

        def ttentry(self):
            return self.game.own, self.game.other

    def search():
        ai = easyai.Negamax(depth, tt=easyai.TranspositionTable())
        ai(Wrapped(game))
        return ai.alpha

    return lambda: search


def openspiel_search(name, game, actions, depth):
    """OpenSpiel's C++ rules under its alpha-beta, calling the same evaluation at the leaves."""
    pyspiel = pytest.importorskip("pyspiel")
    from open_spiel.python.algorithms.minimax import alpha_beta_search

    rules = pyspiel.load_game(name)
    state = rules.new_initial_state()
    for action in actions:
        state.apply_action(action)
    line, games = [], [game]

    def evaluate(leaf):
        # Only the moves that differ from the last leaf's are replayed.
        wanted = leaf.history()[len(actions) :]
        while line != wanted[: len(line)]:
            del line[-1], games[-1]
        for action in wanted[len(line) :]:
            child = object.__new__(type(game))
            vars(child).update(vars(games[-1]))
            child.perform(action)
            line.append(action)
            games.append(child)
        return games[-1].value()[game.turn()] / 10_000  # its wins are worth 1

    def search():
        found = alpha_beta_search(rules, state, evaluate, depth, maximizing_player_id=game.turn())
        return round(found[0] * 10_000)

    return lambda: search


def rust_reversi_outcomes(obf_lines):
    """rust-reversi's search for win, draw or loss. It gives a move, and no margin."""
    reversi = pytest.importorskip("rust_reversi")

    def solve():
        found = []
        for line in obf_lines:
            board = reversi.Board()
            board.set_board_str(
                line[:64], reversi.Turn.BLACK if line[65] == "X" else reversi.Turn.WHITE
            )
            search = reversi.AlphaBetaSearch(
                reversi.PieceEvaluator(), 2 * line[:64].count("-"), 1 << 10
            )
            found.append(search.get_move(board))
        return found

    return lambda: solve


class Margins(NamedTuple):
    margins: list[int]
    own_seconds: float


def edax_margins(obf_file):
    """Edax on one thread, with no book. The variable EDAX names the program."""
    program = Path(os.environ.get("EDAX") or pytest.skip("EDAX does not name a build of Edax"))
    options = "-n", "1", "-h", "21", "-l", "60", "-book-usage", "off", "-verbose", "1"

    def solve():
        said = subprocess.check_output(
            [program, *options, "-solve", obf_file], cwd=program.parent, text=True
        )
        minutes, seconds = re.search(r"nodes in +(\d+):([\d.]+)", said).groups()
        margins = re.findall(r"(?m)^ *\d+\| *\d+ +([-+]\d+)", said)
        return Margins([*map(int, margins)], 60 * int(minutes) + float(seconds))

    return lambda: solve
