"""A string as one integer.

Each character is a byte: ASCII as it is, and the rest numbered from 128 in the order that a game
shows them. A string of up to seven is those bytes, the first lowest. A longer one lies on the heap,
and is minus its address and length. So short strings are equal only if their integers are.
"""

from __future__ import annotations

SHORT = 7
LENGTH_BITS = 16
LONGEST = (1 << LENGTH_BITS) - 1
ANY = -1 << 62, (1 << 8 * SHORT) - 1
FIRST_ADDRESS = 16  # lower ones stand for nothing
ASCII = "".join(map(chr, range(128)))


def length_of(code: int) -> int:
    return -code & LONGEST if code < 0 else -(-code.bit_length() // 8)


def lengths_of(low: int, high: int) -> tuple[int, int]:
    """The least and the greatest length of the strings whose integers lie in this range."""
    return (0, LONGEST) if low < min(high, 0) else (length_of(low), length_of(high))


def long_code(address: int, length: int) -> int:
    return -(address << LENGTH_BITS | length)


class Texts:
    """A program's alphabet, and its long constants, which lie at the start of the heap."""

    def __init__(self, alphabet: str = ASCII, constants: dict[str, int] | None = None) -> None:
        self.alphabet, self.constants = alphabet, constants or {}

    def spelt(self, text: str) -> bytes:
        """Raises ValueError if the alphabet lacks a character."""
        if "\0" in text or len(text) > LONGEST:
            raise ValueError
        return text.encode() if text.isascii() else bytes(map(self.alphabet.index, text))

    def read(self, spelling: bytes) -> str:
        return "".join([self.alphabet[byte] for byte in spelling])

    def code(self, text: str) -> int:
        """Raises KeyError for a long one that is not a constant."""
        if len(text) > SHORT:
            return self.constants[text]
        return int.from_bytes(self.spelt(text), "little")

    def add(self, text: str) -> None:
        self.alphabet += "".join(dict.fromkeys(c for c in text if c not in self.alphabet))
        if len(text) > SHORT and text not in self.constants:
            self.constants[text] = long_code(
                FIRST_ADDRESS + sum(map(len, self.constants)), len(text)
            )

    def text_of(self, code: int) -> str:
        if code < 0:
            return next(text for text, known in self.constants.items() if known == code)
        return self.read(code.to_bytes(length_of(code), "little"))

    def area(self) -> bytes:
        return bytes(FIRST_ADDRESS) + b"".join(map(self.spelt, self.constants))
