"""The keywords that OpenAPI adds to JSON Schema."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from ..files import schema_stem
from ..load.source import Source
from ..model.algebra import Algebra, refine
from ..model.revision import Definition
from ..model.types import Enum, Field, Not, Object, Ref, String, Type, json_text
from ..model.walk import Resolve, arms
from .subschemas import Subschema, Subschemas


def is_nullable(node: Subschema, subschemas: Subschemas) -> bool:
    """Whether `nullable: true` stands on the schema, on a part that is written inside it, or on one of its arms."""
    if not node.document.openapi or not isinstance(node.schema, dict):
        return False
    # Were null left to the arms of a `oneOf`, two that allow it would together refuse it.
    options = node.each("oneOf")
    named = (each for option in options if option.has("$ref") for each in subschemas.targets(option))
    inside = (is_nullable(each, subschemas) for each in (*node.each("allOf"), *options))
    return any(each.has("nullable") and each.schema["nullable"] is True for each in (node, *named)) or any(inside)


def discriminated(node: Subschema, keyword: str, options: Sequence[Type], resolve: Resolve) -> tuple[Type, ...]:
    """Give each arm of a `oneOf` or an `anyOf` the values by which the `discriminator` beside it chooses that arm."""
    settings = node.schema.get("discriminator") if node.document.openapi else None
    if not isinstance(settings, dict):
        return tuple(options)
    key, mapping = settings.get("propertyName"), settings.get("mapping", {})
    if not isinstance(key, str) or not isinstance(mapping, dict):
        cause = "a discriminator has a propertyName, and may have a mapping from values to schemas"
        raise node.error("discriminator", cause, "correct the schema, or add an erratum")
    algebra, references = Algebra(resolve), [each.text("$ref") for each in node.each(keyword)]
    values = [
        _values(reference, option, key, mapping, resolve) for reference, option in zip(references, options, strict=True)
    ]
    narrowed = []
    for index, (reference, option) in enumerate(zip(references, options, strict=True)):
        if reference and settings.get("defaultMapping") in (reference, _name(reference)):
            others = [value for other, each in enumerate(values) if other != index for value in each]
            field = Field(key, refine(String(), [Not(_enum(others))]))
        elif values[index] and _own_values(option, key, resolve) != set(values[index]):
            field = Field(key, _enum(values[index]), required=True)
        else:
            narrowed.append(option)
            continue
        narrowed.append(algebra.intersect(option, Object((field,))))
    return tuple(narrowed)


def _values(reference: str, option: Type, key: str, mapping: Mapping[str, object], resolve: Resolve) -> list[str]:
    """Those of the mapping, or else those that the arm states itself, or else its name."""
    mapped = [value for value, target in mapping.items() if reference and target in (reference, _name(reference))]
    if own := _own_values(option, key, resolve):
        return [value for value in mapped if value in own] or sorted(own)
    records = [each for each in _shapes(option, resolve) if isinstance(each, Object | Ref)]
    tags = [resolve(each.by_key[key].type) for each in records if isinstance(each, Object) and key in each.by_key]
    is_named = reference and len(records) == 1 and not any(isinstance(each, Enum) for each in tags)
    return mapped or ([_name(reference)] if is_named else [])


def _own_values(option: Type, key: str, resolve: Resolve) -> set[str]:
    """The strings that an arm allows at the key, if it lists them."""
    records = [each for each in _shapes(option, resolve) if isinstance(each, Object)]
    tags = [resolve(each.by_key[key].type) if key in each.by_key else None for each in records]
    values: list[Any] = [value for each in tags for value in (each.values if isinstance(each, Enum) else [None])]
    return set(values) if all(isinstance(each, str) for each in values) else set()


def _shapes(option: Type, resolve: Resolve) -> list[Type]:
    return [resolve(arm) for arm in arms(option, resolve, refined=True)]


def _name(reference: str) -> str:
    return schema_stem(unquote(reference))


def _enum(values: Sequence[str]) -> Enum:
    return Enum(tuple(dict.fromkeys(map(json_text, values))))


def mark_discriminated(definitions: Mapping[str, Definition], source: Source) -> dict[str, Definition]:
    """Mark each inline record that is a component with other values at a discriminator's key. They share a class."""

    def others(shape: Object, key: str) -> Object:
        return replace(shape, fields=tuple(each for each in shape.fields if each.key != key))

    settings = (each.schema.get("discriminator") for each in source.subschemas.values() if each.document.openapi)
    keys = {str(each.get("propertyName")) for each in settings if isinstance(each, dict)}
    marked = dict(definitions)
    for name, each in definitions.items():
        if each.origin == "inline" and isinstance(each.type, Object) and each.type.hint in definitions:
            # A component that does not say `type: object` is a union, with its record as one arm.
            named = [Ref(each.type.hint), *arms(definitions[each.type.hint].type, lambda arm: arm, refined=True)]
            for bare in (definitions[arm.name] for arm in named if isinstance(arm, Ref) and arm.name != name):
                if isinstance(bare.type, Object) and any(others(each.type, k) == others(bare.type, k) for k in keys):
                    marked[name] = replace(each, tags=bare.name)
    return marked
