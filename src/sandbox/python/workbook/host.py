"""The one line to the runtime: a device that takes a JSON message, and gives its answer."""

import json
import os
from typing import Any

_READ_BYTES = 1 << 20


def ask(kind: str, content: object = None) -> Any:
    device = os.open("/dev/workbook", os.O_RDWR)
    try:
        os.write(device, json.dumps({"kind": kind, "content": content}).encode())
        return json.loads(b"".join(iter(lambda: os.read(device, _READ_BYTES), b"")))
    finally:
        os.close(device)


def as_text(data: bytes) -> str:
    """Bytes cross as one character each."""
    return data.decode("latin-1")


def as_bytes(text: str) -> bytes:
    return text.encode("latin-1")
