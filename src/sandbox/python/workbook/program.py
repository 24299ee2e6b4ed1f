"""Runs the learner's file, and then each step of its life."""

import asyncio
import io
import linecache
import os
import random
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, TypedDict

from mcp.server import MCPServer

from . import asgi, failures, host, network, serving
from .blocking import Serving
from .failures import FILE
from .loop import loop

_SERVES_NOTHING = "This file serves nothing. Make a server with `mcp = MCPServer(...)`, and end with `mcp.run()`."
_NOT_STARTED = "Nothing in this file starts serving {}. Here that is your job: call `mcp.run({})`."


class Start(TypedDict):
    text: str
    folder: str
    env: list[tuple[str, str]]
    transport: Literal["stdio", "http"]
    mustStartItself: bool


def step() -> None:
    event = host.ask("event")
    try:
        match event:
            case {"start": start}:
                _start(start)
            case {"line": line}:
                serving.lines.put_nowait(line)
            case {"request": request}:
                asgi.take(request)
            case {"hangUp": number}:
                asgi.hang_up(number)
            case {"response": response}:
                network.receive(response)
        host.ask("wakeAfter", loop.run_until_idle())
    except BaseException as error:  # noqa: BLE001 - nothing else would report it
        _end(error)


def _end(error: BaseException | None) -> None:
    failure: failures.Failure = {"message": "The program has ended.", "line": None}
    if isinstance(error, SystemExit):
        if isinstance(error.code, str):
            print(error.code, file=sys.stderr)
    elif error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename != FILE:
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames)
    if error:
        failure = failures.describe(error)
    sys.stdout.flush()
    host.ask("end", failure)


def _refuse(message: str, kind: str) -> None:
    sys.stdout.flush()
    host.ask("end", {"message": message, "kind": kind})


def _become_process(start: Start) -> None:
    """Each program begins as a copy of the same memory, so what differs between processes is set here."""
    random.seed()
    sys.meta_path.insert(0, _ImportReporter())
    os.chdir(start["folder"])
    os.environ.update({"HOME": start["folder"], "TMPDIR": start["folder"]} | dict(start["env"]))
    sys.argv = [FILE]
    Path(FILE).write_text(start["text"], errors="replace")
    linecache.checkcache(FILE)
    # A host reads standard output through a pipe, for which Python keeps a buffer. A terminal gets each line.
    sys.stdin = sys.__stdin__ = open(0, closefd=False)  # type: ignore[misc]  # noqa: SIM115
    sys.stdout = sys.__stdout__ = _output(1, is_line_buffered=start["transport"] == "http")  # type: ignore[misc]
    sys.stderr = sys.__stderr__ = _output(2, is_line_buffered=True)  # type: ignore[misc]


class _ImportReporter:
    """A large package takes seconds to import, which must not be taken for an endless loop."""

    # An endless loop of imports must still be stopped.
    reports_left = 500

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if self.reports_left:
            self.reports_left -= 1
            host.ask("importing")


def _output(descriptor: int, *, is_line_buffered: bool) -> io.TextIOWrapper:
    buffer = io.BufferedWriter(io.FileIO(descriptor, "w", closefd=False))
    is_unbuffered = bool(os.environ.get("PYTHONUNBUFFERED"))
    return io.TextIOWrapper(buffer, "utf-8", "backslashreplace", line_buffering=is_line_buffered or is_unbuffered)


def _follow_transport_switch(wanted: str) -> None:
    """`mcp.run()` serves the transport that the bench has chosen."""
    run: Any = MCPServer.run

    def run_on_wanted(server: MCPServer, transport: str = "stdio", **options: Any) -> None:
        if transport not in ("stdio", "sse", "streamable-http") or transport == wanted:
            return run(server, transport, **options)  # type: ignore[no-any-return]
        return run(server, wanted)  # type: ignore[no-any-return]

    MCPServer.run = run_on_wanted  # type: ignore[method-assign, assignment]


def _start(start: Start) -> None:
    _become_process(start)
    is_http = start["transport"] == "http"
    if not start["mustStartItself"]:
        _follow_transport_switch("streamable-http" if is_http else "stdio")
    main = sys.modules["__main__"] = ModuleType("__main__")
    main.__file__ = os.path.abspath(FILE)
    try:
        exec(compile(start["text"], FILE, "exec", dont_inherit=True), vars(main))  # noqa: S102 - what the sandbox is for
        # For a file that only makes its server. `mcp run` goes by these names too.
        candidates = [vars(main).get(name) for name in ("mcp", "server", "app")] + list(vars(main).values())
        servers = [value for value in candidates if isinstance(value, MCPServer)]
        if servers and not start["mustStartItself"] and not serving.transports:
            servers[0].run()
    except Serving as still:
        still.task.add_done_callback(_when_served)
    except BaseException:
        # A bare `except` around `mcp.run()` has taken the way out of the file for an error.
        if not serving.transports:
            raise
    if start["mustStartItself"] and start["transport"] not in serving.transports:
        names = ("HTTP", 'transport="streamable-http"') if is_http else ("stdio", "")
        _refuse(_NOT_STARTED.format(*names), "badStart")
    elif not serving.transports:
        _refuse(_SERVES_NOTHING, "error")


def _when_served(task: asyncio.Future[Any]) -> None:
    _end(None if task.cancelled() else task.exception())
