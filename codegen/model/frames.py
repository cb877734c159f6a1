"""Intersecting each method's definitions with the envelope, so that one pass checks both."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from .algebra import Algebra
from .revision import Definition, Revision, frame_name
from .types import ANYTHING, Enum, Field, Object, Ref, Type, json_text
from .walk import rebuild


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

    for method in revision.methods:
        narrow(method.message, Ref(envelope.roles[method.kind]))
    if tagging := envelope.tagging:
        answered: dict[str, list[str]] = defaultdict(list)
        for method in revision.methods:
            for result in method.results:
                answered[result].append(method.name)
        success = _requiring_one_of(tagging.success, [True])
        for result, methods in answered.items():
            fixed = _requiring_one_of(tagging.response.method, methods) if result != envelope.response else ANYTHING
            narrow(result, algebra.intersect_all([Ref(envelope.response), success, fixed]))
        narrow(envelope.response, success)
        narrow(envelope.error, _requiring_one_of(tagging.success, [False]))
    else:
        response = revision.resolve(Ref(envelope.response))
        assert isinstance(response, Object)
        for result in (name for method in revision.methods for name in method.results):
            narrow(result, response.by_key["result"].type)
        # Each result now includes the envelope's constraints on it, so the response's frame need not check it.
        fields = tuple(replace(field, type=ANYTHING) if field.key == "result" else field for field in response.fields)
        define(frame_name(envelope.response), envelope.response, replace(response, fields=fields))
    return replace(revision, definitions=dict(sorted({**revision.definitions, **frames}.items())))


def _requiring_one_of(key: str, values: Iterable[object]) -> Object:
    return Object((Field(key, Enum(tuple(map(json_text, values))), required=True),))
