"""Detecting that a removed field and an added field are one field that was renamed."""

from collections import Counter
from difflib import SequenceMatcher
from itertools import product

from ..model.types import Field, Object
from ..naming import words
from .pairs import NEW, Both, Pairs

_MAX_CANDIDATES = 2500


def renamed_fields(pairs: Pairs, old: Object, new: Object) -> list[Both[Field]]:
    """A wrong guess only makes the output less clear: a rename breaks what the removal and addition would."""
    removed = [field for field in old.fields if field.key not in new.by_key]
    added = [field for field in new.fields if field.key not in old.by_key]
    if len(removed) * len(added) > _MAX_CANDIDATES:
        return []

    def is_likely(before: Field, after: Field) -> bool:
        if (before.required, before.default) != (after.required, after.default):
            return False
        # An equal type is not enough evidence, since many fields are strings.
        shape = pairs.revisions[NEW].resolve(after.type)
        is_record = isinstance(shape, Object) and bool(shape.fields)
        is_alone = after.required and len(removed) == len(added) == 1
        if not (is_record or is_alone or _are_similar(before.key, after.key)):
            return False
        return before.type == after.type or pairs.equivalent((before.type, after.type))

    likely = [each for each in product(removed, added) if is_likely(*each)]
    uses = Counter(field.key for each in likely for field in each)
    return [each for each in likely if all(uses[field.key] == 1 for field in each)]


def _are_similar(old: str, new: str) -> bool:
    """One key has all the words of the other, or the words in which they differ are spelled nearly the same."""
    before, after = ([word.lower() for word in words(key)] for key in (old, new))
    lost = "".join(word for word in before if word not in after)
    gained = "".join(word for word in after if word not in before)
    return not lost or not gained or SequenceMatcher(None, lost, gained).ratio() >= 0.8
