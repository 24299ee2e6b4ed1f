"""Replaces the calls that block or start a thread, which this platform cannot do."""

import asyncio
import io
import os
import time
from collections.abc import Awaitable, Callable
from typing import Any

import anyio
import anyio.to_thread

from . import network, serving
from .loop import loop

_NO_SECOND_LOOP = (
    "asyncio.run() cannot be called from a running event loop. Use `async def`, and `await`. "
    "Here that holds for a plain `def` tool too, which is the workbook's limit"
)


class Serving(BaseException):
    """Leaves the file at the call that would block for as long as it serves. The task goes on in later steps."""

    def __init__(self, task: asyncio.Future[Any]) -> None:
        self.task = task


def _run(work: Awaitable[Any], **_options: Any) -> Any:
    if loop.is_running():
        raise RuntimeError(_NO_SECOND_LOOP)
    task = asyncio.ensure_future(work, loop=loop)
    while True:
        seconds = loop.run_until_idle()
        if task.done():
            return task.result()
        if serving.transports:
            raise Serving(task)
        network.block(seconds)


def _run_function(func: Callable[..., Awaitable[Any]], *args: Any, **_options: Any) -> Any:
    return _run(func(*args))


def _reads_stdin(func: Callable[..., Any]) -> bool:
    stream = getattr(func, "__self__", None)
    if not isinstance(stream, io.TextIOWrapper) or func.__name__ != "readline":
        return False
    return os.fstat(stream.fileno()).st_rdev == os.stat("/dev/workbook-stdin").st_rdev


async def _run_sync(func: Callable[..., Any], *args: Any, **_options: Any) -> Any:
    if _reads_stdin(func):
        return await serving.next_line()
    await asyncio.sleep(0)
    return func(*args)


def install() -> None:
    # Pyodide's own loop calls back from JavaScript, which would reach whichever program is in memory then.
    asyncio._set_running_loop(None)
    asyncio.set_event_loop(loop)
    for owner, name, replacement in [
        (asyncio, "run", _run),
        (asyncio, "new_event_loop", lambda: loop),
        (loop, "run_until_complete", _run),
        (anyio, "run", _run_function),
        (anyio.to_thread, "run_sync", _run_sync),
        (time, "sleep", network.sleep),
    ]:
        setattr(owner, name, replacement)
