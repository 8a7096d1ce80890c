"""From a position and a player's options to a move."""

from __future__ import annotations

import functools
import math
import random
from collections.abc import Callable, Iterable
from time import perf_counter
from typing import TYPE_CHECKING, Any, TypeVar

from outplay.engine import queries
from outplay.engine.call import Call
from outplay.engine.evaluator import evaluator_for
from outplay.engine.history import GameSoFar, drawn_on_return
from outplay.engine.queries import Progress, best, final_result
from outplay.engine.runner import Root
from outplay.engine.state import EngineState, Settings
from outplay.game import arguments, contract
from outplay.game.base import Game
from outplay.game.members import is_hidden
from outplay.game.moves import in_order
from outplay.game.results import Result, Score
from outplay.game.spec import spec_of
from outplay.game.states import child_of
from outplay.play import calibration, proofs
from outplay.play.calibration import ALPHA_BETA, STYLES
from outplay.play.options import Options
from outplay.play.policies import rated, tempered
from outplay.searches.answers import Answer, Goal
from outplay.searches.iterative_deepening import Deepening, best_at_one_ply
from outplay.searches.mcts import Forest, MonteCarlo
from outplay.searches.pvs import PVS, Aspiration
from outplay.searches.rule_calls import RULE_CALLS

if TYPE_CHECKING:
    from outplay.play.hidden_moves import HiddenMove

T = TypeVar("T")

# Shares of the limits: for a search that comes before a proof, and for that proof. The first pair
# serves where the game says that a proof is in reach, and the second where it says nothing.
HOPEFUL, DOUBTFUL = (1 / 3, 1 / 2), (1 / 16, 1 / 8)
# Once such a doubtful proof has failed, only one move in so many tries in earnest.
TRY_EVERY, GLANCE = 8, (1 / 16, 1 / 128)
GLANCING_SECONDS = 0.1  # in a shorter move, a glance would mostly go in starting
FORCED_SHARE = 1 / 64  # where there is only one move
HURRY_SECONDS, HURRY_SHARE = 0.003, 1 / 20  # the lesser is kept from a time limit, for returning
PROBING_SHARE = 1 / 4  # of a first move's time, for seeing whether the game has an estimate
HISTORY_SHARE = 1 / 4  # of a move's time, for reading the positions before it
COMPILED_SECONDS = 0.5  # a first move that has waited so long for the compiler may calibrate too
CONTEST_MB = 2
KEPT_MODELS = 32


class Agent:
    """It serves one of a player's calls at a time, and keeps its table and trees for the next."""

    def __init__(self, state: EngineState) -> None:
        self.state, self.stopped = state, False
        self._forest, self._met, self._seen = Forest(), set[object](), dict[object, bool]()
        self._failures = 0  # of proofs, in a row
        self._sprouts: dict[int, Any] = {}

    def another(self) -> Agent:
        other = Agent(EngineState(self.state.settings))
        other._met, other.state.warned = self._met, self.state.warned
        return other

    def stop(self) -> None:
        self.stopped = True
        self.state.stop()

    def prepare(self, game: Game, options: Options) -> None:
        if options.method == "random" or not queries.legal_moves(game, may_hide=True):
            return
        if is_hidden(game) or options.strategy is not None:
            return self._hidden(game, options).prepare()
        options = suited_to(game, options)
        self._ask(game, options, [], lambda call: self._calibrate(call.root, game, options))
        if options.time and options.method != "mcts" and not (options.reach or options.nodes):
            self.state.table.region.claim()

    def _calibrate(self, root: Root, game: Game, options: Options) -> None:
        def mover(way: str) -> calibration.Mover:
            rival, rng = Agent(EngineState(Settings(CONTEST_MB))), random.Random(0)
            method = "alphabeta" if way == ALPHA_BETA else "mcts"
            hurried = Options(method, calibration.MOVE_SECONDS, way=way)
            rival.state.warned = self.state.warned

            def move(position: Game) -> Any:
                if self.stopped:
                    raise calibration.Stopped
                return rival.choose(position, hurried, (), rng, None, perf_counter()).move

            return move

        calibration.calibrate(root, options, game, mover)
        self._met.add(calibration.kind_of(root))

    def choose(
        self,
        game: Game,
        options: Options,
        history: Iterable[Game],
        rng: random.Random,
        progress: Progress | None,
        started: float,
    ) -> Result:
        arguments.function("progress", progress)
        moves = queries.legal_moves(game, may_hide=True)
        past = history if isinstance(history, GameSoFar) else arguments.history(game, history)
        if not moves:
            return final_result(game, False) if is_hidden(game) else best(self.state, game, depth=0)
        contract.turn(game)  # chance has no move to choose
        if options.method == "random" or rng.random() < options.level.epsilon:
            line = [rng.choice(in_order(moves))], (0,) * game.PLAYERS
            effort, policy = (0, 0, perf_counter() - started, False), (moves, [1.0] * len(moves))
            return Result(line[0][0], Score(), False, *effort, line, None, policy)
        if is_hidden(game) or options.strategy is not None:
            return self._hidden(game, options).choose(rng, progress, started)
        has_book = self.state.oracle and options.reach is None
        if has_book and (known := self._from_book(game, moves, past, rng.getrandbits(32))):
            return known
        options = suited_to(game, options)

        def think(call: Call) -> Result:
            call.rng, call.widening, seconds = rng, 0, options.time
            if is_first := (kind := calibration.kind_of(call.root)) not in self._met:
                self._met.add(kind)
                if perf_counter() > started + COMPILED_SECONDS:
                    self._calibrate(call.root, game, options)
            self._set_clock(call, seconds, started, is_first)
            due = math.inf if seconds is None else call.started + seconds * PROBING_SHARE
            if progress:
                call.report = lambda answer: progress(_result(call, answer))
            way = calibration.way_for(call.root, options, due, self._seen)
            with call.share(FORCED_SHARE if len(moves) == 1 and seconds else 1):
                return _result(call, self._decide(call, options, way))

        return tempered(self._ask(game, options, past, think), options.temperature, rng)

    def _set_clock(self, call: Call, seconds: float | None, started: float, is_first: bool) -> None:
        """If a game's first move has lost its limit to the compiler, it need not be lost too."""
        is_lost = is_first and seconds is not None and perf_counter() > started + seconds
        call.started = perf_counter() if is_lost else started
        call.stopped |= self.stopped
        if seconds is not None:
            call.deadline = call.started + seconds - min(HURRY_SECONDS, seconds * HURRY_SHARE)

    def _hidden(self, game: Game, options: Options) -> HiddenMove:
        from outplay.play.hidden_moves import HiddenMove

        def set_clock(call: Call, started: float) -> None:
            is_first = (kind := calibration.kind_of(call.root)) not in self._met
            self._met.add(kind)
            self._set_clock(call, options.time, started, is_first)

        return HiddenMove(self.state, game, options, set_clock, self._sprouts)

    def _from_book(
        self, game: Game, moves: list[Any], past: list[Game], seed: int
    ) -> Result | None:
        """A book knows no history, and a repetition may turn its win or loss into a draw."""
        known = queries.known_result(self.state, game, moves, False, seed)
        if not known or not past or known.score.outcome == "draw":
            return known
        if drawn := drawn_on_return(game, past):
            if _is_near(drawn, game, known.move):
                return None
            known.score, known.exact = Score(None, known.score.value), False
        return known

    def _ask(
        self, game: Game, options: Options, past: list[Game], question: Callable[[Call], T]
    ) -> T:
        return self.state.ask(
            game,
            contract.listed(game),
            question,
            *options.goals,
            proving=False,
            nodes=options.nodes,
            history=past if game.REPEATS else None,
            history_seconds=math.inf if options.time is None else options.time * HISTORY_SHARE,
            evaluator=evaluator_for(options.evaluation, game),
        )

    def _search(
        self, call: Call, options: Options, way: str
    ) -> MonteCarlo | Aspiration | Deepening:
        if way != ALPHA_BETA:
            return MonteCarlo(call, self._forest, STYLES[way], options.playouts)
        if (search := call.search_for(Goal.ALPHA_BETA)) is not PVS:
            return Deepening(call, search, options.reach)
        return Aspiration(call, options.reach, options.method != "auto" or not options.reach)

    def _shares(self, game: Game, seconds: float | None) -> tuple[float, float] | None:
        """None if no proof is to be tried."""
        if not game.outplay_proof_in_reach(max(seconds or 1, 1e-4)):
            return None
        if _tells_of_proofs(game):
            return HOPEFUL
        if self._failures % TRY_EVERY == 0:
            return DOUBTFUL
        if seconds is None or seconds >= GLANCING_SECONDS:
            return GLANCE
        self._failures += 1
        return None

    def _decide(self, call: Call, options: Options, way: str) -> Answer:
        if options.temperature and way == ALPHA_BETA:
            return rated(call, options.reach)
        search, found, is_duel = self._search(call, options, way), None, call.spec.is_duel
        # With chance, a search by depth finds out for itself when it has seen every line end.
        proves = options.proves and not options.temperature
        proves = proves and not (call.spec.has_chance and way == ALPHA_BETA)
        if proves and (shares := self._shares(call.game, options.time)):
            with call.share(shares[0]):
                found = search.go_on()
            if found and not found.score.outcome:  # with no move in hand, no time can be spared
                if shares is HOPEFUL and is_duel:
                    return proofs.perfected(call, proofs.first_sound_move(call, found), found)
                with call.share(shares[1]):
                    proven = proofs.solved(call)
                self._failures = 0 if proven else self._failures + 1
                if proven:
                    return proofs.perfected(call, proven, found) if is_duel else proven
        if not (found and found.score.outcome):
            found = search.go_on() or found
        if found is None:
            return Answer(best_at_one_ply(call, call.rng), 0, Score(), False, 0)
        return proofs.perfected(call, found, found) if proves and is_duel else found


def _result(call: Call, answer: Answer) -> Result:
    game, history = call.game, call.root.history
    place, _, score, exact, depth, values, sequel = call.told(answer)[:7]
    if history and not history.is_whole and score.outcome != "draw":
        score, exact = Score(None, score.value), False  # an unread position may yet draw it
    if values is None and not call.spec.is_maxn:
        side = {"win": 1, "loss": -1}.get(score.outcome or "", 0)
        value = side if score.value is None else score.value
        values = contract.opposed_values(game, contract.turn(game), value)
    move, seconds = call.moves[place], perf_counter() - call.started
    line, compiled = ([move, *sequel], values or (0,) * game.PLAYERS), not call.root.referee
    weights = answer.policy
    if not (weights and weights[place]):  # a proof may have overruled the search
        weights = [float(other == place) for other in range(len(call.moves))]
    effort = depth or 0, call.nodes, seconds, compiled
    return Result(move, score, exact, *effort, line, None, (call.moves, weights))


def _is_near(drawn: set[object], game: Game, move: Any) -> bool:
    """Whether any move, or any reply to this one, leads to one of these positions."""
    return any(
        contract.identity(child_of(position, step)) in drawn
        for position in (game, child_of(game, move))
        for step in contract.listed(position)
    )


def _tells_of_proofs(game: Game) -> bool:
    return type(game).outplay_proof_in_reach is not Game.outplay_proof_in_reach


def suited_to(game: Game, options: Options) -> Options:
    """What "auto" takes from the game. One that ranks its moves has been written for alpha-beta,
    and if it also needs a clock to end it, its lines are too long to prove."""
    if not options.proves:
        return options
    if not options.evaluation and contract.has_hook(game, "outplay_model"):
        options = options._replace(evaluation=_model(game.outplay_model()))
    if not contract.has_hook(game, "outplay_move_promise") or (spec := spec_of(game)).is_maxn:
        return options
    if RULE_CALLS["to_draw"].is_for(spec) and not _tells_of_proofs(game):
        return options._replace(method="alphabeta")
    return options._replace(way=ALPHA_BETA)


@functools.lru_cache(maxsize=KEPT_MODELS)
def _model(given: Any) -> Any:
    """From a model, its path, or None."""
    from outplay.learning.model import Model

    return given if given is None or isinstance(given, Model) else Model.load(given)
