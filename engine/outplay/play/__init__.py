"""`Player`, which promises only strength, and `match`."""
