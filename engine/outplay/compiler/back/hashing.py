"""From a position's integers to the key and the check that identify it in the table.

If the integers fit in one word, the check is a one-to-one image of it, and cannot be mistaken.
Otherwise the key and the check come from two independent hashes of all the words.
"""

from __future__ import annotations

import random
from collections.abc import Sequence

from outplay.compiler.back.assembly import Assembly, Number, constant
from outplay.compiler.ir import bits_for
from outplay.game import stable_hash

# Odd numbers with well-mixed bits.
_KEY, _CHECK = constant(0x9E3779B97F4A7C15, 64), constant(0xD1342543DE82EF95, 64)
MOST_CHAINED = 8  # words that are hashed one after another


def packed_words(out: Assembly, parts: list[tuple[Number, tuple[int, int]]]) -> list[str]:
    """The numbers in as few words as their ranges allow."""
    pieces = []
    for number, (low, high) in parts:
        if low >= high:
            continue
        bits = bits_for(low, high)
        for at in range(0, bits, 64):
            text = out.do(f"lshr i{number.bits} {number.text}, {at}") if at else number.text
            size = min(bits - at, 64)
            word = out.resize(number._replace(text=text), 64)
            pieces.append((size, out.do(f"and i64 {word}, {constant((1 << size) - 1, 64)}")))
    words: list[str] = []
    used: list[int] = []
    for size, piece in sorted(pieces, key=lambda piece: -piece[0]):
        place = next((i for i, bits in enumerate(used) if bits + size <= 64), len(used))
        if place == len(used):
            words.append("0")
            used.append(0)
        words[place] = out.do(f"or i64 {words[place]}, {out.do(f'shl i64 {piece}, {used[place]}')}")
        used[place] += size
    return words


def hash_words(out: Assembly, words: list[str]) -> list[str]:
    if len(words) <= 1:
        word = words[0] if words else "0"
        key, check = _fold(out, word, _KEY), out.do(f"mul i64 {word}, {_CHECK}")
    else:
        key, check = _CHECK, _KEY
        for word in words if len(words) <= MOST_CHAINED else _compressed(out, words):
            key = _fold(out, out.do(f"xor i64 {key}, {word}"), _KEY)
            check = _fold(out, out.do(f"add i64 {check}, {word}"), _CHECK)
    return [out.do(f"lshr i64 {key}, 32"), check]


def _compressed(out: Assembly, words: list[str]) -> list[str]:
    """Four words, from two sums of products that need not wait for one another.

    Each is NH, of John Black and others, "UMAC: Fast and Secure Message Authentication" (1999), so
    two positions have the same four with odds of one in 2**128.
    """
    draws, found = random.Random(0), []
    for _ in range(2):
        total, factors = "0", []
        for word in [*words, "0"][: len(words) + len(words) % 2]:
            factor = out.do(f"add i64 {word}, {constant(draws.getrandbits(64), 64)}")
            factors.append(out.do(f"zext i64 {factor} to i128"))
        for one, other in zip(factors[::2], factors[1::2], strict=True):
            total = out.do(f"add i128 {total}, {out.do(f'mul i128 {one}, {other}')}")
        found += [
            out.do(f"trunc i128 {t} to i64") for t in (total, out.do(f"lshr i128 {total}, 64"))
        ]
    return found


def mixed(out: Assembly, total: str, word: str, lane: int = 0) -> str:
    """One more word in a running hash. Two lanes are independent."""
    factor, offset = (_CHECK, _KEY) if lane else (_KEY, _CHECK)
    return _fold(out, out.do(f"xor i64 {out.do(f'add i64 {total}, {offset}')}, {word}"), factor)


def weighted(out: Assembly, word: str, place: str) -> str:
    """A word times an odd number that its place, a multiple of 8, decides."""
    odd = out.do(f"or i64 {out.do(f'mul i64 {place}, {_CHECK}')}, 1")
    return out.do(f"mul i64 {word}, {out.do(f'mul i64 {odd}, {odd}')}")


class StableHashAssembly(Assembly):
    """Code that keeps the two hashes of `game.stable_hash.Writer` at `%sums`."""

    def sums(self, at: str = "%sums") -> list[str]:
        return [self.do(f"load i64, ptr {self.offset(at, skip)}") for skip in (0, 8)]

    def set_sums(self, sums: Sequence[str], at: str = "%sums") -> None:
        for place, total in enumerate(sums):
            self.line(f"store i64 {total}, ptr {self.offset(at, 8 * place)}")

    def add(self, tag: int | str, word: str) -> None:
        (first, second), tag = self.sums(), constant(tag, 64) if isinstance(tag, int) else tag
        first = self.do(f"xor i64 {self.do(f'add i64 {first}, {tag}')}, {word}")
        second = self.do(f"add i64 {self.do(f'xor i64 {second}, {tag}')}, {word}")
        pairs = zip((first, second), stable_hash.FACTORS, strict=True)
        self.set_sums([_fold(self, total, constant(factor, 64)) for total, factor in pairs])

    def add_whole(self, number: Number) -> None:
        if number.bits + (not number.signed) <= 64:
            return self.add(stable_hash.INT, self.resize(number, 64))
        bits, done = number.bits + 64, self.fresh()
        rest = self.resize(number, bits)
        for _ in range(0, bits, 64):
            low = self.do(f"trunc i{bits} {rest} to i64")
            fits = self.do(f"icmp eq i{bits} {rest}, {self.do(f'sext i64 {low} to i{bits}')}")
            tags = constant(stable_hash.INT, 64), constant(stable_hash.WIDE, 64)
            self.add(self.select(fits, 64, *tags), low)
            with self.only_if(fits, ends=True):
                self.line(f"br label {done}")
            rest = self.do(f"ashr i{bits} {rest}, 64")
        self.line("unreachable")
        self.start(done[1:])

    def end_hash(self) -> list[str]:
        self.add(stable_hash.END, "0")
        first, second = self.sums()
        key = self.do(f"or i64 {self.do(f'lshr i64 {first}, 1')}, 1")
        return [key, self.do(f"lshr i64 {second}, 33")]


def _fold(out: Assembly, word: str, factor: str) -> str:
    """Both halves of a 128-bit product, so that every input bit reaches every output bit."""
    wide = [out.do(f"zext i64 {text} to i128") for text in (word, factor)]
    product = out.do(f"mul i128 {wide[0]}, {wide[1]}")
    high = out.do(f"trunc i128 {out.do(f'lshr i128 {product}, 64')} to i64")
    return out.do(f"xor i64 {high}, {out.do(f'trunc i128 {product} to i64')}")
