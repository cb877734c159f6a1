"""Reading what real peers send against MCP's schemas. `revgen.toml` says where each runs.

Each is given a value that is invalid, and returns one that means the same. It notes all that it changed, and does not
change what it was given.
"""

from __future__ import annotations

from typing import Any

from ._runtime.notes import Note, Notes

_NULL_SCHEMA = {"type": "null"}
_ANSWER_KEYS = frozenset({"action", "content", "model", "role", "roots"})


def drop_nulls(value: Any, notes: Notes) -> Any:
    """A form's optional field that was left empty is answered with `null`."""
    if type(value) is not dict:
        return value
    notes += [Note(value, key, None, "null is not allowed here") for key in value if value[key] is None]
    return {key: member for key, member in value.items() if member is not None}


def repair_tool_schema(schema: Any, notes: Notes) -> Any:
    """Arguments are always an object, and so was structured content before 2026-07-28, so servers leave `type` out."""
    if type(schema) is not dict:
        return schema
    nulls = [key for key in ("properties", "required") if schema.get(key, ()) is None]
    notes += [Note(schema, key, None, "null is not allowed here") for key in nulls]
    if "type" not in schema:
        notes.append(Note(schema, "type", None, 'this key is required; it reads as "object"'))
    return {"type": "object", **{key: member for key, member in schema.items() if key not in nulls}}


def repair_form(schema: Any, notes: Notes) -> Any:
    """A field of the type `int | None` is described as "an integer or null". It reads as an optional integer."""
    if type(schema) is not dict or type(fields := schema.get("properties")) is not dict:
        return schema
    repaired = {**schema, "properties": {key: _without_null(field) for key, field in fields.items()}}
    changed = [key for key, field in fields.items() if field != repaired["properties"][key]]
    notes += [Note(fields, key, fields[key], "a form's field cannot be null; it reads as optional") for key in changed]
    if type(schema.get("required")) is list:
        # Where it may be null but has no default, the only way to say "nothing" is to leave it out.
        nullable = [key for key in changed if fields[key].get("type") != repaired["properties"][key].get("type")]
        repaired["required"] = [key for key in schema["required"] if key not in nullable]
    return repaired


def _without_null(field: Any) -> Any:
    if type(field) is not dict:
        return field
    field = {key: member for key, member in field.items() if key != "default" or member is not None}
    arms, kinds = field.get("anyOf"), field.get("type")
    if type(arms) is list and len(arms) == 2 and _NULL_SCHEMA in arms:
        other = arms[1 - arms.index(_NULL_SCHEMA)]
        if type(other) is dict:
            del field["anyOf"]
            return {**other, **field}
    if type(kinds) is list and len(kinds) == 2 and "null" in kinds:
        field["type"] = kinds[1 - kinds.index("null")]
    return field


def drop_unknown_answers(answers: Any, notes: Notes) -> Any:
    """A server should ignore what `tasks/update` gives for a request that it never made, whatever that holds.

    An object with no key of any kind of answer is taken for such. A malformed answer of a known kind stays an error.
    """
    if type(answers) is not dict:
        return answers
    unknown = {key: each for key, each in answers.items() if type(each) is dict and _ANSWER_KEYS.isdisjoint(each)}
    notes += [Note(answers, key, each, "this answers no kind of request") for key, each in unknown.items()]
    return {key: each for key, each in answers.items() if key not in unknown}
