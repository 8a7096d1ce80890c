"""Compiled arrays lie in memory as NumPy's do, so the same calls give views."""

import pytest

from tests.compiler.probes import assert_compiles

SETUP = """
    self.a, self.c = np.arange(12).reshape(3, 4), np.arange(12).reshape(2, 3, 2)
    self.f, self.small = np.asfortranarray(self.a.copy()), np.arange(6).reshape(2, 3).T.copy("F")
"""
DEFINITIONS = """
    import copy
    TABLE, COLUMNS = np.arange(36).reshape(12, 3), np.arange(12).reshape(3, 4).T

    def written(array, view, n):
        view.flat[n % view.size] = -7
        return digits(array.flat) + array.shape[-1]

    def order(array, n):
        return written(array, array.ravel(), n) + 3 * written(array, array.T.ravel(), n + 1)
"""
MADE = {
    "elementwise": [
        "self.a.T * n",
        "self.small + n",
        "self.f + self.a",
        "self.f * self.a[0]",
        "COLUMNS + n",
        "np.where(self.a.T > n, 1, 0)",
        "np.rot90(self.a, n) + 1",
        "self.c.T.max(2)",
    ],
    "copies": [
        "np.array(self.a[::-1].T)",
        "self.f.copy()",
        "self.f.astype(np.int8)",
        "np.zeros_like(self.f)",
        "copy.copy(self.f)",
        "copy.deepcopy(self.a[:, ::2])",
        "np.roll(self.f, n, 1)",
        "self.f",
    ],
    "picked and joined": [
        "np.arange(12)[self.a.T]",
        "self.a[:, [1, 0]]",
        "TABLE[:2, self.small % 3].swapaxes(0, 1).swapaxes(1, 2)",
        "self.c.T[[1, 0]].swapaxes(1, 2)",
        "np.argwhere(self.a > n)",
        "np.concatenate([self.f, self.f], 1)",
        "np.hstack([self.f, self.a])",
        "np.stack([self.f, self.f]).swapaxes(1, 2)",
    ],
}


@pytest.mark.parametrize("group", MADE)
def test_a_new_array_has_numpys_order(group):
    assert_compiles([f"order({made}, n)" for made in MADE[group]], SETUP, DEFINITIONS)


def test_reshape_gives_a_view_and_a_view_can_be_written_where_numpys_does():
    views = [
        "self.a[:, :2].reshape(3, 2, 1)",
        "self.a.T.reshape(2, 2, 3)",
        "self.a.T.reshape(2, 6)",
        "self.a[::2].reshape(2, 2, 2)",
        "self.a.reshape(3, 2, 2)[::-1].reshape(3, 4)",
        "[self.a[0], self.a.diagonal()][n % 2]",
    ]
    cases = [f"written(self.a, {view}, n)" for view in views]
    cases += ["self.f += self.a[::-1]\ndigits(self.f.flat)", "np.diag(self.a)[1:] += n\nn"]
    assert_compiles(cases, SETUP, DEFINITIONS)


def test_what_numpy_refuses_raises():
    cases = [
        "len(np.rot90(self.a[0], n))",
        "len(np.stack([self.a[0]] * n))",
        "self.a[..., ..., n % 3].size",
        "len(self.a[np.arange(n) / 1])",
        "len(np.zeros((0, n)).min(1))",
        "len(np.where(self.a, n))",
        "rows = np.nonzero(self.a)[0]\nwritten(rows, rows.ravel(), n)",
    ]
    assert_compiles(cases, SETUP, DEFINITIONS)


def test_a_board_whose_layout_changes_from_move_to_move_can_be_compared():
    turns = "np.rot90(self.board)", "-self.board.T", "np.array(np.rot90(self.board))"
    cases = [
        f"for _ in range(n):\n    self.board = {turn}\ndigits(np.argwhere(self.board == 0).ravel())"
        for turn in turns
    ]
    assert_compiles(cases, "self.board = np.arange(16).reshape(4, 4) % 3")
