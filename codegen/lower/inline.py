"""Naming each inline record from its path."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace

from ..model.labels import arm_labels
from ..model.revision import Definition
from ..model.types import Array, Object, Refined, Type, Union
from ..model.walk import arms, constants, mentions, rebuild
from ..naming import ordinal, pascal


def name_records(type_: Type, name: str, define: Callable[[str, Object], Type]) -> Type:
    """Replace each record inside the type of the definition `name` with what `define` returns for it."""

    def visit(inner: Type, path: str) -> Type:
        return define(path, inner) if isinstance(inner, Object) and inner.fields else name_records(inner, path, define)

    match type_:
        case Object():
            return replace(
                type_,
                fields=tuple(
                    replace(field, type=visit(field.type, name + (pascal(field.key) or "Empty")))
                    for field in type_.fields
                ),
                patterns=tuple(replace(each, type=visit(each.type, f"{name}Value")) for each in type_.patterns),
                extra=visit(type_.extra, f"{name}Value"),
            )
        case Array():
            prefix = tuple(visit(each, f"{name}{ordinal(index)}Item") for index, each in enumerate(type_.prefix))
            return replace(type_, prefix=prefix, items=visit(type_.items, f"{name}Item"))
        case Union() | Refined():
            found = arms(type_, lambda each: each, refined=True)
            records = [arm for arm in found if isinstance(arm, Object) and arm.fields]
            labels = dict(zip(records, arm_labels(records), strict=True))

            def visit_arm(arm: Type) -> Type:
                if isinstance(arm, Union | Refined):
                    return rebuild(arm, visit_arm)
                return visit(arm, name + labels[arm] if isinstance(arm, Object) and arm.fields else name)

            return visit_arm(type_)
    return type_


def mark_tagged_uses(definitions: Mapping[str, Definition]) -> dict[str, Definition]:
    """Mark each inline record that only adds a tag to a definition which has no other use."""
    uses = Counter(name for each in definitions.values() for name in mentions(each.type, merged=True))
    marked = dict(definitions)
    for name, definition in definitions.items():
        shape = definition.type
        if definition.origin == "inline" and isinstance(shape, Object) and uses[shape.hint] == 1:
            bare = definitions.get(shape.hint)
            if bare and bare.origin == "schema" and bare.is_class and isinstance(bare.type, Object):
                added = constants(shape, lambda each: each).keys() - bare.type.by_key.keys()
                if added and replace(shape, fields=tuple(f for f in shape.fields if f.key not in added)) == bare.type:
                    marked[name] = replace(definition, tags=bare.name)
    return marked
