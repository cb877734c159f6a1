"""The notifications that belong to a stateless request: those of a subscription, and reports of progress."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from . import methods
from ._runtime.faults import Fault, describe
from ._runtime.paths import value_at
from ._runtime.session import Fields
from ._runtime.session.pending import PendingRequests, is_id
from ._stateless import CHANGES, SUBSCRIPTION

_LONGEST_TOKEN = 1024
_NEVER_SUBSCRIBED = (methods.NOTIFICATIONS_MESSAGE, methods.NOTIFICATIONS_PROGRESS)


@dataclass
class _Subscription:
    wanted: frozenset[str]
    """The methods that the client asked for."""
    acknowledged: bool = False


class Streams:
    def __init__(self, requests: PendingRequests) -> None:
        self._requests = requests
        self._subscriptions: dict[Any, _Subscription] = {}
        """By the id of the request."""
        self._progress: dict[Any, Any] = {}
        """The id of the latest request with each progress token."""

    def is_subscription(self, request_id: Any) -> bool:
        request = self._requests.find("client", request_id)
        return bool(request and request.method == methods.SUBSCRIPTIONS_LISTEN and request_id in self._subscriptions)

    def request_of(self, notification: Fields) -> Any:
        """The id of the request that a notification belongs to, if that is known."""
        params, method = notification.get("params"), notification.get("method")
        if method == methods.NOTIFICATIONS_PROGRESS:
            token = value_at(params, "progressToken")
            return self._progress.get(token) if is_id(token) else None
        named = value_at(params, "_meta", SUBSCRIPTION) if self._subscriptions else None
        return named if self.is_subscription(named) else None

    def check(self, notification: Fields) -> None:
        """A subscription is acknowledged first, and then carries only what was asked for."""
        method, named = notification["method"], value_at(notification.get("params"), "_meta", SUBSCRIPTION)
        if not self.is_subscription(named) or method == methods.NOTIFICATIONS_SUBSCRIPTIONS_ACKNOWLEDGED:
            return
        subscription = self._subscriptions[named]
        if not subscription.acknowledged:
            raise Fault(f"the subscription {describe(named)} must be acknowledged first").under("method")
        if method in _NEVER_SUBSCRIBED or (method in CHANGES and method not in subscription.wanted):
            raise Fault(f"the subscription {describe(named)} did not ask for {describe(method)}").under("method")

    def saw_call(self, call: Fields) -> None:
        method = call["method"]
        if "id" not in call:
            if (
                method == methods.NOTIFICATIONS_SUBSCRIPTIONS_ACKNOWLEDGED
                and (named := self.request_of(call)) is not None
            ):
                self._subscriptions[named].acknowledged = True
            return
        params = call["params"]
        if method == methods.SUBSCRIPTIONS_LISTEN:
            self._forget_ended()
            wanted = frozenset(name for name, key in CHANGES.items() if params["notifications"].get(key))
            self._subscriptions[call["id"]] = _Subscription(wanted)
        if (token := params["_meta"].get("progressToken")) is not None and len(str(token)) <= _LONGEST_TOKEN:
            self._forget_ended()
            self._progress[token] = call["id"]

    def _forget_ended(self) -> None:
        """This runs only once most entries must be of requests that are neither open nor cancelled."""
        find, most = self._requests.find, 4 * self._requests.limit
        if len(self._subscriptions) > most:
            self._subscriptions = {key: each for key, each in self._subscriptions.items() if find("client", key)}
        if len(self._progress) > most:
            # One id may have been used with many tokens in turn, and only the last is in use.
            tokens = {key: token for token, key in self._progress.items() if find("client", key)}
            self._progress = {token: key for key, token in tokens.items()}
