from mcp.server import MCPServer

mcp = MCPServer("demo")


@mcp.tool()
def greet(name: str) -> str:
    """Say hello to a person"""
    return f"Hello, {name}!"


if __name__ == "__main__":
    mcp.run()
