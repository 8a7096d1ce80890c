"""Panels, and states that have no picture, as text."""

from collections import Counter
from dataclasses import dataclass, field
from xml.etree import ElementTree

import pytest

import outplay
from docs.examples.azul import Colour
from outplay import Picture
from outplay.cli.boards import Players
from outplay.games import TicTacToe


class Panelled(TicTacToe):
    def outplay_picture(self):
        own = Picture([["X", "."], [".", "."]], note="3 points")
        panels = {"Ann": own, "<Bo>": Picture([["O"]]), "bag": Picture([[]])}
        return Picture([["."]], marks="XO", panels={"hand": Picture([["a", "b"]])} | panels)


def test_panels_follow_the_board_and_a_hand_takes_one_line():
    lines = ".|hand: a b||Ann|X .|. .|3 points||<Bo>: O|bag: none|X to move"
    assert str(Panelled()) == Players(Panelled()).draw(Panelled()) == lines.replace("|", "\n")
    words = [*ElementTree.fromstring(Panelled()._repr_svg_()).itertext()]
    assert {"hand", "Ann (3 points)", "<Bo>", "a", "O"} <= {*words}


def test_players_boards_stand_side_by_side():
    class Two(TicTacToe):
        def outplay_picture(self):
            return Picture([], panels={name: Picture([name, ".."]) for name in ("ab", "cd")})

    assert str(Two()).splitlines()[:3] == ["ab     cd", "a b    c d", ". .    . ."]


@pytest.mark.parametrize(
    "panels", [[Picture([])], {"a": "text"}, {"a": Picture([], panels={1: 2})}]
)
def test_panels_that_are_not_pictures_by_title_are_named(panels):
    class Wrong(TicTacToe):
        def outplay_picture(self):
            return Picture([], panels=panels)

    with pytest.raises(outplay.GameError, match=r"Wrong.outplay_picture\(\) must give its panels"):
        str(Wrong())


@dataclass
class Bare(outplay.Game):
    grid: list = field(default_factory=lambda: [[0, 10, 0], [1, 0, 0], [0, 0, 2]])
    bag: Counter = field(default_factory=lambda: Counter({Colour.RED: 2, Colour.BLUE: 0}))


def test_a_state_with_no_picture_is_laid_out_even_if_it_holds_itself():
    game = Bare()
    game.loop = [game]
    game.loop.append(game.loop)
    lines = Players(game).draw(game).splitlines()
    assert lines[:5] == ["grid:", "   0 10  0", "   1  0  0", "   0  0  2", "bag = RED: 2"]
    assert len(lines) < 30
