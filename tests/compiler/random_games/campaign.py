"""Many classes, and their tally."""

import contextlib
import faulthandler
import itertools
import re
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

from tests.compiler.random_games.families import OPTIONAL
from tests.compiler.random_games.source import leading, source
from tests.compiler.random_games.trial import Verdict, judge

MOST_REFUSED = 0.05  # of the classes whose family should compile
FAILURES = (Verdict.MISMATCH, Verdict.CRASH)
UNCOMPILED = (Verdict.REFUSED, Verdict.OVERFLOWED)


@contextlib.contextmanager
def watchdog(seconds=600):
    """A hang ends the process, with the stack of each thread."""
    faulthandler.dump_traceback_later(seconds, exit=True, file=sys.__stderr__)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()


def campaign(seconds, first_seed, families=OPTIONAL):
    """Returns whether all is well. A class that fails is saved in the current folder."""
    tallies, reasons, end = defaultdict(Counter), Counter(), time.monotonic() + seconds
    failures = refused = compilable = 0
    for seed in itertools.count(first_seed):
        family, text = leading(seed, families), source(seed, families)
        with watchdog():
            verdict, detail = judge(text)
        tallies[family.name][verdict] += 1
        uncompiled = family.compiles and verdict in UNCOMPILED
        compilable, refused = compilable + family.compiles, refused + uncompiled
        if verdict in FAILURES or (uncompiled and _blames_a_set(detail)):
            failures += 1
            path = Path(f"random_{family.name}_{seed}.py")
            path.write_text(text)
            print(f"{verdict}, saved as {path}: {detail}", flush=True)
        elif verdict is not Verdict.AGREED:
            reasons[f"{family.name}, {verdict}: {detail}"] += 1
        if time.monotonic() >= end:
            break
    for reason, count in reasons.most_common(20):
        print(f"{count:5} {reason}")
    for name, tally in tallies.items():
        print(f"{name:>14}:", ", ".join(f"{tally[v]} {v}" for v in Verdict if tally[v]))
    total = sum(tallies.values(), Counter())
    print(f"seeds {first_seed} to {seed}:", ", ".join(f"{total[v]} {v}" for v in Verdict))
    return refused <= MOST_REFUSED * compilable and not failures


def _blames_a_set(reason):
    """A family that should compile owes nothing to a set's order, so that is never a reason."""
    return re.search(r"\bsets?\b", reason) and "order" in reason
