"""Results that release 0.1 pickled still load, and still work out their lines."""

import pickle
from pathlib import Path

import pytest

import outplay

SAVED = pickle.loads(Path(__file__).with_name("results-0.1.pickle").read_bytes())


@pytest.mark.parametrize("name", SAVED["facts"])
def test_a_result_says_what_it_said_in_that_release(name):
    r = pickle.loads(SAVED["unread"])[name]
    assert type(r) is outplay.Result
    assert r.pv[0] == r.move
    found = r.move, str(r.score), r.exact, r.depth, r.nodes, len(r.pv), r.values
    assert found == SAVED["facts"][name]


def test_a_line_that_was_read_before_pickling_is_kept():
    assert SAVED["read"].pv == SAVED["line"]
