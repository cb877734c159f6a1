"""The extensions that were generated with the package, and the protocol that has some of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache, partial, reduce
from types import SimpleNamespace
from typing import Any, Literal, NamedTuple

from ..envelopes.plain_payloads import encode_as_typed
from ..json.equality import is_among
from ..models.class_names import class_name
from ..notes import Notes, Step
from ..protocol import Protocol, Revision, Revisions, Steps, Tables
from ..rules import Rules
from ..steps.budget import check_json_value
from .added_fields import AddedFields


class Method(NamedTuple):
    """One of the extension's methods at one revision, or else the results that it adds to one of the protocol's."""

    name: str
    revision: str
    role: Literal["request", "notification"]
    senders: tuple[str, ...]
    results: tuple[str, ...]
    calls: tuple[str, ...] = ()
    tags: tuple[Mapping[str, object], ...] = ()
    """The constants by which each added result is recognised."""

    def adds(self, result: Any) -> bool:
        """Whether a plain result is one of those that are added."""
        for tags in self.tags if isinstance(result, dict) else ():
            if all(key in result and is_among(result[key], [value]) for key, value in tags.items()):
                return True
        return False


@dataclass(frozen=True, eq=False)
class Generated:
    """An extension's subpackage makes one of these. Its tables are like those of the package."""

    name: str
    revisions: Sequence[str]
    methods: Sequence[Method]
    additions: Sequence[tuple[Any, Any]]
    """Each subclass that gives a class of the protocol further fields, with the class that has only those."""
    roles: Mapping[str, str]
    type_revisions: Mapping[str, Revisions]
    field_revisions: Mapping[str, dict[str, Revisions]]
    """Only of the classes with a field that one of their revisions lacks."""
    import_decoders: Callable[[], Mapping[str, Steps]]
    import_encoders: Callable[[], Mapping[str, Steps]]
    import_rules: Callable[[], Callable[[str], Rules]] | None = None


@cache
def with_generated(protocol: Protocol, names: tuple[str, ...]) -> Protocol:
    extensions: list[Generated] = [
        protocol.extension_module(protocol.extensions[name], "_protocol").EXTENSION for name in names
    ]

    def joined_steps(encoding: bool) -> Mapping[str, Steps]:
        steps = dict(protocol.import_encoders() if encoding else protocol.import_decoders())
        for each in extensions:
            for revision, own in (each.import_encoders() if encoding else each.import_decoders()).items():
                added = [method for method in each.methods if method.revision == revision and method.tags]
                steps[revision] = _joined_steps(steps[revision], own, added, encoding)
                if encoding and added and protocol.tables.RESULT_TAG:
                    envelope = steps[revision].envelope
                    response = partial(_encode_response, extended.revisions[revision], added, envelope["response"])
                    steps[revision] = replace(steps[revision], envelope={**envelope, "response": response})
        return steps

    def joined_rules(revision: str) -> Rules:
        hooks = [each.import_rules() for each in extensions if each.import_rules and revision in each.revisions]
        return reduce(_joined_rules, (hook(revision) for hook in hooks), protocol.import_rules()(revision))

    def added_fields(revision: Revision) -> AddedFields | None:
        additions = [pair for each in extensions if revision.name in each.revisions for pair in each.additions]
        return AddedFields(revision, additions) if additions else None

    extended = replace(
        protocol,
        tables=_joined_tables(protocol.tables, extensions),
        import_decoders=cache(partial(joined_steps, False)),
        import_encoders=cache(partial(joined_steps, True)),
        import_rules=lambda: joined_rules,
        enabled=frozenset(names),
        added_fields=added_fields,
    )
    return extended


def _joined_tables(base: Tables, extensions: Sequence[Generated]) -> Tables:
    tables: Any = SimpleNamespace(**vars(base))
    for name in ("REQUESTS", "NOTIFICATIONS", "CALLS", "RESULTS", "TAGS", "METHOD_REVISIONS"):
        setattr(tables, name, deepcopy(getattr(base, name)))
    for extension in extensions:
        tables.ROLES = {**tables.ROLES, **extension.roles}
        tables.TYPE_REVISIONS = {**tables.TYPE_REVISIONS, **extension.type_revisions}
        tables.FIELD_REVISIONS = {**tables.FIELD_REVISIONS, **extension.field_revisions}
        for method in extension.methods:
            place = method.name, method.revision
            if method.results:
                tables.RESULTS[place] = (*tables.RESULTS.get(place, ()), *method.results)
            if not method.calls:
                marks = zip(method.results, method.tags, strict=True)
                tables.TAGS |= {name: tags[key] for name, tags in marks for key in tags if key == base.RESULT_TAG}
                continue
            if place in tables.CALLS:
                raise ValueError(f"{extension.name} and another of these extensions both define {method.name!r}")
            tables.CALLS[place] = method.calls
            known = (*tables.METHOD_REVISIONS.get(method.name, ()), method.revision)
            tables.METHOD_REVISIONS[method.name] = tuple(each for each in base.REVISIONS if each in known)
            for sender in method.senders:
                sent = tables.REQUESTS if method.role == "request" else tables.NOTIFICATIONS
                sent[method.revision][sender] |= {method.name}
    joined: Tables = tables
    return joined


def _joined_steps(base: Steps, own: Steps, added: Sequence[Method], encoding: bool) -> Steps:
    results = {**base.results, **own.results}
    for method in added:
        choose = _encode_result if encoding else _decode_result
        results[method.name] = partial(choose, method, own.results[method.name], base.results[method.name])
    return replace(
        base,
        named={**base.named, **own.named},
        calls={**base.calls, **own.calls},
        results=results,
        by_class={**own.by_class, **base.by_class},
    )


def _decode_result(method: Method, added: Step, usual: Step, result: Any, notes: Notes) -> Any:
    return (added if method.adds(result) else usual)(result, notes)


def _encode_result(method: Method, added: Step, usual: Step, result: Any, notes: Notes) -> Any:
    return (added if class_name(result) in method.results else usual)(result, notes)


def _encode_response(revision: Revision, added: Sequence[Method], usual: Step, response: Any, notes: Notes) -> Any:
    """A plain result whose request is not known. If it has the tag of an added one, it is written as that."""
    method = next((each.name for each in added if each.adds(vars(response).get("result"))), None)
    if method is None:
        return usual(response, notes)

    def encode_result(result: Any, notes: Notes) -> Any:
        return encode_as_typed(revision, "response", method, check_json_value(result, notes), result, notes)

    around_result: Any = revision.encoders.envelope["around_result"]
    return around_result(response, notes, encode_result)


def _joined_rules(base: Rules, own: Rules) -> Rules:
    def check(frame: Any, sender: str | None, notes: Notes | None) -> None:
        for each in checks:
            each(frame, sender, notes)

    def complete(call: dict[str, Any]) -> dict[str, Any]:
        for each in completions:
            call = each(call)
        return call

    checks = [each.check for each in (base, own) if each.check]
    completions = [each.complete for each in (base, own) if each.complete]
    return replace(
        base,
        check=check if checks else None,
        complete=complete if completions else None,
        unbatched=base.unbatched | own.unbatched,
        answered_like={**base.answered_like, **own.answered_like},
    )
