"""The opcodes of expressions. Most hand their operands to `protocol` or to the prelude."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from outplay.compiler.front import attributes, protocol
from outplay.compiler.front.bytecode import Instr
from outplay.compiler.front.interpreter.stack import MOST_ARGUMENTS, StackMachine
from outplay.compiler.front.kinds.dicts import keywords_of, new_dict, of_known_keys
from outplay.compiler.front.kinds.functions import Closure
from outplay.compiler.front.kinds.lists import new_list
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.numbers import Number, boolean
from outplay.compiler.front.kinds.sequences import Sequence, Slice, Tuple
from outplay.compiler.front.prelude import dicts, formats, sequences, special
from outplay.compiler.front.values import NULL, Call, Value
from outplay.compiler.ir import Op, Refusal

_IS_SEQUENCE, _IS_MAPPING = 1 << 5, 1 << 6  # flags of a type
_DEFAULTS, _KEYWORD_DEFAULTS, _ANNOTATIONS, _CELLS = 1, 2, 4, 8  # the flags of MAKE_FUNCTION


class Expressions(StackMachine):
    # Attributes and items

    def LOAD_ATTR(self, instr: Instr) -> None:
        self._answer(attributes.get(self, self._stack.pop(), instr.arg))

    def STORE_ATTR(self, instr: Instr) -> None:
        value, holder = self._pop(2)
        self._answer(attributes.put(self, holder, instr.arg, value), discard=True)

    def DELETE_ATTR(self, instr: Instr) -> None:
        holder = self._stack.pop().settled(self)
        for name in ("__delattr__", "__setattr__"):
            if not all(self.context.inherits(kind, name) for kind in holder.types):
                raise Refusal(f"{holder} has its own {name}, and `del` is not compiled for it")
        self.expect(holder.attribute(self, instr.arg) is not None, AttributeError)
        self._answer(attributes.put(self, holder, instr.arg, NULL), discard=True)

    def BINARY_SUBSCR(self, instr: Instr) -> None:
        self._answer(protocol.item(self, *self._pop(2)))

    def STORE_SUBSCR(self, instr: Instr) -> None:
        value, holder, index = self._pop(3)
        self._answer(protocol.set_item(self, holder, index, value), discard=True)

    def DELETE_SUBSCR(self, instr: Instr) -> None:
        self._answer(protocol.delete_item(self, *self._pop(2)), discard=True)

    # Operators

    def BINARY_OP(self, instr: Instr) -> None:
        self._answer(protocol.binary(self, instr.arg, *self._pop(2)))

    def UNARY_NEGATIVE(self, instr: Instr) -> None:
        self._answer(protocol.unary(self, "neg", self._stack.pop()))

    def UNARY_INVERT(self, instr: Instr) -> None:
        self._answer(protocol.unary(self, "invert", self._stack.pop()))

    def UNARY_POSITIVE(self, instr: Instr) -> None:
        self._answer(protocol.unary(self, "pos", self._stack.pop()))

    def TO_BOOL(self, instr: Instr) -> None:
        self._answer(protocol.truth(self, self._stack.pop()))

    def UNARY_NOT(self, instr: Instr) -> None:
        self._answer(boolean(self.emit(Op.EQ, self._stack.pop().raw, 0)))

    def IS_OP(self, instr: Instr) -> None:
        self._answer(boolean(protocol.identical(self, *self._pop(2))))

    def CONTAINS_OP(self, instr: Instr) -> None:
        wanted, container = self._pop(2)
        self._answer(protocol.contains(self, container, wanted))

    # Building and unpacking

    def BUILD_TUPLE(self, instr: Instr) -> None:
        self._answer(Tuple((*self._pop(instr.arg),)))

    def BUILD_LIST(self, instr: Instr) -> None:
        self._answer(new_list(self, self._pop(instr.arg)))

    def BUILD_SLICE(self, instr: Instr) -> None:
        self._answer(Slice(*[*self._pop(instr.arg), NONE][:3]))

    def BUILD_MAP(self, instr: Instr) -> None:
        items = self._pop(2 * instr.arg)
        self._answer(new_dict(self, [*zip(items[::2], items[1::2], strict=True)]))

    def BUILD_CONST_KEY_MAP(self, instr: Instr) -> None:
        keys = self._items(self._stack.pop())
        self._answer(new_dict(self, [*zip(keys, self._pop(instr.arg), strict=True)]))

    def DICT_MERGE(self, instr: Instr) -> None:
        more = keywords_of(self, self._stack.pop())
        given = keywords_of(self, self._stack[-instr.arg])
        self.expect(given.keys().isdisjoint(more), TypeError)
        pairs = [(self.wrap(name), value) for name, value in (given | more).items()]
        self._stack[-instr.arg] = of_known_keys(self, pairs)

    def _add_to(self, instr: Instr, method: Callable[..., Any], count: int) -> None:
        args = self._pop(count)
        self._answer(Call(method, (self._stack[-instr.arg], *args)), discard=True)

    def DICT_UPDATE(self, instr: Instr) -> None:
        self._add_to(instr, dict.update, 1)

    def MAP_ADD(self, instr: Instr) -> None:
        self._add_to(instr, dicts.set_item, 2)

    def BUILD_SET(self, instr: Instr) -> None:
        self._answer(Call(set, (Tuple((*self._pop(instr.arg),)),)))

    def SET_ADD(self, instr: Instr) -> None:
        self._add_to(instr, set.add, 1)

    def SET_UPDATE(self, instr: Instr) -> None:
        self._add_to(instr, set.update, 1)

    def BUILD_STRING(self, instr: Instr) -> None:
        self._answer(Call(formats.concatenated, (Tuple((*self._pop(instr.arg),)),)))

    def CONVERT_VALUE(self, instr: Instr) -> None:
        self._answer(Call(self.wrap((str, repr, ascii)[instr.arg - 1]), (self._stack.pop(),)))

    def FORMAT_WITH_SPEC(self, instr: Instr) -> None:
        self._answer(Call(format, (*self._pop(2),)))

    def LIST_APPEND(self, instr: Instr) -> None:
        self._add_to(instr, list.append, 1)

    def LIST_EXTEND(self, instr: Instr) -> None:
        self._add_to(instr, list.extend, 1)

    def LIST_TO_TUPLE(self, instr: Instr) -> None:
        self._answer(Call(tuple, (self._stack.pop(),)))

    def UNPACK_SEQUENCE(self, instr: Instr) -> None:
        source = self._stack.pop().settled(self)
        if isinstance(source, Sequence):
            self.expect(self.emit(Op.EQ, source.size(self), instr.arg), ValueError)
            self._stack.extend([source.at(self, place) for place in range(instr.arg)][::-1])
        else:  # the list comes back to this operation
            self.frames[-1].pc -= 1
            self._answer(Call(sequences.collect, (source,)))

    def SPLIT(self, instr: Instr) -> None:
        self._answer(Call(sequences.split, (self._stack.pop(), *map(Number, instr.arg))))

    def _match(self, flag: int) -> None:
        subject = self._stack[-1].settled(self)
        self._answer(boolean(int(all(kind.__flags__ & flag for kind in subject.types))))

    def MATCH_SEQUENCE(self, instr: Instr) -> None:
        self._match(_IS_SEQUENCE)

    def MATCH_MAPPING(self, instr: Instr) -> None:
        self._match(_IS_MAPPING)

    def MATCH_KEYS(self, instr: Instr) -> None:
        self._answer(Call(special.match_keys, (*self._stack[-2:],)))

    def MATCH_CLASS(self, instr: Instr) -> None:
        self._answer(Call(special.match_class, (*self._pop(3), Number(instr.arg))))

    def GET_LEN(self, instr: Instr) -> None:
        self._answer(Call(len, (self._stack[-1],)))

    # Calls

    def CALL(self, instr: Instr) -> None:
        function, *args = (value for value in self._pop(instr.arg + 2) if value is not NULL)
        self._answer(Call(function, (*args,)))

    def CALL_SUPER(self, instr: Instr) -> None:
        function, *args = self._pop(3)
        self._answer(Call(function, (*args,) if instr.arg else ()))

    def CALL_KW(self, instr: Instr) -> None:
        names = [name.known(self) for name in self._items(self._stack.pop())]
        named = dict(zip(names, self._pop(len(names)), strict=True))
        function, *args = (v for v in self._pop(instr.arg - len(names) + 2) if v is not NULL)
        self._answer(Call(function, (*args,), named))

    def CALL_FUNCTION_EX(self, instr: Instr) -> None:
        function, args, *rest = (value for value in self._pop(instr.arg) if value is not NULL)
        args = args.settled(self)
        named = keywords_of(self, *rest) if rest else {}
        if not isinstance(args, Sequence):
            return self._answer(Call(special.call_with, (function, args), named))
        if (items := args.known_items(self, MOST_ARGUMENTS)) is None:
            return self._answer(Call(special.call_with_many, (function, args), named))
        self._answer(Call(function, (*items,), named))

    def MAKE_FUNCTION(self, instr: Instr) -> None:
        function = Closure(self._stack.pop().constant, self.frames[-1].owner)
        for flag in (_CELLS, _ANNOTATIONS, _KEYWORD_DEFAULTS, _DEFAULTS):
            if instr.arg & flag:
                function = self._with_attribute(function, flag, self._stack.pop())
        self._answer(function)

    def SET_FUNCTION_ATTRIBUTE(self, instr: Instr) -> None:
        value, function = self._pop(2)
        self._answer(self._with_attribute(function, instr.arg, value))

    def _with_attribute(self, function: Closure, flag: int, value: Value) -> Closure:
        if flag == _DEFAULTS:
            return replace(function, defaults=(*self._items(value),))
        if flag == _KEYWORD_DEFAULTS:
            return replace(function, keyword_defaults=value)
        if flag == _CELLS:
            return replace(function, cells=(*self._items(value),))
        return function
