"""A model: what it reads, what the searches make of it, and its file."""

import functools
import json
import pickle
import random
import struct
import zlib
from pathlib import Path

import pytest

import outplay
from docs.examples import dice_games, newcomer_games
from docs.examples.plain_games import BitFour, ListFour
from outplay import Model, Player
from outplay.engine.state import EngineState, Settings
from outplay.games import MNK, Hex, Pig
from outplay.learning import model_file
from outplay.learning.model import network_of
from outplay.learning.survey import survey
from outplay.learning.training import architecture_for, untrained
from outplay.naive import minimax
from outplay.storage import container
from tests.engine import test_strangers
from tests.oracle import random_position

KEPT = Path(__file__).parents[1] / "released/tictactoe-format-1.model"


def random_model(game):
    """With weights that are large enough for every input to tell."""
    state = EngineState(Settings(1, compiled=True))
    root = state.ask(game, [*game.moves()], lambda one: one.root, proving=False)
    plan = architecture_for(game, root, survey(game))
    return Model(model_file.rounded(plan, untrained(plan, 0).weights))


class Noughts(newcomer_games.ListTicTacToe):
    """The kept model is for this class."""

    def __init__(self):
        self.board, self.player = [0] * 9, 1


class Described(newcomer_games.Nim):
    def outplay_features(self):
        return {"rest": self.stones % 4, "share": self.stones / 21, "odd": (self.stones & 1, None)}


class Scattered(outplay.Game):
    """A board that is a string, dicts by Enum and by cell, a set, and pieces of two classes."""

    class Man:
        def __init__(self, owner):
            self.owner = owner

    class King(Man):
        pass

    def __init__(self):
        self.text, self.player, self.marked, self.owners = "......", 0, set(), {}
        self.hands = dict.fromkeys(test_strangers.Colour, 3)
        self.pieces, self.last = [None] * 6, []

    def turn(self):
        return self.player

    def moves(self):
        return [at for at in range(6) if at not in self.marked]

    def perform(self, at):
        colour = [*test_strangers.Colour][self.player]
        self.text = self.text[:at] + "xo"[self.player] + self.text[at + 1 :]
        self.marked.add(at)
        self.owners[at // 3, at % 3] = colour
        self.hands[colour] -= 1
        self.pieces[at] = self.King(self.player) if len(self.marked) > 3 else self.Man(self.player)
        self.last.append(at)
        self.player = 1 - self.player

    def value(self):
        lead = 0 if self.moves() else 1 if "xx" in self.text else -1
        return lead, -lead


def thorough(*games):
    return [
        pytest.param(game, marks=pytest.mark.thorough, id=type(game).__name__) for game in games
    ]


@pytest.mark.parametrize(
    "game",
    [
        Scattered(),
        *thorough(newcomer_games.ArrayConnectThree(), Described(), Hex(9)),
        *thorough(Pig(20), MNK(4, 4, 3, players=3), dice_games.Game2048(3)),
    ],
)
def test_a_compiled_search_judges_as_minimax_does_with_the_model_as_a_function(game):
    model, chance = random_model(game), random.Random(0)
    player = Player(depth=2, evaluation=model, compiled=True, table_mb=1)
    judged = type("Judged", (type(game),), {"value": lambda self: judge(self)})

    def judge(position):
        (position := position.copy()).__class__ = type(game)
        return model(position)

    for plies in (0, 1, 3, 2):
        (position := random_position(game, plies, chance).copy()).roll(chance)
        found = player.choose(position)
        position.__class__ = judged
        expected = minimax(position, 2).score
        if not (found.score.outcome or expected.outcome):
            assert found.score.value == pytest.approx(expected.value, abs=1e-4, rel=1e-4)
    assert not found.score.outcome or type(game) in (Scattered, newcomer_games.ArrayConnectThree)


@pytest.mark.thorough
def test_every_kind_of_state_has_a_say():
    game = Scattered().after("0 4 2 5")
    model = random_model(Scattered())
    changes = {
        "text": "o.x.ox",
        "marked": {0, 1, 2, 5},
        "owners": {},
        "hands": dict.fromkeys(game.hands, 2),
        "pieces": [Scattered.King(0), *game.pieces[1:]],
        "last": [4, 0, 2, 5],
    }
    for name, value in changes.items():
        setattr(other := game.copy(), name, value)
        assert model(other) != model(game), name


@functools.cache
def kept():
    return Model.load(KEPT)


@pytest.mark.parametrize("method", ["alphabeta", "mcts"])
def test_the_kept_model_opens_and_plays_as_python_too(method):
    game, model = Noughts(), kept()
    assert model(game.after("4 1"))[0] > 0.5 > abs(model(game.after("4 0"))[0])
    player = Player(depth=1 + (method == "mcts"), method=method, evaluation=model, compiled=False)
    assert player.choose(game.after("4")).move in (0, 2, 6, 8)


def test_it_is_saved_and_pickled_whole(tmp_path):
    kept().save(tmp_path / "again")
    assert network_of(outplay.Model.load(tmp_path / "again")) == network_of(kept())
    game = Noughts().after("4")
    assert pickle.loads(pickle.dumps(kept()))(game) == kept()(game)


@pytest.mark.thorough
def test_an_engines_answers_do_not_depend_on_a_model():
    plain, chance = outplay.Engine(), random.Random(0)
    guided = pickle.loads(pickle.dumps(outplay.Engine(model=random_model(BitFour()))))
    games = [random_position(BitFour(), 24, chance) for _ in range(12)]
    expected, found = plain.solve_many(games), guided.solve_many(games)
    assert [one.score for one in found] == [one.score for one in expected]
    assert [one.nodes for one in found] != [one.nodes for one in expected]
    result = pickle.loads(pickle.dumps(guided.solve(games[0])))
    assert type(result.score.value) is int and len(result.pv) == len(expected[0].pv)
    assert guided.analyse(games[1]) == plain.analyse(games[1])
    assert guided.search(games[2], depth=4).score == plain.search(games[2], depth=4).score


@pytest.mark.thorough
def test_a_poor_model_does_not_displace_the_order_that_a_solve_learns():
    chance = random.Random(1)
    games = [random_position(BitFour(), 12, chance) for _ in range(8)]
    plain, guided = (
        sum(found.nodes for found in outplay.Engine(model=model).solve_many(games))
        for model in (None, random_model(BitFour()))
    )
    assert guided < 1.5 * plain


def test_another_game_is_refused_with_the_reason():
    with pytest.raises(outplay.GameError, match="does not fit this ListFour: it is for Noughts"):
        kept()(ListFour())
    (longer := Noughts()).board.append(longer.board[0])
    for use in (Player(evaluation=kept()).choose, outplay.Engine(model=kept()).solve):
        with pytest.raises(outplay.GameError, match=r"self\.board of 9 items"):
            use(longer)


@pytest.mark.thorough
def test_other_settings_are_refused():
    with pytest.raises(outplay.GameError, match=r"another self\.goal"):
        random_model(Pig(20))(Pig(21))


def with_header(change):
    content = KEPT.read_bytes()
    size = container.START.unpack_from(content)[2]
    header = json.dumps(change(json.loads(content[24 : 24 + size]))).encode()
    body = (
        container.START.pack(model_file.FILE.magic, 1, len(header))
        + header
        + content[24 + size : -4]
    )
    return body + struct.pack("<I", zlib.crc32(body))


def nested(depth, length):
    inner = nested(depth - 1, length) if depth else [{"kind": "bits", "width": 1}]
    return [{"kind": "items", "of": "sequence", "length": length, "is_fixed": 1, "shape": inner}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"", "not a model"),
        (lambda: KEPT.read_bytes().replace(b"\r\n", b"\n"), "not a model"),
        (lambda: KEPT.read_bytes()[:18], "checksum"),
        (lambda: KEPT.read_bytes()[:-9], "checksum"),
        (lambda: KEPT.read_bytes() + b"\n", "checksum"),
        (lambda: model_file.FILE.magic + b"\3" + KEPT.read_bytes()[17:], "format 3.*upgrade"),
        (lambda: with_header(lambda h: h | {"players": 3}), "other weights"),
        (lambda: with_header(lambda h: h | {"spread": "1"}), "makes no sense"),
        (lambda: with_header(lambda h: h | {"shape": nested(9, 9999)}), "makes no sense"),
        (lambda: with_header(lambda h: [h]), "makes no sense"),
    ],
)
def test_a_damaged_file_is_refused_with_the_reason(tmp_path, content, message):
    (tmp_path / "bad").write_bytes(content())
    with pytest.raises(outplay.OutplayError, match=message):
        Model.load(tmp_path / "bad")


def test_a_name_in_a_file_is_never_run(tmp_path):
    def renamed(header):
        fields = header["shape"][0]["fields"]
        header["shape"][0]["fields"] = {
            n.replace("player", "x') or 1/0 #"): s for n, s in fields.items()
        }
        return header

    (tmp_path / "odd").write_bytes(with_header(renamed))
    assert len(Model.load(tmp_path / "odd")(Noughts())) == 2


def test_what_is_not_a_file_is_named(tmp_path):
    for path, message in (
        (tmp_path, "not a file"),
        (tmp_path / "none", "No such"),
        (3, "needs the path"),
    ):
        with pytest.raises(outplay.OutplayError, match=message):
            Model.load(path)
