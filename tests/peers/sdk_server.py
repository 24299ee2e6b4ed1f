"""A server on the official Python SDK. With a port as its argument it serves HTTP."""

import sys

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


if len(sys.argv) > 1:
    server.run("streamable-http", port=int(sys.argv[1]))
else:
    server.run()
