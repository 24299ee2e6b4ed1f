from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver import (
    AcceptedElicitation,
    Elicit,
    ElicitationResult,
    Resolve,
)
from pydantic import BaseModel, Field

mcp = MCPServer("deployer")


class Confirm(BaseModel):
    sure: bool = Field(strict=True, title="Go ahead")


async def go_ahead(target: str) -> Elicit[Confirm]:
    return Elicit(f'"{target}" will be replaced.', Confirm)


Answer = Annotated[ElicitationResult[Confirm], Resolve(go_ahead)]


@mcp.tool(description="Deploy to a target")
async def deploy(target: str, answer: Answer) -> str:
    match answer:
        case AcceptedElicitation(data=Confirm(sure=True)):
            return f"Deployed to {target}"
        case _:
            return "Cancelled"


if __name__ == "__main__":
    mcp.run()
