from collections import Counter

from mcp.server import MCPServer
from mcp.server.mcpserver import Context

mcp = MCPServer("visits")
sessions: dict[object, Counter[str]] = {}


@mcp.tool()
async def visit(page: str, ctx: Context) -> str:
    """Count a visit to a page"""
    visits = sessions.setdefault(ctx.session, Counter())
    visits[page] += 1
    return f"{page}: {visits[page]}"


if __name__ == "__main__":
    mcp.run()
