"""Minimax that shares no code with outplay, and copies nothing: each line is played from the start.

`make` gives a new game. An answer is the value for the player who moves, and the plies to the end
where the game counts them.
"""


def played(make, line):
    game = make()
    for move in line:
        game.perform(move)
    return game


def rank(answer):
    value, plies = answer
    return value, -(plies or 0) if value > 0 else plies or 0


def _ending(make, line):
    """Every player's value, and the length of the line, with best play from here."""
    game = played(make, line)
    endings = [_ending(make, (*line, move)) for move in list(game.moves())]
    if not endings:
        return tuple(game.value()), len(line)
    return max(endings, key=lambda ending: rank(_answer(game, ending, 0)))


def _answer(game, ending, plies_before):
    values, length = ending
    value = values[game.turn() if game.PLAYERS > 1 else 0]
    return value, length - plies_before if value and game.QUICKEST_WIN else None


def answers(make, line=()):
    """Each move's answer after this line, or the type of the exception that the rules raise."""
    game, found = played(make, line), {}
    for move in list(game.moves()):
        try:
            found[move] = _answer(game, _ending(make, (*line, move)), len(line))
        except Exception as error:
            found[move] = type(error)
    return found
