from mcp.server import MCPServer

mcp = MCPServer("front-desk", version="0.1.0")


@mcp.tool()
def quote(nights: int, rate: float):
    """Give the price of a stay, in euros"""
    total = nights * rate
    # The sum is right, but this is not a tool result.
    print(total)


if __name__ == "__main__":
    mcp.run()
