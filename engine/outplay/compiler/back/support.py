"""The routines that compiled rules call: the heap's, the strings', and the scan of a dict's hashes.

Each takes the rules' memory as `%m`. One that finds no room gives 0 for an address, and `NO_TEXT`
for a string.
"""

from __future__ import annotations

from string import Template

from outplay.compiler import texts
from outplay.compiler.contents import HASH_FACTOR, HASH_MASK
from outplay.compiler.ir import HEAP_BYTES
from outplay.compiler.layout import REGISTERS, Sizes, register_at

NO_TEXT = -1 << 63
EPOCH_SHIFT = HEAP_BYTES.bit_length()
DECLARATIONS = {
    "declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)",
    "declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)",
    "declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)",
    "declare i64 @llvm.ctlz.i64(i64, i1)",
    "declare i16 @llvm.cttz.i16(i16, i1)",
    "declare i64 @llvm.umax.i64(i64, i64)",
    "declare i64 @llvm.umin.i64(i64, i64)",
    "declare i32 @memcmp(ptr, ptr, i64)",
}

_HEAP = """
define ptr @at(ptr %m, i64 %address) alwaysinline {
  %heap = getelementptr inbounds i8, ptr %m, i64 $heap_at
  %found = getelementptr inbounds i8, ptr %heap, i64 %address
  ret ptr %found
}

define i64 @heap_bytes(ptr %m) alwaysinline {
  %register = getelementptr i8, ptr %m, i64 $heap_bytes
  %bytes = load i64, ptr %register, !invariant.load !{}
  ret i64 %bytes
}

define i64 @take(ptr %m, ptr %register, i64 %limit, i64 %bytes, i64 %slack) alwaysinline {
  %free = load i64, ptr %register, !tbaa $tag
  %padded = add i64 %free, %slack
  %keep = xor i64 %slack, -1
  %start = and i64 %padded, %keep
  %some = call i64 @llvm.umax.i64(i64 %bytes, i64 1)
  %end = add i64 %start, %some
  store i64 %end, ptr %register, !tbaa $tag
  %fits = icmp ule i64 %end, %limit
  %address = select i1 %fits, i64 %start, i64 0
  ret i64 %address
}

define i64 @allocate(ptr %m, i64 %bytes, i64 %slack) alwaysinline {
  %top = getelementptr i8, ptr %m, i64 $top
  %limit = call i64 @heap_bytes(ptr %m)
  %address = call i64 @take(ptr %m, ptr %top, i64 %limit, i64 %bytes, i64 %slack)
  ret i64 %address
}

define i64 @grow(ptr %m, i64 %list, i64 %wanted, i64 %size) noinline {
  %header = call ptr @at(ptr %m, i64 %list)
  %room.at = getelementptr i8, ptr %header, i64 4
  %items.at = getelementptr i8, ptr %header, i64 8
  %twice = shl i64 %wanted, 1
  %room = call i64 @llvm.umax.i64(i64 %twice, i64 16)
  %bytes = mul i64 %room, %size
  %new = call i64 @allocate(ptr %m, i64 %bytes, i64 3)
  %full = icmp eq i64 %new, 0
  %long = icmp uge i64 %room, $most_bytes
  %fails = or i1 %full, %long
  br i1 %fails, label %no, label %yes
no:
  ret i64 0
yes:
  %length.32 = load i32, ptr %header
  %items.32 = load i32, ptr %items.at
  %length = zext i32 %length.32 to i64
  %items = zext i32 %items.32 to i64
  %used = mul i64 %length, %size
  %from = call ptr @at(ptr %m, i64 %items)
  %to = call ptr @at(ptr %m, i64 %new)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %used, i1 false)
  %room.32 = trunc i64 %room to i32
  %new.32 = trunc i64 %new to i32
  store i32 %room.32, ptr %room.at
  store i32 %new.32, ptr %items.at
  ret i64 %new
}

define void @forget(ptr %m) alwaysinline {
  %register = getelementptr i8, ptr %m, i64 $epoch
  %old = load i64, ptr %register
  %new = add i64 %old, $epoch_step
  store i64 %new, ptr %register
  %wrapped = icmp eq i64 %new, 0
  br i1 %wrapped, label %clear, label %done
clear:
  %bytes = call i64 @heap_bytes(ptr %m)
  %forwards = call ptr @at(ptr %m, i64 %bytes)
  %twice = shl i64 %bytes, 1
  call void @llvm.memset.p0.i64(ptr %forwards, i8 0, i64 %twice, i1 false)
  store i64 $epoch_step, ptr %register
  br label %done
done:
  ret void
}

define i64 @scan(ptr %hashes, i64 %count, i16 %wanted) alwaysinline {
entry:
  %one = insertelement <16 x i16> poison, i16 %wanted, i64 0
  %all = shufflevector <16 x i16> %one, <16 x i16> poison, <16 x i32> zeroinitializer
  br label %round
round:
  %done = phi i64 [0, %entry], [%next, %round]
  %at = getelementptr i16, ptr %hashes, i64 %done
  %some = load <16 x i16>, ptr %at, align 1
  %equal = icmp eq <16 x i16> %some, %all
  %mask = bitcast <16 x i1> %equal to i16
  %next = add i64 %done, 16
  %none = icmp eq i16 %mask, 0
  %more = icmp slt i64 %next, %count
  %again = and i1 %none, %more
  br i1 %again, label %round, label %end
end:
  %lane.16 = call i16 @llvm.cttz.i16(i16 %mask, i1 false)
  %lane = zext i16 %lane.16 to i64
  %place = add i64 %done, %lane
  %found = call i64 @llvm.umin.i64(i64 %place, i64 %count)
  ret i64 %found
}
"""

_TEXTS = """
define i64 @text_length(ptr %m, i64 %text) alwaysinline {
  %zeros = call i64 @llvm.ctlz.i64(i64 %text, i1 false)
  %bits = sub i64 71, %zeros
  %short = lshr i64 %bits, 3
  %place = sub i64 0, %text
  %long = and i64 %place, $longest
  %is.long = icmp slt i64 %text, 0
  %length = select i1 %is.long, i64 %long, i64 %short
  ret i64 %length
}

define i64 @text_address(i64 %text) alwaysinline {
  %place = sub i64 0, %text
  %address = lshr i64 %place, $length_bits
  ret i64 %address
}

define i64 @long_text(i64 %address, i64 %length) alwaysinline {
  %high = shl i64 %address, $length_bits
  %place = or i64 %high, %length
  %text = sub i64 0, %place
  ret i64 %text
}

define ptr @text_bytes(ptr %m, i64 %text, ptr %buffer) alwaysinline {
  store i64 %text, ptr %buffer
  %address = call i64 @text_address(i64 %text)
  %is.long = icmp slt i64 %text, 0
  %safe = select i1 %is.long, i64 %address, i64 0
  %far = call ptr @at(ptr %m, i64 %safe)
  %bytes = select i1 %is.long, ptr %far, ptr %buffer
  ret ptr %bytes
}

define i64 @text_from(ptr %m, i64 %text, i64 %start) alwaysinline {
  %is.long = icmp slt i64 %text, 0
  br i1 %is.long, label %long, label %short
short:
  %bits = shl i64 %start, 3
  %rest = lshr i64 %text, %bits
  ret i64 %rest
long:
  %address = call i64 @text_address(i64 %text)
  %place = add i64 %address, %start
  %bytes = call ptr @at(ptr %m, i64 %place)
  %word = load i64, ptr %bytes, align 1
  ret i64 %word
}

define i64 @text_at(ptr %m, i64 %text, i64 %place) alwaysinline {
  %word = call i64 @text_from(ptr %m, i64 %text, i64 %place)
  %byte = and i64 %word, 255
  ret i64 %byte
}

define i64 @text_part(ptr %m, i64 %text, i64 %start, i64 %count) alwaysinline {
  %is.short = icmp ule i64 %count, $short
  br i1 %is.short, label %short, label %long
short:
  %word = call i64 @text_from(ptr %m, i64 %text, i64 %start)
  %bits = shl i64 %count, 3
  %above = shl i64 -1, %bits
  %mask = xor i64 %above, -1
  %part = and i64 %word, %mask
  ret i64 %part
long:
  %address = call i64 @text_address(i64 %text)
  %place = add i64 %address, %start
  %shared = call i64 @long_text(i64 %place, i64 %count)
  ret i64 %shared
}

define i64 @text_join(ptr %m, i64 %a, i64 %b) alwaysinline {
  %first = call i64 @text_length(ptr %m, i64 %a)
  %second = call i64 @text_length(ptr %m, i64 %b)
  %length = add i64 %first, %second
  %is.short = icmp ule i64 %length, $short
  br i1 %is.short, label %short, label %long
short:
  %bits = shl i64 %first, 3
  %high = shl i64 %b, %bits
  %both = or i64 %a, %high
  ret i64 %both
long:
  %text = call i64 @text_join_long(ptr %m, i64 %a, i64 %b, i64 %first, i64 %second)
  ret i64 %text
}

define void @text_append(ptr %m, i64 %to, i64 %text, i64 %length) alwaysinline {
  %target = call ptr @at(ptr %m, i64 %to)
  %is.long = icmp slt i64 %text, 0
  br i1 %is.long, label %long, label %short
short:
  store i64 %text, ptr %target, align 1
  ret void
long:
  %address = call i64 @text_address(i64 %text)
  %source = call ptr @at(ptr %m, i64 %address)
  call void @llvm.memcpy.p0.p0.i64(ptr %target, ptr %source, i64 %length, i1 false)
  ret void
}

; A string that ends at the top of the heap grows where it is, so building one takes linear time.
define i64 @text_join_long(ptr %m, i64 %a, i64 %b, i64 %first, i64 %second) noinline {
entry:
  %register = getelementptr i8, ptr %m, i64 $top
  %top = load i64, ptr %register
  %length = add i64 %first, %second
  %far = add i64 %top, %length
  %bytes = call i64 @heap_bytes(ptr %m)
  %limit = sub i64 %bytes, 8
  %full = icmp ugt i64 %far, %limit
  %too.long = icmp ugt i64 %length, $longest
  %fails = or i1 %full, %too.long
  br i1 %fails, label %no, label %room
no:
  ret i64 $no_text
room:
  %address = call i64 @text_address(i64 %a)
  %end = add i64 %address, %first
  %is.last = icmp eq i64 %end, %top
  br i1 %is.last, label %rest, label %move
move:
  call void @text_append(ptr %m, i64 %top, i64 %a, i64 %first)
  br label %rest
rest:
  %start = phi i64 [%address, %room], [%top, %move]
  %middle = add i64 %start, %first
  call void @text_append(ptr %m, i64 %middle, i64 %b, i64 %second)
  %new.top = add i64 %start, %length
  store i64 %new.top, ptr %register
  %text = call i64 @long_text(i64 %start, i64 %length)
  ret i64 %text
}

define i64 @text_equal(ptr %m, i64 %a, i64 %b) alwaysinline {
  %signs = and i64 %a, %b
  %both.long = icmp slt i64 %signs, 0
  br i1 %both.long, label %long, label %short
short:
  %same = icmp eq i64 %a, %b
  %answer = zext i1 %same to i64
  ret i64 %answer
long:
  %first = call i64 @text_length(ptr %m, i64 %a)
  %second = call i64 @text_length(ptr %m, i64 %b)
  %alike = icmp eq i64 %first, %second
  br i1 %alike, label %compare, label %short
compare:
  %place = call i64 @text_find(ptr %m, i64 %a, i64 %b, i64 0)
  %found = add i64 %place, 1
  ret i64 %found
}

define i64 @text_find(ptr %m, i64 %text, i64 %part, i64 %start) noinline {
entry:
  %one = alloca i64
  %other = alloca i64
  %bytes = call ptr @text_bytes(ptr %m, i64 %text, ptr %one)
  %wanted = call ptr @text_bytes(ptr %m, i64 %part, ptr %other)
  %length = call i64 @text_length(ptr %m, i64 %text)
  %count = call i64 @text_length(ptr %m, i64 %part)
  %last = sub i64 %length, %count
  %initial = load i8, ptr %wanted
  br label %round
round:
  %place = phi i64 [%start, %entry], [%next, %onward]
  %inside = icmp sle i64 %place, %last
  br i1 %inside, label %begin, label %no
begin:
  %is.empty = icmp eq i64 %count, 0
  br i1 %is.empty, label %yes, label %first
first:
  %here = getelementptr i8, ptr %bytes, i64 %place
  %byte = load i8, ptr %here
  %starts = icmp eq i8 %byte, %initial
  br i1 %starts, label %more, label %onward
more:
  %is.single = icmp eq i64 %count, 1
  br i1 %is.single, label %yes, label %rest
rest:
  %order = call i32 @memcmp(ptr %here, ptr %wanted, i64 %count)
  %same = icmp eq i32 %order, 0
  br i1 %same, label %yes, label %onward
onward:
  %next = add i64 %place, 1
  br label %round
yes:
  ret i64 %place
no:
  ret i64 -1
}

define i64 @text_sum(ptr %m, i64 %text, i64 %factor) noinline {
entry:
  %length = call i64 @text_length(ptr %m, i64 %text)
  br label %round
round:
  %place = phi i64 [0, %entry], [%next, %round]
  %sum = phi i64 [0, %entry], [%more, %round]
  %byte = call i64 @text_at(ptr %m, i64 %text, i64 %place)
  %times = mul i64 %sum, %factor
  %more = add i64 %times, %byte
  %next = add i64 %place, 1
  %again = icmp ult i64 %next, %length
  br i1 %again, label %round, label %end
end:
  ret i64 %more
}

define i64 @text_hash(ptr %m, i64 %text) alwaysinline {
  %is.long = icmp slt i64 %text, 0
  br i1 %is.long, label %long, label %short
short:
  %high = lshr i64 %text, 32
  %half = xor i64 %text, %high
  %upper = lshr i64 %half, 16
  %quarter = xor i64 %half, %upper
  %folded = and i64 %quarter, $hash_mask
  ret i64 %folded
long:
  %sum = call i64 @text_sum(ptr %m, i64 %text, i64 $hash_factor)
  %hash = and i64 %sum, $hash_mask
  ret i64 %hash
}

define i64 @text_of_int(ptr %m, i64 %number) alwaysinline {
  %is.digit = icmp ult i64 %number, 10
  br i1 %is.digit, label %digit, label %more
digit:
  %code = add i64 %number, 48
  ret i64 %code
more:
  %text = call i64 @text_of_large_int(ptr %m, i64 %number)
  ret i64 %text
}

define i64 @text_of_large_int(ptr %m, i64 %number) noinline {
entry:
  %is.negative = icmp slt i64 %number, 0
  %negated = sub i64 0, %number
  %size = select i1 %is.negative, i64 %negated, i64 %number
  br label %round
round:
  %left = phi i64 [%size, %entry], [%tens, %round]
  %text = phi i64 [0, %entry], [%longer, %round]
  %tens = udiv i64 %left, 10
  %digit = urem i64 %left, 10
  %code = add i64 %digit, 48
  %longer = call i64 @text_join(ptr %m, i64 %code, i64 %text)
  %more = icmp ne i64 %tens, 0
  %sound = icmp ne i64 %longer, $no_text
  %again = and i1 %more, %sound
  br i1 %again, label %round, label %sign
sign:
  %is.signed = and i1 %is.negative, %sound
  br i1 %is.signed, label %minus, label %plus
minus:
  %signed = call i64 @text_join(ptr %m, i64 45, i64 %longer)
  ret i64 %signed
plus:
  ret i64 %longer
}
"""


def support(sizes: Sizes, tag: str) -> str:
    """`tag` is the alias tag of the heap's registers."""
    return Template(_HEAP + _TEXTS).substitute(
        {name: register_at(name) for name in REGISTERS},
        tag=tag,
        heap_at=sizes.heap_at,
        most_bytes=HEAP_BYTES,
        epoch_step=1 << EPOCH_SHIFT,
        short=texts.SHORT,
        longest=texts.LONGEST,
        length_bits=texts.LENGTH_BITS,
        no_text=NO_TEXT,
        hash_mask=HASH_MASK,
        hash_factor=HASH_FACTOR,
    )
