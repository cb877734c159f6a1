"""Deciding which field that an object lost is one that it gained, under another key."""

from collections import Counter
from difflib import SequenceMatcher
from itertools import product

from ..model.types import Field, Object
from ..naming import words
from .pairs import NEW, Both, Pairs

_MAX_CANDIDATES = 2500


def renamed_fields(pairs: Pairs, old: Object, new: Object) -> list[Both[Field]]:
    """A wrong guess costs only clarity: whom a rename breaks is what the removal and the addition would break."""
    gone = [field for field in old.fields if field.key not in new.by_key]
    come = [field for field in new.fields if field.key not in old.by_key]
    if len(gone) * len(come) > _MAX_CANDIDATES:
        return []

    def is_likely(before: Field, after: Field) -> bool:
        if (before.required, before.default) != (after.required, after.default):
            return False
        # That two fields are both strings says little.
        shape = pairs.revisions[NEW].resolve(after.type)
        is_record = isinstance(shape, Object) and bool(shape.fields)
        is_alone = after.required and len(gone) == len(come) == 1
        if not (is_record or is_alone or _are_alike(before.key, after.key)):
            return False
        return before.type == after.type or pairs.equivalent((before.type, after.type))

    likely = [each for each in product(gone, come) if is_likely(*each)]
    rivals = Counter(field.key for each in likely for field in each)
    return [each for each in likely if all(rivals[field.key] == 1 for field in each)]


def _are_alike(old: str, new: str) -> bool:
    """One key has all the words of the other, or the words in which they differ are spelt nearly the same."""
    before, after = ([word.lower() for word in words(key)] for key in (old, new))
    lost = "".join(word for word in before if word not in after)
    gained = "".join(word for word in after if word not in before)
    return not lost or not gained or SequenceMatcher(None, lost, gained).ratio() >= 0.8
