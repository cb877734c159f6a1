"""Fixtures that send something ahead of their result: notifications, and before 2026-07-28 requests."""

import asyncio
import secrets
from weakref import WeakKeyDictionary

from mcp_codec import meta, meta_keys, types

from .catalog import form, object_of, require, sampling, say, tool

LOG_LEVELS = WeakKeyDictionary()
"""By session, what `logging/setLevel` chose."""
_SEVERITY = ("debug", "info", "notice", "warning", "error", "critical", "alert", "emergency")
_SUBSCRIPTIONS = {}
"""The open calls of `subscriptions/listen`, by the identity of each."""


@tool("test_tool_with_logging")
@tool("test_logging_tool")
async def logging(call, arguments):
    """Logs three messages, if the client wants them."""
    is_stateless = meta.protocol_version(call.request) is not None
    least = meta.log_level(call.request) if is_stateless else LOG_LEVELS.get(call.session, "debug")
    for step in ("started", "halfway", "finished"):
        if least and _SEVERITY.index(least) <= _SEVERITY.index("info"):
            params = types.LoggingMessageNotificationParams(level="info", data=step)
            await call.send(types.LoggingMessageNotification(params=params))
        await asyncio.sleep(0.05)
    return say("Logged.")


@tool("test_tool_with_progress")
async def progress(call, arguments):
    """Reports its progress, if the client wants that."""
    token = meta.progress_token(call.request)
    for done in (0, 50, 100):
        if token is not None:
            params = types.ProgressNotificationParams(progress_token=token, progress=done, total=100)
            await call.send(types.ProgressNotification(params=params))
        await asyncio.sleep(0.05)
    return say("Done.")


@tool("test_sampling", prompt="string")
async def sample(call, arguments):
    """Asks the client's model."""
    require(call, "sampling")
    result = await call.ask(types.CreateMessageRequest(id=secrets.token_hex(), params=sampling(arguments["prompt"])))
    return say(f"The model said: {result.content.text}")


async def _elicit(call, message, schema):
    require(call, "elicitation")
    result = await call.ask(types.ElicitRequest(id=secrets.token_hex(), params=form(message, schema)))
    return say(f"The user chose to {result.action}: {result.content}")


@tool("test_elicitation", message="string")
async def elicit(call, arguments):
    """Asks the user."""
    return await _elicit(call, arguments["message"], object_of(username="string", email="string"))


@tool("test_elicitation_sep1034_defaults")
async def elicit_with_defaults(call, arguments):
    """Shows a form with a default of each type."""
    fields = {
        "name": {"type": "string", "default": "John Doe"},
        "age": {"type": "integer", "default": 30},
        "score": {"type": "number", "default": 95.5},
        "status": {"type": "string", "enum": ["active", "inactive", "pending"], "default": "active"},
        "verified": {"type": "boolean", "default": True},
    }
    return await _elicit(call, "Check these.", {"type": "object", "properties": fields})


@tool("test_elicitation_sep1330_enums")
async def elicit_with_enums(call, arguments):
    """Shows a form with each kind of enum."""
    plain = {"type": "string", "enum": ["option1", "option2", "option3"]}
    titled = [{"const": f"value{number}", "title": f"Berth {number}"} for number in (1, 2, 3)]
    fields = {
        "untitledSingle": plain,
        "titledSingle": {"type": "string", "oneOf": titled},
        "legacyEnum": {"type": "string", "enum": ["opt1", "opt2", "opt3"], "enumNames": ["Ebb", "Slack", "Flood"]},
        "untitledMulti": {"type": "array", "items": plain},
        "titledMulti": {"type": "array", "items": {"anyOf": titled}},
    }
    return await _elicit(call, "Choose.", {"type": "object", "properties": fields})


async def listen(call):
    """Hold a subscription open until the client hangs up."""
    wanted = call.request.params.notifications
    granted = types.SubscriptionFilter(
        tools_list_changed=wanted.tools_list_changed, prompts_list_changed=wanted.prompts_list_changed
    )
    params = types.SubscriptionsAcknowledgedNotificationParams(notifications=granted, meta=_stamp(call))
    _SUBSCRIPTIONS[id(call)] = call
    try:
        await call.send(types.SubscriptionsAcknowledgedNotification(params=params))
        await asyncio.Event().wait()
    finally:
        del _SUBSCRIPTIONS[id(call)]


def _stamp(subscription):
    return {meta_keys.SUBSCRIPTION_ID: subscription.request.id}


async def _announce(notification_class, filter_field):
    for each in list(_SUBSCRIPTIONS.values()):
        if getattr(each.request.params.notifications, filter_field):
            await each.send(notification_class(params=types.NotificationParams(meta=_stamp(each))))
    return say("Announced.")


@tool("test_trigger_tool_change")
async def change_tools(call, arguments):
    """Tells subscribers that the tools have changed."""
    return await _announce(types.ToolListChangedNotification, "tools_list_changed")


@tool("test_trigger_prompt_change")
async def change_prompts(call, arguments):
    """Tells subscribers that the prompts have changed."""
    return await _announce(types.PromptListChangedNotification, "prompts_list_changed")
