"""Collecting `format`, `deprecated`, `readOnly` and `writeOnly`. They refuse no value, and only `diff` reads them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..files import pointer_to
from ..load.source import Source
from ..model.types import Annotation
from ..model.walk import reachable

_FLAGS = ("deprecated", "readOnly", "writeOnly")
_MAX_DEPTH = 5
"""Formats are collected through this many nested arrays and maps, as a recursive type has no last one."""


class AnnotationReader:
    def __init__(self, source: Source) -> None:
        self._source = source
        holders: dict[int, list[int]] = defaultdict(list)
        schemas = {key: each.schema for key, each in source.subschemas.items()}
        annotated = [key for key, schema in schemas.items() if not schema.keys().isdisjoint(("format", *_FLAGS))]
        for key, schema in schemas.items() if annotated else ():
            for inner, _ in self._inside(schema):
                holders[id(inner)].append(key)
        self._worth_reading = reachable(annotated, holders.__getitem__)

    def of(self, schema: Any) -> tuple[Annotation, ...]:
        """Return the annotations of a value and of its items. Those of its fields belong to the fields."""
        return tuple(sorted({*self._of_value(schema), *self._of_restated_fields(schema)}))

    def _of_restated_fields(self, schema: Any) -> Iterator[Annotation]:
        """A part, an arm or a condition may give a format to a field that is not one of the type's own."""
        if not self._worth_reading or not isinstance(schema, dict):
            return
        listed = (each for keyword in ("allOf", "anyOf", "oneOf") for each in schema.get(keyword, ()))
        dependents = (schema.get(keyword) for keyword in ("dependentSchemas", "dependencies"))
        conditional = (each for by_key in dependents if isinstance(by_key, dict) for each in by_key.values())
        for part in (*listed, *conditional, schema.get("then", True), schema.get("else", True)):
            if id(part) in self._source.subschemas:
                yield from self._of_restated_fields(part)
                yield from self._of_fields(part)
        if (id(schema), "$ref") in self._source.targets:
            yield from self._of_fields(schema)

    def _of_fields(self, schema: Any) -> Iterator[Annotation]:
        """Yield the formats of a subschema's fields, and of the fields that are written out inside those."""
        fields = schema.get("properties", {}) if id(schema) in self._source.subschemas else {}
        for key, field in fields.items():
            yield from (replace(each, key=key) for each in self._of_value(field) if each.keyword == "format")
            items = field.get("items") if isinstance(field, dict) else None
            for inner, path in ((field, ""), (items, "/*")):
                for each in self._of_fields(inner):
                    yield replace(each, key=key, path=path + pointer_to([each.key]) + each.path)

    def _of_value(self, schema: Any) -> set[Annotation]:
        if id(schema) not in self._worth_reading:
            return set()
        whole = reachable([id(schema)], lambda key: map(id, self._parts(self._schema(key))))
        found = {Annotation(flag) for key in whole for flag in _FLAGS if self._schema(key).get(flag) is True}
        for key, path in reachable([(id(schema), "")], self._following):
            each = self._schema(key)
            if isinstance(each.get("format"), str):
                found.add(Annotation("format", each["format"], path, _kind(each)))
        return found

    def _schema(self, key: int) -> dict[str, Any]:
        return self._source.subschemas[key].schema

    def _following(self, visit: tuple[int, str]) -> Iterator[tuple[int, str]]:
        key, path = visit
        for inner, step in self._inside(self._schema(key)):
            if id(inner) in self._worth_reading and (path + step).count("/") <= _MAX_DEPTH:
                yield id(inner), path + step

    def _parts(self, schema: dict[str, Any]) -> list[Any]:
        """The subschemas that every value of this one must satisfy, unless it is null."""
        arms = [each for each in (*schema.get("anyOf", ()), *schema.get("oneOf", ())) if each != {"type": "null"}]
        targets = (self._source.targets.get((id(schema), each)) for each in ("$ref", "$dynamicRef", "$recursiveRef"))
        found = (*targets, *schema.get("allOf", ()), *(arms if len(arms) == 1 else ()))
        return [each for each in found if id(each) in self._source.subschemas]

    def _inside(self, schema: dict[str, Any]) -> Iterator[tuple[Any, str]]:
        """Yield each subschema that may describe the value or one of its items, with the step that leads there."""
        arms = (*schema.get("anyOf", ()), *schema.get("oneOf", ()), schema.get("then"), schema.get("else"))
        yield from ((each, "") for each in (*self._parts(schema), *arms))
        for keyword in ("prefixItems", "items"):
            if isinstance(schema.get(keyword), list):
                yield from ((each, f"/{index}") for index, each in enumerate(schema[keyword]))
        rest = ("items", "additionalItems", "unevaluatedItems", "additionalProperties", "unevaluatedProperties")
        yield from ((schema[keyword], "/*") for keyword in (*rest, "contains") if keyword in schema)
        yield schema.get("propertyNames"), "/propertyNames"
        yield from ((each, "/*") for each in schema.get("patternProperties", {}).values())


def _kind(schema: dict[str, Any]) -> str:
    declared = schema.get("type", ())
    names = {declared} if isinstance(declared, str) else set(declared)
    kinds = {"number" if name == "integer" else name for name in names - {"null"}}
    return kinds.pop() if len(kinds) == 1 else ""
