"""Deciding which records of different revisions are one class, by where they are used."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from ..config import Config
from ..model.matching import MIN_OVERLAP, Arm, match_arms, overlap, tags_conflict, without_versions
from ..model.merged import Cases
from ..model.revision import ROOT, Method, Revision
from ..model.types import ANYTHING, NOTHING, Array, Object, Ref, Type, Union
from ..model.walk import arms, kinds, parts, rebuild
from ..naming import fallback_names
from .meanings import type_under, with_implied_fields
from .splitting import Part, is_absorbed, split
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
        self._divided: dict[str, Type] = {}
        """The records whose values later classes share out, each with the union of its parts."""
        self._leftovers: dict[str, str] = {}
        """The class for the values of a divided record that no later class takes."""
        self._titles: dict[str, str] = {}
        """The name that a record goes by, if that is the name of the definition around it."""

    def add(self, revision: Revision, conditional: Mapping[str, Cases]) -> WorkingRevision:
        """`conditional` has the keys of the fields that only a record's rules declare."""
        definitions = {name: each for name, each in revision.definitions.items() if each.origin != "frame"}
        working = WorkingRevision(revision, replace(revision, definitions=definitions), definitions, dict(conditional))
        self._working = working
        self._titles = {record: name for name, record in working.own_records.items()}
        self._divided, self._leftovers = {}, {}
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
            if name not in self._divided:
                self._match_name(name, 0)
                self._align_queued()
        for name in self._divided.keys() - working.classes.keys():
            working.retype(name, self._divided[name])
        self._create_missing_classes([name for name in records if definitions[name].is_class])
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

    def _new_class(self, name: str, *, is_new_name: bool = False) -> str:
        """Name the class of a record that no later revision has. With `is_new_name`, no definition has that name."""
        for each in () if is_new_name else (self._titles.get(name, name), name):
            if each not in self.shapes and (each not in self._defined_in or self._is_plain_object_later(each)):
                return each
        taken = (self.shapes, self._defined_in, self._working.definitions)
        renames = self._config.names.types
        for candidate in fallback_names(name if is_new_name else f"Legacy{self._titles.get(name, name)}"):
            wanted = renames.get(candidate, candidate)
            if not any(wanted in each for each in taken):
                break
            if candidate in renames and candidate not in self.renamed:
                raise self._config.name_clash(candidate, wanted)
        self.renamed.add(candidate)
        return wanted

    def _is_plain_object_later(self, name: str) -> bool:
        """Whether the name later stands for a free-form object, which will be given the class of this record."""
        later = self._defined_in[name]
        found = arms(Ref(name), later.revision.resolve, refined=True)
        return Object() in found and not later.classes_in(Ref(name))

    def _match_name(self, name: str, min_overlap: float) -> None:
        """Give a record the class of a later record with the same name, if the two are similar enough."""
        if name in self._working.classes:
            return
        title = self._titles.get(name, name)
        for other in (*(each for each in self._same.get(title, ()) if each != title), title):
            later = self._defined_in.get(other)
            if later and (record := later.own_records.get(other, other)) in later.classes:
                old, new = (without_versions({0: arm})[0] for arm in (self._working.arm(name), later.arm(record)))
                if title in self._same or (not tags_conflict(old, new) and overlap(old, new) >= min_overlap):
                    self._assign(name, later.classes[record])
                    self.joined.update((title, other) if other != title else ())
                    return

    def _assign(self, name: str, class_name: str) -> str:
        """Give a record its class. If it has another already, copy the record for this place, and return the copy."""
        working = self._working
        if working.classes.get(name, class_name) != class_name:
            name = working.add_copy(name, working.original_shape(name), class_name)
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
        if (root := self._pair(Ref(ROOT), [(nearest, Ref(ROOT))])) != Ref(ROOT) and ROOT not in working.classes:
            working.retype(ROOT, root)
        self._align_queued()

    def _align_queued(self) -> None:
        """Align the fields of each record that has just been given a class."""
        working = self._working
        while self._queue:
            name = self._queue.popleft()
            later = list(reversed(self._later[working.classes[name]].values()))
            shape = working.shape(name)
            if shape.patterns or shape.extra not in (ANYTHING, NOTHING):
                listed = {f.key: kinds(f.type, each.revision.resolve) for each, other in later for f in other.fields}
                shape = with_implied_fields(shape, listed, working.revision.resolve)
            working.retype(name, self._pair_inside(shape, later))

    def _pair(self, type_: Type, later_types: LaterTypes) -> Type:
        """Align the type at one place. The result refers to the copies that `_assign` made, if any."""
        working = self._working
        if not isinstance(type_, Ref) and not parts(type_):
            return type_
        if (cache_key := (type_, *later_types)) in self._paired:
            return self._paired[cache_key]
        records, matched = working.records(type_), self._match_records(type_, later_types)

        def rewrite(inner: Type) -> Type:
            if isinstance(inner, Array | Object):
                return self._pair_inside(inner, list(_containers(later_types, type(inner))))
            if not isinstance(inner, Ref):
                return rebuild(inner, rewrite)
            origin = working.revision.origin(inner)
            if origin.is_class:
                return inner if matched.get(origin.name, Ref(origin.name)) == Ref(origin.name) else matched[origin.name]
            if later_types and origin.name not in self._visited_aliases:
                self._visited_aliases.add(origin.name)
                working.retype(origin.name, rewrite(origin.type))
            elif any(matched.get(name, Ref(name)) != Ref(name) for name in records if name in working.records(inner)):
                # The alias has other classes at another place, so this place gets its own form of it.
                return rewrite(origin.type)
            return inner

        self._paired[cache_key] = rewrite(type_)
        return self._paired[cache_key]

    def _match_records(self, type_: Type, later_types: LaterTypes) -> dict[str, Type]:
        """Give the records at one place the classes that later revisions have there. Return what stands for each."""
        working, names = self._working, self._working.records(type_)
        new: dict[str, Arm] = {}
        later_names: dict[str, str] = {}
        for later, later_type in later_types if names else ():
            for other, arm in without_versions({each: later.arm(each) for each in later.records(later_type)}).items():
                new.setdefault(later.classes[other], arm)
                later_names.setdefault(later.classes[other], other)
        if not new:
            return {}
        old = without_versions({name: working.arm(name) for name in names})
        # If the place holds one record before and one after, the place itself says that they are the same.
        if len(old) == len(new) == 1 and not (
            names[0] in working.classes and tags_conflict(*old.values(), *new.values())
        ):
            return {names[0]: Ref(self._assign(names[0], *new))}
        found = {name: working.classes[name] for name in names if working.classes.get(name) in new}
        old = {name: arm for name, arm in old.items() if name not in self._method_types}
        found.update(
            match_arms(
                {name: arm for name, arm in old.items() if name not in working.classes},
                {class_name: new[class_name] for class_name in new if class_name not in set(found.values())},
                lambda name, class_name: name == later_names[class_name],
            )
        )
        free = {class_name: new[class_name] for class_name in sorted(new.keys() - found.values())}
        matched: dict[str, Type] = {}
        for name, arm in old.items():
            options = free | {found[name]: new[found[name]]} if name in found else new
            if divided := split(working.original_shape(name), arm, options, working.original.resolve):
                matched[name] = self._divide(name, divided, new)
            elif name in found:
                matched[name] = Ref(self._assign(name, found[name]))
            elif absorbing := [each for each in new if is_absorbed(arm, new[each], new.values())]:
                matched[name] = Ref(self._assign(name, max(absorbing, key=lambda each: overlap(arm, new[each]))))
        return matched

    def _divide(self, name: str, divided: Sequence[Part], new: Mapping[str, Arm]) -> Type:
        """Return the union of a record's parts, each of which is a copy with a class of its own."""
        working, copies = self._working, []
        for class_name, shape in divided:
            if class_name is None and name not in self._leftovers:
                whole = name.partition(" ")[0]
                other = f"{self._titles.get(whole, whole)}Other"
                self._leftovers[name] = working.classes.get(name) or self._new_class(other, is_new_name=True)
            owner = class_name or self._leftovers[name]
            copy = self._assign(working.add_copy(name, shape, owner), owner)
            copies.append(Ref(copy))
            # A part still has all of the record's keys and tags. An earlier revision is divided as this one was.
            working.arms[copy] = new[class_name] if class_name else working.arm(name)._replace(tags={}, values={})
        self._divided.setdefault(name, Union(tuple(copies)))
        return Union(tuple(copies))

    def _pair_inside(self, container: Array | Object, later: Sequence[tuple[WorkingRevision, Array | Object]]) -> Type:
        def at(type_: Type, place: Callable[..., Sequence[Type]]) -> Type:
            return self._pair(type_, list(dict.fromkeys((working, t) for working, each in later for t in place(each))))

        if isinstance(container, Array):
            # A list may become a tuple, and a tuple a list.
            prefix = (
                at(t, lambda each, i=i: each.prefix[i : i + 1] or [each.items]) for i, t in enumerate(container.prefix)
            )
            rest = at(container.items, lambda each: [each.items, *each.prefix[len(container.prefix) :]])
            return replace(container, prefix=tuple(prefix), items=rest)
        return replace(
            container,
            fields=tuple(replace(f, type=at(f.type, partial(_types_at_key, f.key))) for f in container.fields),
            patterns=tuple(
                replace(p, type=at(p.type, partial(_types_at_pattern, p.regex))) for p in container.patterns
            ),
            extra=at(container.extra, partial(_types_at_pattern, None)),
        )


def _types_at_key(key: str, shape: Object) -> list[Type]:
    return [type_under(shape, key)]


def _types_at_pattern(regex: str | None, shape: Object) -> list[Type]:
    """A pattern may have been rewritten, or have become `additionalProperties`, which None stands for."""
    same = [each.type for each in shape.patterns if each.regex == regex]
    if regex is None and shape.extra not in (ANYTHING, NOTHING):
        same = [shape.extra]
    return same or [*(each.type for each in shape.patterns), shape.extra]


def _containers(
    later_types: LaterTypes, kind: type[Array] | type[Object]
) -> Iterator[tuple[WorkingRevision, Array | Object]]:
    for working, type_ in later_types:
        for arm in arms(type_, working.revision.resolve, refined=True):
            if isinstance(shape := working.revision.resolve(arm), kind):
                yield working, shape
