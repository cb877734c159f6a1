"""Having datamodel-code-generator render the declarations, and reading its statements back.

The exported schema has one definition for each distinct body, whichever modules share it. References, and the
scalars that the library cannot render exactly, are exported as custom types, so that each module spells them its
own way and no name from a schema can meet one of the library's.
"""

import ast
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from datamodel_code_generator import DataModelType, InputFileType, LiteralType, PythonVersion, generate

from ...model.types import Anything, Array, Enum, Null, Object, String, Type, Union
from .declarations import Declaration

Schema: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Hints:
    annotations: Mapping[int, list[ast.expr]]
    """By a declaration's `id`: the annotation of each member, or the value of the alias."""
    custom: Mapping[str, Type]
    """What each custom type in them stands for."""

    def of(self, declaration: Declaration) -> list[ast.expr]:
        return self.annotations[id(declaration)]


def render_hints(declarations: Iterable[Declaration]) -> Hints:
    custom: dict[Type, str] = {}
    names: dict[str, str] = {}
    definitions: dict[str, Schema] = {}
    exported_as = {}
    for each in declarations:
        schema = _export_declaration(each, custom)
        name = exported_as[id(each)] = names.setdefault(json.dumps(schema), f"Body{len(names)}")
        definitions[name] = schema
    rendered = dict(_read(_generate(definitions))) if definitions else {}
    return Hints(
        {key: rendered[name] for key, name in exported_as.items()}, {name: type_ for type_, name in custom.items()}
    )


def _export_declaration(declaration: Declaration, custom: dict[Type, str]) -> Schema:
    if not isinstance(declaration.body, tuple):
        # As a property, since the library makes a class of a map that is a definition.
        return {"type": "object", "properties": {"value": _export(declaration.body, custom)}, "required": ["value"]}
    return {
        "type": "object",
        "properties": {each.name: _export(each.type, custom) for each in declaration.body},
        "required": [each.name for each in declaration.body if each.required or each.default],
    }


def _export(type_: Type, custom: dict[Type, str]) -> Schema:
    match type_:
        case Anything():
            return {}
        case Null():
            return {"type": "null"}
        case String() if type_ == String():
            return {"type": "string"}
        case Enum() if all(isinstance(value, str) for value in type_.values):
            return {"type": "string", "enum": list(type_.values)}
        case Array():
            return {"type": "array", "items": _export(type_.items, custom)}
        case Object():
            return {"type": "object", "additionalProperties": _export(type_.extra, custom) or True}
        case Union(arms):
            return {"anyOf": [_export(arm, custom) for arm in arms]}
    return {"type": "string", "customTypePath": "custom." + custom.setdefault(type_, f"Custom{len(custom)}")}


def _generate(definitions: Mapping[str, Schema]) -> str:
    source = generate(
        {"$defs": definitions},
        input_file_type=InputFileType.JsonSchema,
        output_model_type=DataModelType.PydanticV2BaseModel,
        target_python_version=PythonVersion.PY_310,
        skip_root_model=True,
        enum_field_as_literal=LiteralType.All,
        use_annotated=True,
        field_constraints=True,
        strict_nullable=True,
        formatters=[],
    )
    assert isinstance(source, str)
    return source


def _read(source: str) -> Iterable[tuple[str, list[ast.expr]]]:
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.ClassDef):
            yield statement.name, [_bare(each.annotation) for each in statement.body if isinstance(each, ast.AnnAssign)]


def _bare(annotation: ast.expr) -> ast.expr:
    """The library adds an alias where it would have named a member otherwise; the names are already settled."""
    match annotation:
        case ast.Subscript(ast.Name("Annotated"), ast.Tuple([hint, *_])):
            return hint
    return annotation
