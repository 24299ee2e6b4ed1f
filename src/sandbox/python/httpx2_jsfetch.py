"""The transports that httpx2 imports on this platform. These reach the lesson's parties, and nothing else."""

from typing import Any

from httpx2._content import ByteStream
from httpx2._exceptions import ConnectError, ReadTimeout, UnsupportedProtocol
from httpx2._models import Request, Response
from httpx2._transports.base import AsyncBaseTransport, BaseTransport
from workbook import host, network


def _to_wire(request: Request) -> tuple[network.Request, float | None]:
    if request.url.scheme not in ("http", "https"):
        raise UnsupportedProtocol("Request URL is missing an 'http://' or 'https://' protocol.")
    headers = [(host.as_text(name), host.as_text(value)) for name, value in request.headers.raw]
    body = host.as_text(request.content)
    timeout = request.extensions.get("timeout", {}).get("read")
    return {"method": request.method, "url": str(request.url), "headers": headers, "body": body}, timeout


def _from_wire(response: network.Response) -> Response:
    if response["failure"]:
        raise ConnectError(response["failure"])
    body = ByteStream(host.as_bytes(response["body"]))
    return Response(response["status"], headers=response["headers"], stream=body)


class JavascriptFetchTransport(BaseTransport):
    def __init__(self, **_options: Any) -> None:
        pass

    def handle_request(self, request: Request) -> Response:
        request.read()
        try:
            return _from_wire(network.fetch_blocking(*_to_wire(request)))
        except TimeoutError:
            raise ReadTimeout("timed out") from None


class AsyncJavascriptFetchTransport(AsyncBaseTransport):
    def __init__(self, **_options: Any) -> None:
        pass

    async def handle_async_request(self, request: Request) -> Response:
        await request.aread()
        try:
            return _from_wire(await network.fetch(*_to_wire(request)))
        except TimeoutError:
            # The real transport's has no words either.
            raise ReadTimeout("") from None
