"""Deciding which records of different revisions are one class, by where they are used."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

from ..config import Config
from ..model.matching import MIN_OVERLAP, match_arms, overlap, tags_conflict
from ..model.revision import ROOT, Method, Revision
from ..model.types import Array, Object, Ref, Type, Union
from ..model.walk import arms, parts, rebuild
from ..naming import spare_names
from .drafts import Draft

Seen: TypeAlias = Sequence[tuple[Draft, Type]]
"""The type that each later revision has at one place, nearest revision first."""


class Aligner:
    """Takes revisions newest first, so that a class bears its newest name."""

    def __init__(self, config: Config, same: list[list[str]]) -> None:
        self._config = config
        self._same = {name: group for group in same for name in group}
        self.joined: set[str] = set()
        """The names that `same` gave a class."""
        self.renamed: set[str] = set()
        """The names that were made up here, and that the config changed."""
        self.shapes: dict[str, list[tuple[Draft, str]]] = defaultdict(list)
        """The records of each class, newest first."""
        self._later: dict[str, dict[object, tuple[Draft, Object]]] = defaultdict(dict)
        """Of those, the nearest for each way of holding other classes: the rest would add nothing to a match."""
        self._paired: dict[object, Type] = {}
        self._bearers: dict[str, Draft] = {}
        """The nearest later revision that has each name."""
        self._methods: dict[tuple[str, str], tuple[Draft, Method]] = {}
        self._nearest: Draft | None = None
        self._queue: deque[str] = deque()
        self._followed: set[str] = set()
        self._settled: set[str] = set()
        """A method's message and results, and a retired method's params, never take a class from their looks."""

    def add(self, revision: Revision) -> Draft:
        definitions = {name: each for name, each in revision.definitions.items() if each.origin != "frame"}
        draft = self._draft = Draft(revision, replace(revision, definitions=definitions), definitions)
        self._followed.clear()
        self._paired.clear()
        self._settled = set()
        records = [name for name, each in definitions.items() if each.is_class]
        for name in records:
            self._match_name(name, MIN_OVERLAP)
        self._pair_entry_points()
        for name in [name for name in definitions if name in self._bearers and not definitions[name].is_class]:
            self._pair(Ref(name), [(self._bearers[name], Ref(name))])
            self._drain()
        for name in records:
            self._match_name(name, 0)
            self._drain()
        self._found_classes(records)
        for name, class_name in draft.classes.items():
            self.shapes[class_name].append((draft, name))
            shape = draft.shape(name)
            members = [*((each.key, each.type) for each in shape.fields), *enumerate(parts(shape)[len(shape.fields) :])]
            holds = tuple((place, held) for place, type_ in members if (held := draft.held(type_)))
            self._later[class_name].pop(holds, None)
            self._later[class_name][holds] = draft, shape
        self._bearers.update(dict.fromkeys(definitions, draft))
        self._methods.update({(each.name, each.kind): (draft, each) for each in draft.revision.methods})
        self._nearest = draft
        return draft

    def _found_classes(self, records: list[str]) -> None:
        """Give a new class to each record that has none. A definition and its tagged use share one."""
        classes, definitions = self._draft.classes, self._draft.definitions
        uses = {definitions[name].tags: name for name in records if definitions[name].tags}
        for name in sorted(records, key=lambda each: bool(definitions[each].tags)):
            partner = definitions[name].tags or uses.get(name)
            if name not in classes:
                classes[name] = classes[partner] if partner in classes else self._new_class(name)

    def _new_class(self, name: str) -> str:
        if name not in self._bearers and name not in self.shapes:
            return name
        taken = (self.shapes, self._bearers, self._draft.definitions)
        renames = self._config.names.types
        for spare in spare_names(f"Legacy{name}"):
            wanted = renames.get(spare, spare)
            if not any(wanted in each for each in taken):
                break
            if spare in renames and spare not in self.renamed:
                raise self._config.name_clash(spare, wanted)
        self.renamed.add(spare)
        return wanted

    def _match_name(self, name: str, needed: float) -> None:
        if name in self._draft.classes:
            return
        for other in (*(each for each in self._same.get(name, ()) if each != name), name):
            later = self._bearers.get(other)
            if later and other in later.classes:
                old, new = self._draft.arm(name), later.arm(other)
                if name in self._same or (not tags_conflict(old, new) and overlap(old, new) >= needed):
                    self._assign(name, later.classes[other])
                    self.joined.update((name, other) if other != name else ())
                    return

    def _assign(self, name: str, class_name: str) -> str:
        """Give a record its class. If it has another already, the place gets a copy."""
        draft = self._draft
        if draft.classes.get(name, class_name) != class_name:
            original = draft.original.definitions[name.partition(" ")[0]]
            name = f"{original.name} as {class_name}"
            draft.definitions.setdefault(name, replace(original, name=name, origin="inline", tags=""))
        if name not in draft.classes:
            draft.classes[name] = class_name
            self._queue.append(name)
        return name

    def _pair_entry_points(self) -> None:
        draft, nearest = self._draft, self._nearest
        if nearest is None:
            return

        def pair(names: Sequence[str], later: Draft, others: Sequence[str]) -> list[str]:
            paired = self._pair(Union(tuple(map(Ref, names))), [(later, Union(tuple(map(Ref, others))))])
            return [each.name for each in parts(paired) if isinstance(each, Ref)]

        envelope, later_envelope = draft.revision.envelope, nearest.revision.envelope
        if envelope and later_envelope:
            roles = (pair([name], nearest, [later_envelope.roles[role]])[0] for role, name in envelope.roles.items())
            request, notification, response, error = roles
            envelope = replace(envelope, request=request, notification=notification, response=response, error=error)
        methods = []
        for method in draft.revision.methods:
            if (method.name, method.kind) in self._methods:
                later, other = self._methods[method.name, method.kind]
                (message,) = pair([method.message], later, [other.message])
                method = replace(method, message=message, results=tuple(pair(method.results, later, other.results)))
            methods.append(method)
        draft.revision = replace(draft.revision, envelope=envelope, methods=tuple(methods))
        self._settled = {name for method in methods for name in (method.message, *method.results)}
        for method in methods:
            if envelope and (method.name, method.kind) not in self._methods:
                params = draft.shape(method.message).by_key.get(envelope.parts(method.kind).params)
                self._settled.update(draft.records(params.type) if params else ())
        self._pair(Ref(ROOT), [(nearest, Ref(ROOT))])
        self._drain()

    def _drain(self) -> None:
        draft = self._draft
        while self._queue:
            name = self._queue.popleft()
            later = list(reversed(self._later[draft.classes[name]].values()))
            draft.retype(name, self._pair_inside(draft.shape(name), later))

    def _pair(self, type_: Type, seen: Seen) -> Type:
        """Align the type at one place, and return it with its references to any copies."""
        draft = self._draft
        if not isinstance(type_, Ref) and not parts(type_):
            return type_
        if (question := (type_, *seen)) in self._paired:
            return self._paired[question]
        matched = {name: self._assign(name, class_name) for name, class_name in self._match_records(type_, seen)}

        def rewrite(inner: Type) -> Type:
            if isinstance(inner, Array | Object):
                return self._pair_inside(inner, list(_containers(seen, type(inner))))
            if not isinstance(inner, Ref):
                return rebuild(inner, rewrite)
            origin = draft.revision.origin(inner)
            if origin.is_class:
                return inner if matched.get(origin.name, origin.name) == origin.name else Ref(matched[origin.name])
            if seen and origin.name not in self._followed:
                self._followed.add(origin.name)
                draft.retype(origin.name, rewrite(origin.type))
            return inner

        self._paired[question] = rewrite(type_)
        return self._paired[question]

    def _match_records(self, type_: Type, seen: Seen) -> list[tuple[str, str]]:
        """Pair the records at one place with the classes that later revisions have there."""
        draft, names = self._draft, self._draft.records(type_)
        offered: dict[str, tuple[Draft, str]] = {}
        for later, later_type in seen if names else ():
            for other in later.records(later_type):
                offered.setdefault(later.classes[other], (later, other))
        # If the place holds one record before and one after, the place itself says that they are the same.
        alone = len(names) == len(offered) == 1
        taken = {draft.classes.get(name) for name in names}
        old = {name: draft.arm(name) for name in names if alone or not (name in draft.classes or name in self._settled)}
        new = {
            class_name: later.arm(other) for class_name, (later, other) in offered.items() if class_name not in taken
        }
        return list(match_arms(old, new, lambda name, class_name: alone or name == offered[class_name][1]))

    def _pair_inside(self, container: Array | Object, later: Sequence[tuple[Draft, Array | Object]]) -> Type:
        def at(type_: Type, place: Callable[..., Sequence[Type]]) -> Type:
            return self._pair(type_, list(dict.fromkeys((draft, t) for draft, each in later for t in place(each))))

        if isinstance(container, Array):
            prefix = (at(t, lambda each, i=i: each.prefix[i : i + 1]) for i, t in enumerate(container.prefix))
            return replace(container, prefix=tuple(prefix), items=at(container.items, lambda each: [each.items]))
        return replace(
            container,
            fields=tuple(
                replace(f, type=at(f.type, lambda each, k=f.key: [each.by_key[k].type] if k in each.by_key else []))
                for f in container.fields
            ),
            patterns=tuple(
                replace(p, type=at(p.type, lambda each, r=p.regex: [q.type for q in each.patterns if q.regex == r]))
                for p in container.patterns
            ),
            extra=at(container.extra, lambda each: [each.extra]),
        )


def _containers(seen: Seen, kind: type[Array] | type[Object]) -> Iterator[tuple[Draft, Array | Object]]:
    for draft, type_ in seen:
        for arm in arms(type_, draft.revision.resolve, refined=True):
            if isinstance(shape := draft.revision.resolve(arm), kind):
                yield draft, shape
