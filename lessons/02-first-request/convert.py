from mcp.server import MCPServer

mcp = MCPServer("front-desk", version="0.1.0")


@mcp.tool()
def convert(value: float) -> str:
    # Say what the tool does, and what `value` means.
    return f"{value * 9 / 5 + 32:g}"


if __name__ == "__main__":
    mcp.run()
