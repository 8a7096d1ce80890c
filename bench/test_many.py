"""`analyse_many` against a loop over `analyse`, and its cost as the positions grow in number."""

import itertools
import time

import outplay
from bench.positions import connect_four, contender
from docs.examples.shared_data import pons_score
from outplay.games import ConnectFour


def easy_positions():
    title, rows = connect_four("L3_R1", 1000)
    return title, rows, [ConnectFour().after(line) for line, _ in rows]


def test_against_a_loop(race):
    title, rows, games = easy_positions()
    contenders = {
        "outplay": contender(games, outplay.Engine.analyse_many),
        "a loop over analyse": contender(
            games, lambda engine, games: [*map(engine.analyse, games)]
        ),
    }
    answers = race(f"Connect Four, analyse_many, {title}", contenders, 15, len(games))
    found, expected = (rounds[-1] for rounds in answers.values())
    assert [*found] == expected
    for scores, (line, published) in zip(found, rows, strict=True):
        assert published in (None, pons_score(max(scores.values()), len(line)))


def test_up_to_a_million_positions(figures):
    """The same ones over and over, so that the table leaves little but the overhead. Each size is
    run until it has done a million, as a short run's best time would dodge the machine's noise."""
    games, engine, each = easy_positions()[2], outplay.Engine(), {}
    once = engine.analyse_many(games).value
    for count in (10_000, 100_000, 1_000_000) * 2:
        started = time.perf_counter()
        for _ in range(1_000_000 // count):
            values = engine.analyse_many(itertools.islice(itertools.cycle(games), count)).value
        each[count] = min((time.perf_counter() - started) / 1_000_000, each.get(count, 1))
        assert (values.reshape(-1, *once.shape) == once).all()
    times = {f"of {count:,}": f"{1e6 * seconds:.1f} µs" for count, seconds in each.items()}
    figures("Connect Four, analyse_many, for each position", lambda: times)
