"""Declarations as the plain JSON Schema that datamodel-code-generator is given.

It has no `allOf`, no inline record and no rule, so the library has nothing to merge, name or approximate.
"""

from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

from ...model.types import Anything, Array, Boolean, Enum, Null, Number, Object, Ref, String, Type, Union
from ...model.walk import rebuild
from ...naming import pascal
from .declarations import Declaration, Declarations
from .order import groups, hidden_names
from .scalars import among_arguments, enum_annotation, number_annotation

Schema: TypeAlias = dict[str, Any]


class Exporter:
    def __init__(self, declarations: Declarations, imported: set[str], *, for_pydantic: bool) -> None:
        self.for_pydantic = for_pydantic
        self.ordered = [declarations[name] for group in groups(declarations) for name in group]
        """The library keeps this order within a cycle."""
        self.names: dict[str, str] = {}
        """The name that each declaration is written under: its own, with an underscore if that is taken."""
        taken = imported | hidden_names(self.ordered)
        for name in declarations:
            written = name
            while written in taken or (written != name and written in declarations):
                written += "_"
            self.names[name] = written
            taken.add(written)

    def document(self) -> Schema:
        # The root is not written but still takes a name, so it gets one that no declaration has.
        return {"title": "Any", "$defs": {self.names[each.name]: self._definition(each) for each in self.ordered}}

    def attribute_names(self) -> dict[str, str]:
        """By `Class.key`, each attribute that is not spelt like its key."""
        return {
            f"{self.names[each.name]}.{member.key}": member.name
            for each in self.ordered
            for member in each.members
            if member.key != member.name
        }

    def _definition(self, declaration: Declaration) -> Schema:
        if not isinstance(declaration.body, tuple):
            return self._schema(declaration.body)
        return {
            "type": "object",
            "properties": {each.key: self._schema(each.type) for each in declaration.body},
            # The library would let an optional attribute be null, so the surface's template marks those itself.
            "required": [each.key for each in declaration.body if each.required or self.for_pydantic],
        }

    def _schema(self, type_: Type) -> Schema:
        match enum_annotation(type_) if isinstance(type_, Enum) else type_:
            case Anything():
                return {}
            case Ref(name):
                return {"$ref": f"#/$defs/{self.names[name]}"}
            case Null():
                return {"type": "null"}
            case Boolean():
                return {"type": "boolean"}
            case Number() as number if self.for_pydantic:
                return {"type": "number", "customTypePath": f"runtime.{number_annotation(number)}", **_limits(number)}
            case Number(integer):
                return {"type": "integer" if integer else "number"}
            case String() if self.for_pydantic:
                return {"type": "string", **_limits(type_)}
            case String():
                return {"type": "string"}
            case Enum() as enum:
                return {"enum": list(enum.values)}
            case Array(items):
                return {"type": "array", "items": self._schema(items)}
            case Object(extra=extra):
                return {"type": "object", "additionalProperties": self._schema(extra)}
            case Union(arms):
                return {"anyOf": [self._schema(arm) for arm in arms]}
        return {"customTypePath": "runtime.Nothing" if self.for_pydantic else "typing.NoReturn"}


def _limits(type_: Type) -> Schema:
    limits: Schema = {}
    if isinstance(type_, String):
        limits = {"minLength": type_.min_length or None, "maxLength": type_.max_length}
    elif isinstance(type_, Number):
        limits = {"minimum": type_.minimum, "exclusiveMinimum": type_.above}
        limits |= {"maximum": type_.maximum, "exclusiveMaximum": type_.below}
    return {keyword: limit for keyword, limit in limits.items() if limit is not None}


def name_constrained_scalars(declarations: Declarations) -> Declarations:
    """Give each constrained scalar a private alias, named after its place.

    The library would invent a name that may be an attribute's, and a template can add `Among` only to a whole alias.
    """
    result: dict[str, Declaration] = {}

    def named(type_: Type, name: str) -> Type:
        if not (_limits(type_) or among_arguments(type_)):
            return rebuild(type_, lambda part: named(part, name))
        while name in result or name in declarations:
            name += "_"
        result[name] = Declaration(name, type_)
        return Ref(name)

    for name, each in declarations.items():
        if isinstance(each.body, tuple):
            members = (replace(one, type=named(one.type, f"_{name}{pascal(one.name)}")) for one in each.body)
            result[name] = replace(each, body=tuple(members))
        else:
            result[name] = replace(each, body=rebuild(each.body, partial(named, name=f"_{name}Value")))
    return result
