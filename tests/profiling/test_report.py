"""The HTML report, as a parser and as a real browser see it."""

import html
import json
import os
import re
import shutil
import subprocess
import sys

import pytest

import outplay
from outplay.games import TicTacToe

HOSTILE = ["<img src=x>", "</svg><script>", "$\\frac{$", "\x1b[31m&amp;", "\u68cb"]
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

# The report allows no script of its own, so it is examined from a page that frames it.
FRAME = """<iframe width=1000 height=800 srcdoc="%s"></iframe><pre></pre><script>
onload = () => {
  const all = (what) => [...frames[0].document.querySelectorAll(what)];
  document.querySelector("pre").textContent = JSON.stringify({
    active: all("img, script, b").length,
    heading: all("h1")[0].textContent,
    cells: all(".root_moves td").map((cell) => cell.textContent),
    labels: all(".tree strong, .tree span").map((label) => label.textContent),
    sizes: all("svg").map((svg) => svg.getBoundingClientRect().height),
    overflow: frames[0].document.documentElement.scrollWidth > 1000,
  });
};</script>"""


class Rude(TicTacToe):
    def format_move(self, move):
        return HOSTILE[move] if move < len(HOSTILE) else str(move)

    def outplay_picture(self):
        return super().outplay_picture()._replace(board_colours=['"/></svg><img src=x>'])


Rude.__name__ = "<b>Rude</b>"


@pytest.fixture(scope="module")
def found():
    return outplay.profile(Rude(), 4, compiled=False)


def test_the_terminal_summary_holds_no_control_codes(found):
    assert "\x1b" not in str(found)
    assert "\\x1b[31m&amp;" in str(found)


def test_the_report_needs_no_other_file(found, tmp_path):
    pytest.importorskip("matplotlib")
    found.save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count("<svg") >= 3
    assert all(target == "#" for target in re.findall(r'(?:href="|src="|url\()(.)', page))
    assert "<script" not in page


def test_without_matplotlib_the_tables_remain(found, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    page = found._repr_html_()
    assert page.count("<svg") == page.count("<svg viewBox") > 9  # only the game's pictures
    assert "outplay[plot]" in page
    assert "&lt;img src=x&gt;" in page


def test_a_json_name_gets_the_figures(found, tmp_path):
    found.save(tmp_path / "figures.json")
    assert json.loads((tmp_path / "figures.json").read_text()) == found.to_dict()


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")
def test_a_browser_draws_the_charts_and_shows_names_as_text(found, tmp_path):
    pytest.importorskip("matplotlib")
    found.save(tmp_path / "report.html")
    report = html.escape((tmp_path / "report.html").read_text(encoding="utf-8"))
    frame = tmp_path / "frame.html"
    frame.write_text('<meta charset="utf-8">' + FRAME % report, encoding="utf-8")
    flags = ["--headless", "--no-first-run", f"--user-data-dir={tmp_path / 'browser'}"]
    unwanted = ["gpu", "quic", "background-networking", "component-update", "sync"]
    flags += [f"--disable-{feature}" for feature in unwanted]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    command = [CHROMIUM, *flags, "--dump-dom", frame.as_uri()]
    dom = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
    seen = json.loads(html.unescape(re.findall(r"<pre>(.*?)</pre>", dom, re.S)[-1]))

    assert seen["active"] == 0
    assert seen["heading"].startswith("<b>Rude</b>")
    for move in HOSTILE:
        shown = move.replace("\x1b", "\\x1b")
        assert shown in seen["cells"]
        assert any(label.startswith(shown) for label in seen["labels"])
    assert any("pruned: " in label for label in seen["labels"])
    assert len(seen["sizes"]) >= 3
    assert min(seen["sizes"]) > 50
    assert not seen["overflow"]
