"""Results that earlier releases pickled still load, and still work out their lines."""

import pickle
from pathlib import Path

import pytest

import outplay

RELEASES = {
    commit: pickle.loads(Path(__file__).with_name(f"results-{commit}.pickle").read_bytes())
    for commit in ("a9a331f", "77cbc61")
}


@pytest.mark.parametrize(
    "commit, name", [(commit, name) for commit in RELEASES for name in RELEASES[commit]["facts"]]
)
def test_a_result_says_what_it_said_in_that_release(commit, name):
    r = pickle.loads(RELEASES[commit]["unread"])[name]
    assert type(r) is outplay.Result
    assert r.pv[:1] == ([] if r.move is None else [r.move])
    found = r.move, str(r.score), r.exact, r.depth, r.nodes, len(r.pv), r.values
    assert found == RELEASES[commit]["facts"][name]


@pytest.mark.parametrize("commit", RELEASES)
def test_a_line_that_was_read_before_pickling_is_kept(commit):
    assert RELEASES[commit]["read"].pv == RELEASES[commit]["line"]
