# The same three tools as raw.mjs,
# on both transports and in both eras.
import asyncio
from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver import (
    Elicit,
    ElicitationResult,
    Resolve,
)
from pydantic import BaseModel, StrictBool

mcp = MCPServer("demo")


@mcp.tool()
def greet(name: str) -> str:
    """Say hello to a person"""
    return f"Hello, {name}!"


class Confirm(BaseModel):
    sure: StrictBool


def confirm(target: str) -> Elicit[Confirm]:
    return Elicit(f"Deploy to {target}?", Confirm)


@mcp.tool()
def deploy(
    target: str,
    answer: Annotated[
        ElicitationResult[Confirm], Resolve(confirm)
    ],
) -> str:
    """Deploy, once the user has agreed"""
    if answer.action == "accept" and answer.data.sure:
        return f"Deployed to {target}"
    return "Nothing was deployed"


@mcp.tool()
async def countdown() -> str:
    """Count down from three"""
    await asyncio.sleep(1.5)
    return "Lift-off"


if __name__ == "__main__":
    mcp.run()
