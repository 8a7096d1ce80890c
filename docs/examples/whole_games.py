"""Small games that loop, and a plain retrograde solver to hold tablebases against."""

from collections import Counter, defaultdict, deque

import outplay
from outplay.game.states import position


def _ells():
    for turned in False, True:
        for r, c in ((r, c) for r in range(4) for c in range(2)):
            for end, side in ((end, side) for end in (c, c + 2) for side in (r - 1, r + 1)):
                cells = [(r, c), (r, c + 1), (r, c + 2), (side, end)]
                if 0 <= side < 4:
                    yield sum(1 << (4 * x + y if turned else 4 * y + x) for x, y in cells)


ELLS = tuple(_ells())


class LGame(outplay.Game):
    """Edward de Bono's: move your L, and then one of the two neutral pieces if you wish."""

    REPEATS = True

    def __init__(self):
        self.mine, self.theirs, self.neutral = 0x0446, 0x6220, 0x8001
        self.player = 0

    def turn(self):
        return self.player

    def moves(self):
        for ell in ELLS:
            if ell != self.mine and not ell & (self.theirs | self.neutral):
                yield ell, self.neutral
                taken = ell | self.theirs | self.neutral
                low = self.neutral & -self.neutral
                for staying in low, self.neutral ^ low:
                    for cell in range(16):
                        if not taken >> cell & 1:
                            yield ell, staying | 1 << cell

    def perform(self, move):
        self.mine, self.theirs, self.neutral = self.theirs, move[0], move[1]
        self.player = 1 - self.player

    def value(self):
        if any(ell != self.mine and not ell & (self.theirs | self.neutral) for ell in ELLS):
            return 0, 0
        return (1, -1) if self.player else (-1, 1)

    def table_key(self):
        return self.mine, self.theirs, self.neutral


class EightPuzzle(outplay.Game):
    PLAYERS = 1
    GOAL = [1, 2, 3, 4, 5, 6, 7, 8, 0]

    def __init__(self, tiles=(1, 2, 3, 4, 5, 6, 7, 0, 8)):
        self.tiles = list(tiles)

    def moves(self):
        if self.tiles == self.GOAL:
            return []
        row, column = divmod(self.tiles.index(0), 3)
        near = (row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)
        return [3 * r + c for r, c in near if 0 <= r < 3 and 0 <= c < 3]

    def perform(self, move):
        gap = self.tiles.index(0)
        self.tiles[gap], self.tiles[move] = self.tiles[move], 0

    def value(self):
        return [int(self.tiles == self.GOAL)]


def reachable(root, key=position):
    """Each position by its key, and the keys that its moves lead to."""
    games, children, waiting = {key(root): root}, {}, deque([key(root)])
    while waiting:
        game, children[waiting[0]] = games[waiting[0]], []
        for move in list(game.moves()):
            child = game.copy()
            child.perform(move)
            children[waiting[0]].append((found := key(child), child.turn() == game.turn()))
            if found not in games:
                games[found] = child
                waiting.append(found)
        waiting.popleft()
    return games, children


def retrograde(root, key=position):
    """The counts and the longest win of a game that is only won, lost or drawn."""
    games, children = reachable(root, key)
    parents, left = defaultdict(list), {at: len(found) for at, found in children.items()}
    for at, found in children.items():
        for child, again in found:
            parents[child].append((at, again))
    ends = ((at, game.value()[game.turn()]) for at, game in games.items() if not children[at])
    results = {at: (value, 0) for at, value in ends if value}
    for at in (waiting := list(results)):
        value, plies = results[at]
        for parent, again in parents[at]:
            left[parent] -= 1
            worth = value if again else -value
            if parent not in results and (worth > 0 or not left[parent]):
                results[parent] = worth, plies + 1
                waiting.append(parent)
    signs = Counter(value > 0 for value, _ in results.values())
    counts = {"win": signs[True], "draw": len(games) - len(results), "loss": signs[False]}
    return counts, max((plies for value, plies in results.values() if value > 0), default=0)
