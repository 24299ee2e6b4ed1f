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
        if status == 404 and path.startswith("/issues/"):
            text += f" There is no issue at {path}."
            text += " Call list_issues to find the right number."
        raise ToolError(text)
    return response.json()


def line(issue: dict[str, Any]) -> str:
    return "#{number} {title} ({state})".format(**issue)


@mcp.tool(annotations=ToolAnnotations(read_only_hint=True))
async def list_issues(
    label: Literal["bug", "docs", "feature"] | None = None,
    search: Annotated[
        str, Field(description="A word or phrase in the title")
    ] = "",
    page: Annotated[int, Field(ge=1)] = 1,
) -> str:
    """List or search the open issues, a page at a time.
    Gives the number, title and state of each."""
    found = await api(
        "GET", "/issues", label=label, search=search, page=page
    )
    if search and found["total"] == 0:
        return f'No open issue matches "{search}".'
    lines = [line(issue) for issue in found["issues"]]
    if next_page := found["next_page"]:
        lines.append(f"There is more on page {next_page}.")
    return "\n".join(lines) or "No open issue matches."


@mcp.tool(annotations=ToolAnnotations(read_only_hint=True))
async def read_issue(
    number: Annotated[int, Field(description="From list_issues")],
) -> str:
    """Read one issue, with its full text"""
    issue = await api("GET", f"/issues/{number}")
    return f"{line(issue)}\n{issue['body']}"


async def close_issue(number: int) -> str:
    """Close an issue that has been dealt with"""
    return line(await api("POST", f"/issues/{number}/close"))


async def reopen_issue(number: int) -> str:
    """Reopen an issue that needs more work"""
    return line(await api("POST", f"/issues/{number}/reopen"))


# These tools change the tracker.
if os.environ.get("TRACKER_READ_ONLY") != "true":
    mcp.add_tool(close_issue)
    mcp.add_tool(reopen_issue)


if __name__ == "__main__":
    mcp.run()
