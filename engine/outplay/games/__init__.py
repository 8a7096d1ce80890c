"""The built-in games. Each uses only what `Game` offers to any other."""

from outplay.games.checkers import Checkers
from outplay.games.connect_four import ConnectFour
from outplay.games.kalah import Kalah
from outplay.games.mnk import MNK, TicTacToe
from outplay.games.othello import Othello

__all__ = ["MNK", "Checkers", "ConnectFour", "Kalah", "Othello", "TicTacToe"]
