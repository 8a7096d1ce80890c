"""Games for the tests of books, and books of format 1 that must stay readable for good."""
