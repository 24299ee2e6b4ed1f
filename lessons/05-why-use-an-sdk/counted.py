from itertools import count

from mcp.server import MCPServer

mcp = MCPServer("counted")
numbers = count(1)


@mcp.tool()
async def ticket() -> str:
    """Take the next number"""
    return f"Ticket {next(numbers)}"


if __name__ == "__main__":
    mcp.run()
