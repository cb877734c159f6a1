"""Finding, for `init`, the fields in which a document states its revision.

Encoding overwrites such a field, so one is taken only on the schemas' own evidence. A field that is merely called
`version` may hold the version of whatever the document describes.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from ..config import VersionField
from ..files import pointer_to
from ..from_runtime import matches
from ..load.source import Source
from ..model.merged import VersionValue
from ..model.walk import reachable
from .subschemas import Subschema, Subschemas

_SCHEMA_KEY = "$schema"
_VERSION_WORD = re.compile(r"version|revision|format|major|minor|^\$?schema$|^v$", re.IGNORECASE)
_FORMAT_VERSION = re.compile(r"(spec|schema|format|api|config|manifest|file)?[-_]?version", re.IGNORECASE)
_VERSION_NUMBER = re.compile(r"v?[0-9]+(\.[0-9]+)+")
_PLACEHOLDER = "{revision}"

Path = tuple[str, ...]


class _Declaration(NamedTuple):
    """What one revision says of one field."""

    revision: str
    schema_id: str
    keywords: dict[str, list[Any]]
    """The values of each keyword, over all the subschemas that apply to the field."""
    required: bool

    def allows(self, value: VersionValue) -> bool:
        """Whether the keywords that tell versions apart allow the value."""
        types = [name for each in self.keywords["type"] for name in ([each] if isinstance(each, str) else each)]
        if types and set(types).isdisjoint(["string"] if isinstance(value, str) else ["integer", "number"]):
            return False
        patterns = self.keywords["pattern"] if isinstance(value, str) else []
        return value in (self.listed or [value]) and all(matches(regex, str(value)) for regex in patterns)

    @property
    def listed(self) -> list[Any]:
        return [*self.keywords["const"], *(value for each in self.keywords["enum"] for value in each)]


def find_version_fields(sources: Mapping[str, Source]) -> list[VersionField]:
    """`sources` has each revision's schema, oldest first. The field that should count the most comes first."""
    declared: dict[Path, list[_Declaration]] = defaultdict(list)
    for revision, source in sources.items():
        for path, declaration in _declarations(revision, source):
            declared[path].append(declaration)

    def rank(path: Path) -> tuple[bool, bool, int]:
        return path[-1] == _SCHEMA_KEY, not any(each.required for each in declared[path]), len(path)

    return [
        entry
        for path in sorted(declared, key=rank)
        for entry in _entries(path, _values(path[-1], declared[path]), list(sources))
    ]


def _declarations(revision: str, source: Source) -> Iterator[tuple[Path, _Declaration]]:
    """Yield the fields of the root, and of the objects directly in it."""
    subschemas = Subschemas(source)
    schema_id = subschemas.root.text("$id") or subschemas.root.text("id")
    level: dict[Path, list[Subschema]] = {(): _applied([subschemas.root], subschemas)}
    for _ in range(2):
        fields: dict[Path, list[Subschema]] = defaultdict(list)
        for path, nodes in level.items():
            for key, field in (item for node in nodes for item in node.named("properties").items()):
                fields[*path, key].append(field)
        applied = {path: _applied(nodes, subschemas) for path, nodes in fields.items()}
        for path, nodes in applied.items():
            keywords = defaultdict(list)
            for keyword, value in (item for node in nodes for item in node.schema.items()):
                keywords[keyword].append(value)
            required = any(path[-1] in node.schema.get("required", ()) for node in level[path[:-1]])
            yield path, _Declaration(revision, schema_id.rstrip("#"), keywords, required)
        level = applied


def _applied(nodes: Sequence[Subschema], subschemas: Subschemas) -> list[Subschema]:
    """The subschemas, and those that they apply to the same value."""
    by_key = {node.key: node for node in nodes}

    def following(key: Any) -> Iterator[Any]:
        node = by_key[key]
        if isinstance(node.schema, dict):
            for each in (*subschemas.targets(node), *node.each("allOf"), *node.each("anyOf"), *node.each("oneOf")):
                yield by_key.setdefault(each.key, each).key

    return [by_key[key] for key in reachable(list(by_key), following) if isinstance(by_key[key].schema, dict)]


def _values(key: str, declarations: Sequence[_Declaration]) -> dict[str, VersionValue]:
    """Return the field's value at each revision, or nothing if it is no version field."""
    stated = {each.revision: value for each in declarations if (value := _stated_value(key, each)) is not None}
    templates = {_template(value, revision) for revision, value in stated.items()}
    is_id = key == _SCHEMA_KEY or any(stated.get(each.revision) == each.schema_id for each in declarations)
    values = {}
    for each in declarations:
        # A revision that says nothing of the value follows the others.
        guesses = [each.schema_id] if is_id and "://" in each.schema_id and _numbers(each.schema_id) else []
        if len(templates) == 1 and _PLACEHOLDER in str(template := min(templates, key=str)):
            guesses.insert(0, str(template).replace(_PLACEHOLDER, each.revision))
        if (value := stated.get(each.revision, next(filter(each.allows, guesses), None))) is not None:
            values[each.revision] = value
    if any(each.listed and each.revision not in values for each in declarations):
        return {}
    if len(values) > 1:
        return values if len(set(map(str, values.values()))) > 1 else {}
    # A lone value cannot be seen to change with the revision, so it must be the only one allowed, and name it.
    is_sure = any(
        _is_related(stated[each.revision], each) and (each.keywords["pattern"] or len(set(map(str, each.listed))) == 1)
        for each in declarations
        if each.revision in stated and (isinstance(stated[each.revision], str) or each.required)
    )
    return values if is_sure or (values and len(declarations) == 1 and _is_named(values, declarations[0])) else {}


def _is_named(values: Mapping[str, VersionValue], declaration: _Declaration) -> bool:
    """Whether a required field's example or default is the revision's very name."""
    return declaration.required and values.get(declaration.revision) == declaration.revision


def _stated_value(key: str, declaration: _Declaration) -> VersionValue | None:
    keywords, name = declaration.keywords, declaration.revision
    spelt = declaration.listed or [each for regex in keywords["pattern"] for each in _numbers_of_pattern(regex)]
    fixed = list(filter(_is_version_like, spelt))
    hinted = [*keywords["default"], *keywords["example"], *keywords["minimum"]]
    hinted += [value for each in keywords["examples"] if isinstance(each, list) for value in each]
    allowed: list[VersionValue] = [
        each for each in (*fixed, *filter(_is_version_like, hinted)) if declaration.allows(each)
    ]
    has_version_word = bool(_VERSION_WORD.search(key))
    related = [each for each in allowed if _is_related(each, declaration)]
    if not has_version_word:
        # As `openapi` and `swagger` are.
        related = [each for each in related if each in fixed and _VERSION_NUMBER.fullmatch(str(each))]
        return related[0] if related and declaration.required and len(declaration.listed) < 2 else None
    if related:
        return max(related, key=lambda each: _numbers(str(each)) == _numbers(name))
    # The revisions may have been given other names than their documents use.
    certain = [each for each in allowed if each in fixed]
    if certain and (
        len(set(map(str, declaration.listed))) < 2 or (declaration.required and _FORMAT_VERSION.fullmatch(key))
    ):
        return max(certain, key=lambda each: _numbers(str(each))) if declaration.listed else certain[0]
    return None


def _is_version_like(value: Any) -> bool:
    return type(value) in (str, int, float) and bool(_numbers(str(value)))


def _numbers(text: str) -> list[int]:
    return [int(each) for each in re.findall(r"[0-9]{1,20}", text)]


def _is_related(value: VersionValue, declaration: _Declaration) -> bool:
    """Whether the value has the numbers of the revision's name, or is one of them, or is part of the schema's `$id`."""
    own, named = _numbers(str(value)), _numbers(declaration.revision)
    if isinstance(value, int):
        return value in named
    has_name = bool(named) and any(own[start : start + len(named)] == named for start in range(len(own)))
    return has_name or ("." in str(value) and str(value) in declaration.schema_id)


def _numbers_of_pattern(regex: str) -> list[str]:
    """Guess at the versions that a pattern allows, from the digits and dots that it starts with."""
    start = re.match(r"\^?(v?[0-9](?:[0-9]|\\?\.)*)", regex)
    literal = start[1].replace("\\", "").rstrip(".") if start else ""
    return [literal, f"{literal}.0", f"{literal}.0.0"] if literal else []


def _template(value: VersionValue, revision: str) -> VersionValue:
    """Put the placeholder for the revision's name, so that the entry also serves revisions that are added later."""
    if not isinstance(value, str) or not _numbers(revision):
        return value
    return re.sub(rf"(?<![0-9.]){re.escape(revision)}(?![0-9])", _PLACEHOLDER, value)


def _entries(path: Path, values: Mapping[str, VersionValue], order: list[str]) -> Iterator[VersionField]:
    """Yield an entry for each run of revisions with one template."""
    for template, found in groupby(order, lambda each: _template(values[each], each) if each in values else None):
        run = list(found)
        if template is not None:
            since, until = (None if run[0] == order[0] else run[0]), (None if run[-1] == order[-1] else run[-1])
            yield VersionField(pointer=pointer_to(path), value=template, since=since, until=until)
