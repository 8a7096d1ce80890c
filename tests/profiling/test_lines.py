"""The user's costliest lines. Samples are taken at known points or fed in, never by a clock."""

import contextlib
import inspect
import json
import pickle
import re
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import outplay
from outplay.compiler import catalog
from outplay.compiler.back import glue, machine_code
from outplay.compiler.ir import Where
from outplay.games import Checkers, ConnectFour
from outplay.profiling import recorder
from outplay.profiling.lines import costliest_lines
from outplay.profiling.sampler import Sample, sample_of
from tests.released.test_pickles import OBJECTS


class Pile(outplay.Game):
    def __init__(self):
        self.stones, self.player, self.mark = 9, 0, 0

    def turn(self):
        return self.player

    def moves(self):
        return [take for take in (1, 2) if take <= self.stones]

    def perform(self, take):
        self.stones -= take
        self.player ^= 1

    def value(self):
        if self.stones or self.mark < 0:
            return 0, 0
        return (1, -1) if self.player else (-1, 1)


def short_walk(at):
    while at % 101:
        at = (at + 1) % 1010
    return at


class Walking(Pile):
    def long_walk(self, at):
        while at % 301:
            at = (at + 1) % 3010
        return at

    def perform(self, take):
        super().perform(take)
        self.mark = (self.long_walk(take) + short_walk(take)) % 2


class Rude(Pile):
    def perform(self, take):
        super().perform(take)  # <script>alert("&")</script>


def where(function, words):
    lines, first = inspect.getsourcelines(function)
    place = next(at for at, line in enumerate(lines) if words in line)
    return Where(function.__code__.co_filename, first + place)


def feed(monkeypatch, samples):
    """Every run of a search gets these samples."""

    @contextlib.contextmanager
    def sampling(call, into, is_enough=None):
        into.update(samples)
        yield

    monkeypatch.setattr(recorder, "sampling", sampling)


@pytest.fixture
def polled(monkeypatch):
    """Samples compiled code at every node, and at every round of a loop that may be long."""
    runs = []

    @contextlib.contextmanager
    def sampling(call, samples, is_enough=None):
        def ring(runner, wants_help):
            samples.update(filter(None, [sample_of(runner, 0)]))
            goes_on, runner.s.alarm = set_alarm(runner, wants_help), 0
            return goes_on

        set_alarm, call._set_alarm = call._set_alarm, ring
        runs.append(samples)
        yield

    monkeypatch.setattr(recorder, "sampling", sampling)
    monkeypatch.setattr(recorder, "MOST_RUNS", 1)
    return runs


def test_compiled_loops_get_the_shares_of_their_rounds(polled):
    found = outplay.profile(Walking(), compiled=True)
    shares = Counter()
    for row in json.loads(json.dumps(found.to_dict()))["lines"]:
        shares[row["function"]] += row["share"]
        assert row["file"] == __file__
    assert shares["long_walk"] == pytest.approx(0.75, abs=0.02)
    assert shares["short_walk"] == pytest.approx(0.25, abs=0.02)
    assert re.search(r"test_lines.py:\d+ +long_walk +(while at % 301|at = .* % 3010)", str(found))
    assert found.result.nodes == outplay.Engine().solve(Walking()).nodes


def test_the_parts_are_timed_without_the_lines_marks(polled):
    outplay.profile(Walking(), compiled=True)
    unmarked, marked = polled
    assert not any(sample.where for sample in unmarked)
    assert any(sample.where for sample in marked)


@pytest.mark.parametrize("game", [Walking(), ConnectFour(), Checkers()])
def test_no_line_is_left_marked_when_a_body_returns(game):
    marked = glue.with_line_marks(catalog.find(game)[0].program.blueprint.assembly, 4)
    machine_code.verify(marked)
    lines = marked.splitlines()
    calls = [at for at, line in enumerate(lines) if "= call" in line and ".body(" in line]
    assert calls
    assert all(lines[at + 2].startswith("store volatile i32 0,") for at in calls)


def test_python_is_sampled_at_the_users_innermost_line(monkeypatch):
    looks = []

    class Watched(Pile):
        def wait(self):
            return looks and pool.submit(looks[-1]).result()

        def perform(self, take):
            super().perform(take)
            self.wait()

    @contextlib.contextmanager
    def sampling(call, samples, is_enough=None):
        thread = threading.get_ident()
        looks.append(lambda: samples.update(sample_of(one, thread) for one in call.running))
        yield
        looks.clear()

    monkeypatch.setattr(recorder, "sampling", sampling)
    with ThreadPoolExecutor(1) as pool:
        (row,) = outplay.profile(Watched(), 2, compiled=False).to_dict()["lines"]
    assert (row["file"], row["line"]) == where(Watched.wait, "submit")
    assert (row["function"], row["share"]) == ("wait", 1)


def test_a_parts_share_is_divided_among_its_lines():
    listing, taking = where(Pile.moves, "return"), where(Pile.perform, "stones")
    unmarked = Counter({Sample("search"): 50, Sample("moves()"): 10, Sample("perform()"): 40})
    marked = {Sample("moves()", listing): 900, Sample("perform()", taking): 30}
    rows = costliest_lines(Pile(), unmarked, Counter(marked | {Sample("perform()"): 10}))
    assert [(row["function"], row["line"], row["share"]) for row in rows] == [
        ("perform", taking.line, pytest.approx(0.3)),
        ("moves", listing.line, pytest.approx(0.1)),
    ]


def test_our_own_lines_are_never_named():
    ours = [where(outplay.Game.quiet, "return"), Where("Pile", 0), Where("<generated>", 3)]
    samples = Counter(Sample("quiet()", one) for one in ours)
    assert costliest_lines(Pile(), samples, samples) == []


def test_a_class_with_no_file_still_has_its_functions_named():
    space = {"outplay": outplay, "__name__": "typed"}
    exec(compile(inspect.getsource(Pile), "<typed>", "exec"), space)
    line = space["Pile"].moves.__code__.co_firstlineno + 1
    samples = Counter([Sample("moves()", Where("<typed>", line))])
    (row,) = costliest_lines(space["Pile"](), samples, samples)
    assert (row["function"], row["source"]) == ("moves", "")


def test_source_stays_text(monkeypatch, tmp_path):
    feed(monkeypatch, {Sample("perform()", where(Rude.perform, "script")): 500})
    found = outplay.profile(Rude(), 2, compiled=False)
    found.save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<script>" in str(found)
    assert "<script>" not in page
    assert page.count("&lt;script&gt;alert(&quot;&amp;&quot;)") == 2  # the line, and the advice


def test_a_released_profile_has_no_lines_and_is_still_shown():
    old = pickle.loads(OBJECTS["profile"])
    assert "Lines" not in str(old)
    assert "Plies" in old._repr_html_()


class Stamped(outplay.Game):
    def __init__(self):
        self.stones, self.stamp = 30, 0

    def turn(self):
        return self.stones % 2

    def moves(self):
        return [take for take in (1, 3) if take <= self.stones]

    def checksum(self):
        return self.stones * self.stones % 97

    def perform(self, take):
        self.stones -= take
        self.stamp = self.checksum()

    def value(self):
        return (0, 0) if self.stones else (1, -1)


def test_lines_that_compiled_code_skips_are_listed_apart():
    found = outplay.profile(Stamped(), compiled=True)
    assert {(row["function"], row["source"]) for row in found.to_dict()["left_out"]} == {
        ("checksum", "return self.stones * self.stones % 97"),
        ("perform", "self.stamp = self.checksum()"),
    }
    assert "Lines left out" in str(found)
    assert not outplay.profile(Stamped(), compiled=False).to_dict()["left_out"]
