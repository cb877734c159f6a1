"""Finding the types that a schema writes out more than once."""

from collections import defaultdict
from collections.abc import Hashable, Mapping

from ...model.renaming import with_references
from ...model.revision import Definition


def twins(definitions: Mapping[str, Definition], kinds: Mapping[str, Hashable]) -> list[list[str]]:
    """Group the definitions that are equal and of one kind. One that `kinds` lacks is a group of its own.

    References may form cycles, so this starts from groups that look alike, and splits them until all agree.
    """
    references: dict[str, list[str]] = defaultdict(list)

    def outline(name: str) -> Hashable:
        def numbered(other: str) -> str:
            references[name].append(other)
            return str(len(references[name]))

        return kinds[name], with_references(definitions[name].type, numbered)

    groups = _grouped({name: outline(name) for name in kinds})
    while True:
        first = {name: group[0] for group in groups for name in group}
        finer = _grouped({name: (first[name], *(first.get(each, each) for each in references[name])) for name in kinds})
        if len(finer) == len(groups):
            return groups + [[name] for name in definitions if name not in kinds]
        groups = finer


def _grouped(keys: Mapping[str, Hashable]) -> list[list[str]]:
    groups: dict[Hashable, list[str]] = defaultdict(list)
    for name, key in keys.items():
        groups[key].append(name)
    return list(groups.values())
