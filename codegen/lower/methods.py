"""Finding the methods that each sender's unions list, and helpers for every way of declaring methods."""

from collections.abc import Iterable
from dataclasses import replace

from ..config import Config
from ..model.revision import Method
from ..model.types import Object, Ref
from ..model.walk import arms, constants
from .symbols import SymbolTable


def listed_methods(symbols: SymbolTable) -> list[Method]:
    section, resolve = symbols.config.methods, symbols.resolve
    # A sender may have nothing of a kind to send at some revision.
    unions = [
        (key, sender, symbols.spellings[union])
        for key, listed in (("requests", section.requests), ("notifications", section.notifications))
        for sender, union in listed.items()
        if union in symbols.spellings
    ]
    _link_copied_messages(symbols, {union for _, _, union in unions})
    found: list[Method] = []
    for key, sender, union in unions:
        for arm in arms(Ref(union), resolve):
            shape = resolve(arm)
            name = constants(shape, resolve).get("method") if isinstance(shape, Object) else None
            if not isinstance(name, str) or not isinstance(arm, Ref):
                raise symbols.error(
                    ("methods", key, sender),
                    f'at {symbols.revision.name}, an arm of {union} has no constant "method"',
                    "name a union of messages that each fix their method",
                )
            message = symbols.revision.origin(arm).name
            if key == "requests":
                found.append(Method(name, "request", (sender,), message, results_of(name, message, symbols)))
            else:
                found.append(Method(name, "notification", (sender,), message))
    return merge_senders(found, symbols)


def merge_senders(methods: Iterable[Method], symbols: SymbolTable) -> list[Method]:
    """Join the senders of a method that was found more than once."""
    found: dict[str, Method] = {}
    for method in methods:
        first = found.setdefault(method.name, method)
        if (first.kind, first.message) != (method.kind, method.message):
            raise symbols.error(
                ("methods",),
                f"at {symbols.revision.name}, {method.name!r} is both the {first.kind} {first.message} "
                f"and the {method.kind} {method.message}",
                "give each message a method of its own, in the schema or by an erratum",
            )
        found[method.name] = replace(first, senders=tuple(dict.fromkeys(first.senders + method.senders)))
    return list(found.values())


def results_of(method: str, request: str, symbols: SymbolTable) -> tuple[str, ...]:
    section, definition = symbols.config.methods, symbols.definitions[request]
    usual = [
        each.removesuffix(section.request_suffix) + section.result_suffix
        for each in (definition.source_name, definition.renamed, request)
        if each
    ]
    wanted = section.results.get(method) or [next((each for each in usual if each in symbols.spellings), usual[0])]
    if results := [symbols.spellings[name] for name in wanted if name in symbols.spellings]:
        return tuple(dict.fromkeys(results))
    raise symbols.error(
        ("methods", "results"),
        f"{symbols.revision.name} does not define {' or '.join(wanted)}, so nothing answers {method}",
        f'set result_suffix, or name its results under [methods.results], as in "{method}" = ["SomeResult"]',
    )


def with_configured_senders(methods: Iterable[Method], config: Config) -> tuple[Method, ...]:
    return tuple(
        replace(method, senders=tuple(config.methods.senders.get(method.name, method.senders)))
        for method in sorted(methods, key=lambda each: each.name)
    )


def _link_copied_messages(symbols: SymbolTable, unions: set[str]) -> None:
    """A union of one message may be published as a copy of that message. Make it refer to the original."""
    for union in unions:
        copy = symbols.definitions[union]
        originals = (
            name for name, each in symbols.definitions.items() if name not in unions and each.type == copy.type
        )
        if copy.is_class and (original := min(originals, default=None)):
            symbols.retype(union, Ref(original))
