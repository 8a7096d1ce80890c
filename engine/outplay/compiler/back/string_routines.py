"""The routines on strings that compiled rules call.

Each takes the rules' memory as `%m`, and one that finds no room gives `NO_TEXT`. They work on a
*window* of 64 bytes at a time, so they read past the end of a string, and write past the top of
the heap. A *mask* has a bit for each byte of a window.
"""

from __future__ import annotations

from outplay.compiler import texts
from outplay.compiler.back.assembly import constant_table
from outplay.compiler.contents import HASH_FACTOR, HASH_MASK

NO_TEXT = -1 << 63
WINDOW = 64
_COMBS = [sum(1 << at for at in range(0, WINDOW, max(step, 1))) for step in range(WINDOW + 1)]
CONSTANTS = {
    "short": texts.SHORT,
    "longest": texts.LONGEST,
    "length_bits": texts.LENGTH_BITS,
    "no_text": NO_TEXT,
    "hash_mask": HASH_MASK,
    "hash_factor": HASH_FACTOR,
    "combs": constant_table("@combs", _COMBS, 8),
}

_READING = """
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

define i64 @short_part(ptr %m, i64 %text, i64 %start, i64 %count) alwaysinline {
  %word = call i64 @text_from(ptr %m, i64 %text, i64 %start)
  %bits = shl i64 %count, 3
  %above = shl i64 -1, %bits
  %mask = xor i64 %above, -1
  %part = and i64 %word, %mask
  ret i64 %part
}

define i64 @text_part(ptr %m, i64 %text, i64 %start, i64 %count) alwaysinline {
  %is.short = icmp ule i64 %count, $short
  br i1 %is.short, label %short, label %long
short:
  %part = call i64 @short_part(ptr %m, i64 %text, i64 %start, i64 %count)
  ret i64 %part
long:
  %address = call i64 @text_address(i64 %text)
  %place = add i64 %address, %start
  %shared = call i64 @long_text(i64 %place, i64 %count)
  ret i64 %shared
}

define ptr @text_bytes(ptr %m, i64 %text, i64 %start) alwaysinline {
  %address = call i64 @text_address(i64 %text)
  %place = add i64 %address, %start
  %bytes = call ptr @at(ptr %m, i64 %place)
  ret ptr %bytes
}

define <64 x i8> @window(ptr %m, i64 %text, i64 %start) alwaysinline {
  %is.long = icmp slt i64 %text, 0
  br i1 %is.long, label %long, label %short
short:
  %bits = shl i64 %start, 3
  %rest = lshr i64 %text, %bits
  %words = insertelement <8 x i64> zeroinitializer, i64 %rest, i64 0
  %near = bitcast <8 x i64> %words to <64 x i8>
  ret <64 x i8> %near
long:
  %bytes = call ptr @text_bytes(ptr %m, i64 %text, i64 %start)
  %far = load <64 x i8>, ptr %bytes, align 1
  ret <64 x i8> %far
}

; It has no branch, so that the searches of one string can share it.
define <64 x i8> @first_window(ptr %m, i64 %text) alwaysinline {
  %is.long = icmp slt i64 %text, 0
  %safe = select i1 %is.long, i64 %text, i64 0
  %bytes = call ptr @text_bytes(ptr %m, i64 %safe, i64 0)
  %far = load <8 x i64>, ptr %bytes, align 1
  %near = insertelement <8 x i64> zeroinitializer, i64 %text, i64 0
  %sign = ashr i64 %text, 63
  %one = insertelement <8 x i64> poison, i64 %sign, i64 0
  %signs = shufflevector <8 x i64> %one, <8 x i64> poison, <8 x i32> zeroinitializer
  %differ = xor <8 x i64> %far, %near
  %change = and <8 x i64> %differ, %signs
  %words = xor <8 x i64> %near, %change
  %window = bitcast <8 x i64> %words to <64 x i8>
  ret <64 x i8> %window
}
"""

_SEARCHING = """
$combs

; The mask of every `step`th byte. Going backwards, it is the first alone.
define i64 @comb(ptr %m, i64 %step) alwaysinline {
  %place = call i64 @llvm.umin.i64(i64 %step, i64 64)
  %at = getelementptr inbounds i64, ptr @combs, i64 %place
  %mask = load i64, ptr %at
  ret i64 %mask
}

define i64 @first_bits(ptr %m, i64 %count) alwaysinline {
  %above = shl i64 -1, %count
  %below = xor i64 %above, -1
  %is.few = icmp ult i64 %count, 64
  %mask = select i1 %is.few, i64 %below, i64 -1
  ret i64 %mask
}

define <64 x i8> @spread(i64 %character) alwaysinline {
  %byte = trunc i64 %character to i8
  %one = insertelement <64 x i8> poison, i8 %byte, i64 0
  %all = shufflevector <64 x i8> %one, <64 x i8> poison, <64 x i32> zeroinitializer
  ret <64 x i8> %all
}

define i64 @mask_of(<64 x i8> %window, i64 %character) alwaysinline {
  %all = call <64 x i8> @spread(i64 %character)
  %equal = icmp eq <64 x i8> %window, %all
  %mask = bitcast <64 x i1> %equal to i64
  ret i64 %mask
}

; How many characters lie from a place up to the stop, going in this direction.
define i64 @distance(i64 %place, i64 %stop, i64 %step) alwaysinline {
  %ahead = sub i64 %stop, %place
  %behind = sub i64 %place, %stop
  %is.forward = icmp sgt i64 %step, 0
  %distance = select i1 %is.forward, i64 %ahead, i64 %behind
  ret i64 %distance
}

define i64 @text_count(ptr %m, i64 %text, i64 %part, i64 %start, i64 %stop, i64 %step) noinline {
entry:
  %comb = call i64 @comb(ptr %m, i64 %step)
  %teeth = call i64 @llvm.ctpop.i64(i64 %comb)
  %leap = mul i64 %teeth, %step
  br label %round
round:
  %place = phi i64 [%start, %entry], [%next, %look]
  %total = phi i64 [0, %entry], [%more, %look]
  %left = call i64 @distance(i64 %place, i64 %stop, i64 %step)
  %goes.on = icmp sgt i64 %left, 0
  br i1 %goes.on, label %look, label %end
look:
  %window = call <64 x i8> @window(ptr %m, i64 %text, i64 %place)
  %equal = call i64 @mask_of(<64 x i8> %window, i64 %part)
  %inside = call i64 @first_bits(ptr %m, i64 %left)
  %chosen = and i64 %comb, %inside
  %found = and i64 %equal, %chosen
  %count = call i64 @llvm.ctpop.i64(i64 %found)
  %more = add i64 %total, %count
  %next = add i64 %place, %leap
  br label %round
end:
  ret i64 %total
}

; It compares in full only where the first and the last characters are both right.
define i64 @text_find(ptr %m, i64 %text, i64 %part, i64 %start, i64 %stop, i64 %step) noinline {
entry:
  %is.empty = icmp eq i64 %part, 0
  br i1 %is.empty, label %at.once, label %begin
at.once:
  ret i64 1
begin:
  %length = call i64 @text_length(ptr %m, i64 %part)
  %last = sub i64 %length, 1
  %reach = mul i64 %last, %step
  %initial = call i64 @text_at(ptr %m, i64 %part, i64 0)
  %final = call i64 @text_at(ptr %m, i64 %part, i64 %last)
  %comb = call i64 @comb(ptr %m, i64 %step)
  %teeth = call i64 @llvm.ctpop.i64(i64 %comb)
  %leap = mul i64 %teeth, %step
  br label %round
round:
  %place = phi i64 [%start, %begin], [%next, %choose]
  %end = add i64 %place, %reach
  %left = call i64 @distance(i64 %end, i64 %stop, i64 %step)
  %goes.on = icmp sgt i64 %left, 0
  br i1 %goes.on, label %look, label %no
look:
  %heads = call <64 x i8> @window(ptr %m, i64 %text, i64 %place)
  %tails = call <64 x i8> @window(ptr %m, i64 %text, i64 %end)
  %begins = call i64 @mask_of(<64 x i8> %heads, i64 %initial)
  %ends = call i64 @mask_of(<64 x i8> %tails, i64 %final)
  %inside = call i64 @first_bits(ptr %m, i64 %left)
  %chosen = and i64 %comb, %inside
  %both = and i64 %begins, %ends
  %likely = and i64 %both, %chosen
  %next = add i64 %place, %leap
  br label %choose
choose:
  %untried = phi i64 [%likely, %look], [%others, %compare]
  %is.none = icmp eq i64 %untried, 0
  br i1 %is.none, label %round, label %try
try:
  %lane = call i64 @llvm.cttz.i64(i64 %untried, i1 true)
  %here = add i64 %place, %lane
  %less = sub i64 %untried, 1
  %others = and i64 %untried, %less
  br label %middle
middle:
  %index = phi i64 [1, %try], [%following, %compare]
  %is.whole = icmp uge i64 %index, %last
  br i1 %is.whole, label %yes, label %compare
compare:
  %way = mul i64 %index, %step
  %there = add i64 %here, %way
  %has = call i64 @text_at(ptr %m, i64 %text, i64 %there)
  %wants = call i64 @text_at(ptr %m, i64 %part, i64 %index)
  %following = add i64 %index, 1
  %same = icmp eq i64 %has, %wants
  br i1 %same, label %middle, label %choose
yes:
  %gone = sub i64 %here, %start
  %steps = sdiv i64 %gone, %step
  %number = add i64 %steps, 1
  ret i64 %number
no:
  ret i64 0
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
  %one = call ptr @text_bytes(ptr %m, i64 %a, i64 0)
  %other = call ptr @text_bytes(ptr %m, i64 %b, i64 0)
  %is.small = icmp ule i64 %first, 64
  br i1 %is.small, label %small, label %large
small:
  %these = load <64 x i8>, ptr %one, align 1
  %those = load <64 x i8>, ptr %other, align 1
  %differ = icmp ne <64 x i8> %these, %those
  %mask = bitcast <64 x i1> %differ to i64
  %agreed = call i64 @llvm.cttz.i64(i64 %mask, i1 false)
  %agree = icmp uge i64 %agreed, %first
  %verdict = zext i1 %agree to i64
  ret i64 %verdict
large:
  %order = call i32 @memcmp(ptr %one, ptr %other, i64 %first)
  %is.level = icmp eq i32 %order, 0
  %level = zext i1 %is.level to i64
  ret i64 %level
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
"""

_MAKING = """
define i64 @heap_top(ptr %m) alwaysinline {
  %register = getelementptr i8, ptr %m, i64 $top
  %top = load i64, ptr %register
  ret i64 %top
}

define i1 @text_fits(ptr %m, i64 %length) alwaysinline {
  %top = call i64 @heap_top(ptr %m)
  %end = add i64 %top, %length
  %far = add i64 %end, 64
  %limit = call i64 @heap_bytes(ptr %m)
  %has.room = icmp ule i64 %far, %limit
  %is.modest = icmp ule i64 %length, $longest
  %fits = and i1 %has.room, %is.modest
  ret i1 %fits
}

; The string that has just been written, which becomes the last thing on the heap.
define i64 @text_made(ptr %m, i64 %address, i64 %length) alwaysinline {
  %register = getelementptr i8, ptr %m, i64 $top
  %top = add i64 %address, %length
  store i64 %top, ptr %register
  %text = call i64 @long_text(i64 %address, i64 %length)
  ret i64 %text
}

; Writes a part of a string, and gives the address where it begins.
define i64 @text_put(ptr %m, i64 %to, i64 %text, i64 %start, i64 %count) alwaysinline {
  %target = call ptr @at(ptr %m, i64 %to)
  %window = call <64 x i8> @window(ptr %m, i64 %text, i64 %start)
  store <64 x i8> %window, ptr %target, align 1
  %is.large = icmp ugt i64 %count, 64
  br i1 %is.large, label %large, label %done
large:
  call void @text_put_rest(ptr %m, ptr %target, i64 %text, i64 %start, i64 %count)
  br label %done
done:
  ret i64 %to
}

define void @text_put_rest(ptr %m, ptr %target, i64 %text, i64 %start, i64 %count) noinline {
entry:
  %source = call ptr @text_bytes(ptr %m, i64 %text, i64 %start)
  br label %round
round:
  %done = phi i64 [64, %entry], [%next, %round]
  %from = getelementptr i8, ptr %source, i64 %done
  %to = getelementptr i8, ptr %target, i64 %done
  %window = load <64 x i8>, ptr %from, align 1
  store <64 x i8> %window, ptr %to, align 1
  %next = add i64 %done, 64
  %again = icmp ult i64 %next, %count
  br i1 %again, label %round, label %end
end:
  ret void
}

; A string that ends at the top of the heap grows where it is, so building one takes linear time.
define i64 @text_put_first(ptr %m, i64 %top, i64 %text, i64 %start, i64 %count) alwaysinline {
  %address = call i64 @text_address(i64 %text)
  %begin = add i64 %address, %start
  %end = add i64 %begin, %count
  %is.last = icmp eq i64 %end, %top
  br i1 %is.last, label %stay, label %move
stay:
  ret i64 %begin
move:
  %new = call i64 @text_put(ptr %m, i64 %top, i64 %text, i64 %start, i64 %count)
  ret i64 %new
}

; Other things may be made before it is written, so it takes a window more than it needs.
define i64 @text_begin(ptr %m, i64 %length) alwaysinline {
  %top = call i64 @heap_top(ptr %m)
  %padded = add i64 %length, 64
  call i64 @text_made(ptr %m, i64 %top, i64 %padded)
  ret i64 %top
}

define i64 @text_end(ptr %m, i64 %end, i64 %length) alwaysinline {
  %address = sub i64 %end, %length
  %long = call i64 @long_text(i64 %address, i64 %length)
  %text = call i64 @text_part(ptr %m, i64 %long, i64 0, i64 %length)
  ret i64 %text
}

define i64 @text_slice(ptr %m, i64 %text, i64 %start, i64 %count, i64 %step) {
entry:
  %is.short = icmp ule i64 %count, $short
  br i1 %is.short, label %round, label %long
round:
  %left = phi i64 [%count, %entry], [%index, %gather]
  %word = phi i64 [0, %entry], [%longer, %gather]
  %is.done = icmp eq i64 %left, 0
  br i1 %is.done, label %short, label %gather
gather:
  %index = sub i64 %left, 1
  %way = mul i64 %index, %step
  %place = add i64 %start, %way
  %character = call i64 @text_at(ptr %m, i64 %text, i64 %place)
  %shifted = shl i64 %word, 8
  %longer = or i64 %shifted, %character
  br label %round
short:
  ret i64 %word
long:
  %made = call i64 @long_slice(ptr %m, i64 %text, i64 %start, i64 %count, i64 %step)
  ret i64 %made
}

define i64 @long_slice(ptr %m, i64 %text, i64 %start, i64 %count, i64 %step) noinline {
entry:
  %fits = call i1 @text_fits(ptr %m, i64 %count)
  br i1 %fits, label %room, label %no
no:
  ret i64 $no_text
room:
  %top = call i64 @heap_top(ptr %m)
  %target = call ptr @at(ptr %m, i64 %top)
  %source = call ptr @text_bytes(ptr %m, i64 %text, i64 %start)
  %is.reversed = icmp eq i64 %step, -1
  br i1 %is.reversed, label %words, label %bytes
words:
  %turned = phi i64 [0, %room], [%more, %words]
  %back = sub i64 -7, %turned
  %word.from = getelementptr i8, ptr %source, i64 %back
  %word.to = getelementptr i8, ptr %target, i64 %turned
  %word = load i64, ptr %word.from, align 1
  %swapped = call i64 @llvm.bswap.i64(i64 %word)
  store i64 %swapped, ptr %word.to, align 1
  %more = add i64 %turned, 8
  %has.words = icmp ult i64 %more, %count
  br i1 %has.words, label %words, label %end
bytes:
  %index = phi i64 [0, %room], [%next, %bytes]
  %way = mul i64 %index, %step
  %from = getelementptr i8, ptr %source, i64 %way
  %to = getelementptr i8, ptr %target, i64 %index
  %byte = load i8, ptr %from
  store i8 %byte, ptr %to
  %next = add i64 %index, 1
  %has.bytes = icmp ult i64 %next, %count
  br i1 %has.bytes, label %bytes, label %end
end:
  %made = call i64 @text_made(ptr %m, i64 %top, i64 %count)
  ret i64 %made
}

; Replaces each byte that lies from `low` to `high`, once `blur` is set in it, by itself xor `flip`.
define <64 x i8> @flipped(<64 x i8> %old, i64 %low, i64 %high, i64 %blur, i64 %flip) alwaysinline {
  %blurs = call <64 x i8> @spread(i64 %blur)
  %lows = call <64 x i8> @spread(i64 %low)
  %reach = sub i64 %high, %low
  %reaches = call <64 x i8> @spread(i64 %reach)
  %flips = call <64 x i8> @spread(i64 %flip)
  %blurred = or <64 x i8> %old, %blurs
  %above = sub <64 x i8> %blurred, %lows
  %is.inside = icmp ule <64 x i8> %above, %reaches
  %others = xor <64 x i8> %old, %flips
  %new = select <64 x i1> %is.inside, <64 x i8> %others, <64 x i8> %old
  ret <64 x i8> %new
}

define i64 @text_flip(ptr %m, i64 %text, i64 %low, i64 %high, i64 %blur, i64 %flip) {
entry:
  %is.long = icmp slt i64 %text, 0
  br i1 %is.long, label %long, label %short
short:
  %near = call <64 x i8> @window(ptr %m, i64 %text, i64 0)
  %changed = call <64 x i8> @flipped(<64 x i8> %near, i64 %low, i64 %high, i64 %blur, i64 %flip)
  %words = bitcast <64 x i8> %changed to <8 x i64>
  %word = extractelement <8 x i64> %words, i64 0
  ret i64 %word
long:
  %length = call i64 @text_length(ptr %m, i64 %text)
  %top = call i64 @heap_top(ptr %m)
  %fits = call i1 @text_fits(ptr %m, i64 %length)
  br i1 %fits, label %round, label %no
no:
  ret i64 $no_text
round:
  %done = phi i64 [0, %long], [%next, %round]
  %old = call <64 x i8> @window(ptr %m, i64 %text, i64 %done)
  %new = call <64 x i8> @flipped(<64 x i8> %old, i64 %low, i64 %high, i64 %blur, i64 %flip)
  %place = add i64 %top, %done
  %target = call ptr @at(ptr %m, i64 %place)
  store <64 x i8> %new, ptr %target, align 1
  %next = add i64 %done, 64
  %again = icmp ult i64 %next, %length
  br i1 %again, label %round, label %end
end:
  %made = call i64 @text_made(ptr %m, i64 %top, i64 %length)
  ret i64 %made
}

define i64 @text_before(ptr %m, i64 %character, i64 %text) alwaysinline {
  %length = call i64 @text_length(ptr %m, i64 %text)
  %is.short = icmp ult i64 %length, $short
  br i1 %is.short, label %short, label %long
short:
  %high = shl i64 %text, 8
  %both = or i64 %high, %character
  ret i64 %both
long:
  %longer = add i64 %length, 1
  %fits = call i1 @text_fits(ptr %m, i64 %longer)
  br i1 %fits, label %room, label %no
no:
  ret i64 $no_text
room:
  %top = call i64 @heap_top(ptr %m)
  %target = call ptr @at(ptr %m, i64 %top)
  store i64 %character, ptr %target, align 1
  %rest = add i64 %top, 1
  call i64 @text_put(ptr %m, i64 %rest, i64 %text, i64 0, i64 %length)
  %made = call i64 @text_made(ptr %m, i64 %top, i64 %longer)
  ret i64 %made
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
  %longer = call i64 @text_before(ptr %m, i64 %code, i64 %text)
  %more = icmp ne i64 %tens, 0
  %sound = icmp ne i64 %longer, $no_text
  %again = and i1 %more, %sound
  br i1 %again, label %round, label %sign
sign:
  %is.signed = and i1 %is.negative, %sound
  br i1 %is.signed, label %minus, label %plus
minus:
  %signed = call i64 @text_before(ptr %m, i64 45, i64 %longer)
  ret i64 %signed
plus:
  ret i64 %longer
}
"""

ROUTINES = _READING + _SEARCHING + _MAKING
