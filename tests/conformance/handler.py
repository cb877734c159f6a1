"""The handler that puts the fixtures behind the example's transport."""

from http_server import Endpoint

from mcp_codec import Connection, ProtocolError, error_codes, meta_keys, tables, types
from mcp_codec.extensions import tasks

from . import content, jobs, streaming
from .catalog import HANDSHAKES, PROMPTS, RUN, TOOLS

INFO = types.Implementation(name="fixtures", version="1.0.0")
_ALWAYS = {"logging": {}, "completions": {}}
# Changes are announced only on a subscription, since the example has no GET stream.
_WITH_HANDSHAKE = types.ServerCapabilities.model_validate(
    _ALWAYS | {"tools": {}, "prompts": {}, "resources": {"subscribe": True}}
)
_STATELESS = types.ServerCapabilities.model_validate(
    _ALWAYS
    | {
        "tools": {"listChanged": True},
        "prompts": {"listChanged": True},
        "resources": {},
        "extensions": {tasks.NAME: {}},
    }
)


def endpoint():
    return Endpoint(handle, TOOLS, connect=lambda: Connection("server", substitute=True, extensions=[tasks.NAME]))


async def handle(call):
    match call.request:
        case types.InitializeRequest(params=params):
            HANDSHAKES[call.session] = params
            revision = call.session.connection.revision
            return types.InitializeResult(protocol_version=revision, capabilities=_WITH_HANDSHAKE, server_info=INFO)
        case types.DiscoverRequest():
            stamp = {meta_keys.SERVER_INFO: INFO.model_dump()}
            return types.DiscoverResult(supported_versions=[*tables.REVISIONS], capabilities=_STATELESS, meta=stamp)
        case types.PingRequest():
            return types.Result()
        case types.SubscribeRequest(params=params) | types.UnsubscribeRequest(params=params):
            content.read(params.uri)  # No resource ever changes, so there is nothing to remember.
            return types.Result()
        case types.SetLevelRequest(params=params):
            streaming.LOG_LEVELS[call.session] = params.level
            return types.Result()
        case types.SubscriptionsListenRequest():
            return await streaming.listen(call)
        case types.CompleteRequest(params=params):
            ports = [each for each in ("bergen", "brest", "dover") if each.startswith(params.argument.value)]
            return types.CompleteResult.model_validate({"completion": {"values": ports}})
        case types.ListToolsRequest():
            return types.ListToolsResult(tools=[*TOOLS.values()])
        case types.ListPromptsRequest():
            return types.ListPromptsResult(prompts=[*PROMPTS.values()])
        case types.ListResourcesRequest():
            return types.ListResourcesResult(resources=content.RESOURCES)
        case types.ListResourceTemplatesRequest():
            return types.ListResourceTemplatesResult(resource_templates=[content.TEMPLATE])
        case types.ReadResourceRequest(params=params):
            return content.read(params.uri)
        case types.CallToolRequest():
            return await _run(call, TOOLS)
        case types.GetPromptRequest():
            return await _run(call, PROMPTS)
        case tasks.GetTaskRequest(params=params):
            return jobs.find(params.task_id).state()
        case tasks.UpdateTaskRequest(params=params):
            jobs.find(params.task_id).answer(params.input_responses)
            return tasks.UpdateTaskResult()
        case tasks.CancelTaskRequest(params=params):
            jobs.find(params.task_id).work.cancel()
            return tasks.CancelTaskResult()
    raise ProtocolError("this server does not have that method", error_codes.METHOD_NOT_FOUND)


async def _run(call, known):
    params = call.request.params
    if params.name not in known:
        raise ProtocolError("nothing has that name", error_codes.INVALID_PARAMS)
    return await RUN[params.name](call, params.arguments or {})
