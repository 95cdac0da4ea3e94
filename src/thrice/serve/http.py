"""Loki Mode's /memory routes, on loopback. No route approves anything."""

import errno
import os
import socket
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from thrice.errors import UserError
from thrice.lessons.entries import is_entry, kind_named
from thrice.lessons.learning import add_learning
from thrice.lessons.learning_store import LearningStore
from thrice.lessons.search import search_learnings
from thrice.privacy.redact import Redactor
from thrice.serve.guard import Guard
from thrice.text import printable
from thrice.workspace.jsonlines import parse_json

HOST = "127.0.0.1"
DEFAULT_LIMIT = 50
MAX_BODY_BYTES = 64 * 2**10


def listen(port: int) -> socket.socket:
    """Binds before anything is printed, so that a printed address is always this server's."""
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        taken = error.errno == errno.EADDRINUSE
        cause = (
            "is in use, perhaps by another `thrice serve` or by Loki Mode" if taken else "cannot be opened"
        )
        raise UserError(
            f"Port {port} {cause} ({os.strerror(error.errno or 0)}).",
            hint="Choose another with `--port N`; `--port 0` picks a free one.",
        ) from None


def run_server(listener: socket.socket, token: str | None) -> None:
    routes = [
        Route("/memory", _summary),
        Route("/memory/search", _search),
        Route("/memory/stats", _stats),
        Route("/memory/{type}", _entries),
        Route("/memory/{type}", _add, methods=["POST"]),
        Route("/memory/{type}", _clear, methods=["DELETE"]),
    ]
    handlers = dict.fromkeys((HTTPException, UserError, OSError), _failure)
    app = Guard(Starlette(routes=routes, exception_handlers=handlers), listener.getsockname()[1], token)
    # No access log: a query string may hold a secret.
    config = uvicorn.Config(
        app, lifespan="off", ws="none", access_log=False, log_level="warning", proxy_headers=False
    )
    uvicorn.Server(config).run([listener])


def _summary(request: Request) -> JSONResponse:
    store = LearningStore()
    counts = {kind: len(entries) for kind, entries in store.active().items()}
    return JSONResponse(counts | {"location": printable(str(store.directory))})


def _stats(request: Request) -> JSONResponse:
    counts = LearningStore().counts()
    return JSONResponse({"byCategory": counts.by_type, "byProject": counts.by_project})


def _entries(request: Request) -> JSONResponse:
    kind, (limit, offset) = _kind(request), _paging(request)
    entries = LearningStore().files(kind).active
    page = entries[offset : offset + limit]
    return _redacted({"type": kind, "entries": page, "total": len(entries), "limit": limit, "offset": offset})


def _search(request: Request) -> JSONResponse:
    query, (limit, offset) = printable(request.query_params.get("q", "")).strip(), _paging(request)
    if not query:
        raise HTTPException(400, "Give the words to find, as in /memory/search?q=docker.")
    hits = search_learnings(LearningStore(), query)
    results = [entry | {"type": kind} for kind, entry in hits[offset : offset + limit]]
    return _redacted({"query": query, "results": results, "count": len(results), "total": len(hits)})


async def _add(request: Request) -> JSONResponse:
    kind, sent = _kind(request), await _json_body(request)
    names = ("description", "project", "category")
    fields = [sent.get(name) or "" for name in names] if isinstance(sent, dict) else [None]
    if not all(isinstance(field, str) for field in fields) or not is_entry(Redactor().value(sent)):
        raise HTTPException(
            400, "Send a JSON object with `description`, and any `project` and `category`, as text."
        )
    if not LearningStore().settings.enabled:
        raise HTTPException(409, "Lessons are switched off by `memory.enabled` or LOKI_MEMORY_ENABLED.")
    added = await run_in_threadpool(add_learning, kind, *fields)
    return JSONResponse({"type": kind, "added": added}, 201 if added else 200)


def _clear(request: Request) -> JSONResponse:
    kind = _kind(request)
    removed, backup = LearningStore().clear(kind)
    return JSONResponse({"cleared": kind, "removed": removed, "backup": backup and printable(str(backup))})


def _kind(request: Request) -> str:
    kind = kind_named(request.path_params["type"])
    if kind is None:
        raise HTTPException(404, "The type must be patterns, mistakes or successes.")
    return kind


def _paging(request: Request) -> tuple[int, int]:
    return _number(request, "limit", DEFAULT_LIMIT), _number(request, "offset", 0)


def _number(request: Request, name: str, default: int) -> int:
    text = request.query_params.get(name) or str(default)
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise HTTPException(400, f"`{name}` must be a whole number from 0 to 999999999.")
    return int(text)


async def _json_body(request: Request) -> Any:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise HTTPException(413, f"The body is over {MAX_BODY_BYTES >> 10} KB.")
    try:
        return parse_json(body)
    except ValueError as error:
        raise HTTPException(400, f"Cannot read the body: {error}.") from None


def _redacted(reply: dict[str, Any]) -> JSONResponse:
    """Files that another tool or a person wrote were not redacted on the way in."""
    return JSONResponse(Redactor().value(reply))


def _failure(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    return JSONResponse({"error": Redactor()(str(error))}, 500)
