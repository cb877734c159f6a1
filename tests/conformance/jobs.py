"""Fixtures of the tasks extension: tools whose work goes on after their call has been answered."""

import asyncio
import secrets
from datetime import UTC, datetime

from mcp_codec import Codec, ProtocolError, error_codes
from mcp_codec.extensions import tasks

from .catalog import capabilities, missing_capability, say, tool
from .inputs import NAME, answers, entered, question, still_needed

_CODEC = Codec("2026-07-28")
_JOBS = {}


class Job:
    """One task. `work` is an async function that is given the job, and gives the tool's result."""

    def __init__(self, work):
        self.id = secrets.token_urlsafe()
        self.created = self.updated = _now()
        self.questions = {}
        """By key, each request that awaits the client's input, and the future of its answer."""
        self.work = asyncio.create_task(work(self))
        self.work.add_done_callback(self._touch)

    async def ask(self, request):
        key, answer = secrets.token_hex(4), asyncio.get_running_loop().create_future()
        self.questions[key] = request, answer
        self._touch()
        return await answer

    def answer(self, responses):
        for key in responses.keys() & self.questions.keys():
            _, answer = self.questions.pop(key)
            if not answer.cancelled():
                answer.set_result(responses[key])
            self._touch()

    def fields(self):
        times = {"created_at": self.created, "last_updated_at": self.updated, "ttl_ms": None, "poll_interval_ms": 100}
        return {"task_id": self.id, **times}

    def state(self):
        if self.work.cancelled():
            return tasks.CancelledTaskResult(**self.fields())
        if self.work.done() and (error := self.work.exception()):
            return tasks.FailedTaskResult(error={"code": error.code, "message": str(error)}, **self.fields())
        if self.work.done():
            return tasks.CompletedTaskResult(result=_CODEC.dump(self.work.result()), **self.fields())
        if self.questions:
            requests = {key: request for key, (request, _) in self.questions.items()}
            return tasks.InputRequiredTaskResult(input_requests=requests, **self.fields())
        return tasks.WorkingTaskResult(**self.fields())

    def _touch(self, *_):
        self.updated = _now()


def _now():
    return datetime.now(UTC).isoformat()


def find(task_id):
    if task_id not in _JOBS:
        raise ProtocolError("there is no such task", error_codes.INVALID_PARAMS)
    return _JOBS[task_id]


def _has_tasks(call):
    return tasks.NAME in (capabilities(call).extensions or {})


def _start(call, work):
    if not _has_tasks(call):
        raise missing_capability({"extensions": {tasks.NAME: {}}})
    job = Job(work)
    _JOBS[job.id] = job
    return tasks.CreateTaskResult(status="working", **job.fields())


@tool("slow_compute", seconds="number")
async def slow_compute(call, arguments):
    """Takes its time, as a task if the client has those."""

    async def work(job):
        await asyncio.sleep(arguments["seconds"])
        return say(f"Slept for {arguments['seconds']} s.")

    return _start(call, work) if _has_tasks(call) else await work(None)


@tool("failing_job")
async def failing_job(call, arguments):
    """A task whose tool reports an error."""

    async def work(job):
        await asyncio.sleep(0.2)
        return say("The dredger broke down.", is_error=True)

    return _start(call, work)


@tool("protocol_error_job")
async def protocol_error_job(call, arguments):
    """A task that ends in a JSON-RPC error."""

    async def work(job):
        raise ProtocolError("the worker was lost", error_codes.INTERNAL_ERROR)

    return _start(call, work)


@tool("confirm_delete", filename="string")
async def confirm_delete(call, arguments):
    """A task that waits for a confirmation. It touches no file."""

    async def work(job):
        is_confirmed = entered(await job.ask(question(confirm="boolean")), "confirm")
        return say(f"{'Would delete' if is_confirmed else 'Would keep'} {arguments['filename']}.")

    return _start(call, work)


@tool("multi_input")
async def multi_input(call, arguments):
    """A task that waits for two answers at once."""

    async def work(job):
        name, confirmation = await asyncio.gather(job.ask(NAME), job.ask(question(confirm="boolean")))
        return say(f"{entered(name, 'name')} said {entered(confirmation, 'confirm')}.")

    return _start(call, work)


@tool("test_tool_with_task")
async def ask_then_start(call, arguments):
    """Asks the user's name, and only then becomes a task."""

    async def work(job):
        return say(f"Hello, {entered(answers(call)['user_name'], 'name')}!")

    return still_needed(call, {"user_name": NAME}) or _start(call, work)
