from mcp.server import MCPServer
from pydantic import BaseModel, StrictBool

mcp = MCPServer("deployer")


class Confirm(BaseModel):
    sure: StrictBool


@mcp.tool()
def deploy(target: str) -> str:
    """Deploy to a target"""
    # Ask first.
    return f"Deployed to {target}"


if __name__ == "__main__":
    mcp.run()
