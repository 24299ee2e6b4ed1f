"""A server on the official Python SDK. With PORT it serves HTTP."""

import os

from mcp.server import MCPServer

server = MCPServer("greeter")


@server.tool()
def greet(name: str, times: int = 1) -> str:
    """Greet someone by name"""
    return " ".join([f"Hello, {name}!"] * times)


@server.resource("greeting://{name}")
def greeting(name: str) -> str:
    return greet(name)


@server.prompt()
def welcome(name: str) -> str:
    return f"Write a welcome for {name}."


if port := os.environ.get("PORT"):
    server.run("streamable-http", port=int(port))
else:
    server.run()
