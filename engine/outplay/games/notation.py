"""The pieces of notation, and of pictures, that several games share."""

from __future__ import annotations

import re

from outplay.errors import ArgumentError, NotationError

_SEPARATORS = r"\s,;|/"


def check_size(name: str, size: object, least: int, most: int) -> None:
    if type(size) is not int or not least <= size <= most:
        raise ArgumentError(f"{name} must be a whole number from {least} to {most}, not {size!r}")


def split_numbers(text: str, largest: int) -> list[str]:
    """Numbers need no separators if each is one digit. The dash in `4 -2` is a sign."""
    negative = rf"(?<![^{_SEPARATORS}])-[0-9]+"
    return re.findall(rf"{negative}|[^{_SEPARATORS}-]{'' if largest < 10 else '+'}", text)


def parse_number(text: str, noun: str, largest: int) -> int:
    """A number that is written from 1, counted from 0."""
    text = text.strip()
    if not re.fullmatch("[0-9]{1,4}", text) or not 1 <= int(text) <= largest:
        raise NotationError(f"a {noun} is a number from 1 to {largest}")
    return int(text) - 1


def split_squares(text: str) -> list[str]:
    """Squares need no separators, and move numbers such as `12.` are passed over."""
    found = re.findall(rf"(?i)pass|pa|ps|--|[a-z][0-9]++|[0-9]++\.*|\.+|[^{_SEPARATORS}-]", text)
    return [word for word in found if not re.fullmatch(r"[0-9]*\.+", word)]


def format_square(cell: int, width: int) -> str:
    row, column = divmod(cell, width)
    return f"{chr(ord('a') + column)}{row + 1}"


def parse_square(text: str, width: int, height: int) -> int:
    if found := re.fullmatch("([a-z])([0-9]{1,2})", text.strip().lower()):
        column, row = ord(found[1]) - ord("a"), int(found[2]) - 1
        if column < width and 0 <= row < height:
            return row * width + column
    raise NotationError(f"the squares run from a1 to {format_square(width * height - 1, width)}")


# The marks and labels that several games' pictures share.


MARKS = "XOYZWVUT"


def letters(count: int) -> list[str]:
    return [chr(ord("a") + column) for column in range(count)]


def numbers(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]
