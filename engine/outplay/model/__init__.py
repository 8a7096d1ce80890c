"""What a game, a position, a move and a result are. Every other layer builds on these."""
