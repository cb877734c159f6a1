"""The requests of a connection that await a response."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterable
from itertools import count
from typing import Any

from ..errors import INTERNAL_ERROR
from ..faults import Fault, shown
from . import Asked


def is_key(request_id: Any) -> bool:
    """Whether a value may stand for a request. `True` would be taken for 1."""
    return isinstance(request_id, (str, int, float)) and type(request_id) is not bool


def is_valid_id(value: Any) -> bool:
    """Whether a reply may bear it."""
    return type(value) in (str, int) or (type(value) is float and value.is_integer())


class Ledger:
    """Each side's open requests, and the latest that were cancelled, whose responses may already be on their way."""

    def __init__(self, sides: Iterable[str], most: int) -> None:
        self.most = most
        self.pending: dict[str, dict[Any, Asked]] = {side: {} for side in sides}
        self._cancelled: OrderedDict[tuple[str, Any], Asked] = OrderedDict()
        self._numbers = count()

    def find(self, side: str, request_id: Any) -> Asked | None:
        if type(request_id) is not int and not is_key(request_id):
            return None
        return self.pending[side].get(request_id) or self._cancelled.get((side, request_id))

    def check_room(self, side: str, request_id: Any, more: int = 1) -> None:
        """Refuse an id that is in use, and `more` requests than there is room for."""
        if request_id in self.pending[side]:
            raise Fault(f"the {side} has a pending request with the id {shown(request_id)} already").under("id")
        if len(self.pending[side]) + more > self.most:
            raise Fault(f"more requests are pending than max_pending ({self.most})", INTERNAL_ERROR)

    def check_batch(self, side: str, ids: list[Any], opening: bool) -> None:
        keys = [each for each in ids if is_key(each)]
        if len(set(keys)) < len(keys):
            raise Fault("two messages of the batch have one id")
        if opening and keys:
            self.check_room(side, keys[0], len(keys))

    def open(self, side: str, request_id: Any, method: str, revision: str) -> None:
        self.pending[side][request_id] = tuple.__new__(Asked, (method, revision, next(self._numbers)))
        if self._cancelled:
            self._cancelled.pop((side, request_id), None)

    def close(self, side: str, request_id: Any) -> bool:
        """False if the request was cancelled."""
        if self.pending[side].pop(request_id, None) is None:
            self._cancelled.pop((side, request_id), None)
            return False
        return True

    def cancel(self, side: str, request_id: Any) -> None:
        if request_id in self.pending[side]:
            self._cancelled[side, request_id] = self.pending[side].pop(request_id)
            if len(self._cancelled) > self.most:
                self._cancelled.popitem(last=False)
