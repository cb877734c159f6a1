"""Finding the four kinds of JSON-RPC frame in a schema, and defining those that it does not name."""

from collections.abc import Iterator
from dataclasses import replace

from ..model.algebra import refine, union
from ..model.revision import Envelope
from ..model.types import (
    ANYTHING,
    Also,
    Array,
    Enum,
    ExactlyOne,
    Field,
    Null,
    Number,
    Object,
    Ref,
    Refined,
    String,
    Type,
    json_text,
)
from ..model.walk import UNCONSTRAINED, arms, kinds, mentions, rebuild
from .symbols import SymbolTable

_CONFIG_PATH = ("envelope", "message")
_IDENTIFYING_KEYS = {"error": "error", "response": "result", "request": "id", "notification": "method"}
_NAMES = {
    "request": "JSONRPCRequest",
    "notification": "JSONRPCNotification",
    "response": "JSONRPCResponse",
    "error": "JSONRPCErrorResponse",
}
_FIX = "name the union of every kind of frame, or leave this key out to use JSON-RPC's own"


def jsonrpc_envelope(symbols: SymbolTable, message: str | None, *, generic: bool) -> Envelope:
    """`message` names the union of all frames. With `generic`, the payloads of its arms are those of known methods."""
    if message is None:
        return Envelope(**_define(symbols, _standard_frames(symbols), ""), min_batch=None, tagging=None)
    name = symbols.named(message, _CONFIG_PATH)
    found: dict[str, list[Ref]] = {role: [] for role in _NAMES}
    batches = []
    for arm in _alternatives(Ref(name), symbols):
        shape = symbols.resolve(arm)
        if isinstance(shape, Array):
            batches.append(shape.min_items)
        elif isinstance(shape, Object) and isinstance(arm, Ref) and (role := _role(shape)):
            found[role].append(arm)
    for role, options in found.items():
        if not options:
            cause = f"at {symbols.revision.name}, {message} has no arm for a JSON-RPC {role}"
            raise symbols.error(_CONFIG_PATH, cause, _FIX)
    least = min(batches, default=None)
    if not generic and not any(options[1:] for options in found.values()):
        return Envelope(**{role: options[0].name for role, options in found.items()}, min_batch=least, tagging=None)
    shapes = {role: _merge_frames(role, options, symbols) for role, options in found.items()}
    roles = _define(symbols, shapes, symbols.definitions[name].pointer)
    _redefine_as_envelope(symbols, name, union(map(Ref, roles.values())), least)
    return Envelope(**roles, min_batch=least, tagging=None)


def _role(shape: Object) -> str | None:
    return next((role for role, key in _IDENTIFYING_KEYS.items() if key in shape.by_key), None)


def _alternatives(type_: Type, symbols: SymbolTable) -> Iterator[Type]:
    """Yield the arms of a union or a `oneOf`. Frames are told apart by their keys, so only one arm can match."""
    for arm in arms(type_, symbols.resolve):
        shape = symbols.resolve(arm)
        if isinstance(shape, Refined) and all(isinstance(rule, ExactlyOne) for rule in shape.rules):
            yield from _alternatives(shape.base, symbols)
        else:
            yield arm


def _define(symbols: SymbolTable, shapes: dict[str, Object], pointer: str) -> dict[str, str]:
    return {role: symbols.define(_NAMES[role], shape, pointer) for role, shape in shapes.items()}


def _standard_frames(symbols: SymbolTable) -> dict[str, Object]:
    """The frames as the JSON-RPC 2.0 specification has them."""

    def record(*optional: Field, **required: Type) -> Object:
        fields = [*optional, *(Field(key, type_, required=True) for key, type_ in required.items())]
        return Object(tuple(sorted(fields, key=lambda each: each.key)))

    version, id_ = Enum((json_text("2.0"),)), union([Number(integer=True), String()])
    params = Field("params", union([Array(), Object()]))
    error = record(Field("data", ANYTHING), code=Number(integer=True), message=String())
    return {
        "request": record(params, jsonrpc=version, id=id_, method=String()),
        "notification": record(params, jsonrpc=version, method=String()),
        "response": record(jsonrpc=version, id=id_, result=ANYTHING),
        "error": record(jsonrpc=version, id=union([id_, Null()]), error=Ref(symbols.define("JSONRPCError", error, ""))),
    }


def _merge_frames(role: str, options: list[Ref], symbols: SymbolTable) -> Object:
    """Merge the arms for one kind of frame into a record that fits every method and sender."""
    shapes = [shape for each in options if (shape := symbols.record(each.name))]
    if len({replace(shape, fields=()) for shape in shapes}) > 1:
        cause = f"at {symbols.revision.name}, its arms for a JSON-RPC {role} differ in more than their fields"
        raise symbols.error(_CONFIG_PATH, cause, _FIX)
    fields = []
    for key in sorted({key for shape in shapes for key in shape.by_key}):
        uses = [symbols.algebra.field(shape, key) for shape in shapes]
        type_ = union(each.type for each in uses)
        if key in ("params", "result"):
            allowed = kinds(type_, symbols.resolve)
            type_ = union(whole for kind, whole in UNCONSTRAINED.items() if kind in allowed)
        elif key == "method":
            type_ = String()
        elif key == "id" and role == "request":
            type_ = union(arm for arm in arms(type_, symbols.resolve) if symbols.resolve(arm) != Null())
        fields.append(Field(key, type_, all(each.required for each in uses)))
    return replace(shapes[0], fields=tuple(fields), hint="")


def _redefine_as_envelope(symbols: SymbolTable, name: str, frame: Type, least: int | None) -> None:
    """Make the union of all frames decode to the envelope's classes. Its own arms remain as a rule to check."""
    definitions, definition = symbols.definitions, symbols.definitions[name]
    inlined = set()

    def inline(type_: Type) -> Type:
        inner = definitions[type_.name] if isinstance(type_, Ref) else None
        if inner and (inner.origin, inner.pointer) == ("inline", definition.pointer):
            inlined.add(inner.name)
            return inner.type
        return rebuild(type_, inline)

    frames = frame if least is None else union([frame, Array(frame, min_items=least)])
    symbols.retype(name, refine(frames, [Also(inline(definition.type))]))
    for unused in inlined.difference(*(mentions(each.type) for each in definitions.values())):
        del definitions[unused]
