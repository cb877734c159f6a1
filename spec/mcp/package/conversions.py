"""The conversions of values that MCP's schemas cannot state. `revgen.toml` says where and when each runs.

Each is given a model and its attributes, and returns the attributes to write. The model itself is never changed.
"""

from __future__ import annotations

import os
from typing import Any

from jiter import from_json

from . import error_codes, tables, types
from ._runtime.faults import Fault
from ._runtime.json.equality import is_among
from ._runtime.json.text import serialize
from ._runtime.models.class_names import class_name
from ._runtime.models.subclasses import as_written
from ._runtime.notes import Note, Notes
from ._runtime.steps.budget import check_json_value, count_size

Fields = dict[str, Any]


def omit_structured_content(model: Any, fields: Fields, notes: Notes) -> Fields:
    """Where there is no structured content, or only as an object, the JSON travels as text."""
    value, revisions = fields["structured_content"], tables.FIELD_REVISIONS[model.__class_name__]["structuredContent"]
    if notes.context.revision not in revisions:
        reason = f'"structuredContent" exists from {revisions[0]}'
    elif isinstance(value, dict):
        return fields
    else:
        reason = f'"structuredContent" must be an object at {notes.context.revision}'
    fields = _without(fields, "structured_content")
    blocks = model.__dict__.get("content")
    if isinstance(blocks, list):
        try:
            plain = check_json_value(value, notes)
            text = serialize(plain, notes.context.limits).decode()
        except Fault as fault:
            raise fault.under("structuredContent") from None
        written = (_block_as_written(block, notes, index) for index, block in enumerate(blocks))
        if not any(_holds_json(block, plain, text, notes) for block in written):
            fields["content"] = [*fields["content"], types.TextContent.model_construct(text=text)]
            reason += "; its JSON was added as a text block"
    notes.append(Note(model, "structuredContent", value, reason))
    return fields


def _block_as_written(block: Any, notes: Notes, *index: int) -> Any:
    try:
        return as_written(block, notes)
    except Fault as fault:
        raise fault.under("content", *index) from None


def _holds_json(block: Any, value: Any, compact: str, notes: Notes) -> bool:
    """Whether a block is text with the JSON of a value, however that is laid out."""
    text = block.__dict__.get("text") if class_name(block) == "TextContent" else None
    if not isinstance(text, str):
        return False
    count_size(len(text), notes)  # Thousands of blocks may share one long text.
    try:
        return text == compact or is_among(from_json(text.encode()), [value])
    except ValueError:
        return False


def add_elicitation_id(model: Any, fields: Fields, notes: Notes) -> Fields:
    """Only 2025-11-25 has this id, and there it is required."""
    return fields if fields["elicitation_id"] is not None else {**fields, "elicitation_id": new_elicitation_id()}


def new_elicitation_id() -> str:
    return os.urandom(16).hex()


def omit_output_schema(model: Any, fields: Fields, notes: Notes) -> Fields:
    """One tool whose output is no object must not fail the whole list."""
    schema = fields["output_schema"]
    if not isinstance(schema, dict) or schema.get("type") == "object":
        return fields
    reason = f'"outputSchema" must describe an object at {notes.context.revision}'
    notes.append(Note(model, "outputSchema", schema, reason))
    return _without(fields, "output_schema")


def unwrap_single_block(model: Any, fields: Fields, notes: Notes) -> Fields:
    blocks = fields["content"]
    if not isinstance(blocks, list) or len(blocks) != 1:
        return fields
    notes.append(Note(model, "content", blocks, "a list of one block became that block"))
    return {**fields, "content": blocks[0]}


def renumber_not_found(model: Any, fields: Fields, notes: Notes) -> Fields:
    old, new = error_codes.RESOURCE_NOT_FOUND, error_codes.INVALID_PARAMS
    if fields["code"] != old:
        return fields
    notes.append(Note(model, "code", fields["code"], f"resource-not-found is {new} at {notes.context.revision}"))
    return {**fields, "code": new}


def substitute_content(model: Any, fields: Fields, notes: Notes) -> Fields:
    """If the caller asked for it, the nearest thing takes the place of a block that the revision lacks."""
    if not notes.context.options.get("substitute"):
        return fields
    return _with_substitutes(model, fields, notes)


def _with_substitutes(model: Any, fields: Fields, notes: Notes) -> Fields:
    content, arms = fields["content"], tables.ARM_REVISIONS[f"{model.__class_name__}.content"]

    def nearest(block: Any, holder: Any, key: str | int) -> Any:
        kind = class_name(block)
        if kind is None or kind not in _SUBSTITUTES or notes.context.revision in arms[kind]:
            return block
        block = _block_as_written(block, notes, key) if isinstance(key, int) else _block_as_written(block, notes)
        make, words, needed = _SUBSTITUTES[kind]
        if not all(isinstance(block.__dict__.get(name), str) for name in needed):
            return block  # a broken block is refused, not disguised
        # Thousands of blocks may share one long string, which each substitute would copy or hash.
        count_size(sum(len(value) for value in vars(block).values() if isinstance(value, str)), notes)
        notes.append(Note(holder, key, block, f'"{block.type}" content exists from {arms[kind][0]}; it became {words}'))
        kept = {name: value for name in ("annotations", "meta") if (value := getattr(block, name)) is not None}
        return make(block, kept)

    if isinstance(content, list):
        return {**fields, "content": [nearest(block, content, index) for index, block in enumerate(content)]}
    return {**fields, "content": nearest(content, model, "content")}


def _link_as_text(link: types.ResourceLink, kept: Fields) -> types.TextContent:
    lines = [f"{link.title or link.name}: {link.uri}", *filter(None, [link.description])]
    return types.TextContent.model_construct(text="\n".join(map(str, lines)), **kept)


def _audio_as_blob(audio: types.AudioContent, kept: Fields) -> types.EmbeddedResource:
    from hashlib import sha256

    # Clients tell resources apart by URI, so different audio gets a different one.
    uri = f"urn:audio:{sha256(audio.data.encode(errors='replace')).hexdigest()[:32]}"
    blob = types.BlobResourceContents.model_construct(uri=uri, blob=audio.data, mime_type=audio.mime_type)
    return types.EmbeddedResource.model_construct(resource=blob, **kept)


_SUBSTITUTES: dict[str, tuple[Any, str, tuple[str, ...]]] = {
    "ResourceLink": (_link_as_text, "text", ("name", "uri")),
    "AudioContent": (_audio_as_blob, "an embedded blob", ("data", "mime_type")),
}


def _without(fields: Fields, name: str) -> Fields:
    fields = fields.copy()
    del fields[name]
    return fields
