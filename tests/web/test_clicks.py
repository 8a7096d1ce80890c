"""From the pictures before and after each move to the cells that are clicked for it."""

import random
import re

import pytest

from docs.examples.santorini import Santorini
from outplay import Picture
from outplay.game.pictures import checked, picture_of
from outplay.game.states import child_of
from outplay.games import Checkers, Chess, ConnectFour, Kalah, Othello
from outplay.web.clicks import Route, drops, routes, routes_by_name


def routes_of(game):
    moves = [*game.moves()]
    afters = [picture_of(child_of(game, move)) for move in moves]
    found = routes(picture_of(game), afters, game.turn())
    return dict(zip(map(game.format_move, moves), found, strict=True))


def positions(start, games):
    rng = random.Random(0)
    for _ in range(games):
        game = start.copy()
        for _ in range(120):
            if moves := [*game.moves()]:
                yield game
                game.play(rng.choice(moves))


def squares(game, name):
    picture = picture_of(game)
    found = re.findall(r"([a-z])(\d)", name)
    return (*((0, picture.row_labels.index(n), picture.column_labels.index(a)) for a, n in found),)


def drawn(text, **more):
    return checked(Picture([[*row] for row in text.split()], **more), "")


@pytest.mark.parametrize("start", [Chess(), Othello(), Santorini()], ids=type)
def test_the_cells_are_those_that_the_move_names(start):
    for game in positions(start, 2):
        for name, ways in (found := routes_of(game)).items():
            named = squares(game, name)
            is_alone = [other[:5] for other in found].count(name[:5]) == 1
            wanted = Route(named[:2], frozenset(() if is_alone else named[2:]))
            assert wanted in ways if named else not ways, name


def test_a_chain_of_jumps_is_clicked_by_its_landings_or_by_its_ends():
    for game in positions(Checkers(), 10):
        for name, ways in routes_of(game).items():
            places = [divmod(int(square) - 1, 4) for square in re.findall(r"\d+", name)]
            assert Route((*((0, row, 2 * at + 1 - row % 2) for row, at in places),)) in ways
    [ways] = routes_of(Checkers().outplay_position("B:W6,15:B1")[0]).values()
    assert Route(((0, 0, 1), (0, 4, 5))) in ways


def test_a_king_that_jumps_in_a_circle_starts_where_it_stands():
    for ways in routes_of(Checkers().outplay_position("B:W6,7,14,15:BK2")[0]).values():
        assert {way.ordered[0] for way in ways} == {(0, 0, 3)}


def test_sowing_is_clicked_on_the_pit_that_is_emptied():
    for game in positions(Kalah(), 30):
        for name, [way] in (found := routes_of(game)).items():
            pit = (0, 0, 7 - int(name)) if game.turn() else (0, 1, int(name))
            takers = [one for [one] in found.values() if pit in {*one.ordered, *one.then}]
            assert takers == [way]


def test_only_a_drop_may_be_clicked_anywhere_above():
    game = ConnectFour().after("444")
    above = drops(picture_of(game), [*routes_of(game).values()])
    assert above[0, 0, 3] == (0, 2, 3) and (0, 4, 3) not in above and len(above) == 32
    assert drops(picture_of(Othello()), [*routes_of(Othello()).values()]) == {}


def test_a_domino_is_clicked_in_either_order_and_a_heap_where_it_is_cut():
    found = routes(drawn("...."), [drawn("XX.."), drawn(".XX."), drawn("..XX")], 0)
    assert found[1] == [Route((), frozenset({(0, 0, 1), (0, 0, 2)}))]
    found = routes(drawn("ooo"), [drawn("oo."), drawn("o.."), drawn("...")], 0)
    assert found[2] == [Route(((0, 0, 0),))] and found[1] == [Route(((0, 0, 1),))]
    assert found[0] == [Route(((0, 0, 2),))]


def test_a_tile_goes_from_a_hand_that_closes_up_to_the_board():
    def table(board, hand):
        return drawn(board, panels={"hand": Picture([[*hand]])})

    found = routes(table("..", "abc"), [table(".a", "bc"), table("b.", "ac"), table("..", "ab")], 0)
    assert [way.ordered for [way] in found] == [
        ((1, 0, 0), (0, 0, 1)),
        ((1, 0, 1), (0, 0, 0)),
        ((1, 0, 2),),
    ]


def test_where_the_outcome_is_secret_a_cell_goes_by_its_text_or_its_labels():
    picture = drawn(".K 3.", column_labels="ab", row_labels="12")
    found = routes_by_name(picture, ["K", "b2", "3", "fold"])
    assert found == [[Route(((0, 0, 1),))], [Route(((0, 1, 1),))], [], []]
