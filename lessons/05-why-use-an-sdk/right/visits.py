from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from mcp.server import MCPServer
from mcp.server.mcpserver import Context

Counts = dict[str, int]


@asynccontextmanager
async def lifespan(_: MCPServer) -> AsyncIterator[Counts]:
    yield {}


mcp = MCPServer("visits", lifespan=lifespan)


@mcp.tool(description="Count a visit to a page")
async def visit(page: str, ctx: Context[Counts]) -> str:
    counts = ctx.request_context.lifespan_context
    counts[page] = counts.get(page, 0) + 1
    return f"{page}: {counts[page]}"


if __name__ == "__main__":
    mcp.run()
