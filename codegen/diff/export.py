"""Our types as JSON Schema 2020-12 with exactly the same values, so that `jsonschema` can judge a witness."""

from typing import Any
from urllib.parse import quote

from ..model import types as t
from ..model.revision import Revision

NO_FRACTION = "noFraction"
"""Our one extension: draft 4's integer, for which 2020-12 has no word."""


def export(revision: Revision) -> dict[str, Any]:
    return {"$defs": {name: _schema(definition.type) for name, definition in revision.definitions.items()}}


def _schema(type_: t.Type) -> Any:
    match type_:
        case t.Anything() | t.Nothing():
            return type_ == t.ANYTHING
        case t.Ref(name):
            return {"$ref": f"#/$defs/{quote(name)}"}
        case t.Null() | t.Boolean():
            return {"type": type(type_).__name__.lower()}
        case t.Enum():
            return {"enum": list(type_.values)}
        case t.Union(arms):
            return {"anyOf": list(map(_schema, arms))}
        case t.Refined(base, rules):
            return {"allOf": [_schema(base), *map(_rule, rules)]}
        case t.Number():
            keywords: dict[str, Any] = {
                "type": "integer" if type_.integer else "number",
                NO_FRACTION: type_.no_fraction or None,
                "minimum": type_.minimum,
                "maximum": type_.maximum,
                "exclusiveMinimum": type_.above,
                "exclusiveMaximum": type_.below,
                "allOf": [{"multipleOf": step} for step in type_.multiple_of],
            }
        case t.String():
            keywords = {
                "type": "string",
                "minLength": type_.min_length,
                "maxLength": type_.max_length,
                "allOf": [{"pattern": pattern} for pattern in type_.patterns],
            }
        case t.Array():
            keywords = {
                "type": "array",
                "prefixItems": list(map(_schema, type_.prefix)),
                "items": _schema(type_.items),
                "minItems": type_.min_items,
                "maxItems": type_.max_items,
                "uniqueItems": type_.unique,
                "allOf": [
                    _prune({"contains": _schema(each.type), "minContains": each.least, "maxContains": each.most})
                    for each in type_.contains
                ],
            }
        case t.Object():
            patterns: dict[str, Any] = {}
            for each in type_.patterns:
                patterns.setdefault(each.regex, {"allOf": []})["allOf"].append(_schema(each.type))
            keywords = {
                "type": "object",
                "required": [field.key for field in type_.fields if field.required],
                "properties": {field.key: _schema(field.type) for field in type_.fields},
                "patternProperties": patterns,
                "additionalProperties": _schema(type_.extra),
                "propertyNames": _schema(type_.keys),
                "minProperties": type_.min_keys,
                "maxProperties": type_.max_keys,
                "allOf": list(map(_rule, type_.rules)),
            }
    return _prune(keywords)


def _prune(keywords: dict[str, Any]) -> dict[str, Any]:
    return {keyword: value for keyword, value in keywords.items() if value not in (None, [], {})}


def _rule(rule: t.Rule) -> Any:
    match rule:
        case t.Also(type_):
            return _schema(type_)
        case t.Not(type_):
            return {"not": _schema(type_)}
        case t.ExactlyOne(arms):
            return {"oneOf": list(map(_schema, arms))}
        case t.If(condition, then, otherwise):
            return {"if": _schema(condition), "then": _schema(then), "else": _schema(otherwise)}
    rest = "unevaluatedProperties" if rule.of == "object" else "unevaluatedItems"
    return _prune({"allOf": [_cover(cover, rule.of == "object") for cover in rule.covers], rest: _schema(rule.type)})


def _cover(cover: t.Cover, of_object: bool) -> Any:
    """Return a schema that evaluates the covered members and always passes. `not not` hides what `when` evaluates."""
    marks: dict[str, Any] = {
        "properties": dict.fromkeys(cover.keys, True),
        "patternProperties": dict.fromkeys(cover.patterns, True),
        "prefixItems": [True] * cover.prefix,
        "allOf": [{"contains": _schema(each), "minContains": 0} for each in cover.contains],
        "additionalProperties" if of_object else "items": cover.everything or None,
    }
    return {"if": {"not": {"not": {"allOf": [True, *map(_schema, cover.when)]}}}, "then": _prune(marks)}
