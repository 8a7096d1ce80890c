"""A game's own text stays text in what is written."""

from xml.dom import minidom

import pytest

from outplay import Picture
from outplay.game.pictures import as_thumbnail, picture_of
from tests.game.test_notation import Listed


class Drawn(Listed):
    def __init__(self, text):
        super().__init__(0)
        self.text = text

    def outplay_picture(self):
        own = [self.text]
        return Picture(
            [[self.text, "f", "d"]],
            column_labels=own,
            row_labels=own,
            marks=[own],
            names=own,
            note=self.text,
            board_colours=own,
            disc_colours={"d": self.text},
            figures={"f": self.text},
        )


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("\x1b[1;31mRed\x1b[0m", "Red"),
        ("\x1b[2J\0\n", r"\x1b[2J\x00\n"),
        ("\ud800\uffff", r"\ud800\uffff"),
        ('"/><b>&]]>', '"/><b>&]]>'),
        ("\U0001f469\u200d\U0001f680\u00a0", "\U0001f469\u200d\U0001f680\u00a0"),
    ],
)
def test_any_text_in_a_picture_gives_well_formed_svg(text, seen):
    game = Drawn(text)
    for svg in (game._repr_svg_(), as_thumbnail(picture_of(game))):
        cell, figure, *_ = minidom.parseString(svg.encode()).getElementsByTagName("text")
        assert cell.firstChild.data == figure.firstChild.data == seen
    assert str(game).encode().count(b"\n") == 2
