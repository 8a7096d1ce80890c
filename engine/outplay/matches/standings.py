"""A match's result."""

from __future__ import annotations

import os
from statistics import fmean

from outplay.matches.games import Played, shares_of
from outplay.matches.statistics import elo, interval
from outplay.model import paths
from outplay.model.game import Game
from outplay.model.notation import written


class Standings:
    """`points`, `intervals` and `names` go by player, in the order given. `cut` has the places in
    `games` of those that reached the limit."""

    def __init__(self, start: Game, names: list[str], games: list[Played], cut: list[int]) -> None:
        self._start, self.names, self.games, self.cut = start, names, games, cut
        size, by_seat = len(names), [*map(shares_of, games)]
        self._shares = [
            [shares[game.seats.index(player)] for game, shares in zip(games, by_seat, strict=True)]
            for player in range(size)
        ]
        self.points = [*map(fmean, self._shares)]
        self.intervals = [
            interval([fmean(own[at : at + size]) for at in range(0, len(own), size)], size)
            for own in self._shares
        ]
        self.by_seat = [*map(fmean, zip(*by_seat, strict=True))]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes one game to a line, as `Game.after` and `outplay analyse --file` read them."""
        paths.write(paths.destination(path), as_lines(self).encode())

    def __str__(self) -> str:
        rows = [["player", "points", "95% interval", "won", "shared", "lost"]]
        rows[0] += ["Elo"] * (len(self.names) == 2)
        for player, own in enumerate(self._shares):
            (low, high), share = self.intervals[player], self.points[player]
            counts = own.count(1), len(own) - own.count(1) - own.count(0), own.count(0)
            rows.append([f"{player + 1}. {self.names[player]}", f"{share:.1%}"])
            rows[-1] += [f"{low:.1%} to {high:.1%}", *map(str, counts)]
            if len(self.names) == 2:
                rows[-1].append(f"{elo(share):+.0f} ({elo(low):+.0f} to {elo(high):+.0f})")
        first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        lines = ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows]
        seats = ", ".join(f"{share:.1%}" for share in self.by_seat)
        lines.append(f"{len(self.games)} games. The seats, from the first to move, took {seats}.")
        if self.cut:
            lines.append(f"{len(self.cut)} reached the limit of moves, and count as draws.")
        return "\n".join(lines)

    def __repr__(self) -> str:
        shares = ", ".join(f"{share:.1%}" for share in self.points)
        return f"<Standings after {len(self.games)} games: {shares}>"


def as_lines(standings: Standings, before: str = "") -> str:
    """`before` is the text of the position from which the match started."""
    lines = []
    for game in standings.games:
        players = " v ".join(standings.names[player] for player in game.seats)
        moves = f"{before} {written(standings._start, game.moves)}".strip()
        lines += [f"# {players}: {', '.join(map(str, game.values))}", moves, ""]
    return "\n".join(lines)
