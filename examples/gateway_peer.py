"""One end of the gateway: its stream of lines, and the requests that are open on it."""

from __future__ import annotations

import asyncio
import itertools
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

from mcp_codec import (
    Connection,
    ErrorResponse,
    ProtocolError,
    Rejected,
    Request,
    Response,
    error_codes,
    methods,
    tables,
    types,
)

HANDSHAKES = tables.METHOD_REVISIONS[methods.INITIALIZE]
SHORTEST_PAUSE, LONGEST_PAUSE = 0.05, 5.0
"""In seconds, before a server is asked the same thing again. The pause doubles each time."""


class Refusal(Exception):
    """A peer's error, on its way to the other peer."""

    def __init__(self, error: types.Error) -> None:
        super().__init__(error.message)
        self.error = error


class Peer:
    """One end of the gateway. It numbers the requests that it sends, so those of the two ends never collide."""

    def __init__(self, name: str, connection: Connection, output: IO[bytes]) -> None:
        self.name, self.connection, self.output = name, connection, output
        self.ids = itertools.count(1)
        self.waiting: dict[Any, asyncio.Future[Any]] = {}
        self.serving: dict[Any, asyncio.Task[Any]] = {}
        self.gone = False

    @property
    def revision(self) -> str:
        return self.connection.revision or HANDSHAKES[-1]

    def write(self, frame: bytes | None) -> None:
        if frame is not None:
            with suppress(OSError):  # the end of its output tells us that it has gone
                self.output.write(frame + b"\n")
                self.output.flush()

    async def ask(self, request: Request, source: str, **options: Any) -> Any:
        if self.gone:
            raise ProtocolError(f"the {self.name} has gone", error_codes.INTERNAL_ERROR)
        number = next(self.ids)
        numbered = request.model_copy(update={"id": number, "jsonrpc": "2.0"})
        self.write(self.connection.relay(numbered, source, **options))
        self.waiting[number] = asyncio.get_running_loop().create_future()
        try:
            return await self.waiting[number]
        except asyncio.CancelledError:
            ended = types.CancelledNotification(params=types.CancelledNotificationParams(request_id=number))
            if request.method != methods.INITIALIZE:
                self.write(self.connection.send(ended))
            raise
        finally:
            del self.waiting[number]

    def settle(self, answer: Response | ErrorResponse | Rejected) -> None:
        future = self.waiting.get(answer.id)
        if future is None or future.done():
            log(f"the {self.name} answered no open request: {answer}")
        elif isinstance(answer, Response):
            future.set_result(answer.result)
        elif isinstance(answer, ErrorResponse):
            future.set_exception(Refusal(answer.error))
        else:
            log(f"from the {self.name}: {answer}")
            self.fail(answer.id, f"the {self.name}'s answer was invalid")

    def fail(self, request_id: Any, why: str) -> None:
        """End the wait for an answer that will not come."""
        future = self.waiting.get(request_id)
        if future is not None and not future.done():
            future.set_exception(ProtocolError(why, error_codes.INTERNAL_ERROR))

    def close(self) -> None:
        self.gone = True
        for request_id in self.waiting:
            self.fail(request_id, f"the {self.name} has gone")


def log(text: str) -> None:
    print(f"gateway: {text!a}"[:2000], file=sys.stderr)


async def read(peer: Peer, descriptor: int, take: Callable[[Peer, bytes], None]) -> None:
    """Hand a peer's lines to `take` until they end. A thread reads them, as that works on any kind of file."""
    loop = asyncio.get_running_loop()
    ended = asyncio.Event()

    def pump() -> None:
        with suppress(RuntimeError), open(descriptor, "rb", closefd=False) as lines:  # the loop may have closed
            for line in filter(bytes.strip, lines):
                loop.call_soon_threadsafe(take, peer, line)
            loop.call_soon_threadsafe(ended.set)

    threading.Thread(target=pump, daemon=True).start()
    await ended.wait()
    peer.close()
