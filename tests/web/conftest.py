import asyncio
import contextlib
import http.client
import json
import random
import shutil
from urllib.parse import urlencode, urlsplit

import pytest

from outplay.web import worker
from outplay.web.server import Server, lobby_of, setup_for

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


class Visitor:
    """Speaks to a server as the page does, and keeps every answer."""

    def __init__(self, server, name):
        self.address, self.name, self.answers = urlsplit(server.url), name.ljust(16, "-"), []
        self.server, self.game = server, None

    def ask(self, method, path, headers=(), body=None, **given):
        target = path if path.startswith("/") else self.address.path + path
        with contextlib.closing(http.client.HTTPConnection(self.address.netloc)) as connection:
            headers = {"X-Visitor": self.name, **dict(headers)}
            connection.request(method, f"{target}?{urlencode(given, doseq=True)}", body, headers)
            response = connection.getresponse()
            self.answers.append(response.read().decode())
            return response.status, self.answers[-1]

    def enter(self, **given):
        self.game = json.loads(self.ask("POST", "games", **given)[1])
        return self

    def look(self, **given):
        return json.loads(self.ask("GET", f"games/{self.game}", **given)[1])

    def act(self, action, **given):
        given = {"serial": self.look()["serial"]} | given
        return self.ask("POST", f"games/{self.game}/{action}", **given)[0]

    def until(self, holds=lambda seen: seen.get("canMove") or seen["ending"], **given):
        seen = self.look(**given)
        while not (holds(seen) or seen["fault"]):
            seen = self.look(since=seen["version"], **given)
        return seen

    def play(self, *labels):
        for label in labels:
            place = [move["label"] for move in self.until()["moves"]].index(label)
            assert self.act("move", place=place) == 204

    @property
    def table(self):
        return lobby_of(self.server).find(self.game)[0]


@pytest.fixture
def serving(monkeypatch):
    pytest.importorskip("starlette")
    monkeypatch.setattr(worker, "PACE", 0)
    with contextlib.ExitStack() as stack:

        def serve(game, players=None, host="127.0.0.1"):
            setup = setup_for(game, players)._replace(luck=random.Random(1))
            return stack.enter_context(Server(setup, 0, host))

        yield serve


@pytest.fixture
def visit(serving):
    return lambda game, players=None: Visitor(serving(game, players), "first").enter()


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not on PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    asyncio.set_event_loop_policy(None)  # python-chess 1.9 leaves one that starts no subprocess
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def opened(browser):
    """A page, which must log no error and ask nothing of any other address."""
    contexts, faults = [], []

    def open_page(url, width=1100):
        contexts.append(browser.new_context(viewport={"width": width, "height": 800}))
        page, own = contexts[-1].new_page(), url.partition("#")[0]
        page.set_default_timeout(300_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda ask: ask.url.startswith(own) or faults.append(ask.url))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
