"""Arrays of bools are kept as bits, and windows are given a fixed size. Neither may show."""

import pytest

from outplay.compiler.lowering import listing
from tests.compiler.probes import assert_compiles, probe

SETUP = """
    cells = np.arange(42).reshape(6, 7) ** 2 // 3 % 5 - 1
    self.a, self.f, self.single = cells.copy(), cells / 2, (cells / 10).astype(np.float32)
    self.f[0, :2] = np.nan, -0.0
    self.wide, self.flags = cells << 60, cells > 0
    self.bytes, self.marks = (cells * 63).astype(np.uint8), np.array(list(".XO ●"))[cells]
    self.large, self.cube = np.arange(121).reshape(11, 11) % 7, np.arange(24).reshape(2, 3, 4) % 5
"""
DEFINITIONS = """
    import copy
    TABLE = np.arange(42).reshape(6, 7) % 4

    def seen(array):
        return digits([*array.shape, *array.flat])

    def reduced(mask):
        whole = mask.any(), mask.all(), mask.sum(), np.count_nonzero(mask), mask.argmax()
        return digits([*whole, mask.argmin()])

    def along(mask, axis):
        lines = mask.any(axis), mask.all(axis), mask.sum(axis), np.count_nonzero(mask, axis)
        return digits([seen(line) for line in lines])
"""
CASES = {
    "comparisons": [
        *[f"seen(self.a {sign} n - 2)" for sign in ("==", "!=", "<", ">=")],
        *[f"seen(n / 2 - 1 {sign} self.f)" for sign in ("==", "!=", "<=")],
        "seen(self.f == n) + seen(self.a > n / 2) + seen(self.f == self.f)",
        "seen(self.single == n / 10) + seen(self.single < self.f)",
        "seen(self.wide > n << 59) + seen(self.bytes > 60 * n - 1) + seen(self.bytes <= self.a)",
        "seen(self.marks == '.XO ●'[n % 5]) + seen(self.marks != 'X' * 3 * n)",
        "seen(self.a[:, 1:] == self.a[:, :-1]) + seen(self.a[::-1] > self.a) + seen(TABLE == n)",
        "seen(self.a[n % 3 :][:2] < TABLE[:2]) + seen(self.a == self.a[n]) + seen(self.a * 0 == n)",
        "seen(self.large == n) + seen(self.large.T[1:] > n) + seen(self.large[:, n] > 2)",
    ],
    "logic": [
        "m = self.a < n\nseen(m[:, :-1] & m[:, 1:]) + seen(m[1:] | ~m[:-1]) + seen(m ^ m[::-1])",
        "m = self.a < n\nseen(m * self.flags) + seen(m + m[0]) + seen(m[n] != m) + seen(m & True)",
        "m = self.large < n\nseen(m & m.T) + seen(np.logical_not(m)) + seen(~m[n])",
        "seen(np.logical_and(self.a, self.f)) + seen(np.logical_xor(self.a == n, TABLE))",
        "m = self.a == n\nseen(np.where(m, self.a, 9)) + seen(m * 3) + seen(self.a[m])",
        "seen((self.a == n) & (self.large == n))",
    ],
    "reductions": [
        "reduced(self.a < n - 1) + reduced((self.a > n)[::-1, 1::2].T) + reduced(self.flags)",
        "reduced(self.large < 2 * n) + reduced((self.a < n)[n]) + reduced(self.a[:, n] > 1)",
        "m = (self.a < n)[1:, 2:]\nreduced(m[n % 5]) + reduced(np.fliplr(m).diagonal(1))",
        "along(self.a < n, 0) + along((self.a < n)[::-1].T, -1) + along(self.flags[1:], 1)",
        "along(self.cube < n, 1) + along(self.cube.T > n, 2) + along(self.a, 0)",
        "digits([self.a.all(), self.f.any(), np.count_nonzero(self.f), (self.a * n).any()])",
        "seen((self.a == n).any(2))",
        "(self.a > n).sum() - 50 + ~(self.a > n).any()",
    ],
    "places": [
        "digits(n * r + c for r, c in zip(*np.where(self.a == n - 1)))",
        "seen(np.argwhere(self.large == n)) + seen(np.flatnonzero(self.f.T > n))",
        "seen(np.nonzero(self.a[n] > 0)[0]) + seen(np.argwhere(self.cube.T == n))",
        "seen(self.a.ravel()[TABLE * 3 * n]) + seen(self.a[TABLE, n]) + seen(self.a[TABLE.T, 2])",
        "seen((self.large.ravel()[TABLE.ravel()[:, None] * [1, 2, 3, n]] > 0).all(axis=1))",
        "self.a[self.a == n] = 9\nseen(self.a)",
    ],
    "writes": [
        "m = self.a == n\nself.a[:] = n\nseen(m)",
        "m = self.a == n\nrow = m[2]\nm[2, n] = True\nrow[0] = n\nseen(m) + reduced(row)",
        "m = self.a.T == n\nm.ravel()[n] = m.T.ravel()[n + 1] = True\nseen(m)",
        "m = self.a == n\nif n % 2:\n    m[0] = True\nreduced(m)",
        "m = self.a == n if n % 2 else self.large[:6, :7] == n\nreduced(m)",
        "m = self.a == 3\nfor _ in range(n):\n    m = m | m[::-1] | (self.a == n)\nreduced(m)",
        "m = self.a == 3\nfor _ in range(n):\n    m[1:] |= m[:-1]\nreduced(m)",
        "self.flags = m = self.a == n\nm[0] = True\nreduced(self.flags)",
        "m = self.a == n\ntwin = copy.deepcopy(m)\ntwin[0] = True\nseen(m) - seen(twin)",
    ],
    "windows": [
        "digits(self.a[r : r + 3, c : c + 2].sum() + n for r in range(4) for c in range(n))",
        "digits(reduced((self.a < n)[r - 1 : r + 2, ::-1]) for r in range(1, min(n, 5)))",
        "digits(self.a[r : r + 3].size for r in range(n + 1))",
        "digits(self.a[r - 1 : r + 1].size for r in range(n % 6))",
        "digits(self.a[2 * r : 2 * (r + 1)].sum() for r in range(n % 4))",
        "r, s = n % 2, 0\nwhile r < 9:\n    s, r = 3 * s + self.a[r : r + 2].size, r + 1\ns",
    ],
}


@pytest.mark.parametrize("group", CASES)
def test_masks_give_what_numpy_gives(group):
    assert_compiles(CASES[group], SETUP, DEFINITIONS)


def test_the_windows_of_a_mask_take_no_memory():
    case = """
        self.large[n, 0] = 1
        low, count = self.large < 5, 0
        for r in range(10):
            for c in range(10):
                count += int(low[r : r + 2, c : c + 2].all(axis=0).any())
        count
    """
    assert "allocate" not in listing(probe([case], SETUP)(0, 0))
