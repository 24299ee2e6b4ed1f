"""Runs server.py with the settings in .env: `python run.py stdio`, or `python run.py http`."""

import argparse
import os
import runpy
from pathlib import Path
from typing import Any

from dotenv import load_dotenv
from mcp.server import MCPServer

FOLDER = Path(__file__).resolve().parent

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("transport", choices=["stdio", "http"])
wanted = parser.parse_args().transport
load_dotenv(FOLDER / ".env")

run: Any = MCPServer.run
has_run = False


def run_on_wanted(server: MCPServer, transport: str = "stdio", **options: Any) -> None:
    """Takes the place of `mcp.run()`, as the workbook's transport switch does."""
    global has_run
    has_run = True
    if wanted == "stdio":
        run(server, "stdio")
        return
    if transport != "streamable-http":
        options = {}
    if "PORT" in os.environ:
        options["port"] = int(os.environ["PORT"])
    run(server, "streamable-http", **options)


MCPServer.run = run_on_wanted  # type: ignore[method-assign, assignment]
variables = runpy.run_path(str(FOLDER / "server.py"), run_name="__main__")
candidates = [variables.get(name) for name in ("mcp", "server", "app")] + list(variables.values())
servers = [value for value in candidates if isinstance(value, MCPServer)]
if servers and not has_run:
    run_on_wanted(servers[0])
