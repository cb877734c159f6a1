"""What `http_server.py` keeps for one client: its connection, the handlers that are running, and what they asked it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from anyio import BrokenResourceError
from anyio.streams.memory import MemoryObjectSendStream

from mcp_codec import (
    Connection,
    ErrorResponse,
    Message,
    ProtocolError,
    Received,
    Rejected,
    Request,
    Response,
    error_codes,
    types,
)

log = logging.getLogger(__name__)


class Frame(NamedTuple):
    """What is to be written to a POST's response. The last one is the reply, if one is due."""

    data: bytes | None
    is_last: bool = False


@dataclass
class Call:
    """What a handler is given: a request, and the way to the client that sent it."""

    request: Request
    session: "Session"
    stream: MemoryObjectSendStream[Frame]

    async def send(self, message: Message) -> None:
        """Send a notification, such as progress, ahead of the result."""
        if data := self.session.connection.send(message):
            with suppress(BrokenResourceError):  # The client has hung up.
                await self.stream.send(Frame(data))

    async def ask(self, request: Request) -> Any:
        """The client's result for a request. At 2026-07-28, return an `InputRequiredResult` instead."""
        answer = self.session.asked[request.id] = asyncio.get_running_loop().create_future()
        try:
            await self.send(request)
            response = await answer
        finally:
            del self.session.asked[request.id]
            self.session.connection.pending["server"].pop(request.id, None)
        if not isinstance(response, Response):
            raise _failure(f"the client gave no result for {request.method}")
        return response.result


Handler = Callable[[Call], Awaitable[Any]]


class Session:
    """A client that began with `initialize`, or a single request that needs no handshake."""

    def __init__(self, connection: Connection, handler: Handler) -> None:
        self.connection = connection
        self.handler = handler
        self.running: dict[object, asyncio.Future[Any]] = {}
        self.asked: dict[object, asyncio.Future[Any]] = {}

    async def answer(self, received: Received, stream: MemoryObjectSendStream[Frame]) -> None:
        with stream, suppress(BrokenResourceError):
            replies = await asyncio.gather(*(self._reply_to(message, stream) for message in received))
            await stream.send(Frame(received.pack(replies), is_last=True))

    def close(self) -> None:
        for task in self.running.values():
            task.cancel()

    async def _reply_to(self, message: Message | Rejected, stream: MemoryObjectSendStream[Frame]) -> bytes | None:
        match message:
            case Request():
                return await self._run(Call(message, self, stream))
            case types.CancelledNotification() if message.params.request_id in self.running:
                self.running[message.params.request_id].cancel()
            case Response() | ErrorResponse() | Rejected(role="response") if message.id in self.asked:
                with suppress(asyncio.InvalidStateError):  # The handler was cancelled just now.
                    self.asked[message.id].set_result(message)
            case Rejected():
                return self.connection.reject(message)
        return None

    async def _run(self, call: Call) -> bytes | None:
        request = call.request
        task = self.running[request.id] = asyncio.ensure_future(self.handler(call))
        try:
            return self.connection.send(Response(id=request.id, result=await task))
        except asyncio.CancelledError:
            return self.connection.reject(_failure("the request was stopped"), request)
        except ProtocolError as error:
            if error.reply_code is not None:  # Its message may quote our data, so the client is told only a code.
                log.error("%s", error)
            return self.connection.reject(error, request)
        except Exception:
            log.exception("the handler failed")
            return self.connection.reject(_failure("Internal error"), request)
        finally:
            self.running.pop(request.id, None)


def _failure(text: str) -> ProtocolError:
    return ProtocolError(text, error_codes.INTERNAL_ERROR)
