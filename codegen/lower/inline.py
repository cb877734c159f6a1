"""Naming each inline record from its path."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import takewhile

from ..model.revision import Definition
from ..model.types import Array, Object, Refined, Type, Union
from ..model.walk import arms, constants, mentions, rebuild
from ..naming import ordinal, pascal, words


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
            labels = dict(zip(records, _labels(records), strict=True))

            def visit_arm(arm: Type) -> Type:
                if isinstance(arm, Union | Refined):
                    return rebuild(arm, visit_arm)
                return visit(arm, name + labels[arm] if isinstance(arm, Object) and arm.fields else name)

            return visit_arm(type_)
    return type_


def _tags(record: Object) -> dict[str, object]:
    return constants(record, lambda each: each)


def _labels(records: list[Object]) -> Iterator[str]:
    """Yield a label for each record of a union: from its constants, then its title or its required keys."""
    tags = [_tags(each) for each in records]
    uses = Counter(item for each in tags for item in each.items())
    tag_keys = {key for key, _ in uses}
    sibling_keys: dict[object, set[str]] = defaultdict(set)
    for own in tags:
        for item in own.items():
            sibling_keys[item].update(own)
    same_tags: dict[object, list[Object]] = defaultdict(list)
    for record, own in zip(records, tags, strict=True):
        same_tags[tuple(own.items())].append(record)
    suffixes = {
        id(record): suffix
        for group in same_tags.values()
        for record, suffix in zip(group, _suffixes(group), strict=True)
    }
    for record, own in zip(records, tags, strict=True):
        distinctive = [(key, value) for key, value in own.items() if not records[1:] or uses[key, value] < len(records)]
        label = "".join(pascal(value if isinstance(value, str) else f"{key} {value}") for key, value in distinctive)
        left_open = (
            (tag_keys & record.by_key.keys()).difference(own).intersection(*map(sibling_keys.__getitem__, own.items()))
        )
        label += "Other" if left_open else ""
        alone = len(same_tags[tuple(own.items())]) == 1
        yield label if alone and (label or not records[1:]) else label + suffixes[id(record)]


def _suffixes(group: list[Object]) -> Iterator[str]:
    """Yield labels for records with the same constants, without the words that all their titles share."""
    titles = [words(each.hint) for each in group]
    uses = Counter(each.hint for each in group)
    required = [{field.key for field in each.fields if field.required} for each in group]
    shared = set.intersection(*required) if group[1:] else set()
    start, end = (_shared_words(titles), _shared_words([each[::-1] for each in titles])) if group[1:] else (0, 0)
    for record, title, keys in zip(group, titles, required, strict=True):
        if title and uses[record.hint] == 1:
            yield pascal(" ".join(title[start : len(title) - end] or title))
        else:
            yield "".join(map(pascal, sorted(keys - shared)[:2]))


def _shared_words(titles: list[list[str]]) -> int:
    """How many words they all start with."""
    return len(list(takewhile(lambda column: len(set(column)) == 1, zip(*titles, strict=False))))


def mark_tagged_uses(definitions: Mapping[str, Definition]) -> dict[str, Definition]:
    """Mark each inline record that only adds a tag to a definition which has no other use."""
    uses = Counter(name for each in definitions.values() for name in mentions(each.type, merged=True))
    marked = dict(definitions)
    for name, definition in definitions.items():
        shape = definition.type
        if definition.origin == "inline" and isinstance(shape, Object) and uses[shape.hint] == 1:
            bare = definitions.get(shape.hint)
            if bare and bare.origin == "schema" and bare.is_class and isinstance(bare.type, Object):
                added = _tags(shape).keys() - bare.type.by_key.keys()
                if added and replace(shape, fields=tuple(f for f in shape.fields if f.key not in added)) == bare.type:
                    marked[name] = replace(definition, tags=bare.name)
    return marked
