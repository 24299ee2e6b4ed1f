"""An event loop that hands control back to the runtime wherever a real one would sleep."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVarTuple

Args = TypeVarTuple("Args")

# A task that only ever yields must not keep other programs from their turn.
_MAX_ROUNDS = 1000


class _Idle(BaseException):
    def __init__(self, seconds: float | None) -> None:
        self.seconds = seconds


class SteppedLoop(asyncio.BaseEventLoop):
    def __init__(self) -> None:
        super().__init__()
        self._selector = self
        self._rounds = 0

    def run_until_idle(self) -> float | None:
        """Returns the seconds until its next timer, if it has one."""
        self._rounds = 0
        try:
            self.run_forever()
        except _Idle as idle:
            return idle.seconds
        return 0

    def select(self, timeout: float | None) -> list[object]:
        self._rounds += 1
        if timeout != 0 or self._rounds > _MAX_ROUNDS:
            raise _Idle(timeout)
        return []

    def run_in_executor(self, executor: Any, func: Callable[[*Args], Any], *args: *Args) -> asyncio.Future[Any]:
        """There are no threads, so the function is called at once."""
        future = self.create_future()
        try:
            future.set_result(func(*args))
        except Exception as error:  # noqa: BLE001 - whoever awaits the future gets it
            future.set_exception(error)
        return future

    def close(self) -> None:
        """The program has only this loop, and may ask for it again."""

    def _process_events(self, events: object) -> None:
        pass

    def _write_to_self(self) -> None:
        pass


loop = SteppedLoop()
