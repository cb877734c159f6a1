"""What the text of the tasks extension asks, and its schema does not say. Each request must declare the extension."""

from __future__ import annotations

from typing import Any

from . import error_codes, methods
from ._runtime.faults import Fault, describe, pointer
from ._runtime.notes import Notes
from ._runtime.paths import value_at
from ._runtime.rules import Rules
from ._runtime.session import Fields
from ._runtime.session.pending import PendingRequest, PendingRequests, is_id
from ._runtime.session.received import Rejected
from ._stateless import CAPABILITIES, SUBSCRIPTION

TASKS = "io.modelcontextprotocol/tasks"

_REQUESTS = frozenset({"tasks/get", "tasks/update", "tasks/cancel"})
_DECLARATION = ("params", "_meta", CAPABILITIES, "extensions", TASKS)
_TASK_IDS = ("params", "notifications", "taskIds")


def rules(revision: str) -> Rules:
    return Rules(check=_check)


def _check(frame: dict[str, Any], sender: str | None, notes: Notes | None) -> None:
    """A request that uses the extension is refused if it does not declare it. One that we write is made to."""
    method = frame.get("method")
    uses_tasks = method in _REQUESTS or (method == methods.SUBSCRIPTIONS_LISTEN and value_at(frame, *_TASK_IDS))
    if not uses_tasks or value_at(frame, *_DECLARATION) is not None:
        return
    if notes is not None:
        raise _not_declared(f"{describe(method)} needs", _DECLARATION[:3])
    holder = frame
    for key in _DECLARATION:  # Each level is copied, as it may be the caller's own.
        holder[key] = dict(holder.get(key) or {})
        holder = holder[key]


def _not_declared(subject: str, path: tuple[str, ...]) -> Rejected:
    text = f'{pointer(path)}: {subject} "{TASKS}" among the extensions in the client\'s capabilities'
    data: dict[str, Any] = {"requiredCapabilities": {"extensions": {TASKS: {}}}}
    return Rejected(text, error_codes.MISSING_REQUIRED_CLIENT_CAPABILITY, pointer(path), data)


class TaskRequests:
    """The requests of one connection that declared the extension, and so may be told of tasks."""

    def __init__(self, requests: PendingRequests) -> None:
        self._requests = requests
        self._declared: dict[Any, frozenset[str]] = {}
        """By id, with the tasks that each has subscribed to."""

    def saw_request(self, request: Fields) -> None:
        if len(self._declared) > 4 * self._requests.limit:
            self._declared = {key: ids for key, ids in self._declared.items() if self._requests.find("client", key)}
        self._declared.pop(request["id"], None)
        if value_at(request, *_DECLARATION) is not None:
            is_subscription = request["method"] == methods.SUBSCRIPTIONS_LISTEN
            self._declared[request["id"]] = frozenset((is_subscription and value_at(request, *_TASK_IDS)) or ())

    def check_answer(self, answer: Fields, request: PendingRequest) -> None:
        is_task = request.method == methods.TOOLS_CALL and value_at(answer.get("result"), "resultType") == "task"
        if is_task and request.id not in self._declared:
            raise _not_declared("a task answers only a request that has", ("result", "resultType"))

    def check_notification(self, notification: Fields) -> None:
        if notification["method"] != "notifications/tasks":
            return
        params = notification["params"]
        named, task = value_at(params, "_meta", SUBSCRIPTION), params["taskId"]
        if is_id(named) and self._requests.find("client", named) and task not in self._declared.get(named, ()):
            text = f"the subscription {describe(named)} did not ask for the task {describe(task)}"
            raise Fault(text).under("params", "taskId")
