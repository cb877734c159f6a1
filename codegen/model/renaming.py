"""Giving definitions other names, and telling which definition is which when its name cannot."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeAlias, TypeVar
from urllib.parse import urlsplit

from ..files import schema_stem
from .frames import add_frames
from .revision import Definition, Revision
from .types import Object, Ref, Union

_T = TypeVar("_T")
Address: TypeAlias = tuple[str, ...]
"""The steps that lead to a definition: its file or URL, then its keys."""

_CONTAINERS = {"definitions", "$defs", "properties", "components", "schemas"}
_VERSION = re.compile(r"(?:^|[-_.])v?(\d+(?:\.\d+)+|\d{4}-\d\d-\d\d)|^v(\d+(?:(?:alpha|beta)\d*)?)$")
_NAMESPACED = re.compile(r"(?:\w[\w-]*\.){2,}[A-Z]\w*")


def with_references(value: _T, rename: Callable[[str], str]) -> _T:
    """Return a type with each of its references renamed, also those inside rules."""

    def visit(each: Any) -> Any:
        if isinstance(each, Ref):
            return Ref(rename(each.name))
        if isinstance(each, tuple):
            return tuple(map(visit, each))
        if isinstance(each, Union):
            arms = tuple(dict.fromkeys(map(visit, each.arms)))
            return Union(arms) if arms[1:] else arms[0]
        if not is_dataclass(each) or not fields(each):
            return each
        kind: Any = type(each)
        return kind(*(visit(getattr(each, field.name)) for field in fields(each)))

    renamed: _T = visit(value)
    return renamed


def with_names(revision: Revision, names: Mapping[str, str]) -> Revision:
    """Rename definitions. Of several that get one name, which must be equal, the first in `names` is kept."""
    if all(old == new for old, new in names.items()):
        return revision

    def rename(name: str) -> str:
        return names.get(name, name)

    definitions: dict[str, Definition] = {}
    for each in map(revision.definitions.__getitem__, {**names, **revision.definitions}):
        if each.origin != "frame" and rename(each.name) not in definitions:
            type_ = with_references(each.type, rename)
            type_ = replace(type_, hint=rename(type_.hint)) if isinstance(type_, Object) else type_
            definitions[rename(each.name)] = replace(each, name=rename(each.name), type=type_, tags=rename(each.tags))
    methods = tuple(
        replace(each, message=rename(each.message), results=tuple(map(rename, each.results)))
        for each in revision.methods
    )
    if envelope := revision.envelope:
        request, notification, response, error = map(rename, envelope.roles.values())
        envelope = replace(envelope, request=request, notification=notification, response=response, error=error)
    ordered = dict(sorted(definitions.items()))
    return add_frames(replace(revision, definitions=ordered, methods=methods, envelope=envelope))


def addresses(revision: Revision) -> dict[str, Address]:
    """Where the schema has each of its definitions, in a form that is the same in the next revision.

    A version in a URL or a file's name is left out, unless the revision has the definition in several versions.
    """
    found = {name: list(_steps(each)) for name, each in revision.definitions.items() if each.origin == "schema"}
    plain = {name: tuple(step for step, is_version in steps if not is_version) for name, steps in found.items()}
    uses = Counter(plain.values())
    return {name: plain[name] if uses[plain[name]] == 1 else _with_versions(found[name]) for name in found}


def _with_versions(steps: list[tuple[str, bool]]) -> Address:
    joined: list[str] = []
    for step, is_version in steps:
        joined.append(f"{joined.pop()} {step}" if is_version and joined else step)
    return tuple(joined)


def _steps(definition: Definition) -> Iterator[tuple[str, bool]]:
    """Yield each step, and whether it is a version."""
    file, pointer = "", definition.pointer
    if pointer and not pointer.startswith("/"):
        file, _, pointer = pointer.partition("#")
    keys = [key.replace("~1", "/").replace("~0", "~") for key in pointer.split("/")[1:]]
    yield from _path_steps([schema_stem(file)] if file else [])
    for index, key in enumerate(keys):
        if re.match(r"\w+://[\w.:-]+/|urn:", key) or (schema_stem(key) != key.rpartition("/")[2]):
            yield from _path_steps(_segments(key))
        elif _NAMESPACED.fullmatch(key):
            yield from _path_steps(key.split("."))
        elif (
            key not in _CONTAINERS or index == len(keys) - 1 or (index and keys[index - 1] in ("definitions", "$defs"))
        ):
            yield key, False


def _segments(url: str) -> list[str]:
    """`https://example.com/schemas/2.0/order.json` is `2.0` and `order`."""
    path = urlsplit(url).path if re.match(r"\w+://[\w.:-]+/", url) else url.partition("#")[0]
    *folders, file = re.split("[/:]", path.strip("/"))
    *inside, last = [schema_stem(file), *filter(None, url.partition("#")[2].split("/"))]
    return [*(each for each in (*folders, *inside) if each and each not in _CONTAINERS), last]


def _path_steps(segments: list[str]) -> Iterator[tuple[str, bool]]:
    for segment in segments:
        if rest := _VERSION.sub("", segment):
            yield rest, False
        if version := _VERSION.search(segment):
            yield "v" + (version[1] or version[2]).removesuffix(".0"), True
