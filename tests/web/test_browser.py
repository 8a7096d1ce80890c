"""Whole games in Chromium. What to click is worked out here, from each game's own notation."""

import doctest
import random
import re
from pathlib import Path

import pytest

import outplay
from docs.examples.azul import Azul
from docs.examples.santorini import Santorini
from outplay.cli import main
from outplay.cli.loaders import load_game
from outplay.games import Chess, ConnectFour, LeducPoker, TicTacToe
from outplay.games.registry import BUILT_IN
from outplay.web.server import lobby_of

PHONE = 360


def readmes_nim():
    text = (Path(__file__).parents[2] / "README.md").read_text("utf-8").replace("```", "")
    space = {"__name__": "readme"}
    for example in doctest.DocTestParser().get_examples(text):
        if example.source.startswith(("import", "class")):
            exec(example.source, space)
    return space["Nim"]()


def cell(row, column, panel=0):
    return f'.cell[data-key="{panel}.{row}.{column}"]'


def pressed(text):
    return f'#choices button:text-is("{text}"):visible'


def labelled(game, name):
    picture = game.outplay_picture()
    return [
        cell([*picture.row_labels].index(number), [*picture.column_labels].index(letter))
        for letter, number in re.findall(r"([a-z])(\d+)", name)
    ]


def chess_clicks(game, name):
    return labelled(game, name) + [pressed(name)] * (len(name) == 5)


def checkers_clicks(game, name):
    places = [divmod(int(square) - 1, 4) for square in re.findall(r"\d+", name)]
    return [cell(row, 2 * place + 1 - row % 2) for row, place in places]


def azul_clicks(game, name):
    parts = name.strip("()").replace("Colour.", "").split(",")
    if len(game.moves()) <= 12:
        return [pressed("source {}, colour {}, line {}".format(*parts))]
    groups = zip(("source", "colour", "line"), parts, strict=True)
    return [f'[aria-label="{group}"] button:text-is("{part}")' for group, part in groups]


CLICKS = {
    "tictactoe": lambda game, name: [cell(*divmod(int(name) - 1, 3))],
    "connect4": lambda game, name: [cell(0, int(name) - 1)],
    "kalah": lambda game, name: [cell(1, int(name))],
    "mnk": labelled,
    "hex": labelled,
    "othello": labelled,
    "chess": chess_clicks,
    "checkers": checkers_clicks,
    "pig": lambda game, name: [pressed(name)],
    "leduc": lambda game, name: [pressed(name)],
    "hearts": lambda game, name: [f'.cell[aria-label^="your hand, {name}"]'],
    "santorini": labelled,
    "azul": azul_clicks,
    "nim": lambda game, name: [pressed(name)],
}
OTHERS = {"santorini": Santorini, "azul": lambda: Azul(2), "nim": readmes_nim}


def settle(page, at=-1):
    """Waits until the page is past this position, and wants a move or is at the end."""
    ready = "at => /turn|over/.test(document.body.dataset.state) && document.body.dataset.at > at"
    page.wait_for_function(ready, arg=at)
    return page.evaluate("document.body.dataset.state")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.sampled
@pytest.mark.parametrize("name", [*BUILT_IN, *OTHERS])
def test_a_whole_game_is_played_by_clicking(name, serving, opened):
    start, rng = OTHERS[name]() if name in OTHERS else load_game(name), random.Random(name)

    def anyone(game):
        return rng.choice([*game.moves()])

    rival = outplay.Player(depth=3, seed=1) if name == "chess" else anyone
    rival = outplay.Player(method="random", nodes=1, seed=1) if name == "hearts" else rival
    server = serving(start, [None, *[rival] * (start.PLAYERS - 1)])
    page, at, made = opened(server.url, PHONE if len(name) % 2 else 1100), -1, 0
    while settle(page, at) == "turn":
        [table] = lobby_of(server).tables
        at, game = table.now, table.played.game
        wanted = game.format_move(anyone(game))
        if wanted == "pass":
            continue
        clicks = CLICKS[name](game, wanted)
        if name == "santorini":  # a build that is the only one needs no click
            rivals = [game.format_move(move)[:5] for move in game.moves()]
            clicks = clicks[: 2 + (rivals.count(wanted[:5]) > 1)]
        for selector in clicks:
            page.click(selector)
        settle(page, at)
        assert table.played.plies[at + 1].name == wanted
        made += 1
    assert made and fits(page) and table.ending.lower() == page.inner_text("#status").lower()
    assert table.played.game.is_over() or "repetition" in table.ending


def test_a_game_is_played_by_keyboard_and_outlasts_a_reload(serving, opened):
    server = serving(TicTacToe(), [None, None])
    settle(page := opened(server.url))
    for at, keys in enumerate(["Tab", "ArrowDown", "ArrowUp ArrowRight", "ArrowDown"]):
        for key in [*keys.split(), "Enter"]:
            page.keyboard.press(key)
        settle(page, at)
    page.reload()
    settle(page, 3)
    assert page.locator("#log li").all_inner_texts() == ["1", "4", "2", "5"]
    page.keyboard.press("h")
    assert page.get_attribute(".cell.hinted", "data-key") == "0.0.2"
    page.keyboard.press("u")
    page.wait_for_selector('body[data-at="3"][data-state="turn"]')
    page.keyboard.press(",")
    page.wait_for_selector('body[data-at="2"]')
    page.click("text=Play from here")
    page.wait_for_selector('body[data-at="2"][data-state="turn"]')
    assert lobby_of(server).tables[0].played.moves == [0, 3]


def test_enter_drops_one_disc_after_another_into_a_column(serving, opened):
    server = serving(ConnectFour(), [None, None])
    settle(page := opened(server.url))
    page.keyboard.press("Tab")
    for at in range(3):
        page.keyboard.press("Enter")
        settle(page, at)
    assert lobby_of(server).tables[0].played.moves == [0, 0, 0]


def test_study_shows_scores_and_mistakes_and_analyse_reads_the_saved_game(
    serving, opened, tmp_path, capsys
):
    settle(page := opened(serving(TicTacToe().after("52"), [None, None]).url))
    page.click("text=Study")
    page.wait_for_selector("#study h2 >> text=Exact")
    game = TicTacToe().after("52")
    for move in game.moves():
        score = -outplay.naive.minimax(game.after(str(move + 1))).score
        shown = f"W{score.plies + 1}" if score.outcome == "win" else "="
        assert page.inner_text(f"{cell(*divmod(move, 3))} .score") == shown
    assert page.inner_text("#study .line").startswith("Best line ")
    for at, square in enumerate("8173946"):
        page.click(cell(*divmod(int(square) - 1, 3)))
        if settle(page, at) == "over":
            break
    assert "threw away a win" in page.inner_text(".mistakes li >> nth=0")
    with page.expect_download() as download:
        page.click("text=Save")
    download.value.save_as(path := tmp_path / "game.txt")
    assert main(["analyse", "tictactoe", "--file", str(path)]) == 0
    assert re.search(r"3\. X  8  draw +\?\? threw away a win", capsys.readouterr().out)


def test_seats_change_and_the_game_starts_again(serving, opened):
    server = serving(ConnectFour(), [None, None])
    settle(page := opened(server.url))
    page.click(cell(2, 3))
    settle(page, 0)
    assert page.get_attribute(".cell.last", "data-key") == "0.5.3"
    page.select_option("#seat-1", "easy")
    settle(page, 1)
    page.click("text=New game")
    page.click("text=Give up this game?")
    page.wait_for_selector('body[data-at="0"][data-state="turn"]')
    assert lobby_of(server).tables[0].seats == ["person", "easy"]


def test_castling_and_a_promotion_are_clicked(serving, opened):
    start = Chess().outplay_position("8/P5k1/8/8/8/8/8/4K2R w K - 0 1")[0]
    server = serving(start, [None, None])
    settle(page := opened(server.url))
    for at, name in enumerate(["e1g1", "g7g6", "a7a8n"]):
        for selector in chess_clicks(start, name):
            page.click(selector)
        settle(page, at)
    assert page.locator("#log li").all_inner_texts() == ["e1g1", "g7g6", "a7a8n"]


def test_two_browsers_share_a_game_with_secrets_and_each_sees_its_own(serving, opened):
    server = serving(LeducPoker().after("Ks Jh"), [None, None])
    settle(first := opened(server.url))
    second = opened(server.url)
    first.click(pressed("raise"))
    settle(second)
    assert [page.inner_text(".cell")[0] for page in (first, second)] == ["K", "J"]
    second.click(pressed("fold"))
    assert settle(first, 1) == "over" and "Jh" not in first.content()


def test_people_who_share_a_screen_pass_it_first(serving, opened):
    settle(page := opened(serving(LeducPoker().after("Ks Jh"), [None, None]).url))
    page.click("text=Sit here")
    page.wait_for_selector("text=Sit here", state="detached")
    page.wait_for_selector('body[data-state="turn"]')
    page.click(pressed("raise"))
    page.wait_for_selector(".cover")
    assert not page.locator(".cell").count()
    page.click("text=show my view")
    assert page.inner_text(".cell")[0] == "J"


RUDE = "<img src=x onerror=alert(1)>"


class Rude(TicTacToe):
    def format_move(self, move):
        return f"{RUDE}{move}"

    def perform(self, move):
        if move == 8:
            raise ValueError(RUDE)
        super().perform(move)

    def outplay_picture(self):
        rows, panel = super().outplay_picture().rows, outplay.Picture([[RUDE]], note=RUDE)
        colours = ["url(http://127.0.0.1:9/)"]
        named = {"names": [RUDE] * 2, "note": RUDE + "\ud800", "row_labels": [RUDE] * 3}
        return outplay.Picture(rows, board_colours=colours, panels={RUDE: panel}, **named)


def test_a_games_text_stays_text_and_its_exception_names_its_line(serving, opened):
    settle(page := opened(serving(Rude(), [None, None]).url))
    page.click(pressed(f"{RUDE}8"))
    assert "raise ValueError(RUDE)" in page.inner_text("#fault pre")
    assert re.match(
        rf"test_browser.py, line \d+: ValueError: {RUDE[:9]}", page.inner_text("#fault")
    )
    page.wait_for_selector('body[data-state="turn"]')
    page.click(cell(0, 0))
    settle(page, 0)
    assert page.inner_text("#log li") == f"{RUDE}0" and not page.locator("img").count()
    assert RUDE in page.inner_text("figcaption") and RUDE in page.inner_text("#status")
    assert not page.inner_text("#fault")
