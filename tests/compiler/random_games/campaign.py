"""Many classes, and their tally."""

import itertools
import time
from collections import Counter
from pathlib import Path

from tests.compiler.random_games.source import source
from tests.compiler.random_games.trial import Verdict, judge

MOST_REFUSED = 0.05
FAILURES = (Verdict.MISMATCH, Verdict.CRASH)


def campaign(seconds, first_seed):
    """Returns whether all is well. A class that fails is saved in the current folder."""
    tally, reasons, end = Counter(), Counter(), time.monotonic() + seconds
    for seed in itertools.count(first_seed):
        text = source(seed)
        verdict, detail = judge(text)
        tally[verdict] += 1
        if verdict in FAILURES:
            path = Path(f"random_game_{seed}.py")
            path.write_text(text)
            print(f"{verdict}, saved as {path}: {detail}", flush=True)
        elif verdict is not Verdict.AGREED:
            reasons[f"{verdict}: {detail}"] += 1
        if time.monotonic() >= end:
            break
    for reason, count in reasons.most_common(12):
        print(f"{count:5} {reason}")
    print(f"seeds {first_seed} to {seed}:", ", ".join(f"{tally[v]} {v}" for v in Verdict))
    few_refused = tally[Verdict.REFUSED] < MOST_REFUSED * tally.total()
    return few_refused and not any(tally[verdict] for verdict in FAILURES)
