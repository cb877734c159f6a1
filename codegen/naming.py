"""Python names for the names that schemas use."""

import builtins
import keyword
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import count

MAX_LENGTH = 45
"""The longest name that is made for a type, if a shorter one can be found."""

# These are listed here, so that the generated text does not depend on the installed pydantic.
_MODEL_ATTRIBUTES = frozenset(
    {"construct", "copy", "dict", "from_orm", "json", "parse_file", "parse_obj", "parse_raw", "schema"}
    | {"schema_json", "update_forward_refs", "validate", "self", "mro", "register"}
    | {"model_computed_fields", "model_config", "model_construct", "model_copy", "model_dump", "model_dump_json"}
    | {"model_extra", "model_fields", "model_fields_set", "model_json_schema", "model_parametrized_name"}
    | {"model_post_init", "model_rebuild", "model_validate", "model_validate_json", "model_validate_strings"}
)
# An attribute with one of these names would hide the type from the annotations below it.
_ANNOTATION_NAMES = frozenset(each.__name__ for each in (builtins.bool, float, int, list, str))
_ORDINALS = ("First", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth", "Ninth", "Tenth")
_PLURALS = (
    (
        r"(ss|us|is|ics|ous|[aA]lias|ies(?<=[sS]eries)|ies(?<=[sS]pecies)|[nN]ews|[cC]ors|[aA]ws|[dD]ns|[tT]ls|[hH]ttps)$",
        r"\1",
    ),
    (r"([cC]ookie|[mM]ovie|[cC]ache)s$", r"\1"),
    (r"(?<=[a-z]{2})ies$", "y"),
    (r"(ss|x|ch|sh|[aA]lias|[sS]tatus)es$", r"\1"),
    (r"(?<=[A-Za-z][a-z]{2})s$", ""),
    (r"([cC]hild)ren$", r"\1"),
)
_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


def words(text: str) -> list[str]:
    # Python normalises identifiers to NFKC, so two names that differ only in that would collide.
    normal = unicodedata.normalize("NFKC", text)
    kept = "".join(char if char != "_" and f"a{char}".isidentifier() else " " for char in normal)
    return _BOUNDARY.sub(" ", kept).split()


def _punctuation_words(text: str) -> list[str]:
    """Words for a text's punctuation: `$` is `dollar sign`."""
    return words(" ".join(unicodedata.name(char, "char").lower() for char in text if not char.isalnum()))


def pascal(text: str) -> str:
    """`raw_cell` is `RawCell`. The result may be empty or start with a digit: see `type_name`."""
    return "".join(word[0].upper() + word[1:] for word in words(text) or _punctuation_words(text))


def type_name(text: str) -> str:
    name = unicodedata.normalize("NFKC", pascal(text)) or "Empty"
    if not name.isidentifier():
        return f"Type{name}"
    return f"{name}Type" if keyword.iskeyword(name) else name


def class_name(key: str) -> str:
    """Return the schema's own name if it is a valid class name, or else a PascalCase form of it."""
    fit = key.isascii() and key.isidentifier() and key[0].isupper() and not keyword.iskeyword(key)
    return key if fit else type_name(key)


def singular(name: str) -> str:
    """`Entries` is `Entry`. A name that is not plainly an English plural is returned as it is."""
    for plural, one in _PLURALS:
        if re.search(plural, name):
            return re.sub(plural, one, name)
    return name


def snake(text: str) -> str:
    return unicodedata.normalize("NFKC", "_".join(words(text) or _punctuation_words(text)).lower())


def attribute_name(key: str) -> str:
    name = snake(key) or "empty"
    if not name.isidentifier():
        return f"field_{name}"
    return f"{name}_" if is_reserved(name) else name


def is_reserved(attribute: str) -> bool:
    return keyword.iskeyword(attribute) or attribute in _MODEL_ATTRIBUTES or attribute in _ANNOTATION_NAMES


def attribute_names(keys: Iterable[str], taken: Iterable[str] = ()) -> dict[str, str]:
    """Distinct attributes for the keys of one class. Of two that collide, the earlier keeps the plain name."""
    used = set(taken)
    names: dict[str, str] = {}
    for key in keys:
        name = attribute_name(key)
        while name in used:
            name += "_"
        used.add(name)
        names[key] = name
    return names


def revision_slug(revision: str) -> str:
    """`2025-06-18` is `v2025_06_18`, the name of its surface module. Other letters than ASCII go by their numbers."""
    ascii_only = "".join(char if char.isascii() or not char.isalnum() else f" u{ord(char):04x} " for char in revision)
    slug = re.sub(r"\W+", "_", ascii_only.lower(), flags=re.ASCII).strip("_")
    return slug if re.match(r"v\d", slug) else f"v{slug}" if slug[:1].isdigit() else f"v_{slug}"


def ordinal(index: int) -> str:
    return _ORDINALS[index] if index < len(_ORDINALS) else ordinal(index // 10 - 1) + _ORDINALS[index % 10]


def fallback_names(name: str) -> Iterator[str]:
    """Yield a name, and then the names to try if it is taken."""
    yield name
    yield f"{name}Object"
    yield from (f"{name}{ordinal(index)}" for index in count(1))
