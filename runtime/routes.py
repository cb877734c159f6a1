"""The decoder for each JSON-RPC frame that one side may send at one revision."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .protocol import Steps


class Routes:
    """Each dict is by method. `methods` has, by role, those that the side may send."""

    def __init__(self, decoders: Steps, methods: Mapping[str, frozenset[str]]) -> None:
        self.requests = {method: decoders.calls[method] for method in methods["request"]}
        self.notifications = {method: decoders.calls[method] for method in methods["notification"]}
        self.results = {method: decoders.results[method] for method in methods["response"]}
        self.around_result: Any = decoders.envelope["around_result"]
