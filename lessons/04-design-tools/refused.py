import os
from typing import Any

import httpx2
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

TRACKER_URL = os.environ["TRACKER_URL"]
TRACKER_TOKEN = os.environ["TRACKER_TOKEN"]
READ_ONLY = ToolAnnotations(read_only_hint=True)

mcp = MCPServer("tracker")
client = httpx2.AsyncClient(
    base_url=TRACKER_URL,
    headers={"Authorization": f"Bearer {TRACKER_TOKEN}"},
)


async def get(path: str, **query: Any) -> Any:
    response = await client.get(path, params=query)
    if not response.is_success:
        status = response.status_code
        raise ToolError(f"The tracker answered {status}")
    return response.json()


def answer(issues: list[dict[str, Any]]) -> str:
    lines = ["#{number} {title}".format(**it) for it in issues]
    return "\n".join(lines) or "Nothing matches."


@mcp.tool(name="labels.list", annotations=READ_ONLY)
async def labels() -> str:
    """List the labels"""
    return "\n".join(await get("/labels"))


@mcp.tool(annotations=READ_ONLY)
async def find_issue(number: int, search: str) -> str:
    """Find an issue. Give number or search"""
    if number:
        return answer([await get(f"/issues/{number}")])
    found = await get("/issues", search=search)
    return answer(found["issues"])


if __name__ == "__main__":
    mcp.run()
