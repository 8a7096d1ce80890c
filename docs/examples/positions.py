"""Ways to reach a position of any game."""


def child(game, move):
    after = game.copy()
    after.perform(move)
    return after


def random_line(start, plies, chance):
    """Moves after which the game goes on, and the player to move cannot end it at once."""
    while True:
        game, line = start.copy(), []
        while len(line) < plies and not game.is_over():
            line.append(chance.choice(list(game.moves())))
            game.perform(line[-1])
        if not game.is_over() and not any(child(game, m).is_over() for m in game.moves()):
            return game, line
