"""Labels for the arms of a union, where their tags, titles and required keys give none or a clumsy one."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from ...model.labels import arm_labels
from ...model.revision import Definition
from ...model.types import Also, Array, Enum, Object, Ref, Refined, String, Type
from ...model.walk import KIND_OF_TYPE, arms, constants
from ...naming import pascal


def labels(records: Sequence[Object], definitions: Mapping[str, Definition]) -> list[str]:
    found = list(arm_labels(list(records)))
    # `in: path` says enough without `required: true`.
    plain = [_without_flags(label, record) for label, record in zip(found, records, strict=True)]
    found = plain if len(set(plain)) == len(set(found)) else found
    groups = defaultdict(list)
    for index, label in enumerate(found):
        groups[label].append(index)
    for group in (each for each in groups.values() if each[1:]):
        for index, word in zip(group, _by_content([records[each] for each in group], definitions), strict=True):
            found[index] += word
    return found


def _without_flags(label: str, record: Object) -> str:
    for key, value in constants(record, lambda each: each).items():
        if isinstance(value, bool):
            label = label.replace(pascal(f"{key} {value}"), "") or label
    return label


def _by_content(records: Sequence[Object], definitions: Mapping[str, Definition]) -> list[str]:
    """Describe each record's type at the key where that tells the most of them apart."""
    keys = sorted({key for each in records for key in each.by_key})
    columns = [
        [_describe(key, each.by_key[key].type, definitions) if key in each.by_key else "" for each in records]
        for key in keys
    ]
    best = max(columns, key=lambda column: len(set(column) - {""}), default=[])
    return best if len(set(best) - {""}) > len(records) / 2 else [""] * len(records)


def _describe(key: str, type_: Type, definitions: Mapping[str, Definition]) -> str:
    match type_:
        case Refined(base, rules):
            parts = (*(each.type for each in rules if isinstance(each, Also)), base)
            return next(filter(None, (_describe(key, each, definitions) for each in parts)), "")
        case Enum() if isinstance(type_.values[0], str):
            return pascal(type_.values[0])
        case String(patterns=[pattern]) if literal := re.fullmatch(r"\^([\w@.\\/ -]+)\$?", pattern):
            return pascal(re.sub(r"\\.|@(?=\d)", lambda found: " v" if found[0] == "@" else " ", literal[1]))
        case Ref(name):
            return pascal(definitions[name].source_name.rpartition("/")[2])
        case Array():
            return f"{pascal(key)}List"
        case shape if type(shape) in KIND_OF_TYPE and not isinstance(shape, Object):
            return pascal(f"{key} {KIND_OF_TYPE[type(shape)]}")
    named = (_describe(key, arm, definitions) for arm in arms(type_, lambda each: each) if isinstance(arm, Ref))
    return next(named, "")
