from mcp.server import MCPServer
from mcp.server.mcpserver import Context

mcp = MCPServer("changing")


@mcp.tool()
async def announce(ctx: Context) -> str:
    """Tell subscribers that the tool list has changed"""
    await ctx.notify_tools_changed()
    return "Announced"


if __name__ == "__main__":
    mcp.run()
