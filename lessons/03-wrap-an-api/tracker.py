from typing import Any, Literal

import httpx2
from mcp.server import MCPServer
from mcp.types import ToolAnnotations

mcp = MCPServer("tracker")
client = httpx2.AsyncClient(base_url="https://api.example")


# Every tool reaches the tracker's REST API through this.
async def api(method: str, path: str, **query: Any) -> Any:
    response = await client.request(method, path, params=query)
    return response.json()


def line(issue: dict[str, Any]) -> str:
    return "#{number} {title} ({state})".format(**issue)


@mcp.tool(annotations=ToolAnnotations(read_only_hint=True))
async def list_issues(
    label: Literal["bug", "docs", "feature"] | None = None,
) -> str:
    """List the open issues, or those of one label"""
    found = await api("GET", "/issues", label=label)
    return "\n".join(line(issue) for issue in found["issues"])


@mcp.tool()
async def close_issue(number: int) -> str:
    """Close an issue that has been dealt with"""
    return line(await api("POST", f"/issues/{number}/close"))


@mcp.tool()
async def reopen_issue(number: int) -> str:
    """Reopen an issue that needs more work"""
    return line(await api("POST", f"/issues/{number}/reopen"))


if __name__ == "__main__":
    mcp.run()
