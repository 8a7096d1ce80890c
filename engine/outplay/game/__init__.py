"""What a game, a position, a move and a result are, and the guards against faulty rules."""
