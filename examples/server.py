"""A stdio MCP server for all five revisions, on `mcp_codec` alone: python examples/server.py

Nothing here asks which revision the client speaks. The connection learns it, and writes each result to fit.
"""

import sys
from typing import Any

from tools import TIDES, TOOLS, known_port

from mcp_codec import (
    Connection,
    Message,
    ProtocolError,
    Rejected,
    Request,
    Response,
    error_codes,
    meta_keys,
    tables,
    types,
)

INFO = types.Implementation(name="tides", title="Tide tables", version="1.0.0")
CAPABILITIES = types.ServerCapabilities(
    tools=types.ServerCapabilitiesTools(),
    resources=types.ServerCapabilitiesResources(),
    prompts=types.ServerCapabilitiesPrompts(),
)
PORTS = {f"tide://ports/{port}": port for port in TIDES}
BRIEF = types.Prompt(name="brief", arguments=[types.PromptArgument(name="port", required=True)])


def result_of(request: Request, revision: str) -> Any:
    match request:
        case types.InitializeRequest():
            return types.InitializeResult(protocol_version=revision, capabilities=CAPABILITIES, server_info=INFO)
        case types.DiscoverRequest():
            stamp = {meta_keys.SERVER_INFO: INFO.model_dump()}
            return types.DiscoverResult(supported_versions=[*tables.REVISIONS], capabilities=CAPABILITIES, meta=stamp)
        case types.PingRequest():
            return types.Result()
        case types.ListToolsRequest():
            return types.ListToolsResult(tools=[tool.definition for tool in TOOLS.values()], ttl_ms=60_000)
        case types.CallToolRequest(params=call):
            return call_tool(call)
        case types.ListResourcesRequest():
            return types.ListResourcesResult(resources=[types.Resource(uri=uri, name=PORTS[uri]) for uri in PORTS])
        case types.ListResourceTemplatesRequest():
            template = types.ResourceTemplate(uri_template="tide://ports/{port}", name="port")
            return types.ListResourceTemplatesResult(resource_templates=[template])
        case types.ReadResourceRequest(params=read):
            return read_resource(read.uri)
        case types.ListPromptsRequest():
            return types.ListPromptsResult(prompts=[BRIEF])
        case types.GetPromptRequest(params=get):
            return get_prompt(get.name, get.arguments or {})
    raise ProtocolError("this server does not have that method", error_codes.METHOD_NOT_FOUND)


def call_tool(call: types.CallToolRequestParams) -> types.CallToolResult | types.InputRequiredResult:
    if call.name not in TOOLS:
        raise ProtocolError(f"the tools are {', '.join(TOOLS)}", error_codes.INVALID_PARAMS)
    try:
        return TOOLS[call.name].run(call)
    except ValueError as error:
        return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)


def read_resource(uri: str) -> types.ReadResourceResult:
    if uri not in PORTS:
        raise ProtocolError("there is no such resource", error_codes.RESOURCE_NOT_FOUND, data={"uri": uri})
    text = ",".join(map(str, TIDES[PORTS[uri]]))
    return types.ReadResourceResult(contents=[types.TextResourceContents(uri=uri, mime_type="text/csv", text=text)])


def get_prompt(name: str, arguments: dict[str, Any]) -> types.GetPromptResult:
    if name != BRIEF.name:
        raise ProtocolError(f"the only prompt is {BRIEF.name}", error_codes.INVALID_PARAMS)
    try:
        text = types.TextContent(text=f"Write a sailing brief for {known_port(arguments)}.")
    except ValueError as error:
        raise ProtocolError(str(error), error_codes.INVALID_PARAMS) from None
    return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=text)])


def reply_to(message: Message | Rejected, connection: Connection) -> bytes | None:
    if isinstance(message, Rejected):
        return connection.reject(message)
    if not isinstance(message, Request):
        return None
    try:
        return connection.send(Response(id=message.id, result=result_of(message, connection.revision or "")))
    except ProtocolError as error:
        if error.reply_code is not None:  # Its message may quote our data, so the client is told only a code.
            print(error, file=sys.stderr)
        return connection.reject(error, message)


def main() -> None:
    connection = Connection("server", substitute=True)
    for line in filter(bytes.strip, sys.stdin.buffer):
        received = connection.receive(line)
        if frame := received.pack(reply_to(message, connection) for message in received):
            sys.stdout.buffer.write(frame + b"\n")
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
