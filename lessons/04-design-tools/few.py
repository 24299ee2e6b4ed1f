import os
from typing import Any, Literal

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


@mcp.tool(annotations=READ_ONLY)
async def list_issues(
    label: Literal["bug", "docs", "feature"],
    state: Literal["open", "closed", "all"] = "open",
) -> str:
    """List the issues of one label"""
    found = await get("/issues", label=label, state=state)
    return answer(found["issues"])


if __name__ == "__main__":
    mcp.run()
