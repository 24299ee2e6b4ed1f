"""Whether the program has begun to serve, and the lines that it has yet to read."""

import asyncio

from . import host

transports: set[str] = set()
lines: asyncio.Queue[str] = asyncio.Queue()


def begin(transport: str) -> None:
    if transport not in transports:
        transports.add(transport)
        host.ask("serving", transport)


async def next_line() -> str:
    begin("stdio")
    return await lines.get()
