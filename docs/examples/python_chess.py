"""python-chess's own `Board`, searched as it is. It needs `pip install chess`."""

import chess

import outplay

WORTH = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}


class PythonChess(outplay.Game):
    def __init__(self, fen=chess.STARTING_FEN):
        self.board = chess.Board(fen)

    def turn(self):
        return 0 if self.board.turn == chess.WHITE else 1

    def moves(self):
        return [] if self.board.is_game_over() else list(self.board.legal_moves)

    def perform(self, move):
        self.board.push(move)

    def value(self):
        if self.board.is_checkmate():
            return (-100, 100) if self.board.turn == chess.WHITE else (100, -100)
        if self.board.is_game_over():
            return 0, 0
        lead = 0
        for kind, worth in WORTH.items():
            white, black = (len(self.board.pieces(kind, side)) for side in chess.COLORS)
            lead += worth * (white - black)
        return lead, -lead
