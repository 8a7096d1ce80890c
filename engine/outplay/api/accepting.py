"""Taking a book, a tablebase or a model over for rules that have changed."""

from __future__ import annotations

import os

from outplay.books.book import Book, reader_of
from outplay.errors import ArgumentError
from outplay.model import arguments, paths
from outplay.model.game import Game
from outplay.networks.model import Model, adopt
from outplay.tablebases.tablebase import Tablebase, recogniser_of

Stored = Book | Tablebase | Model


def accept(game: Game, stored: Stored | str | os.PathLike[str]) -> None:
    """Records that what is stored holds for this game's rules too, which it then has for its own.

    A file is rewritten, and a Tablebase or a Model is changed in memory. It is still refused if the
    game is seen to play otherwise.
    """
    arguments.check_game(game)
    if isinstance(stored, Book):
        reader_of(stored).accept(game)
    elif isinstance(stored, Tablebase):
        recogniser_of(stored).accept(game)
    elif isinstance(stored, Model):
        adopt(stored, game)
    else:
        file = paths.named(stored, "accept")
        if not file.is_file():
            raise ArgumentError(f"there is no book, tablebase or model at {file}")
        for kind, holder in (paths.MODEL, Model), (paths.TABLEBASE, Tablebase):
            if kind.recognises(file):
                accept(game, loaded := holder.load(file))
                return loaded.save(file)
        accept(game, Book(file))
