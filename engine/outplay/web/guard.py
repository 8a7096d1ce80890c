"""Refusing every request that does not come from the page at the printed address."""

from __future__ import annotations

import ipaddress
import secrets
import socket

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LONGEST_ADDRESS = 2048

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # the address holds the secret
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, secret: str, host: str, address: str) -> None:
        """`host` is as the user gave it, and `address` is the one that is listened on."""
        self._app, self._secret = app, secret.encode()
        listening = ipaddress.ip_address(address)
        self._is_everywhere = listening.is_unspecified
        self._names = {host.lower(), address}
        if listening.is_loopback or self._is_everywhere:
            self._names.add("localhost")
        if self._is_everywhere:
            own = socket.gethostname().lower()
            self._names |= {own, f"{own}.local"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._refusal(scope) or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if len(scope["raw_path"]) + len(scope["query_string"]) > LONGEST_ADDRESS:
            return PlainTextResponse(f"An address may have {LONGEST_ADDRESS:,} bytes.", 414)
        if not self._is_own(host):
            return PlainTextResponse("This server does not answer to that name.", 403)
        if headers.get("origin", f"http://{host}").lower() != f"http://{host}":
            return PlainTextResponse("This server answers only its own page.", 403)
        given = scope["raw_path"].removeprefix(b"/").partition(b"/")[0]
        if not secrets.compare_digest(given, self._secret):
            return PlainTextResponse("Open the whole address that the server printed.", 403)
        if headers.get("content-length", "0") != "0" or "transfer-encoding" in headers:
            return PlainTextResponse("A request may have no body.", 413)
        return None

    def _is_own(self, host: str) -> bool:
        """Another site can point a name of its own at this machine, but not a bare address."""
        name = (host if host.endswith("]") else host.rpartition(":")[0] or host).strip("[]")
        try:
            return name in self._names or (self._is_everywhere and bool(ipaddress.ip_address(name)))
        except ValueError:
            return False
