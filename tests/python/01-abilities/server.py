import asyncio
import contextlib
import json
import os
import time
from pathlib import Path
from typing import Annotated

import httpx2
from mcp.server import MCPServer
from mcp.server.mcpserver import Context, Elicit, Resolve
from pydantic import BaseModel

mcp = MCPServer("abilities")
API = "https://api.example/issues"
events: list[str] = []
log = open("log.txt", "a")  # noqa: SIM115


class Point(BaseModel):
    x: int
    y: int


class Sure(BaseModel):
    sure: bool


@mcp.tool()
def mirror(point: Point) -> Point:
    print("mirroring", flush=True)
    return Point(x=point.y, y=point.x)


@mcp.tool()
def block() -> str:
    """What it does before each wait must be done only once."""
    events.append("block")
    log.write("once")
    log.close()
    print("blocking", flush=True)
    began = time.monotonic()
    time.sleep(0.05)
    status = httpx2.get(API).status_code
    return f"{events} {Path('log.txt').read_text()} {status} {time.monotonic() - began >= 0.05}"


@mcp.tool()
async def reach(url: str) -> str:
    try:
        async with httpx2.AsyncClient() as http:
            return str((await http.get(url)).status_code)
    except httpx2.ConnectError:
        return "no connection"


@mcp.tool()
async def linger(ctx: Context) -> None:
    try:
        await ctx.report_progress(1, 2)
        await asyncio.sleep(600)
    finally:
        events.append("stopped")


@mcp.tool()
def history() -> str:
    return str(events)


def confirm() -> Elicit[Sure]:
    return Elicit("Sure?", Sure)


@mcp.tool()
def erase(answer: Annotated[Sure, Resolve(confirm)]) -> str:
    return f"sure: {answer.sure}"


@mcp.tool()
def leave_traces() -> str:
    """Says which traces an earlier run has left."""
    found = [hasattr(json, "trace"), hasattr(MCPServer, "trace"), "TRACE" in os.environ, Path("trace").exists()]
    json.trace = MCPServer.trace = os.environ["TRACE"] = "left"
    Path("trace").touch()
    for shared in ("..", "/tmp", "/dev/shm"):
        with contextlib.suppress(PermissionError):
            Path(shared, "trace").touch()
            found.append(True)
    return str(sum(found))


if __name__ == "__main__":
    mcp.run()
