from mcp.server import MCPServer
from mcp.server.auth.middleware.auth_context import (
    get_access_token,
)

mcp = MCPServer("whoami")


@mcp.tool()
async def whoami() -> str:
    """Say who is calling"""
    token = get_access_token()
    if token is None:
        return "Nobody that I know"
    return f"User {token.subject}"


if __name__ == "__main__":
    mcp.run()
