"""A user's game that fills every optional protocol."""

import outplay


class Strip(outplay.Game):
    """Take turns to mark a cell. Two of your marks side by side win."""

    def __init__(self, reach=5):
        self.cells = [0] * 5
        self.reach = reach

    def turn(self):
        return (5 - self.cells.count(0)) % 2

    def moves(self):
        return [] if self.value()[0] else [at for at in range(5) if not self.cells[at]]

    def perform(self, at):
        self.cells[at] = 1 + self.turn()

    def value(self):
        for at in range(4):
            if self.cells[at] and self.cells[at] == self.cells[at + 1]:
                return (1, -1) if self.cells[at] == 1 else (-1, 1)
        return 0, 0

    def outplay_picture(self):
        return outplay.Picture(
            [[".sm"[cell] for cell in self.cells]],
            column_labels=range(5),
            marks="sm",
            names=("Sun", "Moon"),
            note=f"{self.cells.count(0)} <free>",
            disc_colours={"s": "gold", "m": "silver"},
        )

    def outplay_position(self, text):
        board, _, moves = text.partition(";")
        if not board.startswith("="):
            return None
        if len(board) != 6:
            raise outplay.NotationError("a board has five cells")
        self.cells = [".sm".index(mark) for mark in board[1:]]
        return self, moves

    def outplay_read_file(self, source):
        if source.head.startswith(b"\0STRIP"):
            return read_packed(source)
        return read_named(source) if source.head.startswith(b"<strips>") else None

    def outplay_proof_in_reach(self, seconds):
        return self.cells.count(0) <= self.reach * seconds


def read_named(source):
    for line, text in source.lines():
        name, colon, position = text.partition(": ")
        if colon:
            record = source.position(line, position)
            record.tags["Name"] = name
            yield record
        elif line > 1:
            yield source.bad_record(line, "a strip needs a name")


def read_packed(source):
    file = source.binary(5)
    file.read(6)
    for number, board in enumerate(iter(lambda: file.read(5), b""), 1):
        yield source.position(number, "=" + board.decode())
