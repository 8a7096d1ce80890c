"""The built-in games. Each uses only what `Game` offers to any other.

To add one, export its class here, and give it a line in `registry`. A file format of its own goes
in `formats`, and is imported inside `outplay_read_file`, so that importing the games stays light.
For tags and numbered moves, extend `files.pgn.PgnReader`, as `formats.pdn` does.
"""

from typing import TYPE_CHECKING

from outplay import lazy

if TYPE_CHECKING:
    from outplay.games.checkers import Checkers
    from outplay.games.chess import Chess
    from outplay.games.connect_four import ConnectFour
    from outplay.games.hearts import Hearts
    from outplay.games.hex import Hex
    from outplay.games.kalah import Kalah
    from outplay.games.leduc import LeducPoker
    from outplay.games.mnk import MNK, TicTacToe
    from outplay.games.othello import Othello
    from outplay.games.pig import Pig

_HOMES = {
    "Checkers": "checkers",
    "Chess": "chess",
    "ConnectFour": "connect_four",
    "Hearts": "hearts",
    "Hex": "hex",
    "Kalah": "kalah",
    "LeducPoker": "leduc",
    "MNK": "mnk",
    "Othello": "othello",
    "Pig": "pig",
    "TicTacToe": "mnk",
}
lazy.export(__name__, _HOMES | {home: home for home in _HOMES.values()})

__all__ = [
    "MNK",
    "Checkers",
    "Chess",
    "ConnectFour",
    "Hearts",
    "Hex",
    "Kalah",
    "LeducPoker",
    "Othello",
    "Pig",
    "TicTacToe",
]
