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
from .catalogue import Catalogue

_HERE = ("envelope", "message")
_TELLING_KEYS = {"error": "error", "response": "result", "request": "id", "notification": "method"}
_NAMES = {
    "request": "JSONRPCRequest",
    "notification": "JSONRPCNotification",
    "response": "JSONRPCResponse",
    "error": "JSONRPCErrorResponse",
}
_MEND = "name the union of every kind of frame, or leave this key out to use JSON-RPC's own"


def jsonrpc_envelope(catalogue: Catalogue, message: str | None, *, generic: bool) -> Envelope:
    """`message` names the union of all frames. With `generic`, the payloads of its arms are those of known methods."""
    if message is None:
        return Envelope(**_define(catalogue, _standard(catalogue), ""), min_batch=None, tagging=None)
    name = catalogue.named(message, _HERE)
    found: dict[str, list[Ref]] = {role: [] for role in _NAMES}
    batches = []
    for arm in _alternatives(Ref(name), catalogue):
        shape = catalogue.resolve(arm)
        if isinstance(shape, Array):
            batches.append(shape.min_items)
        elif isinstance(shape, Object) and isinstance(arm, Ref) and (role := _role(shape)):
            found[role].append(arm)
    for role, options in found.items():
        if not options:
            cause = f"at {catalogue.revision.name}, {message} has no arm for a JSON-RPC {role}"
            raise catalogue.error(_HERE, cause, _MEND)
    least = min(batches, default=None)
    if not generic and not any(options[1:] for options in found.values()):
        return Envelope(**{role: options[0].name for role, options in found.items()}, min_batch=least, tagging=None)
    shapes = {role: _common(role, options, catalogue) for role, options in found.items()}
    roles = _define(catalogue, shapes, catalogue.definitions[name].pointer)
    _restate(catalogue, name, union(map(Ref, roles.values())), least)
    return Envelope(**roles, min_batch=least, tagging=None)


def _role(shape: Object) -> str | None:
    return next((role for role, key in _TELLING_KEYS.items() if key in shape.by_key), None)


def _alternatives(type_: Type, catalogue: Catalogue) -> Iterator[Type]:
    """Also through a `oneOf`: telling frames apart by their keys already makes each be of one kind."""
    for arm in arms(type_, catalogue.resolve):
        shape = catalogue.resolve(arm)
        if isinstance(shape, Refined) and all(isinstance(rule, ExactlyOne) for rule in shape.rules):
            yield from _alternatives(shape.base, catalogue)
        else:
            yield arm


def _define(catalogue: Catalogue, shapes: dict[str, Object], pointer: str) -> dict[str, str]:
    return {role: catalogue.define(_NAMES[role], shape, pointer) for role, shape in shapes.items()}


def _standard(catalogue: Catalogue) -> dict[str, Object]:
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
        "error": record(
            jsonrpc=version, id=union([id_, Null()]), error=Ref(catalogue.define("JSONRPCError", error, ""))
        ),
    }


def _common(role: str, options: list[Ref], catalogue: Catalogue) -> Object:
    """One record for a kind of frame, whatever its method and sender."""
    shapes = [shape for each in options if (shape := catalogue.record(each.name))]
    if len({replace(shape, fields=()) for shape in shapes}) > 1:
        cause = f"at {catalogue.revision.name}, its arms for a JSON-RPC {role} differ in more than their fields"
        raise catalogue.error(_HERE, cause, _MEND)
    fields = []
    for key in sorted({key for shape in shapes for key in shape.by_key}):
        uses = [catalogue.algebra.field(shape, key) for shape in shapes]
        type_ = union(each.type for each in uses)
        if key in ("params", "result"):
            allowed = kinds(type_, catalogue.resolve)
            type_ = union(whole for kind, whole in UNCONSTRAINED.items() if kind in allowed)
        elif key == "method":
            type_ = String()
        elif key == "id" and role == "request":
            type_ = union(arm for arm in arms(type_, catalogue.resolve) if catalogue.resolve(arm) != Null())
        fields.append(Field(key, type_, all(each.required for each in uses)))
    return replace(shapes[0], fields=tuple(fields), hint="")


def _restate(catalogue: Catalogue, name: str, frame: Type, least: int | None) -> None:
    """Let the union of all frames decode to the envelope's classes. Its own arms become a condition, and unnamed."""
    definitions, home = catalogue.definitions, catalogue.definitions[name]
    unnamed = set()

    def unname(type_: Type) -> Type:
        inner = definitions[type_.name] if isinstance(type_, Ref) else None
        if inner and (inner.origin, inner.pointer) == ("inline", home.pointer):
            unnamed.add(inner.name)
            return inner.type
        return rebuild(type_, unname)

    frames = frame if least is None else union([frame, Array(frame, min_items=least)])
    catalogue.retype(name, refine(frames, [Also(unname(home.type))]))
    for unused in unnamed.difference(*(mentions(each.type) for each in definitions.values())):
        del definitions[unused]
