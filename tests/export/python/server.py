import os

from mcp.server import MCPServer

mcp = MCPServer("counter")


@mcp.tool()
def count(words: list[str], twice: bool = False) -> str:
    """Count some words.

    Its second paragraph is indented.
    """
    return f"{len(words) * (2 if twice else 1)} {os.environ['UNIT']}"


mcp.run()
