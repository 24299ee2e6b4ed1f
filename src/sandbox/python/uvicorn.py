"""Stands in for uvicorn. It opens no port, and serves the app to the workbook's client."""

import asyncio
from typing import Any

from starlette.types import ASGIApp
from workbook import asgi


class Config:
    def __init__(self, app: ASGIApp | str, *, factory: bool = False, **_options: Any) -> None:
        self.app = app
        self.factory = factory


class Server:
    def __init__(self, config: Config) -> None:
        self.config = config

    async def serve(self) -> None:
        app: Any = self.config.app
        if isinstance(app, str):
            # "server:app" can only name the one file that there is.
            app = getattr(__import__("__main__"), app.partition(":")[2])
        await asgi.serve(app() if self.config.factory else app)

    def run(self) -> None:
        asyncio.run(self.serve())


def run(app: ASGIApp | str, **options: Any) -> None:
    Server(Config(app, **options)).run()
