"""The marks and labels that several games' pictures share."""

MARKS = "XOYZWVUT"


def letters(count: int) -> list[str]:
    return [chr(ord("a") + column) for column in range(count)]


def numbers(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]
