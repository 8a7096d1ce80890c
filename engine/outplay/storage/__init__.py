"""What is kept in files: books of solved positions, and tablebases of whole games."""
