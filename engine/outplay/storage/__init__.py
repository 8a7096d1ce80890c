"""What is kept in files: books, tablebases, and the ways of writing that they share with models."""
