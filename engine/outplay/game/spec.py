"""What kind of game a game is. Searches are chosen by this, and know no more of its kind."""

from __future__ import annotations

from typing import Any, NamedTuple

from outplay.game import chance, contract, members


class Spec(NamedTuple):
    players: int
    is_maxn: bool  # each player maximises their own value; otherwise one or two are opposed
    has_chance: bool  # so its scores are expected values
    allows_chance: bool  # it has, or another game of its class has shown some unannounced
    repeats: bool
    quickest_win: bool
    hooks: frozenset[str]  # the optional methods that it has, without a parent's that are void
    best_result: Any  # no finished game is worth more; None if unknown
    is_hidden: bool  # a player knows only what `view` has shown it

    @property
    def is_duel(self) -> bool:
        """Whether two players are opposed, with no chance."""
        return self.players == 2 and not self.is_maxn and not self.has_chance

    @property
    def is_timed(self) -> bool:
        """Where positions recur, only distances tell a winning move from one that goes round."""
        return self.quickest_win or self.repeats

    @property
    def draws_repetitions(self) -> bool:
        return self.repeats and not self.allows_chance

    @property
    def has_clocks(self) -> bool:
        return self.repeats and "outplay_reset_clocks" in self.hooks


def spec_of(game: Any) -> Spec:
    """It reads the rules' code, so it is worked out once for a job, and not for each position."""
    has_chance = chance.is_named(game) or chance.is_held(game)
    return Spec(
        players=game.PLAYERS,
        is_maxn=game.PLAYERS > 2 or (game.PLAYERS == 2 and not game.ZERO_SUM),
        has_chance=has_chance,
        allows_chance=has_chance or type(game) in chance.met_in,
        repeats=bool(game.REPEATS),
        quickest_win=bool(game.QUICKEST_WIN),
        hooks=frozenset(name for name in members.HOOKS if contract.has_hook(game, name)),
        best_result=contract.best_result(game),
        is_hidden=members.is_hidden(game),
    )
