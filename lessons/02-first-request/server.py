from mcp.server import MCPServer

mcp = MCPServer("front-desk", version="0.1.0")


@mcp.tool()
def greet(name: str) -> str:
    """Greet a guest by name"""
    # This is what the tool answers.
    return f"Hello, {name}!"


if __name__ == "__main__":
    mcp.run()
