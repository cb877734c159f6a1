"""Fixtures that only give content."""

import json
import re

from tools import SILENCE

from mcp_codec import ProtocolError, error_codes, types

from .catalog import PNG, embedded, image, prompt, say, text, tool

_CONTENTS = [
    types.TextResourceContents(uri="test://static-text", mime_type="text/plain", text="The tide turns at noon."),
    types.TextResourceContents(uri="test://watched-resource", mime_type="text/plain", text="This never changes."),
    types.BlobResourceContents(uri="test://static-binary", mime_type="image/png", blob=PNG),
]
RESOURCES = [
    types.Resource(uri=each.uri, name=each.uri.removeprefix("test://"), description="Fixed.", mime_type=each.mime_type)
    for each in _CONTENTS
]
TEMPLATE = types.ResourceTemplate(uri_template="test://template/{id}/data", name="record")


def read(uri):
    found = [each for each in _CONTENTS if each.uri == uri]
    if record := re.fullmatch(r"test://template/([^/]+)/data", uri):
        found = [types.TextResourceContents(uri=uri, mime_type="application/json", text=json.dumps({"id": record[1]}))]
    if not found:
        raise ProtocolError("there is no such resource", error_codes.RESOURCE_NOT_FOUND, data={"uri": uri})
    return types.ReadResourceResult(contents=found)


@tool("test_simple_text")
async def simple_text(call, arguments):
    """Gives text."""
    return say("High water is at noon.")


@tool("test_image_content")
async def image_content(call, arguments):
    """Gives an image."""
    return types.CallToolResult(content=[image()])


@tool("test_audio_content")
async def audio_content(call, arguments):
    """Gives a sound."""
    return types.CallToolResult(content=[types.AudioContent(data=SILENCE, mime_type="audio/wav")])


@tool("test_embedded_resource")
async def embedded_resource(call, arguments):
    """Gives a resource."""
    return types.CallToolResult(content=[embedded("test://embedded-resource", "A chart.")])


@tool("test_multiple_content_types")
async def mixed_content(call, arguments):
    """Gives text, an image and a resource."""
    return types.CallToolResult(content=[text("A chart:"), image(), embedded("test://mixed-content-resource", "Key.")])


@tool("test_error_handling")
async def failure(call, arguments):
    """Always fails."""
    return say("The gauge is broken.", is_error=True)


@tool("greet", name="string")
async def greet(call, arguments):
    """Greets someone."""
    return say(f"Hello, {arguments['name']}!")


@tool("route", {"type": "object", "properties": {"region": {"type": "string", "x-mcp-header": "Region"}}})
async def route(call, arguments):
    """Has a parameter that is mirrored in a header."""
    return say(f"Routed to {arguments.get('region')}.")


_STRING = {"type": "string"}
_CONTACT = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "type": "object",
    "$defs": {"address": {"$anchor": "addressDef", "type": "object", "properties": {"city": _STRING}}},
    "properties": {"address": {"$ref": "#/$defs/address"}, "phone": _STRING, "email": _STRING},
    "allOf": [{"anyOf": [{"required": ["phone"]}, {"required": ["email"]}]}],
    "if": {"required": ["address"]},
    "then": {"required": ["phone"]},
    "else": {"required": ["email"]},
    "additionalProperties": False,
}


@tool("json_schema_2020_12_tool", _CONTACT)
async def contact(call, arguments):
    """Has an input schema with the keywords of draft 2020-12."""
    return say(json.dumps(arguments))


def from_user(*blocks):
    return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=each) for each in blocks])


@prompt("test_simple_prompt")
async def simple_prompt(call, arguments):
    """Has no arguments."""
    return from_user(text("When is high water?"))


@prompt("test_prompt_with_arguments", "arg1", "arg2")
async def prompt_with_arguments(call, arguments):
    """Quotes its arguments."""
    return from_user(text(f"Compare {arguments['arg1']} with {arguments['arg2']}."))


@prompt("test_prompt_with_embedded_resource", "resourceUri")
async def prompt_with_resource(call, arguments):
    """Embeds a resource."""
    return from_user(embedded(arguments["resourceUri"], "A chart."), text("Sum this up."))


@prompt("test_prompt_with_image")
async def prompt_with_image(call, arguments):
    """Shows an image."""
    return from_user(image(), text("What is this?"))
