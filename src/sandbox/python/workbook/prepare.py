"""Makes the memory that each program begins with: the SDK imported, and used once."""

import gc
import json
import logging
import sys

from . import blocking, ciphers, failures
from .loop import loop

_META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


async def _use_the_sdk() -> None:
    """Much of it, and of pydantic, is loaded or built only at its first use."""
    import httpx2
    from mcp.server import MCPServer

    from . import asgi

    server = MCPServer("first", log_level="ERROR")

    @server.tool()
    def echo(text: str) -> str:
        return text

    app = server.streamable_http_app()
    async with server.session_manager.run(), httpx2.AsyncClient():
        for method, params in [("tools/list", {}), ("tools/call", {"name": "echo", "arguments": {"text": "a"}})]:
            headers = [
                ("host", "localhost:3000"),
                ("content-type", "application/json"),
                ("accept", "application/json, text/event-stream"),
                ("mcp-protocol-version", "2026-07-28"),
                ("mcp-method", method),
                ("mcp-name", "echo"),
            ]
            body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params | {"_meta": _META}})
            request = asgi.Request(id=0, method="POST", path="/mcp", headers=headers, body=body)
            await asgi.answer(app, request, lambda *_: None)


def prepare() -> None:
    gc.disable()
    ciphers.install()
    blocking.install()
    import uvicorn  # noqa: F401

    from . import program  # noqa: F401

    loop.run_until_complete(_use_the_sdk())
    # The first server has configured logging, which each program must get to do for itself.
    logging.root.handlers.clear()
    logging.root.setLevel(logging.WARNING)
    failures.report_logged_errors()
    for bridge in ("js", "pyodide_js"):
        sys.modules[bridge] = None  # type: ignore[assignment]
    gc.freeze()
    gc.enable()
