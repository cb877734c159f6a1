"""Asking the gateway's client for the input that a stateless server needs for one call."""

from __future__ import annotations

import asyncio
import time
import uuid
from typing import Any

from gateway_peer import LONGEST_PAUSE, SHORTEST_PAUSE, Peer

from mcp_codec import ProtocolError, error_codes, types

MOST_ROUNDS = 10
"""Of questions to the client, within one call."""
LONGEST_WAIT = 600
"""In seconds, for a server that asks nothing new, as while the user logs in."""


class Inputs:
    def __init__(self, client: Peer, source: str) -> None:
        self.client, self.source = client, source
        self.visits: dict[str, tuple[str, types.ElicitResult]] = {}
        """For each URL that the user agreed to open, the id of that elicitation and the answer."""
        self.rounds = 0
        self.pause, self.deadline = SHORTEST_PAUSE, time.monotonic() + LONGEST_WAIT

    async def gather(self, result: types.InputRequiredResult) -> dict[str, Any]:
        """The answers for the next try."""
        asked = result.input_requests or {}
        if any(url_of(request) not in self.visits for request in asked.values()):
            self.rounds += 1
            if self.rounds > MOST_ROUNDS:
                raise ProtocolError(f"the server asked for input {MOST_ROUNDS} times over", error_codes.INTERNAL_ERROR)
            answers = {key: await self.answer(request) for key, request in asked.items()}
            self.pause, self.deadline = SHORTEST_PAUSE, time.monotonic() + LONGEST_WAIT
            return answers
        # A client accepts a URL when it opens it. The server then asks the same until the user is done there.
        if time.monotonic() > self.deadline:
            raise ProtocolError(f"the server still waited after {LONGEST_WAIT} seconds", error_codes.INTERNAL_ERROR)
        await asyncio.sleep(self.pause)
        self.pause = min(2 * self.pause, LONGEST_PAUSE)
        return {key: await self.answer(request) for key, request in asked.items()}

    async def answer(self, request: Any) -> Any:
        url = url_of(request)
        if url is None:
            return await self.client.ask(request, self.source)
        if url not in self.visits:
            # The codec would make an id, but we need to know it to tell the client of the end.
            params = request.params.model_copy(update={"elicitation_id": uuid.uuid4().hex})
            answer = await self.client.ask(request.model_copy(update={"params": params}), self.source)
            if not isinstance(answer, types.ElicitResult) or answer.action != "accept":
                return answer
            self.visits[url] = params.elicitation_id, answer
        return self.visits[url][1]

    def finish(self) -> None:
        """The call has its result, so whatever the user had to do at a URL is done."""
        for elicitation_id, _ in self.visits.values():
            params = types.ElicitationCompleteNotificationParams(elicitation_id=elicitation_id)
            self.client.write(self.client.connection.send(types.ElicitationCompleteNotification(params=params)))


def url_of(request: Any) -> str | None:
    return request.params.url if isinstance(request.params, types.ElicitRequestURLParams) else None
