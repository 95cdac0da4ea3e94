"""Keeps web pages and other users away from the local server."""

from hmac import compare_digest

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

_LOOPBACK_NAMES = ("127.0.0.1", "localhost")


class Guard:
    """A foreign Host is DNS rebinding, and a foreign Origin is a page in the person's browser."""

    def __init__(self, app: ASGIApp, port: int, token: str | None) -> None:
        self._app = app
        self._token = token
        self._hosts = {f"{name}:{port}" for name in _LOOPBACK_NAMES}
        self._origins = {f"http://{host}" for host in self._hosts}
        self._hosts.update(_LOOPBACK_NAMES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._refusal(Headers(scope=scope)) or self._app)(scope, receive, send)

    def _refusal(self, headers: Headers) -> JSONResponse | None:
        if headers.get("host", "").lower() not in self._hosts:
            return JSONResponse({"error": "Foreign Host refused. Use 127.0.0.1 or localhost."}, 403)
        if not self._origins.issuperset(headers.getlist("origin")):
            return JSONResponse({"error": "Foreign Origin refused. Web pages cannot use this server."}, 403)
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if self._token and not (
            scheme.lower() == "bearer" and compare_digest(given.strip().encode(), self._token.encode())
        ):
            message = "Send `Authorization: Bearer TOKEN`, with the token that this `thrice serve` printed."
            return JSONResponse({"error": message}, 401, {"WWW-Authenticate": "Bearer"})
        return None
