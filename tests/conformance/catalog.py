"""Where the fixtures register themselves, and what they share."""

from weakref import WeakKeyDictionary

from mcp_codec import ProtocolError, error_codes, meta, types

TOOLS, PROMPTS = {}, {}
"""Definitions, by name."""
RUN = {}
"""By name, the async function of each tool and prompt. It is given the call, and the arguments as a dict."""
HANDSHAKES = WeakKeyDictionary()
"""By session, the params of its `initialize`."""

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="


def tool(name, schema=None, /, **properties):
    """Register a tool. Its docstring is its description, and each of `properties` is a required parameter's type."""

    def register(function):
        input_schema = schema or object_of(**properties)
        TOOLS[name] = types.Tool(name=name, description=function.__doc__, input_schema=input_schema)
        RUN[name] = function
        return function

    return register


def prompt(name, *arguments):
    def register(function):
        required = [types.PromptArgument(name=each, required=True) for each in arguments]
        PROMPTS[name] = types.Prompt(name=name, description=function.__doc__, arguments=required)
        RUN[name] = function
        return function

    return register


def object_of(**properties):
    schemas = {name: {"type": kind} for name, kind in properties.items()}
    return {"type": "object", "properties": schemas, "required": list(properties)}


def text(words):
    return types.TextContent(text=words)


def say(words, **fields):
    return types.CallToolResult(content=[text(words)], **fields)


def image():
    return types.ImageContent(data=PNG, mime_type="image/png")


def embedded(uri, words):
    return types.EmbeddedResource(resource=types.TextResourceContents(uri=uri, mime_type="text/plain", text=words))


def form(message, schema):
    return types.ElicitRequestFormParams(message=message, requested_schema=schema)


def sampling(words):
    return types.CreateMessageRequestParams(
        messages=[types.SamplingMessage(role="user", content=text(words))], max_tokens=100
    )


def capabilities(call):
    if call.session in HANDSHAKES:
        return HANDSHAKES[call.session].capabilities
    return meta.client_capabilities(call.request)


def missing_capability(required):
    code = error_codes.MISSING_REQUIRED_CLIENT_CAPABILITY
    return ProtocolError("the client lacks a capability", code, data={"requiredCapabilities": required})


def require(call, *names):
    if missing := {name: {} for name in names if getattr(capabilities(call), name) is None}:
        raise missing_capability(missing)
