"""The benchmarks' page keeps to one commit, and shows what was lost."""

from bench import report, results


def run_of(commit, title, seconds, test="test_solvers.py::test_against_bitbully"):
    source = {"test": test, "machine": "an abacus"}
    parts = {"races": {title: seconds}, "figures": {}, "sources": {title: source}}
    return {"commit": commit, "versions": {}} | parts


def test_rows_of_another_commit_are_dropped():
    old, same, new = (run_of(c, t, {"outplay": 1, "x": 2}) for c, t in ("a1", "a2", "b3"))
    assert [*results.merged(old, same)["races"]] == ["1", "2"]
    assert [*results.merged(old, new)["races"]] == ["3"]


def test_a_loss_is_shown_against_the_peers_better_call_with_its_terms():
    run = run_of("a", "Deep", {"outplay": 6, "BitBully mtdf": 12, "BitBully nullWindow": 2})
    page = report.markdown(run)
    assert "| Deep | 6 s; **3.0\u00d7 slower than BitBully** |" in page
    assert f"- BitBully: {report.TERMS['BitBully']}." in page


def test_a_ratio_that_has_fallen_is_a_regression():
    old, noisy, worse = (run_of("a", "Deep", {"outplay": t, "x": 10}) for t in (1, 1.1, 1.3))
    assert [len([*results.regressions(old, new)]) for new in (noisy, worse)] == [0, 1]
