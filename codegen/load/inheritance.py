"""OpenAPI's inheritance: a component has a `discriminator`, and others extend it with `allOf`."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ..files import pointer_to
from ..model.walk import reachable

_CHOICES = ("oneOf", "anyOf")


def restate_inheritance(schemas: dict[str, Any], container: tuple[str, ...]) -> None:
    """Give each such component one definition to extend, and one that is the union of all that extend it."""

    def address(name: str) -> str:
        return f"#{pointer_to((*container, name))}"

    def add(name: str, schema: dict[str, Any]) -> str:
        while name in schemas:
            name += "_"
        schemas[name] = schema
        return address(name)

    children: dict[str, list[str]] = defaultdict(list)
    for name, schema in schemas.items():
        for base in _bases(schema):
            children[base["$ref"]].append(name)
    for name, parent in [*schemas.items()]:
        own = address(name)
        if not (own in children and isinstance(parent, dict) and "discriminator" in parent):
            continue
        heirs = [*reachable(children[own], lambda each: children.get(address(each), ()))]
        extending = [base for each in heirs for base in _bases(schemas[each]) if base["$ref"] == own]
        if any(keyword in parent for keyword in _CHOICES):
            # It lists its heirs already, and they refer back to it, which as JSON Schema is a loop.
            moved = [key for key in parent if key not in (*_CHOICES, "discriminator", "description", "nullable")]
            shared = add(f"{name}Base", {key: parent.pop(key) for key in moved})
            for each in extending:
                each["$ref"] = shared
        elif uses := [each for each in _uses(schemas, own) if not any(each is base for base in extending)]:
            options = [{"$ref": address(each)} for each in (*heirs, name)]
            given = parent["discriminator"]  # OpenAPI 2.0 gives just the key.
            discriminator = (given if isinstance(given, dict) else {"propertyName": given}) | {"defaultMapping": own}
            union = add(f"Any{name[:1].upper()}{name[1:]}", {"anyOf": options, "discriminator": discriminator})
            for each in uses:
                each["$ref"] = union


def _bases(schema: Any) -> list[dict[str, Any]]:
    parts = schema.get("allOf") if isinstance(schema, dict) else None
    found = parts if isinstance(parts, list) else []
    return [each for each in found if isinstance(each, dict) and isinstance(each.get("$ref"), str)]


def _uses(value: Any, address: str) -> Iterator[dict[str, Any]]:
    """Yield the references to a component, except those of a union or an `allOf` that says more of it."""
    if isinstance(value, list):
        for each in value:
            yield from _uses(each, address)
    elif isinstance(value, dict):
        if value.get("$ref") == address:
            yield value
        extended = _bases(value) if _bases(value) and value["allOf"][1:] else []
        is_decided = isinstance(value.get("discriminator"), dict)
        for key, each in value.items():
            if not (is_decided and key in _CHOICES):
                yield from (use for use in _uses(each, address) if not any(use is base for base in extended))
