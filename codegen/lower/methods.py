"""Methods that each sender's unions list, and what holds for methods however they are declared."""

from collections.abc import Iterable
from dataclasses import replace

from ..config import Config
from ..model.revision import Method
from ..model.types import Object, Ref
from ..model.walk import arms, constants
from .catalogue import Catalogue


def listed_methods(catalogue: Catalogue) -> list[Method]:
    section, resolve = catalogue.config.methods, catalogue.resolve
    # A sender may have nothing of a kind to send at some revision.
    unions = [
        (key, sender, catalogue.spellings[union])
        for key, listed in (("requests", section.requests), ("notifications", section.notifications))
        for sender, union in listed.items()
        if union in catalogue.spellings
    ]
    _unfold_lone_unions(catalogue, {union for _, _, union in unions})
    found: list[Method] = []
    for key, sender, union in unions:
        for arm in arms(Ref(union), resolve):
            shape = resolve(arm)
            name = constants(shape, resolve).get("method") if isinstance(shape, Object) else None
            if not isinstance(name, str) or not isinstance(arm, Ref):
                raise catalogue.error(
                    ("methods", key, sender),
                    f'at {catalogue.revision.name}, an arm of {union} has no constant "method"',
                    "name a union of messages that each fix their method",
                )
            message = catalogue.revision.origin(arm).name
            if key == "requests":
                found.append(Method(name, "request", (sender,), message, results_of(name, message, catalogue)))
            else:
                found.append(Method(name, "notification", (sender,), message))
    return one_each(found, catalogue)


def one_each(methods: Iterable[Method], catalogue: Catalogue) -> list[Method]:
    """Join the senders of a method that was found more than once."""
    found: dict[str, Method] = {}
    for method in methods:
        first = found.setdefault(method.name, method)
        if (first.kind, first.message) != (method.kind, method.message):
            raise catalogue.error(
                ("methods",),
                f"at {catalogue.revision.name}, {method.name!r} is both the {first.kind} {first.message} "
                f"and the {method.kind} {method.message}",
                "give each message a method of its own, in the schema or by an erratum",
            )
        found[method.name] = replace(first, senders=tuple(dict.fromkeys(first.senders + method.senders)))
    return list(found.values())


def results_of(method: str, request: str, catalogue: Catalogue) -> tuple[str, ...]:
    section, definition = catalogue.config.methods, catalogue.definitions[request]
    usual = [
        each.removesuffix(section.request_suffix) + section.result_suffix
        for each in (definition.source_name, definition.renamed, request)
        if each
    ]
    wanted = section.results.get(method) or [next((each for each in usual if each in catalogue.spellings), usual[0])]
    if results := [catalogue.spellings[name] for name in wanted if name in catalogue.spellings]:
        return tuple(dict.fromkeys(results))
    raise catalogue.error(
        ("methods", "results"),
        f"{catalogue.revision.name} does not define {' or '.join(wanted)}, so nothing answers {method}",
        f'set result_suffix, or name its results under [methods.results], as in "{method}" = ["SomeResult"]',
    )


def with_configured_senders(methods: Iterable[Method], config: Config) -> tuple[Method, ...]:
    return tuple(
        replace(method, senders=tuple(config.methods.senders.get(method.name, method.senders)))
        for method in sorted(methods, key=lambda each: each.name)
    )


def _unfold_lone_unions(catalogue: Catalogue, unions: set[str]) -> None:
    """A union of one message may be published as a copy of that message. Make it refer to the original."""
    for union in unions:
        copy = catalogue.definitions[union]
        twins = (name for name, each in catalogue.definitions.items() if name not in unions and each.type == copy.type)
        if copy.is_class and (twin := min(twins, default=None)):
            catalogue.retype(union, Ref(twin))
