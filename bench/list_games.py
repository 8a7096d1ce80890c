"""Games too large to solve, with only the four methods, on lists, and by OpenSpiel's rules."""

from docs.examples.dice_games import EinStein
from docs.examples.plain_games import Contest

TRIPLES = (0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)
NEIGHBOURS = (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0)


class ListHex(Contest):
    def __init__(self, size=7):
        self.size, self.player, self.winner = size, 0, -1
        self.board = [[0] * size for _ in range(size)]

    def moves(self):
        span = range(self.size if self.winner < 0 else 0)
        return [(row, column) for row in span for column in span if not self.board[row][column]]

    def perform(self, move):
        size, stone = self.size, self.player + 1
        self.board[move[0]][move[1]] = stone
        seen = [[False] * size for _ in range(size)]
        seen[move[0]][move[1]] = True
        waiting, low, high = [move], size, -1
        while waiting:
            row, column = waiting.pop()
            along = column if self.player else row
            low, high = min(low, along), max(high, along)
            for down, right in NEIGHBOURS:
                r, c = row + down, column + right
                if 0 <= r < size and 0 <= c < size and self.board[r][c] == stone and not seen[r][c]:
                    seen[r][c] = True
                    waiting.append((r, c))
        if low == 0 and high == size - 1:
            self.winner = self.player
        self.player = 1 - self.player


class Ultimate(Contest):
    """Nine boards of tic-tac-toe. A move's cell names the next board, unless that is done."""

    def __init__(self):
        self.boards = [[0] * 9 for _ in range(9)]
        self.results = [0] * 9  # a player's mark, or 3 for a full board
        self.player, self.winner, self.sent_to = 0, -1, -1

    def moves(self):
        found = []
        for board in range(9 if self.winner < 0 else 0):
            if not self.results[board] and self.sent_to in (-1, board):
                found += [(board, cell) for cell in range(9) if not self.boards[board][cell]]
        return found

    def perform(self, move):
        board, cell = move
        mark, cells = self.player + 1, self.boards[board]
        cells[cell] = mark
        if any(all(cells[at] == mark for at in triple) for triple in TRIPLES):
            self.results[board] = mark
            if any(all(self.results[at] == mark for at in triple) for triple in TRIPLES):
                self.winner = self.player
        elif all(cells):
            self.results[board] = 3
        self.sent_to = -1 if self.results[cell] else cell
        self.player = 1 - self.player


class BareEinStein(EinStein):
    """With no estimate."""

    def value(self):
        winner = self.winner()
        return (0, 0) if winner is None else (-1, 1) if winner else (1, -1)
