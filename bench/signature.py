"""Node counts for fixed positions of every game. A change that only refactors leaves them alone."""

import outplay
from outplay.games import MNK, Checkers, ConnectFour, Kalah, Othello, TicTacToe

# A position, and a depth or None to solve it.
CASES = {
    "tictactoe": (TicTacToe(), None),
    "mnk": (MNK(4, 4, 3), None),
    "mnk, three players": (MNK(4, 3, 3, players=3), 5),
    "connect4": (ConnectFour().after("4444432655"), None),
    "connect4 by depth": (ConnectFour(), 10),
    "othello": (Othello(4), None),
    "othello by depth": (Othello().after("f5d6c3"), 8),
    "checkers": (Checkers().after("11-15 24-20"), 9),
    "kalah": (Kalah(4, 3), None),
}


def signature():
    return {name: _nodes(game, depth) for name, (game, depth) in CASES.items()}


def _nodes(game, depth):
    engine = outplay.Engine(table_mb=4, compiled=True)
    return (engine.search(game, depth=depth) if depth else engine.solve(game)).nodes


if __name__ == "__main__":
    for name, nodes in signature().items():
        print(f"{name}: {nodes}")
