"""Pydantic's own validators, for a value that is not yet of its declared type, such as a dict for a model."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

from pydantic_core import SchemaValidator

from .._runtime.models.internals import init_with_validator
from . import _nodes as nodes
from ._errors import AFTER_TAG, HIDDEN, Refusal, WrongType
from ._nodes import ANY, CLASSES, TEMPORAL, VALIDATORS, Node, schemas
from ._patterns import matching
from ._recursion import choosing_once, rereads

_NUMBER = re.compile(r"[-+]?[0-9.]+([eE][-+]?[0-9]+)?")
_CONSTRAINTS = {
    *("ge", "gt", "le", "lt", "multiple_of", "max_digits", "decimal_places"),
    *("min_length", "max_length", "pattern", "now_op", "version"),
}


def reader(node: Node, definitions: Mapping[str, Node], config: Any, is_input: bool = False) -> SchemaValidator:
    """Validates as `model_validate` does, but leaves instances as they are, and takes no digits for a time.

    Patterns are matched within a limit on steps. A peer's input gives each field only under a key that pydantic reads.
    """
    return SchemaValidator(_rewritten(partial(_for_reading, definitions, is_input), node, definitions), config)


def type_checker(node: Node, definitions: Mapping[str, Node]) -> SchemaValidator:
    """Checks the type alone. It calls no function of the user's, and does not look into an instance."""
    return SchemaValidator(_rewritten(_for_type_check, node, definitions))


def _rewritten(change: Callable[[Node], Node], node: Node, definitions: Mapping[str, Node]) -> Any:
    return schemas.definitions_schema(change(node), [{**change(each), "ref": ref} for ref, each in definitions.items()])


def _for_type_check(node: Node) -> Any:
    if node["type"] in VALIDATORS:
        return _for_type_check(node["schema"])
    if node["type"] in CLASSES:
        return schemas.is_instance_schema(nodes.class_of(node))
    if node["type"] in ("float", "decimal"):
        return {"type": node["type"], "allow_inf_nan": True}
    unconstrained = {key: node[key] for key in node.keys() - _CONSTRAINTS}
    return ANY if node["type"] == "function-plain" else nodes.map_children(unconstrained, _for_type_check)


def _for_reading(definitions: Mapping[str, Node], is_input: bool, node: Node) -> Any:
    kind, changed = node["type"], nodes.map_children(node, partial(_for_reading, definitions, is_input))
    if kind == "str" and "pattern" in node:
        pattern = matching(changed.pop("pattern"), is_input)  # Pydantic matches before it changes the case.
        return schemas.chain_schema([{**changed, "to_lower": False, "to_upper": False}, pattern, changed])
    if kind == "generator" and is_input:  # Pydantic would check each item only when the tool takes it.
        return schemas.no_info_after_validator_function(iter, {**changed, "type": "list"})
    if kind in ("int", "float", "bool") and is_input:
        return schemas.no_info_before_validator_function(partial(_refuse_text, kind), changed)
    if kind in TEMPORAL:
        return schemas.no_info_before_validator_function(partial(refuse_digits, kind), changed)
    # The names of arms would be steps in the location of an error.
    if is_input and rereads(node, definitions):
        changed = choosing_once(node, changed, definitions)
    elif kind == "union":
        changed["choices"] = [(arm, HIDDEN) for arm in nodes.arms(changed)]
    elif "keys_schema" in node and node["keys_schema"]["type"] in ("int", "float", "bool"):
        changed["keys_schema"] = node["keys_schema"]  # A key is always text.
    elif kind == "tagged-union":
        for tag, arm in changed["choices"].items():
            changed["choices"][tag] = schemas.union_schema([(arm, AFTER_TAG)], auto_collapse=False)
    if may_merge_keys(node):
        changed = schemas.no_info_wrap_validator_function(_refuse_merged_keys, changed)
    if node.get("custom_init"):
        make_reader = cache(partial(reader, {**node, "custom_init": False}, definitions, None, is_input))
        changed = schemas.no_info_plain_validator_function(partial(_call_init, node["cls"], make_reader))
    elif kind in CLASSES:
        changed = _class_for_reading(node, changed, is_input)
    if inner := nodes.class_within(node):
        cls = nodes.class_of(inner)
        return schemas.no_info_wrap_validator_function(
            lambda it, read: it if isinstance(it, cls) else read(it), changed
        )
    return changed


def _refuse_text(kind: str, value: Any) -> Any:
    """A string that another arm of a union has refused must not come back as a number."""
    if isinstance(value, str):
        raise WrongType(kind, value)
    return value


def may_merge_keys(node: Node) -> bool:
    return node.get("keys_schema", ANY)["type"] not in ("str", "any", "literal")


def _refuse_merged_keys(value: Any, read: Callable[[Any], Any]) -> Any:
    """Pydantic would read "1" and "01" as one key, and lose the value of the first."""
    result = read(value)
    if len(result) < len(value):
        raise Refusal("has two keys that mean the same")
    return result


def _call_init(cls: Any, make_reader: Callable[[], SchemaValidator], value: Any) -> Any:
    """A model's own `__init__` would call the class's validator, and miss our changes."""
    validator = make_reader()
    return init_with_validator(cls, validator, value) if isinstance(value, dict) else validator.validate_python(value)


def _class_for_reading(node: Node, changed: dict[str, Any], is_input: bool) -> Any:
    # Given the class itself, pydantic would reuse the class's own validator and miss our changes.
    cls = node["cls"] if node["type"] == "model" else nodes.class_of(node)
    changed["cls"] = type(cls.__name__, (), {"__new__": lambda _: object.__new__(cls)})
    if node["type"] == "dataclass":
        changed["slots"] = True  # Fields are then set one by one, which suits any dataclass.
    if is_input or node.get("root_model"):
        return changed
    changed["config"] = {**node.get("config", {}), "validate_by_name": True, "loc_by_alias": False}
    return schemas.no_info_before_validator_function(partial(_rename_keys, nodes.fields_of(node)), changed)


def refuse_digits(kind: str, value: Any) -> Any:
    """Pydantic would read "20260102" as seconds since 1970."""
    if kind in TEMPORAL and isinstance(value, str) and _NUMBER.fullmatch(value):
        raise WrongType(kind, value)
    return value


def input_keys(name: str, field: Node) -> set[Any]:
    """The keys under which pydantic looks for the field, or for the start of a path to it."""
    alias = field.get("validation_alias") or name
    paths = [[alias]] if isinstance(alias, str) else alias if isinstance(alias[0], list) else [alias]
    return {name, *(path[0] for path in paths)}


def _rename_keys(fields: Mapping[str, Node], value: Any) -> Any:
    """Lets a dict give a field under the key that it is sent with, where pydantic would take the default."""
    if not isinstance(value, Mapping):
        return value
    value = dict(value)
    for name, field in fields.items():
        key: Any = field.get("serialization_alias")
        if key in value and not any(key in input_keys(other, fields[other]) for other in fields.keys() - {name}):
            if key != name and name in value:
                raise Refusal("is given twice, under two names").under(key)
            if key not in input_keys(name, field):
                value[name] = value.pop(key)
    return value
