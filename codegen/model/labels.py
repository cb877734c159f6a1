"""Words that tell the records of a union apart, for use in their names."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import takewhile

from ..naming import pascal, words
from .types import Object
from .walk import constants


def _tags(record: Object) -> dict[str, object]:
    return constants(record, lambda each: each)


def arm_labels(records: list[Object]) -> Iterator[str]:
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
