"""Listening for browsers."""

from __future__ import annotations

import contextlib
import functools
import ipaddress
import random
import secrets
import socket
import sys
import threading
import webbrowser
from collections.abc import Iterable
from typing import Any, Self

from outplay.api import Engine
from outplay.compiler import program
from outplay.errors import ArgumentError, OutplayError
from outplay.game import arguments
from outplay.game.base import Game
from outplay.game.pictures import Picture, picture_of, player_name
from outplay.game.states import clone
from outplay.play.match_game import Entrant, name_of
from outplay.play.options import LEVELS
from outplay.play.player import Player
from outplay.play.saved_matches import Scribe
from outplay.web.lobby import Lobby
from outplay.web.setup import PERSON, Setup

MOST_CONNECTIONS = 128
LONGEST_HEAD = 32 << 10  # of a request, in bytes
FRAME_HEIGHT = 680


class Server:
    """It serves on a thread of its own until it is closed."""

    def __init__(self, setup: Setup, port: int, host: str) -> None:
        try:
            import uvicorn

            from outplay.web.guard import Guard
            from outplay.web.routes import application
        except ModuleNotFoundError as error:
            raise OutplayError(
                f'the browser needs {error.name}: install outplay with its extra, as ".[web]"'
            ) from None
        listener, secret = _listen(host, port), secrets.token_urlsafe(16)
        address, port = listener.getsockname()[:2]
        name = socket.gethostname() if ipaddress.ip_address(address).is_unspecified else host
        self.url = f"http://{f'[{name}]' if ':' in name else name}:{port}/{secret}/"
        self._lobby, self._compiling = Lobby(setup), 0
        app = application(
            self._lobby, secret, lambda: self._compiling > 0, lambda: self._server.should_exit
        )
        settings = uvicorn.Config(
            Guard(app, secret, host, address),
            **{"http": "h11", "ws": "none", "lifespan": "off", "loop": "asyncio"},  # type: ignore[arg-type]
            log_config=None,
            access_log=False,
            proxy_headers=False,
            limit_concurrency=MOST_CONNECTIONS,
            h11_max_incomplete_event_size=LONGEST_HEAD,
            timeout_graceful_shutdown=1,
        )
        self._server: uvicorn.Server = uvicorn.Server(settings)
        self._thread = threading.Thread(
            target=self._server.run, args=([listener],), name="outplay-server", daemon=True
        )
        program.observers.append(self._on_compile)
        self._thread.start()

    def _on_compile(self, starting: bool) -> None:
        self._compiling = max(self._compiling + (1 if starting else -1), 0)

    def close(self) -> None:
        """Stops serving, and frees the port."""
        if not self._server.should_exit:
            self._server.should_exit = True
            program.observers.remove(self._on_compile)
            self._lobby.close()
            self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<outplay at {self.url}>"


def lobby_of(server: Server) -> Lobby:
    return server._lobby


def run(server: Server, opens: bool) -> None:
    """Until Ctrl-C. A browser in the terminal would not return, so it gets a thread."""
    with server:
        print(f"Play at {server.url}\nPress Ctrl-C to stop.", flush=True)
        if opens:
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        while server._thread.is_alive():
            server._thread.join(0.2)


def _listen(host: str, port: int) -> socket.socket:
    if not isinstance(host, str) or not host.strip():
        raise ArgumentError(f"host must be a name or an address of this machine, not {host!r}")
    if arguments.needed("port", port, 0) > 65535:
        raise ArgumentError(f"port must be from 0 to 65535, not {port!r}")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise ArgumentError(f"cannot listen on {host}, port {port}: {reason}") from None


def serve(
    game: Game,
    *,
    players: Iterable[Entrant | None] | None = None,
    port: int = 0,
    host: str = "127.0.0.1",
) -> Server:
    """Serves the game as a page, and opens that. A seat of None is a person's.

    It runs until Ctrl-C. In a notebook it returns at once, and shows the page in the cell; `close`
    then stops it.
    """
    server = Server(setup_for(game, players), port, host)
    shell: Any = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    if hasattr(shell, "kernel"):
        display = sys.modules["IPython"].display
        display.display(display.IFrame(server.url, "100%", FRAME_HEIGHT))
    else:
        with contextlib.suppress(KeyboardInterrupt):
            run(server, opens=True)
    return server


def setup_for(game: Game, players: Iterable[Entrant | None] | None) -> Setup:
    arguments.check_game(game, may_hide=True)
    kinds: dict[str, Entrant] = {level: Player(level=level) for level in LEVELS}
    seats = [PERSON, *["full"] * (game.PLAYERS - 1)]
    if players is not None:
        given = [*players] if isinstance(players, Iterable) else [players]
        if len(given) != game.PLAYERS:
            raise ArgumentError(f"this game seats {game.PLAYERS}, but players has {len(given)}")
        seats = [PERSON if player is None else _entered(player, kinds) for player in given]
    start = clone(game)
    name = functools.partial(player_name, picture_of(start) or Picture(()))
    scribe = functools.cache(lambda: Scribe.seeking(start, None))
    return Setup(start, (), seats, kinds, name, Engine(), scribe, random.Random())


def _entered(player: Entrant, kinds: dict[str, Entrant]) -> str:
    """Its name among the kinds."""
    if not (isinstance(player, Player) or callable(player)):
        raise ArgumentError(f"a seat is a Player, a function or None, not {player!r}")
    name = name_of(player)
    while name == PERSON or kinds.setdefault(name, player) is not player:
        name += "'"
    return name
