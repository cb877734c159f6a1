"""Adding the extension's part of its own aligned model to the protocol's model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from ...config import Config, ExtensionEntry
from ...model.extension import Extension
from ...model.merged import Class, Model, View
from ...model.renaming import with_references
from ...model.revision import Method
from ...model.walk import mentions, reachable
from .linking import Linked

_Value = TypeVar("_Value")


def graft(model: Model, aligned: Model, linked: Sequence[Linked], entry: ExtensionEntry, config: Config) -> Extension:
    """`aligned` is the model of the `linked` revisions, and `config` is the extension's own."""
    bases = {view.revision.name: view for view in model.views}
    methods, definitions = {}, {}
    for view, each in zip(aligned.views, linked, strict=True):
        base = bases[name := view.revision.name]
        methods[name] = _own_methods(view, base, each)
        definitions[name] = _own_definitions(view, base, methods[name])
    names = _final_names(aligned, bases, definitions, entry.module_name)
    own = {name for name, final in names.items() if final == f"{entry.module_name}.{name}"}

    def rename(name: str) -> str:
        return names.get(name, name)

    classes = dict(model.classes)
    for name in sorted(own & aligned.classes.keys()):
        classes[names[name]] = _renamed_class(aligned.classes[name], names, model)
    aliases = dict(model.aliases)
    for name in sorted(own & aligned.aliases.keys()):
        aliases[names[name]] = replace(with_references(aligned.aliases[name], rename), name=names[name])
    views = bases | {
        name: _grafted_view(bases[name], view, definitions[name], {each: names[each] for each in own}, names)
        for view in aligned.views
        for name in [view.revision.name]
    }
    additions = {
        owner: names[view.classes[record]]
        for view, each in zip(aligned.views, linked, strict=True)
        for owner, record in each.additions.items()
    }
    for owner, record in additions.items():
        _check_addition(classes[owner], classes[record], config)
    grafted = replace(model, views=tuple(views.values()), classes=classes, aliases=aliases)
    return Extension(entry.name, entry.module_name, grafted, definitions, methods, additions)


def _own_methods(view: View, base: View, linked: Linked) -> tuple[Method, ...]:
    known = {each.name for each in base.revision.methods}
    new = [each for each in view.revision.methods if each.name not in known]
    return (*new, *(Method(name, "request", (), "", results) for name, results in linked.added_results.items()))


def _own_definitions(view: View, base: View, methods: Sequence[Method]) -> tuple[str, ...]:
    definitions, known = view.revision.definitions, base.revision.definitions

    def used_by(name: str) -> list[str]:
        conditional = (each for field in view.conditional.get(name, ()) for each in mentions(field.type))
        used = [*mentions(definitions[name].type), *conditional, definitions[name].base]
        return [each for each in used if each and each not in known]

    roots = [name for name, each in definitions.items() if each.origin == "schema"]
    roots += [view.revision.framed(name) for each in methods for name in (each.message, *each.results) if name]
    return tuple(sorted(reachable([name for name in roots if name not in known], used_by)))


def _final_names(
    aligned: Model, bases: Mapping[str, View], definitions: Mapping[str, Sequence[str]], module: str
) -> dict[str, str]:
    """For each class and alias of the aligned model, the protocol's class that it stands for, or its name in full."""
    names = {}
    for view in aligned.views:
        for name in definitions[view.revision.name]:
            for each in {view.classes.get(name, name), name} & {*aligned.classes, *aligned.aliases}:
                names[each] = f"{module}.{each}"
    for view in aligned.views:
        base = bases[view.revision.name]
        names |= {owner: base.classes[name] for name, owner in view.classes.items() if name in base.classes}
    return names


def _renamed_class(class_: Class, names: Mapping[str, str], model: Model) -> Class:
    def rename(name: str) -> str:
        return names.get(name, name)

    attributes = []
    for each in class_.attributes:
        if default := each.model_default:
            default = replace(default, classes=frozenset(map(rename, default.classes)))
        attributes.append(replace(each, type=with_references(each.type, rename), model_default=default))
    # The protocol's classes keep the bases that they have there, and Python needs each before its own bases.
    inherited = [rename(each) for each in class_.ancestors if "." in rename(each) or rename(each) in model.classes]
    inherited += [base for each in inherited if each in model.classes for base in model.classes[each].ancestors]
    ancestors = [each for each in inherited if each not in model.classes]
    ancestors += sorted(model.classes.keys() & inherited, key=lambda each: (-len(model.classes[each].ancestors), each))
    return replace(
        class_,
        name=names[class_.name],
        attributes=tuple(attributes),
        base=class_.base and rename(class_.base),
        ancestors=tuple(ancestors),
    )


def _grafted_view(
    base: View, view: View, definitions: Sequence[str], own: Mapping[str, str], names: Mapping[str, str]
) -> View:
    def by_record(known: Mapping[str, _Value], new: Mapping[str, _Value]) -> dict[str, _Value]:
        return {**known, **{name: new[name] for name in definitions if name in new}}

    def by_field(
        known: Mapping[tuple[str, str], _Value], new: Mapping[tuple[str, str], _Value]
    ) -> dict[tuple[str, str], _Value]:
        return {**known, **{(own[owner], key): value for (owner, key), value in new.items() if owner in own}}

    return replace(
        base,
        revision=replace(base.revision, definitions=by_record(base.revision.definitions, view.revision.definitions)),
        classes=by_record(base.classes, {name: names.get(owner, owner) for name, owner in view.classes.items()}),
        policies=by_field(base.policies, view.policies),
        conditional=by_record(base.conditional, view.conditional),
        kept=by_record(base.kept, view.kept),
        reused=by_record(base.reused, view.reused),
        versions=by_field(base.versions, view.versions),
    )


def _check_addition(owner: Class, record: Class, config: Config) -> None:
    if owner.is_plain:
        cause = f"{owner.name} is kept as plain JSON, so it has no model to gain fields"
        raise config.error(("adds",), cause, "remove this entry, and check the value with the codec's `load`")
    taken = {word for each in owner.attributes for word in (each.key, each.name)}
    for each in record.attributes:
        if taken & {each.key, each.name}:
            cause = f"{owner.name} has the field {each.key!r} already"
            raise config.error(("adds",), cause, f"remove it from {record.name} by an erratum, or rename its attribute")
