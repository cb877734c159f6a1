"""A stdio gateway: a client on any handshake revision uses a server on any revision, 2026-07-28 included.

python examples/gateway.py [--revision REVISION] -- SERVER COMMAND...
"""

from __future__ import annotations

import argparse
import asyncio
import subprocess
import sys
import time
from collections.abc import Coroutine
from contextlib import suppress
from typing import IO, Any

from gateway_inputs import Inputs
from gateway_peer import HANDSHAKES, LONGEST_PAUSE, SHORTEST_PAUSE, Peer, Refusal, log, read

from mcp_codec import (
    Connection,
    ErrorResponse,
    Notification,
    ProtocolError,
    Received,
    Rejected,
    Request,
    Response,
    error_codes,
    methods,
    tables,
    types,
)


class Gateway:
    def __init__(self, server_input: IO[bytes], revision: str | None) -> None:
        # A client that probes for a stateless revision is refused, and falls back to the handshake.
        self.client = Peer("client", Connection("server", supported=HANDSHAKES, substitute=True), sys.stdout.buffer)
        self.server = Peer("server", Connection("client", substitute=True), server_input)
        self.wanted = revision
        self.opened = asyncio.Event()
        """Clear during the handshake, so that what the client sends meanwhile waits."""
        self.opened.set()
        self.stateless = False
        self.options: dict[str, Any] = {}
        """What the handshake told us, and a stateless server must be told in each request."""
        self.interests = types.SubscriptionFilter()
        self.listening: asyncio.Task[None] | None = None
        self.missed_changes = False
        self.tasks: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)
        return task

    def take(self, peer: Peer, line: bytes) -> None:
        received = peer.connection.receive(line)
        replies: list[asyncio.Task[bytes | None] | bytes | None] = []
        for message in received:
            if isinstance(message, Request):
                peer.serving[message.id] = self.start(self.reply(peer, message))
                replies.append(peer.serving[message.id])
            elif isinstance(message, Notification):
                self.start(self.notify(peer, message))
            elif not isinstance(message, Rejected) or message.role == "response":
                peer.settle(message)
            else:
                log(f"from the {peer.name}: {message}")
                # What a server prints by mistake is no request, and some servers die of a reply to it.
                if peer is self.client or message.role:
                    replies.append(peer.connection.reject(message))
        if replies:
            self.start(self.answer(peer, received, replies))

    async def answer(self, peer: Peer, received: Received, replies: list[Any]) -> None:
        frames = []
        for reply in replies:
            with suppress(asyncio.CancelledError):  # a cancelled request gets no reply
                frames.append(await reply if isinstance(reply, asyncio.Task) else reply)
        peer.write(received.pack(frames))

    async def reply(self, peer: Peer, request: Request) -> bytes | None:
        other = self.server if peer is self.client else self.client
        try:
            try:
                result = await (self.serve(request) if peer is self.client else other.ask(request, peer.revision))
                return peer.connection.relay(Response(id=request.id, result=result), other.revision)
            except Refusal as refusal:
                return peer.connection.send(ErrorResponse(id=request.id, error=refusal.error))
        except ProtocolError as error:
            if error.reply_code is not None:  # The peer is told only a code.
                log(f"for the {peer.name}: {error}")
            return peer.connection.reject(error, request)
        finally:
            peer.serving.pop(request.id, None)

    async def notify(self, peer: Peer, notification: Notification) -> None:
        if isinstance(notification, types.CancelledNotification):
            if self.stateless and peer is self.server:
                peer.fail(notification.params.request_id, "the server cancelled it")
            elif task := peer.serving.pop(notification.params.request_id, None):
                task.cancel()
            return
        if self.missed_changes and isinstance(notification, types.SubscriptionsAcknowledgedNotification):
            self.catch_up(notification.params.notifications)
        if peer is self.client:
            await self.opened.wait()
        other = self.server if peer is self.client else self.client
        # The handshake and the subscriptions are between the gateway and one end.
        if not (self.stateless and notification.method in _OURS):
            try:
                other.write(other.connection.relay(notification, peer.revision))
            except ProtocolError as error:
                log(f"not passed to the {other.name}: {error}")

    async def serve(self, request: Request) -> Any:
        """The result of one of the client's requests."""
        if isinstance(request, types.InitializeRequest):
            self.opened.clear()
            try:
                return await self.open(request)
            finally:
                self.opened.set()
        await self.opened.wait()
        if isinstance(request, types.PingRequest) and self.server.connection.revision not in HANDSHAKES:
            return types.Result()
        if not self.stateless:
            return await self.server.ask(request, self.client.revision)
        match request:
            case types.SetLevelRequest(params=params):
                self.options["log_level"] = params.level
            case types.SubscribeRequest(params=change) | types.UnsubscribeRequest(params=change):
                uris = [uri for uri in self.interests.resource_subscriptions or () if uri != change.uri]
                uris += [change.uri] if isinstance(request, types.SubscribeRequest) else []
                self.interests.resource_subscriptions = uris
                self.listen()
            case _:
                return await self.call_stateless(request)
        return types.Result()

    async def open(self, request: types.InitializeRequest) -> types.InitializeResult:
        """The handshake is tried first: servers that predate `server/discover` do not all survive it."""
        offer = request.params
        if self.wanted is None or self.wanted in HANDSHAKES:
            params = offer.model_copy(update={"protocol_version": self.wanted or HANDSHAKES[-1]})
            try:
                result = await self.server.ask(request.model_copy(update={"params": params}), self.client.revision)
            except Refusal as refusal:
                if self.wanted or refusal.error.code == error_codes.INTERNAL_ERROR:
                    raise
            else:
                return self.greeting(result.capabilities, result.server_info, result.instructions)
        revision = self.wanted or tables.REVISIONS[-1]
        self.server.connection = Connection("client", revision, substitute=True)
        self.options = {"client_capabilities": without_tasks(offer.capabilities), "client_info": offer.client_info}
        found = await self.server.ask(types.DiscoverRequest(id=0), revision, **self.options)
        self.stateless = True
        for kind in ("tools", "prompts", "resources"):
            if getattr(getattr(found.capabilities, kind), "list_changed", None):
                setattr(self.interests, f"{kind}_list_changed", True)
        self.listen()
        stamp = (found.meta or {}).get("io.modelcontextprotocol/serverInfo", {"name": "gateway", "version": "1"})
        return self.greeting(found.capabilities, types.Implementation.model_validate(stamp), found.instructions)

    def greeting(self, capabilities: Any, info: types.Implementation, text: str | None) -> types.InitializeResult:
        revision = self.client.revision
        if revision not in tables.METHOD_REVISIONS[methods.TASKS_GET]:
            capabilities = without_tasks(capabilities)
        return types.InitializeResult(
            protocol_version=revision, capabilities=capabilities, server_info=info, instructions=text
        )

    async def call_stateless(self, request: Request) -> Any:
        """A stateless server asks for input in its result. The client is asked for it, and the call is made again."""
        inputs = Inputs(self.client, self.server.revision)
        while True:
            result = await self.server.ask(request, self.client.revision, **self.options)
            if not isinstance(result, types.InputRequiredResult):
                inputs.finish()
                return result
            given = {"input_responses": await inputs.gather(result) or None, "request_state": result.request_state}
            request = request.model_copy(update={"params": request.params.model_copy(update=given)})

    def listen(self) -> None:
        """A stateless server tells of changes only on a subscription, which is reopened when our interests change."""
        if self.listening:
            self.listening.cancel()
        self.listening = asyncio.create_task(self.subscribe()) if any(self.interests.model_dump().values()) else None

    async def subscribe(self) -> None:
        """Keep a subscription open, however often the server ends it."""
        params = types.SubscriptionsListenRequestParams(notifications=self.interests)
        request, pause = types.SubscriptionsListenRequest(id=0, params=params), SHORTEST_PAUSE
        while not self.server.gone:
            opened = time.monotonic()
            try:
                await self.server.ask(request, self.server.revision, **self.options)
            except (Refusal, ProtocolError) as error:
                log(f"the subscription ended: {error}")
                if isinstance(error, Refusal) and error.error.code in _NEVER_ACCEPTED:
                    return
            self.missed_changes = True
            pause = SHORTEST_PAUSE if time.monotonic() - opened > LONGEST_PAUSE else min(2 * pause, LONGEST_PAUSE)
            await asyncio.sleep(pause)

    def catch_up(self, agreed: types.SubscriptionFilter) -> None:
        """Anything may have changed while no subscription was open, so the client is told to look again."""
        self.missed_changes = False
        changes: list[Any] = [
            types.ResourceUpdatedNotification(params=types.ResourceUpdatedNotificationParams(uri=uri))
            for uri in agreed.resource_subscriptions or ()
        ]
        changes += [types.ToolListChangedNotification()] if agreed.tools_list_changed else []
        changes += [types.PromptListChangedNotification()] if agreed.prompts_list_changed else []
        changes += [types.ResourceListChangedNotification()] if agreed.resources_list_changed else []
        for change in changes:
            self.client.write(self.client.connection.send(change))


_NEVER_ACCEPTED = (error_codes.METHOD_NOT_FOUND, error_codes.INVALID_PARAMS)
_OURS = (methods.NOTIFICATIONS_INITIALIZED, methods.NOTIFICATIONS_SUBSCRIPTIONS_ACKNOWLEDGED)


def without_tasks(capabilities: Any) -> Any:
    """Tasks exist in one revision, so they cannot cross the gateway."""
    return capabilities.model_copy(update={"tasks": None})


async def run(server: subprocess.Popen[bytes], revision: str | None) -> None:
    assert server.stdin and server.stdout
    gateway = Gateway(server.stdin, revision)
    ends = (gateway.client, sys.stdin.fileno()), (gateway.server, server.stdout.fileno())
    readers = [asyncio.create_task(read(peer, descriptor, gateway.take)) for peer, descriptor in ends]
    await asyncio.wait(readers, return_when=asyncio.FIRST_COMPLETED)
    if gateway.tasks:  # what was asked before the end is still answered
        await asyncio.wait(gateway.tasks, timeout=30)


def main() -> int:
    parser = argparse.ArgumentParser(description="Lets an MCP client use a server of another revision, over stdio.")
    parser.add_argument("--revision", choices=tables.REVISIONS, help="what to speak to the server (default: ask it)")
    parser.add_argument("command", nargs="+", help="the server's command line, after --")
    arguments = parser.parse_args()
    try:
        server = subprocess.Popen(arguments.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    except OSError as error:
        parser.error(f"cannot start {arguments.command[0]}: {error.strerror}")
    try:
        asyncio.run(run(server, arguments.revision))
    finally:
        with suppress(OSError, subprocess.TimeoutExpired):
            assert server.stdin
            server.stdin.close()
            server.wait(5)
        server.kill()
    return 1 if server.wait() else 0


if __name__ == "__main__":
    sys.exit(main())
