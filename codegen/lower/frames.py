"""Narrowing each method's definitions by the envelope, so that one pass checks both."""

from dataclasses import replace

from ..model.revision import Definition, Revision, frame_name
from ..model.types import ANYTHING, Object, Ref, Type
from ..model.walk import rebuild
from .algebra import Algebra


def add_frames(revision: Revision) -> Revision:
    envelope = revision.envelope
    if envelope is None:
        return revision
    algebra = Algebra(revision.resolve)
    frames: dict[str, Definition] = {}

    def define(name: str, base: str, type_: Type) -> None:
        def name_narrowed(inner: Type) -> Type:
            if isinstance(inner, Object) and inner.fields and inner.hint in revision.definitions:
                define(f"{inner.hint} in {name}", inner.hint, inner)
                return Ref(f"{inner.hint} in {name}")
            return rebuild(inner, name_narrowed)

        pointer = revision.definitions[base].pointer
        frames[name] = Definition(name, rebuild(type_, name_narrowed), "frame", pointer, base=base)

    def narrow(name: str, by: Type) -> None:
        if (merged := algebra.intersect(Ref(name), by)) != Ref(name):
            define(frame_name(name), name, merged)

    response = revision.resolve(Ref(envelope.response))
    assert isinstance(response, Object)
    for method in revision.methods:
        narrow(method.message, Ref(envelope.request if method.kind == "request" else envelope.notification))
        for result in method.results:
            narrow(result, response.by_key["result"].type)
    # Around a known method's result, which has just taken on the envelope's demands.
    fields = tuple(replace(field, type=ANYTHING) if field.key == "result" else field for field in response.fields)
    define(frame_name(envelope.response), envelope.response, replace(response, fields=fields))
    return replace(revision, definitions=dict(sorted({**revision.definitions, **frames}.items())))
