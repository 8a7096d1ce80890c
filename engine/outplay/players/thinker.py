"""From a position and a player's plan to a move."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterable
from time import perf_counter
from typing import Any, TypeVar

from outplay import searches
from outplay.kernel.questions import QUESTIONS
from outplay.model import arguments, contract
from outplay.model.game import Game
from outplay.model.moves import in_order
from outplay.model.results import Result, Score
from outplay.model.states import child_of
from outplay.players import calibrating, proving, selecting
from outplay.players.evaluating import as_evaluated, own_model
from outplay.players.plans import Plan
from outplay.players.sampling import Forest, Sampling
from outplay.players.styles import ALPHA_BETA, STYLES
from outplay.players.turn import Finding, Turn
from outplay.runtime.past import drawn_on_return
from outplay.runtime.runner import Binding
from outplay.searches.montecarlo import MONTE_CARLO
from outplay.session import queries, tasks
from outplay.session.glancing import best_at_a_glance
from outplay.session.queries import Progress
from outplay.session.searcher import Searcher, Settings
from outplay.session.session import Session

T = TypeVar("T")

# Shares of the limits: for a search that comes before a proof, and for that proof. The first pair
# serves where the game says that a proof is in reach, and the second where it says nothing.
HOPEFUL, DOUBTFUL = (1 / 3, 1 / 2), (1 / 16, 1 / 8)
FORCED_SHARE = 1 / 64  # where there is only one move
HURRY_SECONDS, HURRY_SHARE = 0.003, 1 / 20  # the lesser is kept from a time limit, for returning
PROBING_SHARE = 1 / 4  # of a first move's time, for seeing whether the game has an estimate
HISTORY_SHARE = 1 / 4  # of a move's time, for reading the positions before it
COMPILED_SECONDS = 0.5  # a first move that has waited so long for the compiler may calibrate too
CONTEST_MB = 2


class Thinker:
    """It serves one call at a time, and keeps its table and its trees for the next."""

    def __init__(self, searcher: Searcher) -> None:
        self.searcher, self.stopped = searcher, False
        self._forest, self._met, self._seen = Forest(), set[object](), dict[object, bool]()

    def another(self) -> Thinker:
        other = Thinker(Searcher(self.searcher.settings))
        other._met, other.searcher.resources.warned = self._met, self.searcher.resources.warned
        return other

    def stop(self) -> None:
        self.stopped = True
        self.searcher.stop()

    def prepare(self, game: Game, plan: Plan) -> None:
        if plan.method != "random" and queries.legal_moves(game):
            plan = suited_to(game, plan)
            self._ask(game, plan, [], lambda session: self._meet(session.binding, game, plan))
            if plan.time and plan.method != "mcts" and not (plan.reach or plan.nodes):
                self.searcher.resources.table.region.claim()

    def _meet(self, binding: Binding, game: Game, plan: Plan) -> None:
        def mover(way: str) -> calibrating.Mover:
            rival, luck = Thinker(Searcher(Settings(CONTEST_MB))), random.Random(0)
            method = "alphabeta" if way == ALPHA_BETA else "mcts"
            hurried = Plan(method, calibrating.MOVE_SECONDS, way=way)
            rival.searcher.resources.warned = self.searcher.resources.warned

            def move(position: Game) -> Any:
                if self.stopped:
                    raise calibrating.Stopped
                return rival.choose(position, hurried, (), luck, None, perf_counter()).move

            return move

        calibrating.calibrate(binding, plan, game, mover)
        self._met.add(calibrating.kind_of(binding))

    def choose(
        self,
        game: Game,
        plan: Plan,
        history: Iterable[Game],
        luck: random.Random,
        progress: Progress | None,
        started: float,
    ) -> Result:
        arguments.function("progress", progress)
        moves, past = queries.legal_moves(game), arguments.history(game, history)
        if not moves:
            return queries.best(self.searcher, game, depth=0)
        contract.turn(game)  # chance has no move to choose
        if plan.method == "random" or luck.random() < plan.level.slips:
            line = [luck.choice(in_order(moves))], (0,) * game.PLAYERS
            return Result(line[0][0], Score(), False, 0, 0, perf_counter() - started, False, line)
        if self.searcher.oracle and plan.reach is None:
            seed = luck.getrandbits(32)
            if known := queries.known_result(self.searcher, game, moves, False, seed):
                # A book knows no history, and a repetition may turn its win or loss into a draw.
                is_decisive = known.score.outcome != "draw"
                if not (drawn := past and is_decisive and drawn_on_return(game, past)):
                    return known
                if not _is_near(drawn, game, known.move):
                    known.score, known.exact = Score(None, known.score.value), False
                    return known

        plan = suited_to(game, plan)

        def think(session: Session) -> Result:
            call, binding, due = session.call, session.binding, math.inf
            call.started, waited = started, perf_counter() - started
            if (kind := calibrating.kind_of(binding)) not in self._met:
                self._met.add(kind)
                if waited > COMPILED_SECONDS:
                    self._meet(binding, game, plan)
                if plan.time is not None and perf_counter() > started + plan.time:
                    call.started = perf_counter()  # the limit is lost, so the move need not be too
            call.stopped |= self.stopped
            if plan.time is not None:
                hurry = min(HURRY_SECONDS, plan.time * HURRY_SHARE)
                call.deadline = call.started + plan.time - hurry
                due = call.started + plan.time * PROBING_SHARE
            way = calibrating.way_for(binding, plan, due, self._seen)
            turn = Turn(session, luck, progress)
            with turn.share(FORCED_SHARE if len(moves) == 1 and plan.time else 1):
                return turn.result(self._decide(turn, plan, way))

        return self._ask(game, plan, past, think)

    def _ask(self, game: Game, plan: Plan, past: list[Game], question: Callable[[Session], T]) -> T:
        game, past, loan = as_evaluated(game, past, plan.evaluation)
        wanted: list[Any] = [searches.to_the_end] * plan.proves
        wanted += [selecting.search_for] * (plan.method != "mcts")
        may_sample = plan.method == "auto" and not (plan.depth or plan.evaluation or plan.way)
        wanted += [MONTE_CARLO] * (plan.method == "mcts" or may_sample)
        history, moves = past if game.REPEATS else None, contract.listed(game)
        return self.searcher.ask(
            game,
            moves,
            question,
            *wanted,
            proving=False,
            nodes=plan.nodes,
            history=history,
            history_seconds=math.inf if plan.time is None else plan.time * HISTORY_SHARE,
            loan=loan,
        )

    def _search(self, turn: Turn, plan: Plan, way: str) -> Any:
        if way == ALPHA_BETA:
            return selecting.by_depth(turn, plan.reach, plan.method != "auto" or not plan.reach)
        return Sampling(turn, self._forest, STYLES[way], plan.playouts)

    def _decide(self, turn: Turn, plan: Plan, way: str) -> Finding:
        session, game, search = turn.session, turn.game, self._search(turn, plan, way)
        found, is_duel = None, tasks.is_duel(session)
        # With chance, a search by depth finds out for itself when it has seen every line end.
        proves = plan.proves and not (session.has_chance and way == ALPHA_BETA)
        if proves and game.outplay_proof_in_reach(max(plan.time or 1, 1e-4)):
            is_told = _tells_of_proofs(game)
            first, second = HOPEFUL if is_told else DOUBTFUL
            with turn.share(first):
                found = search.go_on()
            if found and not found.score.outcome:  # with no move in hand, no time can be spared
                if is_told and is_duel:
                    return proving.perfected(turn, proving.first_sound_move(turn, found), found)
                with turn.share(second):
                    proven = proving.solved(turn)
                if proven:
                    return proving.perfected(turn, proven, found) if is_duel else proven
        if not (found and found.score.outcome):
            found = search.go_on() or found
        if found is None:
            return Finding([session.moves[best_at_a_glance(session, turn.luck)]], Score(), 0)
        return proving.perfected(turn, found, found) if plan.proves and is_duel else found


def _is_near(drawn: set[object], game: Game, move: Any) -> bool:
    """Whether any move, or any reply to this one, leads to one of these positions."""
    return any(
        contract.identity(child_of(position, step)) in drawn
        for position in (game, child_of(game, move))
        for step in contract.listed(position)
    )


def _tells_of_proofs(game: Game) -> bool:
    return type(game).outplay_proof_in_reach is not Game.outplay_proof_in_reach


def suited_to(game: Game, plan: Plan) -> Plan:
    """What "auto" takes from the game. One that ranks its moves has been written for alpha-beta,
    and if it also needs a clock to end it, its lines are too long to prove."""
    if not plan.proves:
        return plan
    plan = plan if plan.evaluation else plan._replace(evaluation=own_model(game))
    if not QUESTIONS["promise"].is_for(game):
        return plan
    is_endless = QUESTIONS["to_draw"].is_for(game) and not _tells_of_proofs(game)
    return plan._replace(method="alphabeta") if is_endless else plan._replace(way=ALPHA_BETA)
