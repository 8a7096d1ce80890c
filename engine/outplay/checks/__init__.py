"""`check`, which looks for mistakes in a game when it is asked to."""
