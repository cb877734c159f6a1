"""Working out who sent a JSON-RPC frame, in a transcript that does not say."""

from typing import Any


class Senders:
    def __init__(self, package: Any, protocol: Any) -> None:
        self._package, self._revisions = package, protocol.revisions
        self._codecs = {each: package.Codec(each, strict=True, extensions=protocol.enabled) for each in self._revisions}
        self._by_method: dict[str, set[str]] = {}
        for revision in self._revisions:
            for sender in protocol.tables.SENDERS:
                for method in self._sent_by(sender, revision):
                    self._by_method.setdefault(method, set()).add(sender)

    def of(self, frame: Any, connection: Any) -> str:
        members = [each for each in (frame if type(frame) is list else [frame]) if type(each) is dict]
        pending: dict[str, dict[Any, Any]] = connection.pending
        for member in members:
            if type(method := member.get("method")) is str and len(sides := self._by_method.get(method, ())) == 1:
                sender = next(iter(sides))
                self._correct_guess(members, sender, pending)
                return sender
        for member in members:
            request_id = member.get("id")
            if "method" in member:
                return self._sender_of_call(member, connection)
            if _is_id(request_id) and (requesters := [side for side in pending if request_id in pending[side]]):
                if len(requesters) > 1:
                    requesters.sort(key=lambda side: self._score(member, pending[side][request_id]))
                return _other(requesters[-1], pending)
        return self._sender_of_unmatched_response(members, connection)

    def _sent_by(self, sender: str, revision: str | None) -> frozenset[str]:
        by_role = self._revisions[revision].methods.get(sender) if revision else None
        return by_role["request"] | by_role["notification"] if by_role else frozenset()

    def _sender_of_call(self, call: dict[str, Any], connection: Any) -> str:
        """Guess the sender of a method that both sides may send, or that no revision has."""
        pending: dict[str, dict[Any, Any]] = connection.pending
        method, revision = call["method"], connection.revision
        sides = [side for side in pending if type(method) is str and method in self._sent_by(side, revision)]
        sides = sides or [*pending]
        if "id" in call:
            return next((side for side in sides if _is_id(call["id"]) and call["id"] not in pending[side]), sides[0])
        # Assume that a notification which names an open request, as a cancellation does, comes from the requester.
        params = call.get("params")
        named = [each for each in params.values() if _is_id(each)] if type(params) is dict else []
        matches = [(pending[side][each].number, side) for side in sides for each in named if each in pending[side]]
        return max(matches)[1] if matches else sides[0]

    def _sender_of_unmatched_response(self, members: list[dict[str, Any]], connection: Any) -> str:
        """Guess the sender of a response to no open request. It may be a late answer to a cancelled one."""
        pending: dict[str, dict[Any, Any]] = connection.pending
        late = (side for side in pending for each in members if connection.find_request(side, each.get("id")))
        return _other(next(late, next(iter(pending))), pending)

    def _score(self, response: dict[str, Any], request: Any) -> tuple[bool, int, int]:
        """Rank the requests with this id: a valid result first, then the fewest unknown keys, then the latest."""
        try:
            message = self._codecs[request.revision].decode(response, None, {response["id"]: request.method})
        except self._package.ProtocolError:
            return False, 0, request.number
        unknown_keys = getattr(getattr(message, "result", None), "model_extra", None)
        return True, -len(unknown_keys or ()), request.number

    def _correct_guess(self, members: list[dict[str, Any]], sender: str, pending: dict[str, dict[Any, Any]]) -> None:
        """If `sender` reuses the id of a request that we only guessed was its own, give that to the other side."""
        for member in members:
            if _is_id(request_id := member.get("id")) and (request := pending[sender].get(request_id)):
                other = pending[_other(sender, pending)]
                if len(self._by_method.get(request.method, ())) != 1 and request_id not in other:
                    other[request_id] = pending[sender].pop(request_id)


def _other(side: str, sides: dict[str, Any]) -> str:
    first, second = sides
    return second if side == first else first


def _is_id(value: object) -> bool:
    return type(value) in (str, int, float)
