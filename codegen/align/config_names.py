"""Rejecting names in the config that no revision has. Lowering cannot, as it sees one revision at a time."""

from collections.abc import Collection, Mapping, Sequence

from ..config import Config
from ..files import suggest
from ..model.revision import Revision
from .places import Aligner
from .policy import Selector


def check_names(
    revisions: Sequence[Revision], config: Config, by_spelling: Mapping[str, str], aligner: Aligner, selector: Selector
) -> None:
    def expect(name: str, known: Collection[str], what: str, *path: object, near: Collection[str] = ()) -> None:
        if name not in known:
            raise config.error(path, f"no revision has {what} {name!r}", suggest(name, sorted(near or known)))

    definitions = [each for revision in revisions for each in revision.definitions.values()]
    renamed = aligner.renamed | {each.renamed for each in definitions}
    for old in config.names.types:
        expect(old, renamed, "a type to rename called", "names", "types", old, near=by_spelling.keys() - {old})
    for index, group in enumerate(config.names.same):
        for name in group:
            selector.class_named(name, "names", "same", index)
        for name in group:
            if by_spelling.get(name, name) not in aligner.joined:
                cause = f"{name} is not followed or preceded by another of these names in another revision"
                raise config.error(("names", "same", index), cause, "list one type's names over time")

    section, methods = config.methods, [each for revision in revisions for each in revision.methods]
    for key, unions in (("requests", section.requests), ("notifications", section.notifications)):
        for sender, union in unions.items():
            expect(union, by_spelling, "the union", "methods", key, sender)
    requests = {each.name for each in methods if each.kind == "request"}
    for method, results in section.results.items():
        expect(method, requests, "the request", "methods", "results", method)
        for result in results:
            expect(result, by_spelling, "the result", "methods", "results", method)
    for method, senders in section.senders.items():
        expect(method, {each.name for each in methods}, "the method", "methods", "senders", method)
        for sender in senders:
            expect(sender, config.senders, "the sender", "methods", "senders", method)
    if config.envelope and config.envelope.result_tag:
        keys = {key for each in selector.keys.values() for key in each}
        expect(config.envelope.result_tag, keys, "the key", "envelope", "result_tag")
