"""The methods of str."""

from operator import index
from typing import Any

from outplay.compiler.front.library import stands_for
from outplay.compiler.front.prelude.bulk import (
    add_text,
    begin_text,
    count_character,
    end_text,
    recased,
    replace_character,
)
from outplay.compiler.front.prelude.primitives import (
    ABSENT,
    as_text,
    find,
    is_sequence,
    is_unwritten,
    of_character,
    refuse,
    unwritten,
)

FEW_PARTS = 9  # a loop over so many is unrolled, and its pieces are joined in one step
_LINE_ENDS = 10, 11, 12, 13, 28, 29, 30, 0x85, 0x2028, 0x2029


def repeat(text: str, times: int) -> str:
    whole = ""
    for _ in range(times):
        whole += text
    return whole


def compare(left: str, right: str, how: str) -> bool:
    a, b = len(left), len(right)
    for place in range(min(a, b)):
        if left[place] != right[place]:
            a, b = ord(left[place]), ord(right[place])
            break
    return a < b if how == "lt" else a <= b if how == "le" else a > b if how == "gt" else a >= b


@stands_for(ord)
def ord_(character: str, /) -> Any:
    if len(character := as_text(character)) != 1:
        raise TypeError
    return of_character(character, "ord")


@stands_for(str.join)
def join(glue: str, parts: Any, /) -> Any:
    if is_sequence(parts) and len(parts) > FEW_PARTS:
        return _joined_at_once(as_text(glue), parts)
    whole, joint = "", ""
    for part in parts:
        whole, joint = whole + joint + as_text(part), as_text(glue)
    return whole


def _joined_at_once(glue: str, parts: Any) -> Any:
    length, is_written = len(glue) * (len(parts) - 1), True
    for part in parts:
        if is_unwritten(part):
            is_written = False
        else:
            length += len(as_text(part))
    if not is_written:
        return unwritten()
    end, joint = begin_text(length), ""
    for part in parts:
        if not is_unwritten(part):
            end, joint = add_text(add_text(end, joint), as_text(part)), glue
    return end_text(end, length)


@stands_for(str.find)
def find_(text: str, part: str, start: Any = None, end: Any = None, /) -> Any:
    if start is not None and (start := index(start)) < 0:
        start = max(start + len(text), 0)
    return find(as_text(text) if end is None else as_text(text)[:end], as_text(part), start or 0)


@stands_for(str.rfind)
def rfind(text: str, part: str, start: Any = None, end: Any = None, /) -> int:
    first, last = _span(text, start, end)
    place = last - len(as_text(part))
    while place >= first and text[place : place + len(part)] != part:
        place -= 1
    return place if place >= first else -1


def _span(text: str, start: Any, end: Any) -> tuple[int, int]:
    """As a slice has them, except that a start past the end stays there."""
    size = len(text)
    start, end = 0 if start is None else index(start), size if end is None else index(end)
    return (
        max(start + size, 0) if start < 0 else start,
        max(end + size, 0) if end < 0 else min(end, size),
    )


def _found(place: int) -> int:
    if place < 0:
        raise ValueError
    return place


stands_for(str.index)(lambda text, /, *args: _found(text.find(*args)))
stands_for(str.rindex)(lambda text, /, *args: _found(text.rfind(*args)))


@stands_for(str.count)
def count(text: str, part: str, start: Any = None, end: Any = None, /) -> Any:
    if start is not None or end is not None:
        start, end = _span(text, start, end)
        return count(text[start:end], part) if end - start >= len(as_text(part)) else 0
    if len(as_text(part)) == 1:
        return count_character(as_text(text), as_text(part))
    total = place = 0
    while (place := find(as_text(text), as_text(part), place)) >= 0:
        total, place = total + 1, place + max(len(part), 1)
    return total


@stands_for(str.split)
def split(text: str, /, sep: Any = None, maxsplit: int = -1) -> Any:
    if sep is None:
        return _words(text, maxsplit)
    if not as_text(sep):
        raise ValueError
    parts: Any = []
    start = 0
    while len(parts) != maxsplit and (place := find(as_text(text), sep, start)) >= 0:
        parts.append(text[start:place])
        start = place + len(sep)
    parts.append(text[start:])
    return parts


def _words(text: str, most: int) -> Any:
    words, start = [], -1
    for place in range(len(text)):
        if of_character(text[place], "isspace"):
            if start >= 0:
                words.append(text[start:place])
                start = -1
        elif start < 0:
            start = place
            if len(words) == most:
                break
    if start >= 0:
        words.append(text[start:])
    return words


def _mirrored(parts: Any) -> Any:
    return [parts[~place][::-1] for place in range(len(parts))]


@stands_for(str.rsplit)
def rsplit(text: str, /, sep: Any = None, maxsplit: int = -1) -> Any:
    return _mirrored(split(text[::-1], None if sep is None else as_text(sep)[::-1], maxsplit))


@stands_for(str.splitlines)
def splitlines(text: str, /, keepends: Any = False) -> Any:
    lines, start, place = [], 0, 0
    while place < len(text):
        end, place = place, place + 1 + (text[place : place + 2] == "\r\n")
        if ord(text[end]) in _LINE_ENDS:
            lines.append(text[start : place if index(keepends) else end])
            start = place
    if start < len(text):
        lines.append(text[start:])
    return lines


@stands_for(str.rpartition)
def rpartition(text: str, sep: str, /) -> Any:
    if not as_text(sep):
        raise ValueError
    place = text.rfind(sep)
    return ("", "", text) if place < 0 else (text[:place], sep, text[place + len(sep) :])


@stands_for(str.partition)
def partition(text: str, sep: str, /) -> Any:
    if not as_text(sep):
        raise ValueError
    place = text.find(sep)
    return (text, "", "") if place < 0 else (text[:place], sep, text[place + len(sep) :])


@stands_for(str.replace)
def replace(text: str, old: str, new: str, /, count: int = -1) -> Any:
    if count < 0 and len(as_text(old)) == len(as_text(new)) == 1:
        return replace_character(as_text(text), as_text(old), as_text(new))
    whole, start, step = "", 0, int(not as_text(old))
    while count != 0 and start <= len(text) and (place := text.find(old, start)) >= 0:
        whole += text[start:place] + as_text(new) + text[place : place + step]
        start, count = place + len(old) + step, count - (count > 0)
    return whole + text[start:]


def _stripped(text: str, characters: Any, left: bool, right: bool) -> str:
    def goes(one: str) -> Any:
        return of_character(one, "isspace") if characters is None else one in as_text(characters)

    start, end = 0, len(text)
    while left and start < end and goes(text[start]):
        start += 1
    while right and start < end and goes(text[end - 1]):
        end -= 1
    return text[start:end]


stands_for(str.strip)(lambda text, characters=None, /: _stripped(text, characters, True, True))
stands_for(str.lstrip)(lambda text, characters=None, /: _stripped(text, characters, True, False))
stands_for(str.rstrip)(lambda text, characters=None, /: _stripped(text, characters, False, True))


def _options(wanted: Any) -> Any:
    return wanted if isinstance(wanted, tuple) else (wanted,)


@stands_for(str.startswith)
def startswith(text: str, wanted: Any, start: Any = None, end: Any = None, /) -> bool:
    if start is not None or end is not None:
        start, end = _span(text, start, end)
        return startswith(text[start:end], wanted) and start <= end
    return any(text[: len(one)] == as_text(one) for one in _options(wanted))


@stands_for(str.endswith)
def endswith(text: str, wanted: Any, start: Any = None, end: Any = None, /) -> bool:
    if start is not None or end is not None:
        start, end = _span(text, start, end)
        return endswith(text[start:end], wanted) and start <= end
    return any(text[max(len(text) - len(one), 0) :] == as_text(one) for one in _options(wanted))


@stands_for(str.removeprefix)
def removeprefix(text: str, prefix: str, /) -> Any:
    return text[len(prefix) if startswith(text, as_text(prefix)) else 0 :]


@stands_for(str.removesuffix)
def removesuffix(text: str, suffix: str, /) -> Any:
    return text[: len(text) - (len(suffix) if endswith(text, as_text(suffix)) else 0)]


@stands_for(str.translate)
def translate(text: str, table: Any, /) -> Any:
    whole = ""
    for character in as_text(text):
        try:
            new = table[ord(character)]
        except LookupError:
            new = character
        whole += "" if new is None else chr(new) if isinstance(new, int) else as_text(new)
    return whole


@stands_for(str.maketrans)
def maketrans(old: Any, new: Any = ABSENT, dropped: str = "", /) -> Any:
    if new is ABSENT:
        if not isinstance(old, dict):
            raise TypeError
        return {_ordinal(key): value for key, value in old.items()}
    table: Any = {ord(a): ord(b) for a, b in zip(as_text(old), as_text(new), strict=True)}
    for character in as_text(dropped):
        table[ord(character)] = None
    return table


def _ordinal(key: Any) -> Any:
    if isinstance(key, str) and len(key) != 1:
        raise ValueError
    return ord(key) if isinstance(key, str) else index(key)


@stands_for(str.expandtabs)
def expandtabs(text: str, /, tabsize: int = 8) -> Any:
    whole, column = "", 0
    for character in as_text(text):
        if character == "\t":
            character = " " * (tabsize - column % tabsize) if index(tabsize) > 0 else ""
        whole += character
        column = 0 if character == "\n" or character == "\r" else column + len(character)
    return whole


CAPITAL_SIGMA = 0x3A3  # the one letter whose lower case depends on its neighbours


def _mapping(name: str) -> None:
    @stands_for(getattr(str, name))
    def mapped(text: str, /) -> Any:
        if (whole := recased(as_text(text), name)) is not None:
            return whole
        whole = ""
        for character in as_text(text):
            if name != "upper" and of_character(character, "ord") == CAPITAL_SIGMA:
                refuse("the lower case of a Greek sigma is not compiled")
            whole += of_character(character, name)
        return whole


def _test(name: str) -> None:
    @stands_for(getattr(str, name))
    def holds(text: str, /) -> bool:
        return bool(text) and all(of_character(character, name) for character in as_text(text))


def _case_test(name: str, other: str) -> None:
    @stands_for(getattr(str, name))
    def holds(text: str, /) -> bool:
        some = opposed = False
        for character in as_text(text):
            some, opposed = (
                some | of_character(character, name),
                opposed | of_character(character, other),
            )
        return some and not opposed


for _name in ("lower", "upper", "swapcase"):
    _mapping(_name)
for _name in ("isalnum", "isalpha", "isdecimal", "isdigit", "isnumeric", "isspace"):
    _test(_name)
stands_for(str.isascii)(lambda text, /: all(of_character(c, "isascii") for c in as_text(text)))
stands_for(str.isprintable)(
    lambda text, /: all(of_character(c, "isprintable") for c in as_text(text))
)
_case_test("islower", "isupper")
_case_test("isupper", "islower")


@stands_for(str.casefold)
def casefold(text: str, /) -> Any:
    return "".join([of_character(character, "casefold") for character in as_text(text)])


@stands_for(str.isidentifier)
def isidentifier(text: str, /) -> Any:
    if not text.isascii():
        refuse("isidentifier() is compiled only for ASCII")
    return bool(text) and not text[0].isdigit() and all(c == "_" or c.isalnum() for c in text)


def _is_cased(character: str) -> Any:
    return of_character(character, "islower") | of_character(character, "istitle")


@stands_for(str.title)
def title(text: str, /) -> Any:
    whole, is_inside = "", False
    for character in as_text(text):
        whole += character.lower() if is_inside else of_character(character, "title")
        is_inside = _is_cased(character)
    return whole


@stands_for(str.istitle)
def istitle(text: str, /) -> Any:
    some = is_inside = False
    for character in as_text(text):
        if _is_cased(character) and of_character(character, "istitle") == is_inside:
            return False
        is_inside = _is_cased(character)
        some |= is_inside
    return some


@stands_for(str.capitalize)
def capitalize(text: str, /) -> Any:
    return of_character(text[0], "title") + text[1:].lower() if as_text(text) else ""


def _padding(text: str, width: int, fill: str) -> str:
    if len(as_text(fill)) != 1:
        raise TypeError
    return fill * (index(width) - len(text))


stands_for(str.ljust)(lambda text, width, fill=" ", /: text + _padding(text, width, fill))
stands_for(str.rjust)(lambda text, width, fill=" ", /: _padding(text, width, fill) + text)


@stands_for(str.center)
def center(text: str, width: int, fill: str = " ", /) -> Any:
    padding = _padding(text, width, fill)
    before = len(padding) // 2 + (len(padding) & width & 1)
    return padding[:before] + text + padding[before:]


@stands_for(str.zfill)
def zfill(text: str, width: int, /) -> str:
    sign = text[:1] if text[:1] == "-" or text[:1] == "+" else ""
    return sign + "0" * (width - len(text)) + text[len(sign) :]
