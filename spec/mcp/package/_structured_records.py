"""Writers for the types that have named fields: `TypedDict`s, models and dataclasses."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel
from pydantic_core import MISSING

from ._runtime.faults import Fault, missing
from ._structured_nodes import ANY, Node, class_of, descendants, exact_class, label
from ._structured_walk import LOST, MENDED, Walk, Write, Writer, member, under, wrong_kind

Compile = Callable[[Node, str], Writer]
"""The writer of a field, from its node and its name."""
_TESTS: dict[type, str] = {
    str: "type({0}) is str",
    int: "type({0}) is int",
    float: "type({0}) is float and {0} - {0} == 0.0",
    bool: "type({0}) is bool",
    type(None): "{0} is None",
}


class _Field(NamedTuple):
    key: str
    writer: Writer
    required: bool
    omit: Write | None


class _Record:
    """Writes the values of one class's fields."""

    def __init__(self, declared: Mapping[str, Node], extras: Node | None, compile: Compile) -> None:
        self._declared = declared
        self.fields = {
            str.__str__(name): _Field(
                _wire_key(name, node),
                compile(node.get("schema") or node["return_schema"], name),
                node.get("required", True),
                _omission(node),
            )
            for name, node in declared.items()
            if not node.get("serialization_exclude")
        }
        self._extras = compile(extras, "") if extras else None
        self._required = {name for name, field in self.fields.items() if field.required}
        self._tags = [name for name, field in self.fields.items() if len(field.writer.shape.get("enum", ())) == 1]
        self.shape: dict[str, Any] = {
            "type": "object",
            "properties": {field.key: field.writer.shape for field in self.fields.values()},
            "required": [field.key for field in self.fields.values() if field.required and not field.omit],
            "additionalProperties": self._extras.shape if self._extras else False,
        }
        if len(self.shape["properties"]) < len(self.fields):
            keys = [field.key for field in self.fields.values()]
            raise Fault(f"two fields are sent as {max(keys, key=keys.count)!r}")

    def write(self, values: Mapping[Any, Any], walk: Walk, owner: Any) -> dict[str, Any]:
        # Tags come first, so that the wrong arm of a union fails on its tag.
        for name in self._tags:
            if name in values and not self.fields[name].omit:
                member(self.fields[name].key, self.fields[name].writer.write, values[name], Walk())
        if not values.keys() >= self._required:
            absent = self._required - values.keys()
            raise missing().under(next(field.key for name, field in self.fields.items() if name in absent))
        written: dict[str, Any] = {}
        for name, (key, writer, _, omit) in self.fields.items():
            if name in values and not (omit and member(key, omit, values[name], walk)):
                walk.owner = owner
                written[key] = member(key, writer.write, values[name], walk)
        for name in values:
            if name not in self._declared:
                self.add_extra(written, name, values[name], walk)
        return written

    def unrolled(self, cls: type, read: Callable[[str], str], usual: str, otherwise: Write) -> Write:
        """`otherwise` as straight-line code, which is several times quicker, for the usual value of exactly `cls`.

        `read` gives the expression for a field, and `usual` is a condition on `value` and on `count`, its fields.
        """
        scope: dict[str, Any] = {"cls": cls, "otherwise": otherwise, "member": member, "absent": object()}
        steps: list[str] = []
        reads, entries, removals, count = [], [], [], [str(len(self._required))]
        has_methods = any(each.get("is_field_serializer") for each in descendants([*self._declared.values()]))
        for index, (name, field) in enumerate(self.fields.items()):
            each, key = f"value{index}", repr(field.key)
            scope[f"write{index}"], scope[f"omit{index}"] = field.writer.write, field.omit
            reads.append(f"{each} = {read(name)}" + ("" if field.required else f" if {name!r} in value else absent"))
            count += [] if field.required else [f"({each} is not absent)"]
            tests = [test.format(each) for kind, test in _TESTS.items() if kind in field.writer.as_is]
            step = []
            if field.omit:
                step.append(f"if {each} is not absent and member({key}, omit{index}, {each}, walk): {each} = absent")
            if field.omit or not field.required:
                tests.append(f"{each} is absent")
                removals.append(f"if {each} is absent: del written[{key}]")
            write = "walk.owner = value; " * has_methods + f"{each} = member({key}, write{index}, {each}, walk)"
            step.append(f"if not ({' or '.join(tests) or False}): {write}")
            steps = step + steps if name in self._tags else steps + step
            entries.append(f"{key}: {each}")
        lines = [
            "def write(value, walk):",
            "if type(value) is not cls: return otherwise(value, walk)",
            f"try: {'; '.join(['held = value.__dict__'] * issubclass(cls, BaseModel) + reads) or 'pass'}",
            "except Exception: return otherwise(value, walk)",
            f"if not ({usual.format(count=' + '.join(count))}): return otherwise(value, walk)",
            *steps,
            f"written = {{{', '.join(entries)}}}",
            *removals,
            "return written",
        ]
        exec("\n    ".join(lines), scope)  # Keys enter it as string literals, and attributes are identifiers.
        unrolled: Write = scope["write"]
        return unrolled

    def add_extra(self, written: dict[str, Any], key: Any, value: Any, walk: Walk) -> None:
        if not self._extras:
            walk.cost += LOST
        elif not isinstance(key, str):
            raise wrong_kind("str for a key", key).under(key)
        elif key in self.shape["properties"]:
            raise Fault("an extra value has the key of a field").under(key)
        else:
            written[str.__str__(key)] = member(key, self._extras.write, value, walk)


def typed_dict(node: Node, compile: Compile) -> Writer:
    record = _Record(node["fields"], _extras(node, node), compile)

    def write(value: Any, walk: Walk) -> Any:
        if type(value) is not dict and not isinstance(value, Mapping):
            raise wrong_kind("dict", value)
        return record.write(value, walk, value)

    return Writer(record.unrolled(dict, lambda name: f"value[{name!r}]", "len(value) == {count}", write), record.shape)


def instance(node: Node, compile: Compile) -> Writer:
    """For a model or a dataclass."""
    cls, is_model = exact_class(node), node["type"] == "model"
    if node.get("root_model"):
        root = compile(node["schema"], "root")

        def write_root(value: Any, walk: Walk) -> Any:
            walk.owner = as_instance(node, value, walk)
            return root.write(walk.owner.root, walk)

        return Writer(write_root, root.shape, cls=cls)

    body, stored = _body(node)
    computed = {each["property_name"]: each for each in body.get("computed_fields", ())}
    extras = _extras(node, body)
    record = _Record(stored | computed, extras, compile)

    def write(value: Any, walk: Walk) -> Any:
        value = as_instance(node, value, walk)
        values = {}
        for name, field in record.fields.items():
            try:
                values[name] = vars(value)[name] if is_model and name in stored else getattr(value, name)
            except Exception as error:
                raise (missing().under(field.key) if name in stored else under(field.key, error)) from error
        written = record.write(values, walk, value)
        for key, each in (value.__pydantic_extra__ or {}).items() if extras else ():
            record.add_extra(written, key, each, walk)
        return written

    def read(name: str) -> str:
        return f"held[{name!r}]" if is_model and name in stored else f"value.{name}"

    usual = "not value.__pydantic_extra__" if extras else "True"
    return Writer(record.unrolled(cls, read, usual, write), record.shape, cls=cls)


def as_instance(node: Node, value: Any, walk: Walk) -> Any:
    """`value` if it is of the class; or an instance from a dict of its fields' names or aliases, with its defaults."""
    cls = class_of(node)
    if isinstance(value, cls):
        lineage = type(value).__mro__
        if type(value) is not node["cls"]:
            walk.cost += MENDED * (lineage.index(cls) if cls in lineage else 1)
        return value
    walk.cost += MENDED
    if node.get("root_model"):
        return node["cls"].model_construct(value)
    if not isinstance(value, Mapping):
        raise wrong_kind(label(node), value)
    body, fields = _body(node)
    aliases = {
        alias: name
        for name, field in fields.items()
        for alias in (field.get("serialization_alias"), field.get("validation_alias"))
        if isinstance(alias, str) and alias not in fields
    }
    values = {}
    for key, each in value.items():
        if (name := aliases.get(key, str(key))) in values:
            raise Fault("is given twice, under two names").under(key)
        values[name] = each
    if not _extras(node, body):
        walk.cost += LOST * len(values.keys() - fields.keys())
        values = {name: each for name, each in values.items() if name in fields}
    if node["type"] == "model":
        return node["cls"].model_construct(**values)
    for name, field in fields.items():
        if name not in values and field["schema"]["type"] == "default":
            values[name] = _default(field["schema"], values)
    made = object.__new__(cls)
    for name, each in values.items():
        object.__setattr__(made, name, each)
    return made


def _body(node: Node) -> tuple[Node, dict[str, Node]]:
    """The node under a class's validators, and the fields that an instance stores."""
    body = node["schema"]
    while "fields" not in body:
        body = body["schema"]
    fields = body["fields"] if node["type"] == "model" else {field["name"]: field for field in body["fields"]}
    return body, {name: field for name, field in fields.items() if not field.get("init_only")}


def _extras(node: Node, body: Node) -> Node | None:
    behaviour = node.get("extra_behavior") or node.get("config", {}).get("extra_fields_behavior")
    return body.get("extras_schema", ANY) if behaviour == "allow" and node["type"] != "dataclass" else None


def _omission(field: Node) -> Write | None:
    """Tells the values for which the field is left out."""
    exclude_if = field.get("serialization_exclude_if")
    if any(each["type"] == "missing-sentinel" or each.get("default") is MISSING for each in descendants(field)):
        return lambda value, _: value is MISSING or bool(exclude_if and exclude_if(value))
    return (lambda value, _: exclude_if(value)) if exclude_if else None


def _wire_key(name: str, field: Node) -> str:
    return str.__str__(field.get("serialization_alias") or field.get("alias") or name)


def _default(node: Node, values: dict[str, Any]) -> Any:
    if "default" in node:
        return node["default"]
    return node["default_factory"](values) if node.get("default_factory_takes_data") else node["default_factory"]()
