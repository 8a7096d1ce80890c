"""A long solve's file, in format 1. docs/formats.md describes it."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import random
from collections import deque
from collections.abc import Iterator
from operator import index
from typing import Any

from outplay.errors import CheckpointError, GameError
from outplay.game import contract, fingerprints, members
from outplay.game.base import Game
from outplay.game.codecs.base import within
from outplay.game.dependencies import dependencies
from outplay.game.digests import Description, outlined
from outplay.game.questions import after_asking
from outplay.game.referee import Referee
from outplay.game.stable_hash import stable_hash_of
from outplay.game.states import attributes, clone
from outplay.parallel.long_solves.codes import name_of
from outplay.parallel.long_solves.entries import RECORD_BYTES, Entries
from outplay.storage import paths
from outplay.storage.books import sketches
from outplay.storage.container import SUM, Container, checksum

FILE = Container("checkpoint", paths.CHECKPOINT_MAGIC, "solve(checkpoint=...)", CheckpointError)
TRIAL_GAMES, TRIAL_PLIES = 4, 100  # these belong to the format


class CheckpointFile:
    """It is read, and so refused, as it is made. No file, or an empty one, is a new start."""

    def __init__(self, path: str | os.PathLike[str], game: Game) -> None:
        self._path, self.nodes, self.entries = paths.named(path, "a checkpoint"), 0, Entries()
        self.state: Any = None
        self._rules = fingerprints.fingerprint(
            game, (*members.SOLVERS_HOOKS, "BEST_RESULT"), with_state=False
        )
        self._about = {
            "game": sketches.described(type(game).__name__, sketches.parameters(game)),
            "position": _position(after_asking(game)),
            "behaviour": _behaviour(game),
        }
        if os.path.exists(self._path):
            with FILE.opened(self._path) as file:
                if start := file.read(len(FILE.magic)):
                    self._read(start + (file.read() if start == FILE.magic else b""), game)
        paths.destination(self._path, paths.CHECKPOINT, False)

    def _read(self, content: bytes, game: Game) -> None:
        name = str(self._path)
        length = FILE.head_length(name, content)
        if content[-SUM.size :] != checksum(content[: -SUM.size]):
            raise FILE.damaged(name, "it does not match its checksum")
        with FILE.header(name, content[:length]) as (fields, rules):
            self.state, self.nodes = dict(fields["state"]), abs(index(fields["nodes"]))
            self.entries = Entries(str(fields["code"]), content[length : -SUM.size])
            if rules is None or not self.state or len(self.entries.records) % RECORD_BYTES:
                raise ValueError
            theirs = {key: fields[key] for key in self._about}
        ours, advice = self._about, "name another file, or delete this one to start again"
        if changes := rules.changes(game):
            reason = f"other rules, as {fingerprints.described(changes)}"
        elif theirs["position"] != ours["position"]:
            reason = "another position"
        elif theirs["behaviour"] != ours["behaviour"]:
            reason = "other rules, as games from this position go otherwise"
        else:
            return
        reason = (
            reason if theirs["game"] == ours["game"] else f"{theirs['game']}, not {ours['game']}"
        )
        raise CheckpointError(f"{name}: the checkpoint is for {reason}; {advice}")

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
            if self.state is None or isinstance(error, GameError):
                raise
            raise FILE.damaged(str(self._path), "its header makes no sense") from error

    def save(self, state: dict[str, Any], nodes: int, entries: Entries) -> None:
        fields = self._about | {"nodes": nodes, "state": state, "code": entries.version}
        content = FILE.head(fields, self._rules) + entries.records
        paths.write_whole(self._path, [content, checksum(content)])


def _position(game: Game) -> str:
    """Of the attributes that the rules read. A stable hash heeds no type and no order, and some
    values have none, so each is also described as a fingerprint's data is."""
    around, own, found = dependencies(game), attributes(game), list[Any]()
    for name in sorted(own.keys() & around.wanted(own, around.names) - around.logs):
        described = Description(own[name], around)
        unseen = sorted(filter(None, map(_inner_state, within([own[name]], known={id(game)}))))
        found.append([name, described.data, [*map(outlined, described.codes)], unseen])
        with contextlib.suppress(GameError, TypeError, RecursionError):
            found[-1].append(stable_hash_of(own[name], game))
    return _digest(found)


def _inner_state(part: Any) -> str | None:
    """What neither of those shows."""
    if isinstance(part, deque):
        return str(part.maxlen)
    if isinstance(part, random.Random) and not isinstance(part, random.SystemRandom):
        return str(part.getstate())
    if type(part).__module__.startswith("numpy"):
        generator = getattr(part, "bit_generator", getattr(part, "_bit_generator", None))
        return str(generator.state if generator else getattr(part, "dtype", ""))
    return None


def _behaviour(start: Game) -> str:
    """Of some seeded games. Each ends early at moves that cannot be told apart."""
    referee, seen, state = Referee(start), list[Any](), 1
    with referee.dependencies.playing():
        for _ in range(TRIAL_GAMES):
            game = clone(start)
            for _ in range(TRIAL_PLIES):
                named = {name_of(move, game): move for move in referee.moves(game)}
                if not named:
                    seen.append([float(value) + 0.0 for value in referee.values(game)])
                    break
                seen.append((int(contract.mover(game)), names := sorted(named)))
                if len(named) < len(contract.listed(game)):
                    break
                state = (state * 6364136223846793005 + 1442695040888963407) % (1 << 64)
                game = referee.child(game, named[names[(state >> 33) % len(names)]])
    return _digest(seen)


def _digest(plain: object) -> str:
    return hashlib.sha256(json.dumps(plain).encode()).hexdigest()
