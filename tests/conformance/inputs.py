"""Fixtures that need the client's input at 2026-07-28, where they say so in a result and are called again."""

import hmac
import secrets

from mcp_codec import ProtocolError, error_codes, types

from .catalog import capabilities, form, missing_capability, object_of, prompt, require, sampling, say, text, tool
from .content import from_user

_KEY = secrets.token_bytes()
_CAPABILITY = {"elicitation/create": "elicitation", "sampling/createMessage": "sampling", "roots/list": "roots"}


def question(**fields):
    return types.ElicitRequest(params=form(f"Please give: {', '.join(fields)}.", object_of(**fields)))


NAME = question(name="string")
_GREETING = types.CreateMessageRequest(params=sampling("Write a greeting."))
_ROOTS = types.ListRootsRequest()


def answers(call):
    return call.request.params.input_responses or {}


def still_needed(call, requests, state=None):
    """The result that asks for those of `requests` that have no answer, or None if all have one."""
    require(call, *(_CAPABILITY[each.method] for each in requests.values()))
    unanswered = {key: each for key, each in requests.items() if key not in answers(call)}
    if not unanswered:
        return None
    return types.InputRequiredResult(input_requests=unanswered, request_state=state and _signed(state))


def entered(answer, field):
    """What the user put in a field of a form."""
    return (getattr(answer, "content", None) or {}).get(field)


def _signed(state):
    return f"{state}.{hmac.new(_KEY, state.encode(), 'sha256').hexdigest()}"


def _state(call):
    if (given := call.request.params.request_state) is None:
        return None
    state = given.rpartition(".")[0]
    if not hmac.compare_digest(given.encode(), _signed(state).encode()):
        raise ProtocolError("this server did not issue that requestState", error_codes.INVALID_PARAMS)
    return state


@tool("test_input_required_result_elicitation")
@tool("test_streaming_elicitation")
async def ask_name(call, arguments):
    """Asks the user's name."""
    return still_needed(call, {"user_name": NAME}) or say(f"Hello, {entered(answers(call)['user_name'], 'name')}!")


@tool("test_input_required_result_sampling")
@tool("test_missing_capability")
async def ask_model(call, arguments):
    """Asks the client's model."""
    return still_needed(call, {"greeting": _GREETING}) or say(answers(call)["greeting"].content.text)


@tool("test_input_required_result_list_roots")
async def ask_roots(call, arguments):
    """Asks for the client's roots."""
    return still_needed(call, {"roots": _ROOTS}) or say(", ".join(each.uri for each in answers(call)["roots"].roots))


@tool("test_input_required_result_request_state")
@tool("test_input_required_result_tampered_state")
async def ask_with_state(call, arguments):
    """Asks for a confirmation, and checks the state that comes back with it."""
    state = _state(call)
    needed = still_needed(call, {"confirm": question(ok="boolean")}, "asked")
    return needed or say("state-ok" if state == "asked" else "The state is missing.", is_error=state != "asked")


@tool("test_input_required_result_multiple_inputs")
async def ask_several(call, arguments):
    """Asks three things at once."""
    _state(call)
    requests = {"user_name": NAME, "greeting": _GREETING, "roots": _ROOTS}
    return still_needed(call, requests, "asked") or say("All three are answered.")


@tool("test_input_required_result_multi_round")
async def ask_in_turn(call, arguments):
    """Asks a name and then a colour. The state carries the name to the last round."""
    step, _, name = (_state(call) or "name").partition(":")
    if step == "name":
        if needed := still_needed(call, {"step1": NAME}, "name"):
            return needed
        name = entered(answers(call)["step1"], "name")
    needed = still_needed(call, {"step2": question(color="string")}, f"color:{name}")
    return needed or say(f"{name} likes {entered(answers(call)['step2'], 'color')}.")


@tool("test_input_required_result_capabilities")
async def ask_what_is_possible(call, arguments):
    """Asks only what the client can answer."""
    requests = {"user_name": NAME, "greeting": _GREETING}
    possible = {
        key: each for key, each in requests.items() if getattr(capabilities(call), _CAPABILITY[each.method]) is not None
    }
    if not possible:
        raise missing_capability({"elicitation": {}})
    return still_needed(call, possible) or say("All is answered.")


@prompt("test_input_required_result_prompt")
async def ask_for_prompt(call, arguments):
    """Asks the user what the prompt is about."""
    needed = still_needed(call, {"user_context": question(context="string")})
    return needed or from_user(text(f"Tell me about {entered(answers(call)['user_context'], 'context')}."))
