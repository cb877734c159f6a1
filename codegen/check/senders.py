"""Working out who sent a JSON-RPC frame, in a transcript that does not say."""

from typing import Any


class Senders:
    def __init__(self, package: Any) -> None:
        self._package = package
        self._codecs = {revision: package.Codec(revision, strict=True) for revision in package.tables.REVISIONS}
        self._by_method: dict[str, set[str]] = {}
        for by_sender in package.tables.METHODS.values():
            for sender, methods in by_sender.items():
                for method in methods:
                    self._by_method.setdefault(method, set()).add(sender)

    def of(self, frame: Any, connection: Any) -> str:
        members = [each for each in (frame if type(frame) is list else [frame]) if type(each) is dict]
        pending: dict[str, dict[Any, Any]] = connection.pending
        for member in members:
            if type(method := member.get("method")) is str and len(sides := self._by_method.get(method, ())) == 1:
                sender = next(iter(sides))
                self._make_room(members, sender, pending)
                return sender
        for member in members:
            request_id = member.get("id")
            if "method" in member:
                return self._caller(member, connection)
            if _is_key(request_id) and (askers := [side for side in pending if request_id in pending[side]]):
                if len(askers) > 1:
                    askers.sort(key=lambda side: self._fit(member, pending[side][request_id]))
                return _other(askers[-1], pending)
        return self._answerer(members, connection)

    def _caller(self, call: dict[str, Any], connection: Any) -> str:
        """For a method of both sides, or of a vendor."""
        pending: dict[str, dict[Any, Any]] = connection.pending
        method, revision = call["method"], connection.revision
        by_sender = self._package.tables.METHODS.get(revision, {})
        sides = [side for side in pending if type(method) is str and method in by_sender.get(side, ())] or [*pending]
        if "id" in call:
            return next((side for side in sides if _is_key(call["id"]) and call["id"] not in pending[side]), sides[0])
        # A notification that names an open request, as a cancellation does, is taken to come from its asker.
        params = call.get("params")
        named = [each for each in params.values() if _is_key(each)] if type(params) is dict else []
        asked = [(pending[side][each].number, side) for side in sides for each in named if each in pending[side]]
        return max(asked)[1] if asked else sides[0]

    def _answerer(self, members: list[dict[str, Any]], connection: Any) -> str:
        """For a response to no open request: it may be late for one that was cancelled."""
        pending: dict[str, dict[Any, Any]] = connection.pending
        late = (side for side in pending for each in members if connection.find_request(side, each.get("id")))
        return _other(next(late, next(iter(pending))), pending)

    def _fit(self, response: dict[str, Any], asked: Any) -> tuple[bool, int, int]:
        """Both sides await this id. The result that is valid, then the one with fewest strangers, then the later."""
        try:
            message = self._codecs[asked.revision].decode(response, None, {response["id"]: asked.method})
        except self._package.ProtocolError:
            return False, 0, asked.number
        strangers = getattr(getattr(message, "result", None), "model_extra", None)
        return True, -len(strangers or ()), asked.number

    def _make_room(self, members: list[dict[str, Any]], sender: str, pending: dict[str, dict[Any, Any]]) -> None:
        """An open request that only a guess gave to `sender` is the other side's, if `sender` now uses its id."""
        for member in members:
            if _is_key(request_id := member.get("id")) and (asked := pending[sender].get(request_id)):
                other = pending[_other(sender, pending)]
                if len(self._by_method.get(asked.method, ())) != 1 and request_id not in other:
                    other[request_id] = pending[sender].pop(request_id)


def _other(side: str, sides: dict[str, Any]) -> str:
    first, second = sides
    return second if side == first else first


def _is_key(value: object) -> bool:
    return type(value) in (str, int, float)
