"""The requests of a connection that await a response."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterable
from typing import Any, NamedTuple

from ..envelopes.jsonrpc import respelled
from ..errors import INTERNAL_ERROR
from ..faults import Fault, describe


class PendingRequest(NamedTuple):
    method: str
    revision: str
    number: int
    """Its place among the connection's requests, of both sides."""
    id: Any


def is_id(value: Any) -> bool:
    """Whether a value can name a request. `True` cannot, though a dict would take it for 1."""
    return isinstance(value, (str, int, float)) and type(value) is not bool


class PendingRequests:
    """Each side's open requests, and the latest that were cancelled, whose responses may already be on their way."""

    def __init__(self, sides: Iterable[str], limit: int) -> None:
        self.limit = limit
        self.by_side: dict[str, dict[Any, PendingRequest]] = {side: {} for side in sides}
        self._cancelled: OrderedDict[tuple[str, Any], PendingRequest] = OrderedDict()
        self.opened = 0
        """How many there have been."""

    def find(self, side: str, request_id: Any) -> PendingRequest | None:
        if type(request_id) is not int and not is_id(request_id):
            return None
        return self.by_side[side].get(request_id) or self._cancelled.get((side, request_id))

    def find_answered(self, side: str, given_id: Any) -> PendingRequest | None:
        """The request that a peer means by the id in its answer, which may be `"3"` for `3`."""
        return self.find(side, given_id) or self.find(side, respelled(given_id))

    def is_cancelled(self, side: str, request_id: Any) -> bool:
        return is_id(request_id) and (side, request_id) in self._cancelled

    def check_room(self, side: str, request_id: Any, more: int = 1) -> None:
        """Refuse an id that is in use, and `more` requests than there is room for."""
        if request_id in self.by_side[side]:
            raise Fault(f"the {side} has a pending request with the id {describe(request_id)} already").under("id")
        if len(self.by_side[side]) + more > self.limit:
            raise Fault(f"more requests are pending than max_pending ({self.limit})", INTERNAL_ERROR)

    def open(self, side: str, request_id: Any, method: str, revision: str) -> None:
        self.by_side[side][request_id] = tuple.__new__(PendingRequest, (method, revision, self.opened, request_id))
        self.opened += 1
        if self._cancelled:
            self._cancelled.pop((side, request_id), None)

    def close(self, side: str, request_id: Any) -> bool:
        """False if the request was cancelled."""
        if self.by_side[side].pop(request_id, None) is None:
            self._cancelled.pop((side, request_id), None)
            return False
        return True

    def cancel(self, side: str, request_id: Any) -> None:
        if is_id(request_id) and request_id in self.by_side[side]:
            self._cancelled[side, request_id] = self.by_side[side].pop(request_id)
            if len(self._cancelled) > self.limit:
                self._cancelled.popitem(last=False)
