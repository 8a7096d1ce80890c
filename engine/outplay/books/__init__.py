"""Solved positions, kept in a file. docs/books.md describes the format."""

from outplay.books.book import Book

__all__ = ["Book"]
