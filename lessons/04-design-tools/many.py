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


def add_list_tool(label: str, state: str) -> None:
    @mcp.tool(
        name=f"list_{state}_{label}_issues",
        description=f"List {state} {label} issues",
        annotations=READ_ONLY,
    )
    async def list_issues() -> str:
        found = await get("/issues", label=label, state=state)
        return answer(found["issues"])


# Nine tools: one for each label in each state.
for label in ["bug", "docs", "feature"]:
    for state in ["open", "closed", "all"]:
        add_list_tool(label, state)


if __name__ == "__main__":
    mcp.run()
