"""Games with hidden information, as users write them."""

import random

import outplay
from outplay import CHANCE


class Kuhn(outplay.Game):
    HIDDEN = True

    def __init__(self):
        self.cards, self.bets = [], ""

    def turn(self):
        return CHANCE if len(self.cards) < 2 else len(self.bets) % 2

    def moves(self):
        if len(self.cards) < 2:
            return [card for card in "JQK" if card not in self.cards]
        return [] if self.bets in ("pp", "bp", "bb", "pbp", "pbb") else ["p", "b"]

    def perform(self, move):
        if len(self.cards) < 2:
            self.cards.append(move)
        else:
            self.bets += move

    def value(self):
        if self.moves():
            return 0, 0
        if self.bets.endswith("bp"):
            won = 1 if self.bets == "bp" else -1
        else:
            stake = 2 if "b" in self.bets else 1
            won = stake if "JQK".index(self.cards[0]) > "JQK".index(self.cards[1]) else -stake
        return won, -won

    def view(self, player):
        return self.cards[player : player + 1], self.bets


class ShuffledKuhn(Kuhn):
    def __init__(self):
        self.cards, self.bets = random.sample("JQK", 3), ""

    def redeal(self, player, rng):
        rest = [self.cards[1 - player], self.cards[2]]
        rng.shuffle(rest)
        self.cards[1 - player], self.cards[2] = rest


class LiarsDice(outplay.Game):
    """The highest face is wild. A bid is (how many, face)."""

    HIDDEN = True

    def __init__(self, sides=6, each=1):
        self.sides, self.each = sides, each
        self.dice, self.bid, self.player, self.called = [], (1, 0), 0, False

    def turn(self):
        return CHANCE if len(self.dice) < 2 * self.each else self.player

    def moves(self):
        faces = range(1, self.sides + 1)
        if self.turn() == CHANCE:
            return [(0, face) for face in faces]
        if self.called:
            return []
        bids = [(n, face) for n in range(1, 2 * self.each + 1) for face in faces]
        return [bid for bid in bids if bid > self.bid] + [(0, 0)] * (self.bid[1] > 0)

    def perform(self, move):
        if self.turn() == CHANCE:
            self.dice.append(move[1])
        elif move == (0, 0):
            self.called = True
        else:
            self.bid, self.player = move, 1 - self.player

    def value(self):
        if not self.called:
            return 0, 0
        is_true = sum(die in (self.bid[1], self.sides) for die in self.dice) >= self.bid[0]
        return (1, -1) if is_true == (self.player == 1) else (-1, 1)

    def view(self, player):
        own = self.dice[player * self.each : (player + 1) * self.each]
        return self.dice if self.called else own, self.bid


class Goofspiel(outplay.Game):
    """Both bid at once for the highest prize left, and learn only who took it."""

    HIDDEN = True

    def __init__(self, cards=4):
        self.hands = [set(range(cards)), set(range(cards))]
        self.bid, self.lead = None, 0

    def turn(self):
        return int(self.bid is not None)

    def moves(self):
        return sorted(self.hands[self.turn()])

    def perform(self, card):
        self.hands[self.turn()].remove(card)
        if self.bid is None:
            self.bid = card
            return
        self._settle(self.bid, card, len(self.hands[0]) + 1)
        self.bid = None
        if len(self.hands[0]) == 1:
            self._settle(min(self.hands[0]), min(self.hands[1]), 1)
            self.hands = [set(), set()]

    def _settle(self, first, second, prize):
        self.lead += prize * ((first > second) - (first < second))

    def value(self):
        won = 0 if self.hands[1] else (self.lead > 0) - (self.lead < 0)
        return won, -won

    def view(self, player):
        return self.hands[player], self.lead


class Tricks(outplay.Game):
    """It shuffles for itself. The higher card takes the trick, and most of the pack is unused."""

    HIDDEN = True

    def __init__(self):
        pack = random.sample(range(40), 40)
        self.hands, self.stock = [pack[:8], pack[8:16]], pack[16:]
        self.table, self.lead = [], 0

    def turn(self):
        return len(self.table) % 2

    def moves(self):
        return self.hands[self.turn()][:]

    def perform(self, card):
        self.hands[self.turn()].remove(card)
        self.table.append(card)
        if len(self.table) % 2 == 0:
            self.lead += 1 if self.table[-2] > card else -1

    def value(self):
        return self.lead, -self.lead

    def view(self, player):
        return self.hands[player], self.table

    def redeal(self, player, rng):
        count, unseen = len(self.hands[1 - player]), self.hands[1 - player] + self.stock
        rng.shuffle(unseen)
        self.hands[1 - player], self.stock = unseen[:count], unseen[count:]


class Scrambled(outplay.Game):
    """Its seed decides, for every history, who moves, the moves, their weights and the views."""

    HIDDEN = True

    def __init__(self, seed=0):
        self.seed, self.code, self.ply = seed, 1, 0

    def _pick(self, of, salt, count):
        x = (self.seed * 7919 + of * 104729 + salt * 1299709 + 12345) % 1000003
        return (x * x * x + 31 * x) % 1000003 % count

    def turn(self):
        return [CHANCE, CHANCE, 0, 1][self._pick(self.ply, 0, 4)]

    def moves(self):
        if self.ply == 7:
            return []
        return list(range(2 + (self._pick(self.code, 1, 4) > 0)))

    def weight(self, move):
        return self._pick(self.code, 2 + move, 4) + (move == 0)

    def perform(self, move):
        self.code, self.ply = 3 * self.code + move, self.ply + 1

    def value(self):
        won = self._pick(self.code, 5, 5) - 2
        return won, -won

    def view(self, player):
        """Nothing, the last move, whether the last two were alike, or a bit of the whole."""
        kind, last = self._pick(self.ply, 6 + player, 5), self.code % 3
        return [0, 0, last, int(last == self.code // 3 % 3), self._pick(self.code, 8, 2)][kind]


def uniform(game):
    moves = list(game.moves())
    return {move: 1 / len(moves) for move in moves}


def played(game, plies, rng):
    """After so many moves at random, chance's among them."""
    game = game.copy()
    for _ in range(plies):
        moves = list(game.moves())
        is_weighed = game.turn() == CHANCE and hasattr(game, "weight")
        game.play(rng.choices(moves, [*map(game.weight, moves)] if is_weighed else None)[0])
    return game


class Locks(outplay.Game):
    """Eight secret digits, and then a few sums of them. No small change keeps all the sums."""

    HIDDEN, PLAYERS = True, 1
    SUMS = (1, 3, 1, 2, 5, 1, 4, 2), (2, 1, 5, 1, 3, 4, 1, 6), (4, 2, 1, 6, 1, 3, 5, 1)

    def __init__(self):
        self.digits, self.told = [], []

    def turn(self):
        return CHANCE if len(self.digits) < 8 else 0

    def moves(self):
        return range(10) if len(self.digits) < 8 else [0]

    def perform(self, move):
        if len(self.digits) < 8:
            self.digits.append(move)
        else:
            weights = self.SUMS[len(self.told) % 3]
            self.told.append(sum(a * b for a, b in zip(weights, self.digits, strict=True)) % 7)

    def value(self):
        return [0]

    def view(self, player):
        return self.told
