"""The `tables` module: what each revision has, as literal data."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from ..config import Config
from ..model.merged import Alias, Class, Model, View
from ..model.types import Array, Enum, Object, Ref, Type
from ..model.walk import arms, constants, kinds, parts
from .foreign import Foreign, Undeclared, records_by_name, shape_of
from .text import render_template

Revisions = dict[str, dict[Any, list[str]]]


def render(model: Model, config: Config) -> dict[str, str]:
    revisions = model.revisions
    senders = sorted({sender for each in revisions for method in each.methods for sender in method.senders})

    def sent(*wanted: str) -> dict[str, dict[str, frozenset[str]]]:
        return {
            each.name: {
                sender: frozenset(m.name for m in each.methods if m.kind in wanted and sender in m.senders)
                for sender in senders
            }
            for each in revisions
        }

    result_tag = config.envelope.result_tag if config.envelope else None
    arm_revisions, enum_revisions = _alternatives(model)
    named: dict[str, Alias | Class] = {**model.aliases, **model.classes}
    context = {
        "revisions": tuple(each.name for each in revisions),
        "senders": tuple(senders),
        "methods": sent("request", "notification"),
        "requests": sent("request"),
        "notifications": sent("notification"),
        "method_revisions": _grouped((method.name, each.name) for each in revisions for method in each.methods),
        "results": {
            (method.name, view.revision.name): tuple(
                view.classes.get(each, each)
                for name in method.results
                for each in _records(view, [Ref(name)]) or [name]
            )
            for view in model.views
            for method in view.revision.methods
            if method.results
        },
        "result_tag": result_tag,
        "result_tag_revisions": tuple(
            view.revision.name
            for view in model.views
            if any(result_tag in _keys(view, map(Ref, method.results)) for method in view.revision.methods)
        ),
        "min_batch": {
            r.name: r.envelope.min_batch for r in revisions if r.envelope and r.envelope.min_batch is not None
        },
        "type_revisions": dict(sorted((name, each.revisions) for name, each in named.items())),
        "field_revisions": {
            name: {each.key: each.revisions for each in class_.attributes if each.revisions}
            for name, class_ in model.classes.items()
        },
        "arm_revisions": arm_revisions,
        "enum_revisions": enum_revisions,
        "tags": _tags(model),
        **_roles(model),
        **_foreign_fields(model),
    }
    return {"tables.py": render_template("tables.py.jinja", **context)}


def _grouped(pairs: Iterable[tuple[Any, str]]) -> dict[Any, tuple[str, ...]]:
    groups: dict[Any, dict[str, None]] = defaultdict(dict)
    for key, revision in pairs:
        groups[key][revision] = None
    return {key: tuple(groups[key]) for key in sorted(groups, key=str)}


def _records(view: View, types: Iterable[Type]) -> list[str]:
    """The records that a value of any of the types may be."""
    found = (arm for each in types for arm in arms(each, view.revision.resolve, refined=True))
    return [view.revision.origin(arm).name for arm in found if isinstance(arm, Ref) and view.class_of(arm)]


def _keys(view: View, types: Iterable[Type]) -> set[str]:
    return {key for name in _records(view, types) for key in shape_of(view, name).by_key}


def envelope_classes(model: Model) -> dict[str, str]:
    view = model.views[-1]
    return (
        {role: view.classes[name] for role, name in view.revision.envelope.roles.items()}
        if view.revision.envelope
        else {}
    )


def _roles(model: Model) -> dict[str, dict[str, str]]:
    envelopes = envelope_classes(model)
    by_class = {name: role for role, name in envelopes.items()}
    roles = {
        name: by_class[each.base or name] for name, each in model.classes.items() if (each.base or name) in by_class
    }
    return {"envelopes": envelopes, "roles": roles}


def _tags(model: Model) -> dict[str, Any]:
    """The constant of each class that has just one."""
    tags = {}
    for view in model.views:
        for name, owner in view.classes.items():
            if len(found := constants(shape_of(view, name), view.revision.resolve)) == 1:
                tags[owner] = next(iter(found.values()))
    return dict(sorted(tags.items()))


def _leaves(view: View, type_: Type, inside: tuple[Type, ...] = ()) -> Iterator[Type]:
    """The alternatives at a place, and those of the lists and maps there."""
    for arm in arms(type_, view.revision.resolve, refined=True):
        yield arm
        shape = view.revision.resolve(arm)
        if isinstance(shape, Array | Object) and not view.class_of(arm) and arm not in inside:
            for inner in parts(shape):
                yield from _leaves(view, inner, (*inside, arm))


def _alternatives(model: Model) -> tuple[Any, Any]:
    found_arms: dict[str, list[tuple[str, str]]] = defaultdict(list)
    found_values: dict[str, list[tuple[Any, str]]] = defaultdict(list)
    unions = set()
    for view in model.views:
        revision = view.revision
        places: list[tuple[str, Type]] = [
            (n, Ref(n)) for n in revision.definitions if n in model.aliases and not view.class_of(Ref(n))
        ]
        places += [
            (f"{owner}.{f.key}", f.type) for name, owner in view.classes.items() for f in shape_of(view, name).fields
        ]
        for place, type_ in places:
            leaves = list(_leaves(view, type_))
            if any(
                len(arms(each, revision.resolve, refined=True)) > 1
                for leaf in (type_, *leaves)
                for each in (leaf, *parts(revision.resolve(leaf)))
                if not view.class_of(leaf)
            ):
                unions.add(place)
            for leaf in leaves:
                shape = revision.resolve(leaf)
                if isinstance(shape, Enum):
                    found_values[place] += [
                        (v, revision.name) for v in shape.values if isinstance(v, str | int | float)
                    ]
                if len(labels := kinds(shape, revision.resolve)) == 1:
                    found_arms[place].append((view.class_of(leaf) or next(iter(labels)), revision.name))
    values = {place: _grouped(pairs) for place, pairs in sorted(found_values.items())}
    return (
        {place: _grouped(found_arms[place]) for place in sorted(unions)},
        {place: found for place, found in values.items() if len(found) > 1},
    )


def _foreign_fields(model: Model) -> dict[str, Any]:
    foreign = Foreign(model)
    tables: dict[str, dict[Any, Any]] = defaultdict(dict)
    for view in model.views:
        carried = _only_carried(model, view)
        undeclared = {name: foreign.undeclared(view, name, name in carried) for name in view.classes}
        for when in ("later", "retired"):
            tables[f"{when}_fields"][view.revision.name] = {
                name: frozenset(getattr(undeclared[record], when))
                for name, record in sorted(records_by_name(view).items())
            }
        _by_method(model, view, undeclared, tables)
    return {
        name: tables[name]
        for when in ("later", "retired")
        for name in (f"{when}_fields", f"{when}_result_fields", f"{when}_params_fields")
    }


def _by_method(model: Model, view: View, undeclared: dict[str, Undeclared], tables: dict[str, dict[Any, Any]]) -> None:
    revision, here = view.revision, model.views.index(view)
    for method in revision.methods:
        place = method.name, revision.name
        held = revision.envelope and revision.envelope.parts(method.kind).params
        params = [each.type for each in shape_of(view, revision.framed(method.message)).fields if each.key == held]
        for when, others in (("later", model.views[here + 1 :]), ("retired", model.views[:here])):
            keys = {key for name in _records(view, params) for key in getattr(undeclared[name], when)}
            tables[f"{when}_params_fields"][place] = frozenset(keys)
            if method.results:
                own = _records(view, (Ref(revision.framed(name)) for name in method.results))
                keys = {key for name in own for key in getattr(undeclared[name], when)}
                # A result that only other revisions have brings its fields too.
                for other in others:
                    results = [
                        name for each in other.revision.methods if each.name == method.name for name in each.results
                    ]
                    keys |= _keys(other, map(Ref, results))
                keys -= {key for name in own for key in (*shape_of(view, name).by_key, *undeclared[name].carried)}
                tables[f"{when}_result_fields"][place] = frozenset(
                    keys - tables["later_result_fields"].get(place, frozenset()) if when == "retired" else keys
                )


def _only_carried(model: Model, view: View) -> set[str]:
    """The records that are used only under a never-foreign class or an opaque field."""

    def reach(roots: Iterable[str], through_carriers: bool) -> set[str]:
        seen: set[Type] = set()
        stack: list[Type] = [Ref(name) for name in roots]
        while stack:
            type_ = stack.pop()
            if type_ not in seen and (through_carriers or view.class_of(type_) not in model.never_foreign):
                seen.add(type_)
                stack += [view.revision.definitions[type_.name].type] if isinstance(type_, Ref) else parts(type_)
        return {each.name for each in seen if isinstance(each, Ref)}

    under = reach((name for name, owner in view.classes.items() if owner in model.never_foreign), True)
    return under - reach(view.revision.definitions.keys() - under, False)
