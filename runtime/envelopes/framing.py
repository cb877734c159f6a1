"""How one revision's frames map to its generated functions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from ... import tables
from ..explain import exists
from ..faults import Fault, shown
from ..limits import Limits
from ..models.subclasses import is_subclassed, with_own_fields
from ..notes import Notes, Step
from ..routes import Routes

Pending = Mapping[Any, str]
"""The method of each request that awaits its response, by id."""

Shortcuts = tuple[Mapping[Any, Step], Mapping[Any, Step], Mapping[Any, Step], Any, Any]
"""One sender's decoders of requests, notifications and results, by method; then those of responses and errors."""


class Framing:
    """A frame is a document: the root of the schema. Protocols with an envelope extend this."""

    def __init__(
        self, revision: str, limits: Limits, extension_methods: Iterable[str], extension_results: Iterable[str]
    ) -> None:
        self.revision = revision
        self.limits = limits
        self.extension_methods = frozenset(extension_methods)
        # Where results have no tag yet, that key is a later field, and must not decide anything.
        self.extension_results = frozenset(extension_results if revision in tables.RESULT_TAG_REVISIONS else ())

    def decode(self, frame: Any, sender: str | None, pending: Pending | None, notes: Notes) -> Any:
        return self.decoders.named["Document"](frame, notes)

    def encode(self, message: Any, sender: str | None, pending: Pending | None, notes: Notes) -> Any:
        step = self.encoders.named["Document"]
        return with_own_fields(step, message, notes) if is_subclassed(message) else step(message, notes)

    @cached_property
    def shortcuts(self) -> dict[str | None, Shortcuts]:
        return dict.fromkeys((None, *tables.SENDERS), ({}, {}, {}, None, None))

    def is_frame(self, value: Any) -> bool:
        """Whether a value stands for a whole frame of the envelope."""
        return False

    @cached_property
    def decoders(self) -> Routes:
        from ... import _decoders

        return _decoders.ROUTES[self.revision]

    @cached_property
    def encoders(self) -> Routes:
        from ... import _encoders

        return _encoders.ROUTES[self.revision]

    @cached_property
    def methods(self) -> dict[str, dict[str | None, frozenset[str]]]:
        """By role and sender, the methods of the frames that it may send. None stands for any sender."""
        requests, notifications = tables.REQUESTS[self.revision], tables.NOTIFICATIONS[self.revision]
        answers = {one: _all(asked for other, asked in requests.items() if other != one) for one in requests}
        roles = {"request": requests, "notification": notifications, "response": answers}
        # A schema may list the requests of one side only, and then the side that answers is no sender.
        anyone = {"request": requests, "notification": notifications, "response": requests}
        return {role: {None: _all(anyone[role].values()), **sent} for role, sent in roles.items()}  # type: ignore[dict-item]

    def by_sender(self, role: str, steps: Mapping[str, Step]) -> dict[str | None, dict[str, Step]]:
        return {sender: {method: steps[method] for method in sent} for sender, sent in self.methods[role].items()}

    def named(self, routes: Routes, name: str) -> Step:
        if name in routes.named:
            return routes.named[name]
        if name in tables.TYPE_REVISIONS:
            raise Fault(f"{name} {exists(tables.TYPE_REVISIONS[name], self.revision)}")
        raise Fault(f"no revision has a type named {shown(name)}")

    def _retyped(self, role: str, method: str, plain: Any, origin: Any, notes: Notes) -> Any:
        """Hold a known method's plain payload to the rules of a typed one. `plain` was made from `origin`."""
        from .retyping import retyped

        def pick(routes: Routes) -> Step | None:
            return (routes.results if role == "response" else routes.calls).get(method)

        return retyped(self, pick, plain, origin, notes)


def _all(sets: Iterable[frozenset[str]]) -> frozenset[str]:
    return frozenset().union(*sets)
