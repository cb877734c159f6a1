"""Reads what a peer sent: `jsonschema-rs` holds it to the published schema, and pydantic then makes Python values."""

from __future__ import annotations

import inspect
import re
import sys
from collections.abc import Callable, Collection, Mapping
from contextlib import nullcontext
from functools import partial, reduce
from typing import Annotated, Any, cast

import typing_extensions
from pydantic import Field
from pydantic.fields import FieldInfo
from pydantic_core import SchemaValidator, ValidationError, from_json, to_json

from .._runtime.errors import INVALID_PARAMS, ProtocolError
from .._runtime.faults import Fault, pointer
from ._annotations import core_schema_for
from ._check import Checker, json_text, resolved
from ._errors import explained, furthest_refusal, printable
from ._nodes import TEMPORAL, VALIDATORS, Node, definitions_of, descendants
from ._read import may_merge_keys, reader
from ._recursion import noting_choices, rereads
from ._schema import input_schema

_UNEVALUATED: dict[str, Any] = {}
if sys.version_info >= (3, 14):  # An annotation may name what is imported only under `TYPE_CHECKING`.
    _UNEVALUATED = {"annotation_format": typing_extensions.Format.FORWARDREF}


class ToolInput:
    """The input of one tool, built once from its function.

    `exclude` names the parameters that the server supplies, and a client cannot. `namespace` supplies names that
    postponed annotations use and that are no longer in scope. Raises `TypeError` if a parameter has no JSON Schema.
    """

    def __init__(
        self,
        function: Callable[..., object],
        *,
        exclude: Collection[str] = (),
        namespace: Mapping[str, Any] | None = None,
    ) -> None:
        definition = _definition(function)
        self._name = definition.__name__
        with explained(f"{self._name} has no input schema"):
            parameters = _typed_dict(function, {exclude} if isinstance(exclude, str) else set(exclude))
            # Its annotations are then resolved where the function was defined.
            parameters.__module__, parameters.__qualname__ = definition.__module__, definition.__qualname__
            names = {**_names_around(definition), **(namespace or {})}
            core = core_schema_for(parameters, names, sys._getframe(1), is_input=True)
            self._schema: dict[str, Any] = input_schema(core) | {"additionalProperties": False}
            del self._schema["title"]
            for key, each in self._schema["properties"].items():
                self._schema["properties"][key] = _fit_for_header(each, self._schema.get("$defs", {}))
            self._read = Input(core, self._schema, "arguments").read

    def __repr__(self) -> str:
        return f"ToolInput({self._name})"

    @property
    def schema(self) -> dict[str, Any]:
        """The tool's `inputSchema`, as a new copy each time."""
        return cast("dict[str, Any]", from_json(to_json(self._schema)))

    def arguments(self, raw: Mapping[str, Any] | None) -> dict[str, Any]:
        """The keyword arguments, defaults included, for a call whose `arguments` are `raw`.

        Raises `ProtocolError` with the code -32602, and a message that names the field and is meant for the client.
        """
        if not isinstance(raw, Mapping | None):
            raise invalid(f"expected an object, got {type(raw).__name__}", "arguments")
        return cast("dict[str, Any]", self._read({} if raw is None else dict(raw)))


class Input:
    """Reads values of one type, which a message holds under `key`."""

    def __init__(self, core: Any, schema: dict[str, Any], key: str) -> None:
        self._checker, self._key = Checker(schema, is_input=True), key
        definitions = definitions_of(core)
        self._rereads = any(rereads(each, definitions) for each in descendants(core))
        if self._rereads or any(map(_needs_rewriting, descendants(core))):
            root = core["schema"] if core["type"] == "definitions" else core
            self._validator = reader(root, definitions, None, is_input=True)
        else:
            self._validator = SchemaValidator(core)

    def read(self, value: Any) -> Any:
        try:
            text = json_text(value)
            self._checker.check(value)
            # The schema has checked the JSON types, and it allows `5.0` for an integer.
            with noting_choices() if self._rereads else nullcontext():
                return self._validator.validate_json(text, strict=False)
        except Fault as fault:
            raise invalid(fault.text, self._key, *fault.path) from None
        except RecursionError:
            raise invalid("is nested too deeply", self._key) from None
        except ValidationError as error:
            refusal = furthest_refusal(error, value)
            raise invalid(refusal.text, self._key, *refusal.path) from error


def invalid(text: str, *path: str | int) -> ProtocolError:
    return ProtocolError(f"{printable(pointer(path))}: {text}", INVALID_PARAMS, pointer(path))


def _needs_rewriting(node: Node) -> bool:
    """Whether pydantic would match a pattern with Python's `re`, check items lazily, convert text or lose a key."""
    if may_merge_keys(node):
        return True
    if node["type"] == "union":  # Elsewhere the schema has refused the digits.
        return any(each["type"] in (*TEMPORAL, *VALIDATORS) or "pattern" in each for each in descendants(node))
    engines = (node.get("regex_engine"), node.get("config", {}).get("regex_engine"))
    return node["type"] == "generator" or "python-re" in engines or isinstance(node.get("pattern"), re.Pattern)


def _fit_for_header(parameter: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Clients drop a tool unless a parameter with `x-mcp-header` states one type, with no `$ref` and no `null`."""
    arms = [arm for arm in parameter.get("anyOf", [parameter]) if arm.get("type") != "null"]
    if len(arms) != 1 or "x-mcp-header" not in arms[0] | parameter:
        return parameter
    whole = resolved(arms[0], definitions) | parameter
    return {key: each for key, each in whole.items() if key not in ("anyOf", "$ref") and each is not None}


def _definition(function: Any) -> Any:
    """The function or class whose source has the annotations."""
    function = inspect.unwrap(function)
    if isinstance(function, partial):
        return _definition(function.func)
    return function if hasattr(function, "__qualname__") else inspect.unwrap(type(function).__call__)


def _names_around(definition: Any) -> dict[str, Any]:
    """The function's type parameters, and the classes that are nested in a method's class."""
    *outer, _ = definition.__qualname__.split(".")
    owner = reduce(lambda each, name: getattr(each, name, None), outer, inspect.getmodule(definition))
    members: Mapping[str, Any] = vars(owner) if inspect.isclass(owner) else {}
    names = {name: each for name, each in members.items() if inspect.isclass(each)}
    return names | {each.__name__: each for each in getattr(definition, "__type_params__", ())}


def _with_bound_names(function: Any) -> tuple[Any, set[str]]:
    """A callable with the true signature, and the keywords that any `partial` within it binds.

    `inspect` looks past a `partial` that was given its function's name by `update_wrapper`.
    """
    inner = inspect.unwrap(function, stop=lambda each: isinstance(each, partial))
    if not isinstance(inner, partial):
        return function, set()
    called, bound = _with_bound_names(inner.func)
    own_signature = getattr(function, "__signature__", None)
    return function if own_signature else partial(called, *inner.args, **inner.keywords), bound | inner.keywords.keys()


def _typed_dict(function: Any, excluded: set[str]) -> Any:
    """The parameters that a client may give. Unlike a model's fields, its keys can have any name."""
    function, bound = _with_bound_names(function)
    parameters, fields = inspect.signature(function, **_UNEVALUATED).parameters, {}
    for name in excluded - parameters.keys():
        raise TypeError(f"there is no parameter {name!r} to exclude")
    for name, each in parameters.items():
        if name in excluded | bound:
            continue
        if each.kind not in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
            raise TypeError(f"{name!r} is {each.kind.description}, so no argument can name it; change or `exclude` it")
        hint: Any = Any if each.annotation is each.empty else each.annotation
        if each.default is not each.empty:
            hint = Annotated[hint, each.default if isinstance(each.default, FieldInfo) else Field(each.default)]
        fields[name] = hint
    made = cast(Any, typing_extensions).TypedDict("_Parameters", fields)
    made.__annotations__ = fields  # It had tied postponed annotations to this module.
    return made
