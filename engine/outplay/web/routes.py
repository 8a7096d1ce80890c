"""From a request to an action on a table. A move arrives only as its place among the legal ones."""

from __future__ import annotations

import asyncio
import json
import re
from collections.abc import Callable
from importlib import resources
from time import monotonic
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route

from outplay.errors import OutplayError
from outplay.web.lobby import Lobby
from outplay.web.snapshot import snapshot
from outplay.web.table import Refusal, Table

WAIT_SECONDS = 20  # for which a request for news is held, if there is none
_GLANCE = 0.025
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


class _Query:
    def __init__(self, request: Request) -> None:
        self._given = request.query_params
        self.visitor = request.headers.get("x-visitor", "")  # a random name that a browser keeps
        if not re.fullmatch(r"[\w-]{16,64}", self.visitor):
            raise Refusal("The request names no visitor.", 400)

    def maybe(self, name: str) -> int | None:
        return self.number(name) if name in self._given else None

    def number(self, name: str) -> int:
        if not re.fullmatch("[0-9]{1,9}", text := self._given.get(name, "")):
            raise Refusal(f"{name} must be a whole number.", 400)
        return int(text)

    @property
    def seats(self) -> list[str]:
        return self._given.getlist("kind")


_ACTIONS: dict[str, Callable[[Table, _Query], None]] = {
    "move": lambda table, q: table.move(q.visitor, q.number("serial"), q.number("place")),
    "hint": lambda table, q: table.ask_hint(q.visitor, q.number("serial")),
    "undo": lambda table, q: table.undo(q.number("serial"), q.maybe("to")),
    "restart": lambda table, q: table.restart(q.visitor, q.seats),
    "reseat": lambda table, q: table.reseat(q.visitor, q.seats),
    "sit": lambda table, q: table.sit(q.visitor, q.number("seat")),
    "study": lambda table, q: table.study(q.maybe("at")),
    "retry": lambda table, q: table.retry(),
}


def _json(content: Any) -> Response:
    """In ASCII, as a game's text may hold what UTF-8 cannot."""
    return Response(json.dumps(content), media_type="application/json")


def application(
    lobby: Lobby, secret: str, is_compiling: Callable[[], bool], is_closing: Callable[[], bool]
) -> Starlette:
    files = {
        one.name: one.read_bytes() for one in (resources.files(__package__) / "page").iterdir()
    }

    async def page(request: Request) -> Response:
        if (name := request.path_params.get("name", "index.html")) not in files:
            raise Refusal("There is no such file.", 404)
        return Response(files[name], media_type=_TYPES[name.rpartition(".")[2]])

    def enter(request: Request) -> Response:
        return _json(lobby.enter(_Query(request).visitor, request.query_params.get("game")))

    async def news(request: Request) -> Response:
        """With `since`, it answers once the table has another version."""
        query, (table, _) = _Query(request), lobby.find(request.path_params["game"])
        known = query.maybe("since"), bool(query.maybe("compiling"))
        due = monotonic() + WAIT_SECONDS
        while (table.version, is_compiling()) == known and monotonic() < due:
            if is_closing() or await request.is_disconnected():
                break
            await asyncio.sleep(_GLANCE)

        def look() -> Response:
            with table.lock:
                found = snapshot(table, query.visitor, query.maybe("at"), query.maybe("seat"))
            return _json(found | {"isCompiling": is_compiling()})

        return await run_in_threadpool(look)

    def act(request: Request) -> Response:
        query, (table, worker) = _Query(request), lobby.find(request.path_params["game"])
        if not (action := _ACTIONS.get(request.path_params["action"])):
            raise Refusal("There is no such action.", 404)
        with table.lock:
            try:
                action(table, query)
            except Refusal:
                raise
            except (Exception, SystemExit) as error:
                table.fail(error)
            worker.wake()
        return Response(status_code=204)

    def save(request: Request) -> Response:
        table, _ = lobby.find(request.path_params["game"])
        with table.lock:
            return PlainTextResponse(table.saved())

    def refuse(_: Request, error: Exception) -> Response:
        status = error.status if isinstance(error, Refusal) else 409
        return PlainTextResponse(str(error).encode(errors="replace"), status)

    routes = [
        Route("/", page),
        Route("/games", enter, methods=["POST"]),
        Route("/games/{game}", news),
        Route("/games/{game}/saved", save),
        Route("/games/{game}/{action}", act, methods=["POST"]),
        Route("/{name}", page),
    ]
    handlers = dict.fromkeys((Refusal, OutplayError), refuse)
    return Starlette(routes=[Mount(f"/{secret}", routes=routes)], exception_handlers=handlers)
