"""The server, as a page or a stranger speaks to it."""

import json
import random
import re
import signal
import socket
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

import outplay
from outplay.compiler import program
from outplay.games import Hearts, LeducPoker, Pig, TicTacToe
from outplay.games.hearts import NAMES
from outplay.web import lobby
from outplay.web import table as tables
from tests.cli.test_commands import run  # noqa: F401 (a fixture)
from tests.hidden.games import ShuffledKuhn
from tests.web.conftest import Visitor

AT_RANDOM = outplay.Player(method="random", nodes=1, seed=1)
PEOPLE = [None, None]


def first_move(game):
    return next(iter(game.moves()))


# Strangers


def test_it_listens_on_this_machine_and_needs_its_secret(visit):
    visitor = visit(TicTacToe())
    assert visitor.address.hostname == "127.0.0.1" and len(visitor.address.path) > 20
    for path in "/", "/games", f"/{'a' * 22}/", visitor.address.path[:-2] + "/", "/%ff/":
        status, text = visitor.ask("GET", path)
        assert status == 403 and visitor.address.path[1:-1] not in text
    assert visitor.ask("GET", "")[0] == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "example.invalid"}, 403),
        ({"Host": "127.0.0.1.example.invalid:80"}, 403),
        ({"Host": "localhost:80"}, 204),
        ({"Origin": "http://example.invalid"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"X-Visitor": ""}, 400),
    ],
)
def test_other_hosts_names_and_origins_are_refused(visit, headers, status):
    visitor = visit(TicTacToe(), PEOPLE)
    given = {"serial": visitor.look()["serial"], "place": 0}
    assert visitor.ask("POST", f"games/{visitor.game}/move", headers, **given)[0] == status
    assert visitor.table.now == (status == 204)


def test_a_request_can_only_choose_a_legal_move_of_the_present_position(visit):
    visitor = visit(TicTacToe(), PEOPLE)
    stale = visitor.look()["serial"]
    visitor.play("5")
    assert [visitor.act("move", place=p) for p in (8, -1, "x", "1.0", "9" * 30)] == [400] * 5
    assert visitor.act("move", place=0, serial=stale) == 409
    assert visitor.act("reseat", kind=["person", "os.system"]) == 400
    assert visitor.act("__init__") == visitor.ask("GET", "..%2fserver.py")[0] == 404
    assert visitor.table.played.moves == [4]


def test_requests_games_and_their_length_have_limits(visit, monkeypatch):
    monkeypatch.setattr(tables, "MOST_PLIES", 2)
    visitor = visit(TicTacToe(), [None, first_move])
    assert visitor.ask("POST", "games", body="x")[0] == 413
    assert visitor.ask("GET", "", long="x" * 3000)[0] == 414
    visitor.play("5")
    assert "limit of 2 plies" in visitor.until(lambda seen: seen["ending"])["ending"]
    monkeypatch.setattr(lobby, "UNPLAYED_SECONDS", 1e9)
    statuses = [visitor.ask("POST", "games")[0] for _ in range(lobby.MOST_GAMES)]
    assert statuses == [200] * (lobby.MOST_GAMES - 1) + [503]
    monkeypatch.setattr(lobby, "UNPLAYED_SECONDS", -1)
    assert {visitor.ask("POST", "games")[0] for _ in range(lobby.MOST_GAMES)} == {200}
    assert visitor.look()["now"] == 2


# Secrets


def test_no_response_to_one_seat_of_hearts_holds_anothers_cards(serving):
    server = serving(Hearts().after("left"), [None, None, AT_RANDOM, AT_RANDOM])
    seats, rng = [Visitor(server, name).enter() for name in "ab"], random.Random(0)
    onlooker, table = Visitor(server, "c").enter(), seats[0].table
    while not (seen := seats[0].look())["ending"]:
        if (mover := table.played.game.turn()) not in (0, 1):
            seats[0].look(since=seen["version"])
            continue
        for seat, visitor in enumerate([*seats, onlooker]):
            for given in {}, {"seat": 1 - seat % 2}, {"seat": 2}, {"at": rng.randrange(120)}:
                visitor.look(**given)
            refused = visitor.act("undo", to=0), visitor.act("study", at=0)
            assert refused == (403, 403) and visitor.act("reseat", kind=["person"] * 4) == 403
            assert visitor.ask("GET", f"games/{visitor.game}/saved")[0] == 403
            assert visitor.act("sit", seat=2) == visitor.act("sit", seat=1 - seat % 2) == 409
            if seat != mover:
                assert visitor.act("move", place=0) == visitor.act("hint") == 409
            games = [ply.game for ply in table.played.plies if seat < 2]
            known = {NAMES[card] for game in games for card in game.hands[seat] + game.trick}
            for answer in visitor.answers:
                answer = re.sub(r'"figures": \[.*?\]\]', "", answer)  # how any card would be drawn
                assert {*re.findall(r"\b[2-9TJQKA][CDHS]\b", answer)} <= known
            visitor.answers.clear()
        offered = seats[mover].look()["moves"]
        assert {move["label"] for move in offered} <= {*NAMES}
        assert seats[mover].act("move", place=rng.randrange(len(offered))) == 204
    assert table.now == 52 + 12 + 52 and onlooker.act("restart", kind=["person"] * 4) == 403


def test_a_seat_is_told_the_same_whatever_the_other_holds(visit):
    def told(card):
        visitor = visit(LeducPoker().after(f"Ks {card}"), [None, first_move])
        before = visitor.until()
        visitor.play("raise")
        return [seen | {"version": 0, "isCompiling": 0} for seen in (before, visitor.until())]

    assert told("Jh") == told("Kh")


def test_an_exception_tells_no_secret(visit, capsys):
    class Blurting(LeducPoker):
        def perform(self, move):
            if len(self.cards) == 2:
                raise ValueError(f"holds {self.cards}")
            super().perform(move)

    visitor = visit(Blurting(), PEOPLE)
    visitor.play("raise")
    fault = visitor.look()["fault"]
    assert "test_server.py" in fault["place"] and "holds [" not in json.dumps(visitor.answers)
    assert "holds [" in capsys.readouterr().err


def test_a_game_that_shuffles_for_itself_is_dealt_anew(visit):
    visitor, deals = visit(ShuffledKuhn(), PEOPLE), set()
    for _ in range(20):
        deals.add(str(visitor.table.played.game.cards))
        assert visitor.act("restart", kind=["person"] * 2) == 204
    assert len(deals) > 3


# Playing


def test_dice_are_shown_and_undo_goes_back_to_a_persons_choice(visit):
    visitor = visit(Pig(), [None, lambda game: 1])
    visitor.play("hold", "roll")
    log = visitor.until()["log"]
    assert [(entry["seat"], entry["label"]) for entry in log[:3]] == [
        (0, "hold"),
        (1, "hold"),
        (0, "roll"),
    ]
    assert log[3]["seat"] is None and log[3]["label"] == str(visitor.table.played.moves[3])
    assert visitor.act("undo") == 204 and visitor.look()["now"] == 2


def test_a_move_that_was_being_thought_of_is_dropped_by_an_undo(visit):
    is_thinking, may_go = threading.Event(), threading.Event()

    def slow(game):
        is_thinking.set()
        may_go.wait()
        return first_move(game)

    visitor = visit(TicTacToe(), [None, slow])
    visitor.play("5")
    is_thinking.wait()
    assert visitor.look()["doing"] == "thinking" and visitor.act("undo") == 204
    visitor.play("1")
    may_go.set()
    visitor.until()
    assert visitor.table.played.moves == [0, 1]


def test_the_page_is_told_while_a_game_compiles(visit):
    visitor = visit(TicTacToe(), PEOPLE)
    seen = visitor.until(lambda seen: not seen["doing"])
    for is_starting in True, False:
        program.observers[-1](is_starting)
        seen = visitor.look(since=seen["version"], compiling=int(seen["isCompiling"]))
        assert seen["isCompiling"] is is_starting


def test_the_server_goes_on_after_a_fault_in_a_player_or_a_picture(visit):
    class Blotted(TicTacToe):
        def outplay_picture(self):
            return super().outplay_picture() if len([*self.moves()]) != 7 else 1 / 0

    answers = iter(["no move", 0])
    visitor = visit(Blotted(), [None, lambda game: next(answers)])
    visitor.play("5")
    assert "played 'no move', but legal moves are" in visitor.until()["fault"]["text"]
    assert visitor.act("retry") == 204
    assert "1 / 0" in visitor.until()["fault"]["source"]
    assert visitor.act("undo") == 204 and visitor.until()["fault"] is None


# Starting it


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"players": [None]}, "seats 2, but players has 1"),
        ({"players": [None, "hard"]}, "a seat is a Player, a function or None"),
        ({"port": 70000}, "port must be from 0 to 65535"),
        ({"host": ""}, "host must be a name"),
    ],
)
def test_bad_arguments_are_named(serving, given, message):
    with pytest.raises(ValueError, match=message):
        outplay.serve(TicTacToe(), **given)


def test_the_command_names_a_taken_port_a_stray_flag_and_a_missing_extra(serving, run, monkeypatch):  # noqa: F811
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, err = run(f"play pig --web --no-browser --port {taken.getsockname()[1]}")
    assert status == 2 and "cannot listen on 127.0.0.1" in err
    assert "need --web" in run("play pig --port 80")[2]
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert ".[web]" in run("play pig --web")[2]


def test_in_a_notebook_it_returns_and_shows_the_page(serving, monkeypatch):
    shown, shell = [], SimpleNamespace(kernel=None)
    display = SimpleNamespace(display=shown.append, IFrame=lambda url, *size: url)
    fake = SimpleNamespace(get_ipython=lambda: shell, display=display)
    monkeypatch.setitem(sys.modules, "IPython", fake)
    with outplay.serve(TicTacToe()) as server:
        assert shown == [server.url] and Visitor(server, "a").enter().look()["now"] == 0
    with pytest.raises(ConnectionError):
        Visitor(server, "a").enter()


def test_the_command_serves_and_on_ctrl_c_says_how_to_resume(serving):
    words = "-m outplay play connect4 44 --web --no-browser --players human,human".split()
    with subprocess.Popen([sys.executable, *words], stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().split()[-1]
            (visitor := Visitor(SimpleNamespace(url=url), "a").enter()).play("5")
            assert visitor.ask("GET", f"games/{visitor.game}/saved")[1].endswith("\n4 4 5\n")
        finally:
            process.send_signal(signal.SIGINT)
        assert "Resume with: outplay play connect4 '4 4 5' --players" in process.stdout.read()
    assert process.returncode == 130
