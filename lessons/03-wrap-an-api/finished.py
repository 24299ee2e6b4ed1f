import os
from typing import Annotated, Any, Literal

import httpx2
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

TRACKER_URL = os.environ.get("TRACKER_URL")
TRACKER_TOKEN = os.environ.get("TRACKER_TOKEN")
if not TRACKER_URL or not TRACKER_TOKEN:
    raise SystemExit("Set TRACKER_URL and TRACKER_TOKEN.")

mcp = MCPServer("tracker")
client = httpx2.AsyncClient(
    base_url=TRACKER_URL,
    headers={"Authorization": f"Bearer {TRACKER_TOKEN}"},
    timeout=1,
)


# Every tool reaches the tracker's REST API through this.
async def api(method: str, path: str, **query: Any) -> Any:
    try:
        response = await client.request(
            method, path, params=query
        )
    except httpx2.TimeoutException as error:
        raise ToolError(
            "The tracker did not answer in time. "
            "If this was a change, check whether it was made."
        ) from error
    if not response.is_success:
        status, body = response.status_code, response.text[:200]
        text = f"The tracker answered {status}: {body}"
        if wait := response.headers.get("Retry-After"):
            text += f" Try again in {wait} seconds."
        raise ToolError(text)
    return response.json()


def line(issue: dict[str, Any]) -> str:
    return "#{number} {title} ({state})".format(**issue)


@mcp.tool(annotations=ToolAnnotations(read_only_hint=True))
async def list_issues(
    label: Literal["bug", "docs", "feature"] | None = None,
    page: Annotated[int, Field(ge=1)] = 1,
) -> str:
    """List the open issues, or those of one label"""
    found = await api("GET", "/issues", label=label, page=page)
    lines = [line(issue) for issue in found["issues"]]
    if next_page := found["next_page"]:
        lines.append(f"There is more on page {next_page}.")
    return "\n".join(lines)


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
