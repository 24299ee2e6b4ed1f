"""Turns an exception into something that the bench can show at a line."""

import logging
import traceback
from collections.abc import Iterator
from typing import Any, TypedDict

from . import host

FILE = "server.py"

_OUTSIDE = "To open the bench on the file as it is, run `mcp-workbook inspect -- python server.py`."
_RENAMED = "Write `from mcp.server import MCPServer`, and `MCPServer` in place of `FastMCP`."
_HTTP = "Use `httpx2`, which comes with the SDK."
_WAYS_ON = {
    "mcp.server.fastmcp": f"That is version 1 of the SDK, and this is version 2. {_RENAMED} {_OUTSIDE}",
    "fastmcp": f"That is a separate package, and the workbook has only the official SDK. {_RENAMED} {_OUTSIDE}",
    "httpx": f"{_HTTP} It has the same API, so `import httpx2 as httpx` will do.",
    "requests": _HTTP,
    "aiohttp": _HTTP,
    "dotenv": 'The bench puts its "Settings" into `os.environ`, so leave that import out.',
}
_WHAT_THERE_IS = (
    f"The workbook has the standard library, the SDK and what that depends on: that is its limit. {_OUTSIDE}"
)


class Failure(TypedDict):
    message: str
    line: int | None


def _chain(error: BaseException) -> Iterator[BaseException]:
    yield error
    for inner in error.exceptions if isinstance(error, BaseExceptionGroup) else [error.__cause__]:
        if inner:
            yield from _chain(inner)


def _line_of(error: BaseException) -> int | None:
    if isinstance(error, SyntaxError) and error.filename == FILE:
        return error.lineno
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == FILE]
    return lines[-1] if lines else None


def describe(outermost: BaseException) -> Failure:
    """The SDK wraps what a handler raises, so this looks for the error that passed through the file."""
    chain = [error for error in _chain(outermost) if not isinstance(error, BaseExceptionGroup)]
    error = next((error for error in chain if _line_of(error)), chain[-1])
    message = list(traceback.TracebackException.from_exception(error).format_exception_only())[-1].strip()
    if isinstance(error, ModuleNotFoundError):
        message = f"No module named '{error.name}'. {_WAYS_ON.get(error.name or '', _WHAT_THERE_IS)}"
    return {"message": message, "line": _line_of(error)}


def report_logged_errors() -> None:
    """The SDK logs what a handler raises, and carries on."""
    make_record = logging.getLogRecordFactory()

    def make_and_report(*args: Any, **options: Any) -> logging.LogRecord:
        record = make_record(*args, **options)
        if record.exc_info and record.exc_info[1] and record.name.startswith(("mcp", "uvicorn", "asyncio")):
            failure = describe(record.exc_info[1])
            if failure["line"] or record.name.startswith("mcp.server.mcpserver"):
                host.ask("threw", failure)
        return record

    logging.setLogRecordFactory(make_and_report)
