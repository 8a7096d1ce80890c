"""The routines that compiled rules call: the heap's, and the scan of a dict's hashes.

Each takes the rules' memory as `%m`. One that finds no room gives 0 for an address.
"""

from __future__ import annotations

from string import Template

from outplay.compiler.back import string_routines
from outplay.compiler.ir import HEAP_BYTES
from outplay.compiler.layout import REGISTERS, Sizes, register_at

EPOCH_SHIFT = HEAP_BYTES.bit_length()
DECLARATIONS = {
    "declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)",
    "declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)",
    "declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)",
    "declare i64 @llvm.ctlz.i64(i64, i1)",
    "declare i64 @llvm.bswap.i64(i64)",
    "declare i64 @llvm.ctpop.i64(i64)",
    "declare i64 @llvm.cttz.i64(i64, i1)",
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

define i64 @grow(ptr %m, i64 %items, i64 %length, i64 %wanted, i64 %size) noinline {
  %room = shl i64 %wanted, 1
  %bytes = mul i64 %room, %size
  %new = call i64 @allocate(ptr %m, i64 %bytes, i64 3)
  %full = icmp eq i64 %new, 0
  %long = icmp uge i64 %room, $most_bytes
  %fails = or i1 %full, %long
  br i1 %fails, label %no, label %yes
no:
  ret i64 0
yes:
  %used = mul i64 %length, %size
  %from = call ptr @at(ptr %m, i64 %items)
  %to = call ptr @at(ptr %m, i64 %new)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %used, i1 false)
  ret i64 %new
}

define i64 @reserve(ptr %m, i64 %list, i64 %wanted, i64 %size) noinline {
  %header = call ptr @at(ptr %m, i64 %list)
  %room.at = getelementptr i8, ptr %header, i64 4
  %items.at = getelementptr i8, ptr %header, i64 8
  %length.32 = load i32, ptr %header
  %items.32 = load i32, ptr %items.at
  %length = zext i32 %length.32 to i64
  %items = zext i32 %items.32 to i64
  %more = call i64 @llvm.umax.i64(i64 %wanted, i64 8)
  %new = call i64 @grow(ptr %m, i64 %items, i64 %length, i64 %more, i64 %size)
  %room = shl i64 %more, 1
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


def support(sizes: Sizes, tag: str) -> str:
    """`tag` is the alias tag of the heap's registers."""
    return Template(_HEAP + string_routines.ROUTINES).substitute(
        string_routines.CONSTANTS,
        **{name: register_at(name) for name in REGISTERS},
        tag=tag,
        heap_at=sizes.heap_at,
        most_bytes=HEAP_BYTES,
        epoch_step=1 << EPOCH_SHIFT,
    )
