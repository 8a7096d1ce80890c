"""What takes time at a table: the computer's moves, hints, study and review, on one thread."""

from __future__ import annotations

import contextlib
import copy
import threading
from collections.abc import Callable
from functools import partial
from time import monotonic, sleep
from typing import Any, NamedTuple

from outplay.errors import IllegalMoveError
from outplay.game import contract
from outplay.game.base import CHANCE, Game
from outplay.game.notation import choices, printable
from outplay.game.results import Result, Score
from outplay.game.states import child_of, clone
from outplay.play.match_game import Entrant, place_of_choice, shown_to
from outplay.play.player import Player, options_of, reseeded
from outplay.play.playthrough import must_pass
from outplay.play.review import Judge, Turn, described, own_moves
from outplay.web import buttons
from outplay.web.table import Table

PACE = 0.5  # seconds that a move stays in sight before the computer's next
STUDY_SECONDS = 0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8, 16  # the rounds of searching one position
REVIEW_SECONDS = 0.25  # for each move of a finished game
_GLANCE = 0.02


class _Outdated(Exception):
    """The work in hand is no longer wanted."""


class Job(NamedTuple):
    doing: str
    run: Callable[[], object]
    key: tuple[Any, ...] = ()  # it is given up once the next job has another


class Worker:
    """Its thread lives only while there is work."""

    def __init__(self, table: Table) -> None:
        self._table, self._engine = table, copy.copy(table.setup.engine)
        self._players: dict[str, Entrant] = {}
        self._prepared: set[str] = set()
        self._job: Job | None = None
        self._stop: Callable[[], None] | None = None
        self._is_closed = False
        self.thread: threading.Thread | None = None

    def wake(self) -> None:
        """Call it, with the table's lock, after any change."""
        if self.thread is None:
            self.thread = threading.Thread(target=self._work, name="outplay-table", daemon=True)
            self.thread.start()
        elif self._stop and not self._is_wanted():
            self._stop()

    def close(self) -> None:
        self._is_closed = True
        if stop := self._stop:
            stop()

    def _work(self) -> None:
        table = self._table
        while True:
            with table.lock:
                self._job, self._stop = (job := self._next()), None
                if (doing := job.doing if job else "") != table.doing:
                    table.doing, table.version = doing, table.version + 1
                if job is None:
                    self.thread = None
                    return
                serial = table.serial
            try:
                job.run()
            except _Outdated:
                pass
            except (Exception, SystemExit) as error:
                with table.lock:
                    if table.serial == serial:
                        table.fail(error)

    def _next(self) -> Job | None:
        table = self._table
        if table.fault or self._is_closed:
            return None
        try:
            job = self._most_urgent()
        except Exception as error:
            table.fail(error)
            return None
        return job and job._replace(key=(table.serial, job.doing, *job.key))

    def _most_urgent(self) -> Job | None:
        table = self._table
        if not table.ending:
            game = table.played.game
            if (mover := contract.mover(game)) == CHANCE:
                return Job("thinking", self._roll)
            if mover not in table.people:
                return Job("thinking", partial(self._move, table.seats[mover]))
            if must_pass(game) and not table.has_secrets:
                return Job("thinking", self._pass)
            if table.hint == "":
                return Job("hinting", self._hint)
            for kind in sorted({*table.seats} & table.setup.kinds.keys() - self._prepared):
                return Job("preparing", partial(self._player, kind))
        if (at := table.studied) is None:
            return None
        if table.ending and table.verdicts is None:
            return Job("reviewing", self._review)
        if not table.notes.get(at, {}).get("is_studied"):
            return Job("studying", partial(self._study, at), (at,))
        return None

    def _is_wanted(self) -> bool:
        job = self._next()
        return bool(job and self._job and job.key == self._job.key)

    def _check(self, *_: object) -> None:
        """A `stop` that comes just before a search begins is lost, so each report asks again."""
        with self._table.lock:
            if not self._is_wanted():
                raise _Outdated

    def _position(self, at: int = -1) -> tuple[Game, list[Game]]:
        with self._table.lock:
            self._check()
            played = self._table.played
            return clone(played.plies[at].game), played.before(at) if played.game.REPEATS else []

    def _wait_until(self, due: float) -> None:
        while monotonic() < due:
            self._check()
            sleep(_GLANCE)

    # Playing

    def _player(self, kind: str) -> Entrant:
        if kind not in self._prepared:
            player = self._table.setup.kinds[kind]
            if isinstance(player, Player):
                player = reseeded(player, self._table.luck.getrandbits(32))
                player.prepare(clone(self._table.played.plies[0].game))
            self._players[kind] = player
            self._prepared.add(kind)
        return self._players[kind]

    def _choice(self, kind: str) -> tuple[Game, Any]:
        player, (game, history) = self._player(kind), self._position()
        if isinstance(player, Player):
            self._stop = player.stop
            return game, player.choose(game, history=history, progress=self._check).move
        move = player(shown_to(game, contract.turn(game), self._table.luck.getrandbits(32)))
        if (place := place_of_choice(move, legal := contract.listed(game))) is None:
            played = printable(repr(move), 60)
            raise IllegalMoveError(f"{kind} played {played}, but {choices(legal, repr)}")
        return game, legal[place]

    def _move(self, kind: str) -> None:
        """With secrets it takes all of its time, as a quick move would show that it was forced."""
        player, seconds = self._player(kind), PACE
        if self._table.has_secrets and isinstance(player, Player):
            seconds = max(options_of(player)[0].time or 0, PACE)
        due = monotonic() + seconds
        game, move = self._choice(kind)
        self._wait_until(due)
        self._push(place_of_choice(move, contract.listed(game)) or 0, game)

    def _pass(self) -> None:
        self._wait_until(monotonic() + PACE)
        self._push(0, self._position()[0])

    def _push(self, place: int, copy: Game) -> None:
        """A move may be a part of the copy that it was chosen in, so the table's own is sought."""
        with (table := self._table).lock:
            self._check()
            move, legal = contract.listed(copy)[place], contract.listed(table.played.game)
            own = place_of_choice(move, legal)
            table.played.push(legal[place if own is None else own])
            table.changed()

    def _roll(self) -> None:
        with (table := self._table).lock:
            self._check()
            table.played.roll(table.luck)
            table.changed()

    def _hint(self) -> None:
        game, move = self._choice("full")
        with (table := self._table).lock:
            self._check()
            table.hint, table.version = buttons.label(game, move), table.version + 1

    # Studying

    def _note(self, at: int, **found: Any) -> None:
        with (table := self._table).lock:
            self._check()
            table.notes.setdefault(at, {}).update(found)
            table.version += 1

    def _study(self, at: int) -> None:
        """Each round goes deeper. Once one has room for a solve, the scores are made exact."""
        (game, history), self._stop = self._position(at), self._engine.stop
        depth = 0

        def report(result: Result) -> None:
            nonlocal depth
            self._check()
            depth = result.depth

        def show(judge: Judge) -> bool:
            pairs = own_moves(game, judge.scores(game))
            scores = {buttons.label(game, move): _fields(score) for move, score in pairs}
            line = _labels(game, judge.line(game, pairs[0][0]))
            is_exact = not judge.limited or all(score.outcome for _, score in pairs)
            study = {"scores": [*scores.items()], "line": line, "depth": depth, "exact": is_exact}
            self._note(at, study=study)
            return is_exact

        if not game.is_over() and contract.mover(game) != CHANCE:
            self._engine.prepare(game)
            for seconds in STUDY_SECONDS:
                if show(Judge(self._engine, None, seconds, False, report, history)):
                    break
                trial = {"time": seconds / 4, "progress": self._check, "history": history}
                if not game.REPEATS and self._engine.solve(game, **trial).exact:  # type: ignore[arg-type]
                    with contextlib.suppress(TimeoutError):
                        check = partial(self._check_until, monotonic() + 4 * seconds)
                        show(Judge(self._engine, None, None, False, check, history))
                        break
        self._note(at, is_studied=True)

    def _check_until(self, due: float, _: Result) -> None:
        self._check()
        if monotonic() > due:
            raise TimeoutError

    def _review(self) -> None:
        """From the end, where answers are quick and fill the table for the earlier ones."""
        table, self._stop = self._table, self._engine.stop
        plies, turns = [*table.played.plies], list[Turn]()
        for at in reversed(range(len(plies) - 1)):
            game, history = self._position(at)
            if contract.mover(game) != CHANCE and len(contract.listed(game)) > 1:
                judge = Judge(self._engine, None, REVIEW_SECONDS, False, self._check, history)
                turns.insert(0, judge.turn(at + 1, plies[at].game, plies[at + 1].move))
        reasons = Judge(self._engine, None, REVIEW_SECONDS, False).verdicts(turns)
        verdicts = {
            turn.number: {
                "mark": "??" if turn.blunder else "?",
                "text": f"{reasons[turn.number]}; better was "
                f"{buttons.label(turn.game, turn.best)} ({described(turn.best_score)})",
            }
            for turn in turns
            if turn.number in reasons
        }
        with table.lock:
            self._check()
            table.verdicts, table.version = verdicts, table.version + 1


def _fields(score: Score) -> dict[str, Any]:
    """`short` is to fit in a cell."""
    if score.outcome == "draw":
        short = "="
    elif score.outcome and score.plies is not None:
        short = f"{score.outcome[0].upper()}{score.plies}"
    else:
        value = float(score)
        short = "?" if value != value else f"{value:+.0f}" if abs(value) >= 10 else f"{value:+.2g}"
    return {"text": described(score), "short": short, "outcome": score.outcome}


def _labels(game: Game, moves: list[Any]) -> list[str]:
    labels = []
    for move in moves:
        labels.append(buttons.label(game, move))
        game = child_of(game, move)
    return labels
