"""Gives the client's HTTP requests to an ASGI app."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any, TypedDict
from urllib.parse import unquote

from starlette.types import ASGIApp, Message, Scope

from . import host, serving
from .loop import loop

_VERSIONS = {"version": "3.0", "spec_version": "2.3"}
_logger = logging.getLogger("uvicorn.error")
_state: dict[str, Any] = {}
_app: ASGIApp | None = None
_hang_ups: dict[int, asyncio.Event] = {}
_tasks: set[asyncio.Task[None]] = set()


class Request(TypedDict):
    id: int
    method: str
    path: str
    headers: list[tuple[str, str]]
    body: str


async def serve(app: ASGIApp) -> None:
    """Never returns, unless the app fails to start."""
    global _app
    events: asyncio.Queue[Message] = asyncio.Queue()
    started: asyncio.Future[Message] = loop.create_future()

    async def send(message: Message) -> None:
        if not started.done():
            started.set_result(message)

    events.put_nowait({"type": "lifespan.startup"})
    lifespan = asyncio.ensure_future(app({"type": "lifespan", "asgi": _VERSIONS, "state": _state}, events.get, send))
    either: list[asyncio.Future[Any]] = [lifespan, started]
    await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
    if started.done() and started.result()["type"] == "lifespan.startup.failed":
        await lifespan
    _app = app
    serving.begin("http")
    await loop.create_future()


def take(request: Request) -> None:
    if _app:
        task = loop.create_task(answer(_app, request, host.ask))
        _tasks.add(task)
        task.add_done_callback(_tasks.discard)


def hang_up(number: int) -> None:
    if event := _hang_ups.get(number):
        event.set()


def _scope_of(request: Request) -> Scope:
    path, _, query = request["path"].partition("?")
    return {
        "type": "http",
        "asgi": _VERSIONS,
        "http_version": "1.1",
        "scheme": "http",
        "method": request["method"],
        "path": unquote(path),
        "raw_path": path.encode(),
        "root_path": "",
        "query_string": query.encode(),
        "headers": [(host.as_bytes(name.lower()), host.as_bytes(value)) for name, value in request["headers"]],
        "client": ("127.0.0.1", 50000),
        "server": ("127.0.0.1", 3000),
        "state": dict(_state),
    }


async def answer(app: ASGIApp, request: Request, tell: Callable[[str, object], object]) -> None:
    number = request["id"]
    is_over = _hang_ups[number] = asyncio.Event()
    unread: list[Message] = [{"type": "http.request", "body": request["body"].encode(), "more_body": False}]

    async def receive() -> Message:
        if unread:
            return unread.pop()
        await is_over.wait()
        return {"type": "http.disconnect"}

    async def send(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = [(host.as_text(name), host.as_text(value)) for name, value in message.get("headers", [])]
            tell("head", {"id": number, "status": message["status"], "headers": headers})
        elif not is_over.is_set():
            is_last = not message.get("more_body")
            tell("body", {"id": number, "bytes": host.as_text(message.get("body", b"")), "isLast": is_last})
            if is_last:
                is_over.set()

    try:
        await app(_scope_of(request), receive, send)
    except Exception:
        _logger.exception("Exception in ASGI application")
    finally:
        del _hang_ups[number]
        tell("body", {"id": number, "bytes": "", "isLast": True})
