"""The verbs, on games with hidden information."""

import json
import re

import pytest

from tests.cli.test_commands import run  # noqa: F401 (a fixture)
from tests.cli.test_play import play  # noqa: F401 (a fixture)

pytestmark = pytest.mark.usefixtures("nodes_for_time")
CARDS = [rank + suit for rank in "23456789TJQKA" for suit in "CDHS"]


def test_a_person_is_shown_the_same_whatever_the_computer_holds(play):  # noqa: F811
    typed = "moves hint undo fold help quit"
    one, other = (play(f"leduc 'Ks {card}'", typed) for card in ("Jh", "Qh"))
    assert one == other
    assert "your card: Ks" in one and "Hint: " in one and "There is no undo" in one


def test_no_card_of_another_hand_is_shown_until_it_is_played(play):  # noqa: F811
    out = play(f"hearts 'keep {' '.join(CARDS)}' --seed 1", " ".join(CARDS * 13))
    shown = re.sub(r"player 1> .*", "", out)
    others = {card for card in CARDS if card[1] != "C"}  # which is dealt to the first player
    for line in shown.splitlines():
        assert line.startswith("trick:") or not others.intersection(line.split())
    assert others <= {*re.findall(r"\w+", shown)} and "Values: " in out and "Moves:" not in out


def test_people_hand_the_screen_over_before_a_card_is_shown(play):  # noqa: F811
    _, first, second = play("leduc 'Ks Jh' -p human,human", " raise  fold").split("Pass to player")
    assert "Ks" in first and "Jh" not in first
    assert "Jh" in second and "Ks" not in second and second.endswith("player 1 wins.\n")


def test_with_no_person_everything_is_shown(play):  # noqa: F811
    assert re.search("^Moves: Ks Jh ", play("leduc 'Ks Jh' -p computer,computer"), re.M)


def test_an_equilibrium_is_saved_and_played(run, tmp_path):  # noqa: F811
    status, out, _ = run(f"equilibrium leduc {tmp_path}/s --json")
    found = json.loads(out)
    assert (status, found["information_sets"]) == (0, 936) and found["exploitability"] <= 1e-3
    assert found["value"][0] == pytest.approx(-0.085606, abs=2e-3)
    status, out, _ = run(f"match leduc -p auto:book={tmp_path}/s,random --games 4")
    assert status == 0 and "mean value" in out


def test_check_passes_and_solve_is_refused(run):  # noqa: F811
    assert run("check leduc")[:2] == (0, "LeducPoker: no fault found, and it compiles\n")
    status, _, err = run("solve leduc 'Ks Jh'")
    assert status == 2 and "outplay equilibrium" in err
