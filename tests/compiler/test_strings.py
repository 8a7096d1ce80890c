"""Strings are worked on many bytes at a time, so each length near a limit is tried."""

import pytest

from tests.compiler.probes import assert_compiles

DEFINITIONS = """
    LETTERS = "aAb.Xb.XXab.OaXXXXb,z@[`{Z" * 8
    SIZES = 0, 1, 2, 6, 7, 8, 9, 15, 16, 17, 32, 33, 63, 64, 65, 127, 128, 129, 200

    def spelt(text):
        return digits(map(ord, text))

    def each(n, function):
        texts = (LETTERS[n : n + size - 1] + "!" if size else "" for size in SIZES)
        return digits(function(text) for text in texts)
"""
STEPS = "(1, 2, 3, 7, 26, 63, 64, 65, 1 << 40, -1, -2, -26, -70)"
ENDS = "(0, 1, 7, 8, 63, 64, 65, 300, -1, -8, -64, -300)"
CASES = {
    "searches": [
        "digits([s.find('!'), s.find('b!'), s.find('XXXX'), s.find(''), s.find('?')])",
        "digits(s.find(s[-k:]) + 5 * (s[k:-k] in s) for k in (1, 2, 3, 7, 8, 9, 64, 65))",
        f"digits(s.find(part, at) for at in {ENDS} for part in ('', 'X', 'XX', '!'))",
        f"digits(s.find('XX', 1, at) + s[2:].find('.', at) for at in {ENDS})",
        "digits([s.count('X'), s.count('XX'), s.count(''), s.count(s[-1:]), s.rfind('X')])",
        "s.index('XXX')",
        "digits([s == s[:-1] + '!', s == s[:-1] + '?', s[:-1] == s[1:], s[26:52] == s[:26]])",
        "digits([s.startswith(s[:-1]), s.endswith('b!'), s.endswith(s[1:]), s.endswith(s * 2)])",
    ],
    "searches of slices": [
        f"digits(s[at::step].find('XX') for at in {ENDS} for step in {STEPS})",
        f"digits(s[:at:step].count('X') for at in {ENDS} for step in {STEPS})",
        f"digits(s[at::step].find(s[at::step][1:4], n) for at in {ENDS} for step in {STEPS})",
        f"digits(part in s[at::step] for part in ('', '!') for at in {ENDS} for step in {STEPS})",
        "digits([s[n::7].find('a'), s[::-1].find('!'), s[1::2].find('bb'), s[::26].count(s[:1])])",
        "len(s[:: n - 2])",
    ],
    "slices": [
        f"digits(spelt(s[a:b:step]) for a in {ENDS} for b in {ENDS} for step in {STEPS})",
        f"digits(spelt(s[at : at + 7]) + spelt(s[at : at + 9]) for at in {ENDS})",
        "digits(map(spelt, [s[::-1], s[-3:2], s[2:-1], s[-9:-1], s[: 1 << 70], s[:n][::2]]))",
        "spelt(s[(n - 3) << 66 :: -1]) + spelt(s[:: (2 * n - 5) << 66]) + spelt(LETTERS[n::30])",
    ],
    "joins": [
        f"digits(spelt(s[:at] + 'x' + s[at + 1 :]) for at in {ENDS})",
        "spelt(s + s + s[1:] + '|' + s[:n] + 'a long constant')",
        "spelt('|'.join(s[at : at + 7] for at in range(0, 42, 7)))",
        "digits(map(spelt, [(t := s + 'a'), t + 'b', t + 'c', t, t[:-1] + 'd', t[1:] + t]))",
        "spelt(', '.join(s)) + spelt(''.join(reversed(s))) + spelt(s[:3] * n)",
        "spelt(''.join(list(s))) + spelt(s[:n].join([s[: at % 11] for at in range(len(s))]))",
        "spelt(''.join([s[:1] * (at < n) for at in range(12)])) + spelt(s.join([s[:n]] * 10))",
        "len(''.join([s] * 10 + [s if n else n]))",
        "spelt(f'{s}{n - 3}{s[:n]}{-(10 ** (3 * n))}')",
    ],
    "changes of letters": [
        "digits(map(spelt, [s.upper(), s.lower(), s.swapcase(), s[::-1].swapcase()]))",
        "digits(map(spelt, [s.replace('X', '.'), s.replace('X', 'O', n), s.replace(s[:n], 'a')]))",
    ],
}


@pytest.mark.parametrize("group", CASES)
def test_strings_of_every_length_give_what_python_gives(group):
    assert_compiles([f"each(n, lambda s: {case})" for case in CASES[group]], "", DEFINITIONS)


@pytest.mark.parametrize("word", ["a●b○CdEfgH", "aÉbßCdEfgH"])
def test_letters_beyond_ascii_change_case_as_in_python(word):
    cases = [f"spelt('{word}'[n:].{name}())" for name in ("upper", "lower", "swapcase")]
    assert_compiles(cases, "", DEFINITIONS)


def test_a_string_may_end_at_the_end_of_the_heap():
    case = """
        total = 0
        for size in range(9000):
            text = LETTERS[n : n + 8 + size % 61] + "!"
            total += text.find("!") + text[::-1].count("X") + (text == text.upper())
        total
    """
    assert_compiles([case], "", DEFINITIONS)
