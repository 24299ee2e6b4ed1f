"""The raw server lab, done in Python with no SDK."""

import json
import sys
from typing import Any

Fields = dict[str, Any]

MODERN = "2026-07-28"
PREFIX = "io.modelcontextprotocol/"
INFO = {"name": "adder", "version": "0.1.0"}
CACHE = {"ttlMs": 0, "cacheScope": "private"}
ADD = {
    "name": "add",
    "description": "Add two numbers",
    "inputSchema": {
        "type": "object",
        "properties": {"a": {"type": "number"}, "b": {"type": "number"}},
        "required": ["a", "b"],
    },
}


def error(code: int, message: str, **more: Any) -> Fields:
    return {"error": {"code": code, "message": message, **more}}


def complete(result: Fields) -> Fields:
    meta = {PREFIX + "serverInfo": INFO}
    return {"result": {"resultType": "complete", **result, "_meta": meta}}


def add(arguments: Fields) -> Fields:
    for name in "ab":
        if type(arguments.get(name)) not in (int, float):
            text = f"Argument {name} must be a number"
            return {"content": [{"type": "text", "text": text}], "isError": True}
    total = arguments["a"] + arguments["b"]
    return {"content": [{"type": "text", "text": str(total).removesuffix(".0")}]}


class Server:
    has_shaken_hands = False

    def answer(self, method: str, params: Fields) -> Fields:
        meta = params.get("_meta", {})
        version = meta.get(PREFIX + "protocolVersion")
        if method == "initialize":
            self.has_shaken_hands = True
            offer = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}}
            return {"result": {**offer, "serverInfo": INFO}}
        if version is None and method == "ping":
            return {"result": {}}
        if version is not None or not self.has_shaken_hands:
            if version is None or PREFIX + "clientCapabilities" not in meta:
                return error(-32602, "_meta needs a version and capabilities")
            if version != MODERN:
                data = {"supported": [MODERN], "requested": version}
                return error(-32022, "Unsupported protocol version", data=data)
        match method:
            case "server/discover":
                about = {"supportedVersions": [MODERN], "capabilities": {"tools": {}}}
                return complete({**about, **CACHE})
            case "tools/list":
                return complete({"tools": [ADD], **CACHE})
            case "tools/call" if params.get("name") == "add":
                return complete(add(params.get("arguments") or {}))
            case "tools/call":
                return error(-32602, f"Unknown tool: {params.get('name')}")
        return error(-32601, f"Method not found: {method}")

    def read(self, line: str) -> Fields | None:
        try:
            message = json.loads(line)
        except ValueError:
            return error(-32700, "Parse error")
        fields = message if isinstance(message, dict) else {}
        own_id = {} if fields.get("id") is None else {"id": fields["id"]}
        if not isinstance(fields.get("method"), str):
            return {**own_id, **error(-32600, "Invalid request")}
        if "id" not in fields:
            return None
        return {**own_id, **self.answer(fields["method"], fields.get("params") or {})}


server = Server()
for line in sys.stdin:
    if reply := server.read(line):
        print(json.dumps({"jsonrpc": "2.0", **reply}), flush=True)
