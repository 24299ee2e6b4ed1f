"""Saves each of a hundred servers the second that importing the SDK takes.

`forker.py SOCKET` imports it and waits. `forker.py SOCKET SCRIPT ARGUMENTS…` has a fork of that run the script,
with this process's streams and environment, for as long as this process lives.
"""

import json
import os
import socket
import sys


def ask(path: str, arguments: list[str]) -> None:
    with socket.socket(socket.AF_UNIX) as line:
        line.connect(path)
        socket.send_fds(line, [json.dumps([arguments, dict(os.environ)]).encode()], [0, 1, 2])
        line.recv(1)


def become(line: socket.socket) -> None:
    import runpy
    import threading
    import traceback

    message, streams, _, _ = socket.recv_fds(line, 1 << 20, 3)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    sys.argv, environment = json.loads(message)
    os.environ.update(environment)
    threading.Thread(target=lambda: (line.recv(1), os._exit(0)), daemon=True).start()
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    except BaseException:  # noqa: BLE001 - a fork must never return into the loop
        traceback.print_exc()
    os._exit(0)


def serve(path: str) -> None:
    import signal

    import httpx2  # noqa: F401
    import mcp.server  # noqa: F401
    import uvicorn  # noqa: F401

    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.create_server(path, family=socket.AF_UNIX) as listener:
        print("ready", flush=True)
        while True:
            with listener.accept()[0] as line:
                if os.fork() == 0:
                    become(line)


if len(sys.argv) > 2:
    ask(sys.argv[1], sys.argv[2:])
else:
    serve(sys.argv[1])
