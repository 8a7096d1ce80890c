"""What the prelude cannot say in Python. The translator supplies each of these itself."""

from collections.abc import Callable
from typing import Any

ABSENT: Any = object()  # an argument that was not given
PAUSE: Any = object()  # yielded by an iterator that has run out, but would try again if asked


def _primitive(name: str) -> Callable[..., Any]:
    def supplied() -> None:
        raise NotImplementedError

    supplied.__name__ = name
    return supplied


# Any value

same = _primitive("same")  # None, left, right: whether they are equal, as a list judges its items
plainly = _primitive("plainly")  # symbol, left, right: an operator, as the built-in types have it
special_method = _primitive("special_method")  # value, name: what its class has in Python, or None
is_exactly_bool = _primitive("is_exactly_bool")
is_iterator = _primitive("is_iterator")
is_sequence = _primitive("is_sequence")
new = _primitive("new")  # class: an object with no attributes, or an empty container
set_plainly = _primitive("set_plainly")  # object, name, value
attributes_of = _primitive("attributes_of")  # as pairs
deep_copy = _primitive("deep_copy")
shallow_copy = _primitive("shallow_copy")
memo_of = _primitive(
    "memo_of"
)  # function, dict: the first such dict of this question, if recursive
cache_key = _primitive("cache_key")  # the arguments of a cached function
cache_result = _primitive("cache_result")  # function, result: that result
refuse = _primitive("refuse")  # reason: leaves the game to Python
is_known = _primitive("is_known")  # whether it is known when the game is compiled
bystander = _primitive("bystander")  # the name of a class: a lock or a logger
is_bystander = _primitive("is_bystander")
writes_as_text = _primitive("writes_as_text")  # None, value: whether `str` of it may change it
has_own_text = _primitive("has_own_text")  # None, value: whether a user's code would write it
shows_items = _primitive("shows_items")  # whether it is a list, a tuple or a dict
guards_only_output = _primitive("guards_only_output")  # of the user's `if` that has called this
is_catching = _primitive("is_catching")  # whether the rules could catch an error here

# Numbers

are_numbers = _primitive("are_numbers")  # whether these are all integers of one family
extreme = _primitive("extreme")  # left, right, least: of two such integers, with no branch
like = _primitive("like")  # number, model: the number in the model's type
of_member = _primitive("of_member")  # member of an IntEnum, name
as_floats = _primitive("as_floats")  # symbol, left, right
as_float = _primitive("as_float")
float_bits = _primitive("float_bits")
is_float = _primitive("is_float")
nearest = _primitive("nearest")  # the nearest int, or the even one of two

# Sequences

is_fixed = _primitive("is_fixed")  # whether it is a sequence whose length never changes
is_frozen = _primitive("is_frozen")  # whether it is a tuple or a range
is_few = _primitive("is_few")  # count: whether so many items are followed one by one
may_be_same = _primitive("may_be_same")  # list, other
blank = _primitive("blank")  # class, count: a vector in memory, whose items must each be assigned
finished = _primitive("finished")  # that vector, once they are
as_instance = _primitive("as_instance")  # tuple, subclass
shorten = _primitive("shorten")  # list, count: drops its last items
cut = _primitive("cut")  # list, start, count: drops items
squeeze_in = _primitive("squeeze_in")  # list, place, item
starred = _primitive("starred")  # items, rest, before, after: the first, `rest`, and the last
shuffle = _primitive("shuffle")
take_out = _primitive("take_out")  # an iterator in memory, to be run
put_back = _primitive("put_back")  # that one, and what was taken out of it

# Dicts and sets

hashed = _primitive("hashed")  # None, key
need_comparable = _primitive("need_comparable")  # keys, key: refuses if hashes may part equal ones
need_sound_hash = _primitive("need_sound_hash")  # None, key
find_hash = _primitive("find_hash")  # hashes, hash, place: the next place that may have it
probe = _primitive("probe")  # keys, hashes, key, its hash: its place or -1, or None if unknown
disturb = _primitive("disturb")  # list: tells the loops over it that an item is to go or move
need_steady = _primitive("need_steady")  # condition: or else Python is asked what the loop does
constant_place = _primitive("constant_place")  # keys, key: its place or -1, or None if unknown
note_copy = _primitive("note_copy")  # for `layouts`: a new container, and where its keys are from
note_loop = _primitive("note_loop")  # and one that a loop goes over
note_entry = _primitive("note_entry")  # for `guesses`: None, and a key and a value that are put in
entry_for = _primitive("entry_for")  # dict, key, value: that value, of the kinds that the key has

# Dense dicts and sets

is_dense = _primitive("is_dense")
are_alike = _primitive("are_alike")  # whether these are all dense, and over one domain
words_of = _primitive("words_of")
slot_count = _primitive("slot_count")
count_bits = _primitive("count_bits")
has_bit = _primitive("has_bit")  # container, key
find_bit = _primitive("find_bit")  # container, key: its place if it is there, or else -1
slot_for = _primitive("slot_for")  # container, key: the place of one that is there
set_bit = _primitive("set_bit")  # container, key: gives its place
clear_bit = _primitive("clear_bit")  # container, place
combine = _primitive("combine")  # target, "or", "and", "xor", "sub", "copy" or "clear", one, other
has_none = _primitive("has_none")  # "and", "xor" or "sub", one, other: whether that is empty
key_at = _primitive("key_at")  # container, place
copy_slots = _primitive("copy_slots")  # dict, and the slots of another
vacate = _primitive("vacate")  # slots, place
unplanned = _primitive("unplanned")  # no dense container can do this, so none is used

# Strings

as_text = _primitive("as_text")
find = _primitive("find")  # text, part, start
digits = _primitive("digits")  # of an int
of_character = _primitive("of_character")  # character, name of `ord` or of a method
unwritten = _primitive("unwritten")  # a string whose contents are not worked out
is_unwritten = _primitive("is_unwritten")
pieces_of = _primitive("pieces_of")  # a format that is known now, and its style
parts_of_spec = _primitive("parts_of_spec")  # of a format specification that is known now

# Arrays

is_array = _primitive("is_array")
flat = _primitive("flat")  # an array's elements, as a list that reads and writes them
view = _primitive("view")  # array, offset, shape, strides
layout_of = _primitive("layout_of")  # an array's offset and strides
read_only = _primitive("read_only")  # a view that cannot be written through
new_array = _primitive("new_array")  # elements, shape, dtype, and arrays to be laid out like
take_over = _primitive("take_over")  # vector, shape, dtype, strides: an array in it
as_joined = _primitive("as_joined")  # a new array, parts: laid out as `concatenate` would
dtype_of = _primitive("dtype_of")  # what stands for one
dtypes_for = _primitive("dtypes_for")  # list: its array's dtype, and whether all its items need it
result_dtype = _primitive("result_dtype")  # NumPy's function by name, and its arguments
kept = _primitive("kept")  # value, dtype: as an array keeps it
cast = _primitive("cast")  # value, dtype: to work with. An int stays plain, unless a third asks.
elementwise = _primitive("elementwise")  # NumPy's function by name, and its arguments
stretched = _primitive("stretched")  # value, shape: its elements, once broadcast
shares_memory = _primitive("shares_memory")  # whether two arrays are views of one
is_rough = _primitive("is_rough")  # factors: whether their product may be rounded in a sum
inexact = _primitive("inexact")  # float, size: it may be out by a last bit of that size
may_round = _primitive("may_round")  # in `value()`, the last bits of a float need not be NumPy's


# What the prelude asks of the translator about the order of sets. `kinds.sets` supplies these.


def keeps_tables() -> bool:
    """Whether this game's sets keep the tables that CPython's would."""
    raise NotImplementedError


def table_of(members: Any) -> Any:
    raise NotImplementedError


def set_table(members: Any, table: Any) -> None:
    raise NotImplementedError


def apart(function: Any, *args: Any) -> Any:
    """Calls a function of `set_tables`, which is not inlined."""
    raise NotImplementedError


def python_hash(key: Any) -> Any:
    """As a table holds it."""
    raise NotImplementedError


def constant_order(members: Any) -> Any:
    """The members of a constant in Python's order, or None."""
    raise NotImplementedError


def loop_over(keys: Any, own: Any, is_in_order: bool, dense: Any = None) -> Any:
    """An iterator over some keys, while the set's own do not change in number.

    A `dense` container must keep the keys that it has.
    """
    raise NotImplementedError


def need_order(is_needless: bool) -> None:
    """Leaves the game to Python, unless this holds."""
    raise NotImplementedError


def is_unordered(source: Any) -> bool:
    """Whether the running built-in may be given these items in another order than Python's."""
    raise NotImplementedError


def note_tie(items: Any, is_tied: bool, by_key: bool) -> None:
    """If there is a tie, the order of this list has decided it."""
    raise NotImplementedError


def note_sorted(items: Any) -> None:
    """An unordered list is now in the only order that sorts it."""
    raise NotImplementedError


def lists_moves_freely() -> bool:
    """Whether moves are being listed, in a game where their order decides nothing."""
    raise NotImplementedError
