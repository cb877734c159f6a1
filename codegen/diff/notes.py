"""What a comparison says besides its changes: above all, what it did not compare."""

from collections.abc import Iterator
from typing import Any

from .describe import some_of
from .pairs import Both, has_draft_4_integers
from .side import Side

OPENAPI_NOTE = "OpenAPI paths were not compared, only the schemas of components."
_NOT_WIRE = {"openapi", "swagger", "info", "servers", "tags", "externalDocs", "definitions", "schemas", "examples"}


def notes(sides: Both[Side], new_definitions: list[str], unpaired: Both[list[str]]) -> tuple[str, ...]:
    return tuple(filter(None, (*_notes(sides, new_definitions), _on_unpaired(sides, unpaired))))


def _on_unpaired(sides: Both[Side], unpaired: Both[list[str]]) -> str:
    if not all(unpaired):
        return ""
    gone, new = (
        some_of([side.revision.definitions[name].source_name for name in names])
        for side, names in zip(sides, unpaired, strict=True)
    )
    return f"Gone, and not compared with the new {new}: {gone}. If one was renamed, its changes need your review."


def _notes(sides: Both[Side], new_definitions: list[str]) -> Iterator[str]:
    old, new = (each.revision for each in sides)
    yield from (each.note for each in sides)
    if old.openapi or new.openapi:
        before, after = map(_unread_parts, sides)
        differing = [key for key in before | after if before.get(key) != after.get(key)]
        known = all(each.source for each in sides)
        yield OPENAPI_NOTE
        if differing and known:
            yield f"These parts differ, and need your review: {some_of(differing)}."
    if not (old.annotated and new.annotated):
        yield "One side is from a lock without format, deprecated, readOnly and writeOnly, so those were not compared."
    if has_draft_4_integers(old) and not has_draft_4_integers(new):
        yield "Only the old schema has the integers of draft 04, which refuse 1.0. That does not count as a change."
    if new_definitions:
        yield f"New definitions: {some_of(new_definitions)}."


def _unread_parts(side: Side) -> dict[str, Any]:
    root = side.source.documents[side.source.uri].root if side.source else {}
    if not isinstance(root, dict) or root.keys().isdisjoint(("openapi", "swagger")):
        return {}
    components = root["components"] if isinstance(root.get("components"), dict) else {}
    parts = {key: value for key, value in root.items() if key != "components" and key not in _NOT_WIRE}
    parts |= {f"components/{key}": value for key, value in components.items() if key not in _NOT_WIRE}
    return {key: value for key, value in parts.items() if value and not key.startswith("x-")}
