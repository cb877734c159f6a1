"""The names that a type could have, best first."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from ...model.renaming import Address
from ...model.revision import ROOT
from ...model.types import Array, Enum, Field, Object, Refined, Type, Union
from ...naming import MAX_LENGTH, class_name, pascal, singular, type_name, words
from .paths import Step

_MAX_TITLE_WORDS = 4
_ARTICLES = {"a", "an", "the"}
_EMPTY_WORDS = {"object", "objects", "schema", "definition", "item", "items", "properties"}
_LINKS = {"And", "For", "Of", "Or", "With"}
_FILE_WORDS = re.compile(r"(?i)^(defs|definitions|schemas?)[-_.]|[-_.](defs|definitions|schemas?)$")
_COMFORTABLE_LENGTH = 36
"""A longer name is shortened where that is easy, which leaves room for the names of the records inside."""


def argument_uses(addresses: Iterable[Address]) -> Counter[tuple[str, str]]:
    """Count how many forms of each generic type have each argument."""
    keys = (each[-1] for each in addresses if each)
    return Counter((key.partition("<")[0], argument) for key in keys for argument in set(_arguments(key)))


def from_address(address: Address, uses: Counter[tuple[str, str]]) -> Iterator[str]:
    """Yield the last step, then the last two, and so on. `uses` is the revision's `argument_uses`."""
    *outer, key = address or ("Schema",)
    if "<" in key:
        yield from _generic_names(key, uses)
        return
    steps = [*(_FILE_WORDS.sub("", each) for each in outer), key]
    for start in reversed(range(len(steps))):
        if not (start and steps[start].isdigit()):  # An index into a list is no start for a name.
            name = class_name(" ".join(steps[start:]).replace("[]", " array "))
            if len(name) > MAX_LENGTH and start == len(steps) - 2:
                yield type_name(f"{steps[start].rpartition(' ')[2]} {key}")  # The version alone, if there is one.
            yield f"{ROOT}Definition" if name == ROOT else name


def _generic_names(key: str, uses: Counter[tuple[str, str]]) -> Iterator[str]:
    """`Box<number[]>` is `BoxNumberArray`. A long name loses the arguments that most forms of the type have."""
    base = key.partition("<")[0]
    arguments = _arguments(key)
    names = [type_name(" ".join([base, *arguments]))]
    while len(names[-1]) > _COMFORTABLE_LENGTH and arguments[1:]:
        arguments.remove(max(reversed(arguments), key=lambda each: uses[base, each]))
        names.append(type_name(" ".join([base, *arguments])))
    return reversed(names)


def _arguments(key: str) -> list[str]:
    return [each.replace("[]", " array") for each in re.findall(r"\w+(?:\[\])*", key.partition("<")[2])]


def after_holder(holder: str, word: str) -> Iterator[str]:
    """Yield a holder's name and a word. If that is long, first yield the shortest ends of it that say enough."""
    before, after = words(holder), words(word)
    if before[1:] and before[-1] == "Object":
        before.pop()
    if after and before[-len(after) :] == after:
        word = "Details"
    whole = joined("".join(before), word)
    if len(whole) > MAX_LENGTH and word:
        sizes = [*([0] if len(words(word)) > 1 else []), *range(3, len(before)), 2, 1]
        ends = (joined("".join(before[len(before) - size :]), word) for size in sizes)
        yield from (each for each in ends if len(each) <= MAX_LENGTH and words(each)[0] not in _LINKS)
    else:
        yield whole


def from_title(title: str) -> str:
    """Return a name for a title such as `The Address Schema`, or nothing if it is a sentence or says nothing."""
    if not re.fullmatch(r"[\w /&-]+", title):
        return ""
    found = words(title)
    if " " in title:
        found = found[1:] if found and found[0].lower() in _ARTICLES else found
        found = found[:-1] if found and found[-1].lower() in ("object", "schema") else found
    is_name = len(title.split()) <= _MAX_TITLE_WORDS and not {word.lower() for word in found} <= _EMPTY_WORDS
    name = pascal(" ".join(found))
    return name if is_name and len(name) <= MAX_LENGTH and class_name(name) == name else ""


def step_word(step: Step) -> str:
    """`lines`, for the items of a list, is `Line`."""
    return member_name(pascal(step.key), step.members, step.label)


def member_name(container: str, members: Sequence[str], label: str) -> str:
    """A member needs `Item` or `Value` in its name only if neither the singular nor a label tells it from the whole."""
    one = singular(container) if members else container
    return one + "".join(members[1:] if one != container or label else members) + label


def joined(holder: str, word: str) -> str:
    """Join two names, and say only once the words that end one and start the other."""
    before, after = words(holder), words(word)
    shared = max(size for size in range(len(after) or 1) if not size or before[-size:] == after[:size])
    return type_name(holder + "".join(after[shared:])) if shared else type_name(holder + word)


def shared_end(names: Sequence[str]) -> str:
    """`BillingAddress` and `ShippingAddress` share `Address`."""
    columns = zip(*(words(name)[::-1] for name in names), strict=False)
    shared = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)][::-1]
    return "" if set(shared) <= {"Item", "Value", "Other", "Details"} else "".join(shared)


def from_keys(name: str, shape: Object, rivals: Sequence[Object]) -> Iterator[str]:
    """Yield forms of a name with a key that sets the record apart from others that want that name."""

    def commonness(field: Field) -> tuple[int, int, bool]:
        having, alike = sum(field.key in each.by_key for each in rivals), sum(field in each.fields for each in rivals)
        return having, alike, not field.required

    for field in sorted(shape.fields, key=commonness)[:3]:
        yield from after_holder(name, f"With{pascal(field.key)}")


def kind_word(type_: Type) -> str:
    """What to add to the name of a type that is no record, if the name is taken."""
    kinds: dict[type, str] = {Array: "List", Object: "Map", Enum: "Enum", Union: "Choice"}
    return kinds.get(type(type_.base if isinstance(type_, Refined) else type_), "Value")
