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
from ..naming import fallback_names
from .working import WorkingRevision

LaterTypes: TypeAlias = Sequence[tuple[WorkingRevision, Type]]
"""The type that each later revision has at one place, nearest revision first."""


class Aligner:
    """Assigns records to classes. Revisions are added newest first, so that a class gets its newest name."""

    def __init__(self, config: Config, same: list[list[str]]) -> None:
        self._config = config
        self._same = {name: group for group in same for name in group}
        self.joined: set[str] = set()
        """The names that were matched because `names.same` lists them."""
        self.renamed: set[str] = set()
        """The generated `Legacy` names, which the config may rename."""
        self.shapes: dict[str, list[tuple[WorkingRevision, str]]] = defaultdict(list)
        """The records of each class, newest first."""
        self._later: dict[str, dict[object, tuple[WorkingRevision, Object]]] = defaultdict(dict)
        """The records to compare fields with. Of those that hold the same classes, only the nearest is kept."""
        self._paired: dict[object, Type] = {}
        self._defined_in: dict[str, WorkingRevision] = {}
        """The nearest later revision that has each name."""
        self._methods: dict[tuple[str, str], tuple[WorkingRevision, Method]] = {}
        self._nearest: WorkingRevision | None = None
        self._queue: deque[str] = deque()
        self._visited_aliases: set[str] = set()
        self._method_types: set[str] = set()
        """Messages, results, and the params of a removed method. These never match just by similar keys."""

    def add(self, revision: Revision) -> WorkingRevision:
        definitions = {name: each for name, each in revision.definitions.items() if each.origin != "frame"}
        working = self._working = WorkingRevision(revision, replace(revision, definitions=definitions), definitions)
        self._visited_aliases.clear()
        self._paired.clear()
        self._method_types = set()
        records = [name for name, each in definitions.items() if each.is_class]
        for name in records:
            self._match_name(name, MIN_OVERLAP)
        self._pair_entry_points()
        for name in [name for name in definitions if name in self._defined_in and not definitions[name].is_class]:
            self._pair(Ref(name), [(self._defined_in[name], Ref(name))])
            self._align_queued()
        for name in records:
            self._match_name(name, 0)
            self._align_queued()
        self._create_missing_classes(records)
        for name, class_name in working.classes.items():
            self.shapes[class_name].append((working, name))
            shape = working.shape(name)
            members = [*((each.key, each.type) for each in shape.fields), *enumerate(parts(shape)[len(shape.fields) :])]
            holds = tuple((place, held) for place, type_ in members if (held := working.classes_in(type_)))
            self._later[class_name].pop(holds, None)
            self._later[class_name][holds] = working, shape
        self._defined_in.update(dict.fromkeys(definitions, working))
        self._methods.update({(each.name, each.kind): (working, each) for each in working.revision.methods})
        self._nearest = working
        return working

    def _create_missing_classes(self, records: list[str]) -> None:
        """Give a new class to each record that has none. A definition and its tagged use share one."""
        classes, definitions = self._working.classes, self._working.definitions
        uses = {definitions[name].tags: name for name in records if definitions[name].tags}
        for name in sorted(records, key=lambda each: bool(definitions[each].tags)):
            partner = definitions[name].tags or uses.get(name)
            if name not in classes:
                classes[name] = classes[partner] if partner in classes else self._new_class(name)

    def _new_class(self, name: str) -> str:
        if name not in self._defined_in and name not in self.shapes:
            return name
        taken = (self.shapes, self._defined_in, self._working.definitions)
        renames = self._config.names.types
        for candidate in fallback_names(f"Legacy{name}"):
            wanted = renames.get(candidate, candidate)
            if not any(wanted in each for each in taken):
                break
            if candidate in renames and candidate not in self.renamed:
                raise self._config.name_clash(candidate, wanted)
        self.renamed.add(candidate)
        return wanted

    def _match_name(self, name: str, min_overlap: float) -> None:
        """Give a record the class of a later record with the same name, if the two are similar enough."""
        if name in self._working.classes:
            return
        for other in (*(each for each in self._same.get(name, ()) if each != name), name):
            later = self._defined_in.get(other)
            if later and other in later.classes:
                old, new = self._working.arm(name), later.arm(other)
                if name in self._same or (not tags_conflict(old, new) and overlap(old, new) >= min_overlap):
                    self._assign(name, later.classes[other])
                    self.joined.update((name, other) if other != name else ())
                    return

    def _assign(self, name: str, class_name: str) -> str:
        """Give a record its class. If it has another already, copy the record for this place, and return the copy."""
        working = self._working
        if working.classes.get(name, class_name) != class_name:
            original = working.original.definitions[name.partition(" ")[0]]
            name = f"{original.name} as {class_name}"
            working.definitions.setdefault(name, replace(original, name=name, origin="inline", tags=""))
        if name not in working.classes:
            working.classes[name] = class_name
            self._queue.append(name)
        return name

    def _pair_entry_points(self) -> None:
        """Align the places that need no name to be found: the envelope, each method's types, and the root."""
        working, nearest = self._working, self._nearest
        if nearest is None:
            return

        def pair(names: Sequence[str], later: WorkingRevision, others: Sequence[str]) -> list[str]:
            paired = self._pair(Union(tuple(map(Ref, names))), [(later, Union(tuple(map(Ref, others))))])
            return [each.name for each in parts(paired) if isinstance(each, Ref)]

        envelope, later_envelope = working.revision.envelope, nearest.revision.envelope
        if envelope and later_envelope:
            roles = (pair([name], nearest, [later_envelope.roles[role]])[0] for role, name in envelope.roles.items())
            request, notification, response, error = roles
            envelope = replace(envelope, request=request, notification=notification, response=response, error=error)
        methods = []
        for method in working.revision.methods:
            if (method.name, method.kind) in self._methods:
                later, other = self._methods[method.name, method.kind]
                (message,) = pair([method.message], later, [other.message])
                method = replace(method, message=message, results=tuple(pair(method.results, later, other.results)))
            methods.append(method)
        working.revision = replace(working.revision, envelope=envelope, methods=tuple(methods))
        self._method_types = {name for method in methods for name in (method.message, *method.results)}
        for method in methods:
            if envelope and (method.name, method.kind) not in self._methods:
                params = working.shape(method.message).by_key.get(envelope.parts(method.kind).params)
                self._method_types.update(working.records(params.type) if params else ())
        self._pair(Ref(ROOT), [(nearest, Ref(ROOT))])
        self._align_queued()

    def _align_queued(self) -> None:
        """Align the fields of each record that has just been given a class."""
        working = self._working
        while self._queue:
            name = self._queue.popleft()
            later = list(reversed(self._later[working.classes[name]].values()))
            working.retype(name, self._pair_inside(working.shape(name), later))

    def _pair(self, type_: Type, later_types: LaterTypes) -> Type:
        """Align the type at one place. The result refers to the copies that `_assign` made, if any."""
        working = self._working
        if not isinstance(type_, Ref) and not parts(type_):
            return type_
        if (cache_key := (type_, *later_types)) in self._paired:
            return self._paired[cache_key]
        matched = {name: self._assign(name, class_name) for name, class_name in self._match_records(type_, later_types)}

        def rewrite(inner: Type) -> Type:
            if isinstance(inner, Array | Object):
                return self._pair_inside(inner, list(_containers(later_types, type(inner))))
            if not isinstance(inner, Ref):
                return rebuild(inner, rewrite)
            origin = working.revision.origin(inner)
            if origin.is_class:
                return inner if matched.get(origin.name, origin.name) == origin.name else Ref(matched[origin.name])
            if later_types and origin.name not in self._visited_aliases:
                self._visited_aliases.add(origin.name)
                working.retype(origin.name, rewrite(origin.type))
            return inner

        self._paired[cache_key] = rewrite(type_)
        return self._paired[cache_key]

    def _match_records(self, type_: Type, later_types: LaterTypes) -> list[tuple[str, str]]:
        """Pair the records at one place with the classes that later revisions have there."""
        working, names = self._working, self._working.records(type_)
        options: dict[str, tuple[WorkingRevision, str]] = {}
        for later, later_type in later_types if names else ():
            for other in later.records(later_type):
                options.setdefault(later.classes[other], (later, other))
        # If the place holds one record before and one after, the place itself says that they are the same.
        alone = len(names) == len(options) == 1
        taken = {working.classes.get(name) for name in names}
        old = {
            name: working.arm(name)
            for name in names
            if alone or not (name in working.classes or name in self._method_types)
        }
        new = {
            class_name: later.arm(other) for class_name, (later, other) in options.items() if class_name not in taken
        }
        return list(match_arms(old, new, lambda name, class_name: alone or name == options[class_name][1]))

    def _pair_inside(self, container: Array | Object, later: Sequence[tuple[WorkingRevision, Array | Object]]) -> Type:
        def at(type_: Type, place: Callable[..., Sequence[Type]]) -> Type:
            return self._pair(type_, list(dict.fromkeys((working, t) for working, each in later for t in place(each))))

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


def _containers(
    later_types: LaterTypes, kind: type[Array] | type[Object]
) -> Iterator[tuple[WorkingRevision, Array | Object]]:
    for working, type_ in later_types:
        for arm in arms(type_, working.revision.resolve, refined=True):
            if isinstance(shape := working.revision.resolve(arm), kind):
                yield working, shape
