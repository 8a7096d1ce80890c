"""A small network that a solve trains on its own results, and by which it orders moves.

Its inputs are the bits in which a position's state differs from the first that it saw, and its
number of moves, so it needs to know nothing of the game. Each node that took some work is a lesson:
whether it succeeded, and how cheaply. So the move that it likes best is one that wins with a small
proof, which is the idea of Ti-Rong Wu and others, "AlphaZero-based Proof Cost Network to Aid Game
Solving" (2022). It learns the part of the tree where the search now is.

Each player has a network, and hidden sums that follow the search from one position to the next.
"""

from __future__ import annotations

from outplay.searches.numbers import Randomised, random_below
from outplay.searches.rule_calls import Slot
from outplay.searches.simd import SHORT_WORDS
from outplay.searches.worker import Words, constant, outlined, sized

SUMS, SLOPES, BIASES, OUTPUTS, FIRST_INPUT = range(5)  # rows of one player's network
RATE, CROWDED = 0.03, 32  # it learns half as fast from so many inputs
EASY, HARD = 15.0, 0.1  # a lesson's worth falls by 1 / EASY with each doubling of its work
MOST_OUTPUT = 4.0
REFRESHED = 256  # lessons, after which the sums are worked out anew, as rounding makes them drift


class Critic(Randomised):
    teaches_critic: bool  # in this window
    heeds_critic: bool
    critic: Words = sized(lambda s: s.players * s.critic_rows * SHORT_WORDS)
    disagreement: Words = sized(lambda s: 1)  # 64 times the usual range of siblings' priorities
    lessons: Words = sized(lambda s: s.players)
    # For each player: the first state that it saw, and the one that its sums are for.
    origins: Words = sized(lambda s: s.players * s.input_words)
    summed: Words = sized(lambda s: s.players * s.input_words)

    @constant
    def is_race(self) -> bool:
        """Or else a game of margins."""
        return self.quickest or self.best_result == 1

    @constant
    def has_critic(self) -> bool:
        """In a race it only spoils an order that the game gives. Where lines repeat, work does not
        say how hard a node is; and where points are banked, the window is another at each node."""
        is_ordered = self.has_priority and self.is_race
        is_possible = (
            self.is_tuned and self.state_words > 0 and not (self.repeats or self.has_banked)
        )
        return self.use_critic and is_possible and not is_ordered

    @constant
    def judged_from(self) -> int:
        """The usual work of a node whose children it orders. A quarter of that makes a lesson."""
        return 16 if self.is_race else 96

    @constant
    def input_words(self) -> int:
        """The last has a bit for each move."""
        return self.state_words * self.has_critic + 1

    @constant
    def critic_rows(self) -> int:
        return FIRST_INPUT + 64 * self.input_words


def input_word(s: Critic, node: Slot, moves: int, word: int) -> int:
    return s.state_word(node, word) if word < s.state_words else (1 << min(moves, 62)) - 1


@outlined
def opinion_of(s: Critic, node: Slot, moves: int) -> float:
    """About 1 if the node's player wins easily, and -1 if they lose easily. `moves` is negative if
    they have not been counted."""
    player = s.turn(node)
    if not s.lessons[player]:
        return 0.0
    first, at = player * s.critic_rows, player * s.input_words
    for word in range(s.input_words - int(moves < 0)):
        inputs = input_word(s, node, moves, word) ^ s.origins[at + word]
        changed, s.summed[at + word] = inputs ^ s.summed[at + word], inputs
        s.follow_inputs(s.critic, first + SUMS, first + FIRST_INPUT + 64 * word, changed, inputs)
    output = s.short_output(s.critic, first + SUMS, first + OUTPUTS)
    return output if abs(output) < MOST_OUTPUT else 0.0


@outlined
def teach(s: Critic, node: Slot, moves: int, succeeded: bool, work: int) -> None:
    player = s.turn(node)
    if not s.lessons[player]:
        begin_network(s, node, moves, player)
    first, at, inputs = player * s.critic_rows, player * s.input_words, 0
    if s.lessons[player] % REFRESHED == 0:
        s.copy_short_row(s.critic, first + SUMS, first + BIASES)
        for word in range(s.input_words):
            s.summed[at + word] = 0
    s.lessons[player] += 1
    worth = max(1 - (s.bit_length(work) - 0.5) / EASY, HARD)
    error = max(-1.0, min((worth if succeeded else -worth) - opinion_of(s, node, moves), 1.0))
    for word in range(s.input_words):
        inputs += s.bit_count(s.summed[at + word])
    step = error * RATE * CROWDED / (CROWDED + inputs)
    s.descend_short(s.critic, first + SUMS, first + OUTPUTS, first + SLOPES, step, inputs + 1.0)
    s.adjust_inputs(s.critic, first + SLOPES, first + BIASES, 1)
    for word in range(s.input_words):
        s.adjust_inputs(
            s.critic, first + SLOPES, first + FIRST_INPUT + 64 * word, s.summed[at + word]
        )


@outlined
def begin_network(s: Critic, node: Slot, moves: int, player: int) -> None:
    """Its weights are floats of either sign, from 1/16 to 1/4."""
    s.rng, first = 1 + player, player * s.critic_rows
    for at in range(first * SHORT_WORDS, (first + s.critic_rows) * SHORT_WORDS):
        s.critic[at] = random_weight(s) << 32 | random_weight(s)
    for word in range(s.input_words):
        s.origins[player * s.input_words + word] = input_word(s, node, moves, word)


def random_weight(s: Critic) -> int:
    """The bits of a float32."""
    bits = random_below(s, 1 << 25)
    return (bits & 1) << 31 | (123 << 23) + (bits >> 1)
