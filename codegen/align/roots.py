"""Narrowing the model to the config's `roots`. This comes after aligning, so it changes no name and no class."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple, TypeVar

from ..config import Config
from ..files import suggest
from ..model.merged import Model, View
from ..model.revision import Revision, spellings
from ..model.types import Object
from ..model.walk import constants, mentions, reachable

_Value = TypeVar("_Value")


class _Node(NamedTuple):
    revision: str | None
    """None for a class or an alias of the version-free model."""
    name: str


def keep_roots(model: Model, config: Config, borrowed: Collection[str] = ()) -> Model:
    """Keep the roots, the messages if there are any, and all that those use in any revision.

    `borrowed` names the types that extensions use, which are kept too.
    """
    if config.roots is None:
        return model
    graph = _graph(model)
    kept = reachable(
        [*(node for node in list(graph) if node.name in borrowed), *_roots(model, config), *_messages(model)],
        graph.__getitem__,
    )

    def narrowed(revision: str | None, named: Mapping[str, _Value]) -> dict[str, _Value]:
        return {name: value for name, value in named.items() if _Node(revision, name) in kept}

    def narrowed_revision(revision: Revision) -> Revision:
        return replace(revision, definitions=narrowed(revision.name, revision.definitions))

    def narrowed_view(view: View) -> View:
        return replace(
            view,
            revision=narrowed_revision(view.revision),
            classes=narrowed(view.revision.name, view.classes),
            conditional=narrowed(view.revision.name, view.conditional),
            versions={place: version for place, version in view.versions.items() if place[0] in classes},
            policies={place: policy for place, policy in view.policies.items() if place[0] in classes},
        )

    classes = narrowed(None, model.classes)
    return replace(
        model,
        revisions=tuple(map(narrowed_revision, model.revisions)),
        views=tuple(map(narrowed_view, model.views)),
        classes=classes,
        aliases=narrowed(None, model.aliases),
        never_foreign=model.never_foreign.intersection(classes),
    )


def _graph(model: Model) -> dict[_Node, list[_Node]]:
    """What each node needs. A version-free type and its definition in each revision need each other."""
    graph: dict[_Node, list[_Node]] = defaultdict(list)
    for revision in (*model.revisions, *(view.revision for view in model.views)):
        for name, each in revision.definitions.items():
            used = [*mentions(each.type), *filter(None, [each.base, revision.framed(name)])]
            graph[_Node(revision.name, name)] += (_Node(revision.name, other) for other in used)
    for view in model.views:
        for name in view.revision.definitions:
            for free in filter(None, [view.classes.get(name), name if name in model.aliases else None]):
                graph[_Node(view.revision.name, name)].append(_Node(None, free))
                graph[_Node(None, free)].append(_Node(view.revision.name, name))
        for name, fields in view.conditional.items():
            used = [other for each in fields for other in mentions(each.type)]
            graph[_Node(view.revision.name, name)] += (_Node(view.revision.name, other) for other in used)
    for name, class_ in model.classes.items():
        used = [other for each in class_.held_types for other in mentions(each)]
        graph[_Node(None, name)] += (
            _Node(None, other) for other in filter(None, [*used, class_.base, *class_.ancestors])
        )
    for name, alias in model.aliases.items():
        graph[_Node(None, name)] += (_Node(None, other) for other in mentions(alias.type))
    return graph


def _roots(model: Model, config: Config) -> Iterator[_Node]:
    named: dict[str, list[_Node]] = defaultdict(list)
    for name in (*model.classes, *model.aliases):
        named[name].append(_Node(None, name))
    for revision in model.revisions:
        for spelling, name in spellings(revision.definitions.values()).items():
            named[spelling].append(_Node(revision.name, name))
    for index, root in enumerate(config.roots or ()):
        if root not in named:
            raise config.error(("roots", index), f"no revision has a type {root!r}", suggest(root, named))
        yield from named[root]


def _messages(model: Model) -> Iterator[_Node]:
    for revision in model.revisions:
        names = [name for method in revision.methods for name in (method.message, *method.results)]
        if revision.envelope:
            names += revision.envelope.roles.values()
            # The package's `error_codes` are read from these.
            names += (
                name
                for name, each in revision.definitions.items()
                if isinstance(each.type, Object) and "code" in constants(each.type, revision.resolve)
            )
        yield from (_Node(revision.name, name) for name in names)
