from mcp.server import MCPServer

mcp = MCPServer("compared")


@mcp.tool()
def double(number: int) -> str:
    """Double a whole number"""
    return f"That makes {number * 2}"


@mcp.tool()
def crash() -> str:
    """Fail in a way that nobody planned for"""
    raise RuntimeError("No route to db.internal")


if __name__ == "__main__":
    mcp.run()
