"""Requests to the lesson's parties, and waiting for them where the code does not `await`."""

import asyncio
import itertools
import time
from typing import TypedDict

from . import host
from .loop import loop


class Request(TypedDict):
    method: str
    url: str
    headers: list[tuple[str, str]]
    body: str


class Response(TypedDict):
    id: int
    status: int
    headers: list[tuple[str, str]]
    body: str
    failure: str | None


_ids = itertools.count(1)
_awaited: dict[int, asyncio.Future[Response]] = {}


def receive(response: Response) -> None:
    future = _awaited.get(response["id"])
    if future and not future.done():
        future.set_result(response)


def block(seconds: float | None) -> None:
    """Returns when a response has come, or the time has passed."""
    if response := host.ask("block", seconds):
        receive(response)


def sleep(seconds: float) -> None:
    if seconds < 0:
        raise ValueError("sleep length must be non-negative")
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        block(left)


def _begin(request: Request) -> int:
    number = next(_ids)
    _awaited[number] = loop.create_future()
    host.ask("fetch", {"id": number, **request})
    return number


def _end(number: int) -> None:
    del _awaited[number]
    host.ask("endFetch", number)


async def fetch(request: Request, timeout: float | None) -> Response:
    number = _begin(request)
    try:
        return await asyncio.wait_for(_awaited[number], timeout)
    finally:
        _end(number)


def fetch_blocking(request: Request, timeout: float | None) -> Response:
    number, began = _begin(request), time.monotonic()
    try:
        while not _awaited[number].done():
            left = None if timeout is None else began + timeout - time.monotonic()
            if left is not None and left <= 0:
                raise TimeoutError
            block(left)
        return _awaited[number].result()
    finally:
        _end(number)
