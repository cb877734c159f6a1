"""A Streamable HTTP server for every revision that has that transport: python examples/http_server.py [--port 8000]

It needs `starlette`, `sse-starlette` and `uvicorn`, and serves the tide tables of `server.py` at /mcp. The headers, the
statuses and the guard against DNS rebinding all come from `mcp_codec.http`.
"""

import argparse
import asyncio
import secrets
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import anyio
import uvicorn
from http_session import Call, Frame, Handler, Session
from server import result_of
from sse_starlette import EventSourceResponse
from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from tools import TOOLS

from mcp_codec import Connection, Received, http, types

MAX_BODY_BYTES = 4 << 20


@dataclass
class Endpoint:
    handler: Handler
    tools: Mapping[str, types.Tool]
    hosts: Collection[str] = http.LOOPBACK
    connect: Callable[[], Connection] = lambda: Connection("server", substitute=True)
    max_sessions: int = 1000
    sessions: OrderedDict[str, Session] = field(default_factory=OrderedDict)
    """The one that was used least recently comes first, and is the one to end when there are too many."""

    def app(self) -> Starlette:
        return Starlette(routes=[Route("/mcp", self.serve, methods=["POST", "DELETE"])], max_body_size=MAX_BODY_BYTES)

    async def serve(self, request: Request) -> Response:
        try:
            exchange = http.Exchange(request.method, request.headers, hosts=self.hosts)
        except http.Refused as refusal:
            return PlainTextResponse(str(refusal), refusal.status, refusal.headers)
        body = await request.body()
        if exchange.session_id is None:
            session = Session(self.connect(), self.handler)
        elif exchange.session_id not in self.sessions:
            return PlainTextResponse("there is no such session", 404)
        elif request.method == "DELETE":
            self.sessions.pop(exchange.session_id).close()
            return Response(status_code=204)
        else:
            session = self.sessions[exchange.session_id]
            self.sessions.move_to_end(exchange.session_id)

        received = exchange.receive(session.connection, body, self.tools)
        response = await respond(request, exchange, session, received)
        if session.connection.revision and any(isinstance(each, types.InitializeRequest) for each in received):
            response.headers[http.SESSION_ID] = session_id = secrets.token_urlsafe()
            self.sessions[session_id] = session
            if len(self.sessions) > self.max_sessions:
                self.sessions.popitem(last=False)[1].close()
        return response


async def respond(request: Request, exchange: http.Exchange, session: Session, received: Received) -> Response:
    """The reply as JSON, or an event stream if a handler sends something ahead of it."""
    sender, frames = anyio.create_memory_object_stream[Frame]()
    work = asyncio.create_task(session.answer(received, sender))

    async def finish() -> None:
        frames.close()
        if exchange.is_stateless:  # Such a client cancels by hanging up. One with a session sends a notification.
            session.close()
        await work

    async def events(first: Frame) -> AsyncIterator[dict[str, str]]:
        yield {"data": (first.data or b"").decode()}
        async for frame in frames:
            if frame.data:
                yield {"data": frame.data.decode()}

    first, hang_up = asyncio.create_task(frames.receive()), asyncio.ensure_future(request.receive())
    await asyncio.wait([first, hang_up], return_when=asyncio.FIRST_COMPLETED)
    hang_up.cancel()
    if first.cancel():  # Nobody is left to read this response.
        return Response(status_code=204, background=BackgroundTask(finish))
    data, is_last = first.result()
    if is_last:
        media_type = "application/json" if data else None
        return Response(data, exchange.status(data), media_type=media_type, background=BackgroundTask(finish))
    return EventSourceResponse(events(first.result()), background=BackgroundTask(finish))


async def tides(call: Call) -> Any:
    return result_of(call.request, call.session.connection.revision or "")


def main() -> None:
    parser = argparse.ArgumentParser(description="Serve the tide tables at /mcp. There is no authentication.")
    parser.add_argument("--bind", default="127.0.0.1", help="the address to listen on")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--host", action="append", default=[*http.LOOPBACK], help="a further name of this server")
    arguments = parser.parse_args()
    endpoint = Endpoint(tides, {name: tool.definition for name, tool in TOOLS.items()}, arguments.host)
    uvicorn.run(endpoint.app(), host=arguments.bind, port=arguments.port)


if __name__ == "__main__":
    main()
