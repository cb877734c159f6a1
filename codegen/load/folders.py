"""A folder of schemas as one schema, whose definitions are the files."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from ..files import pointer_to, schema_stem
from .dialects import VALIDATORS
from .source import Document


def folder_root(members: Mapping[str, Document]) -> dict[str, Any]:
    """`members` has each file by its path from the folder."""
    types = [(file, *each) for file, document in members.items() for each in _types(file, document)]
    uses = Counter(name for _, name, _ in types)
    definitions = {}
    for file, name, target in types:
        key = name if uses[name] == 1 else f"{file}#{name}" if "#" in target else file
        definitions[key] = {"$ref": target}
    # `Order.json` may have the title `OrderRequest`. The fuller name is the type's, and the file's is an alias.
    titles = Counter(map(_title, members.values()))
    for file, document in members.items():
        name, title = schema_stem(file), _title(document)
        is_fuller = title.isidentifier() and title.startswith(name) and titles[title] == 1
        if is_fuller and title not in definitions and definitions.get(name) == {"$ref": document.uri}:
            definitions |= {title: definitions[name], name: {"$ref": f"#/$defs/{quote(title)}"}}
    return {"$defs": definitions}


def _types(file: str, document: Document) -> Iterator[tuple[str, str]]:
    """Yield the name and URI of a file's type, or of each of its definitions if it has nothing else."""
    definitions, root = [path for path, _ in document.definitions()], document.root
    if definitions and not root.keys() & VALIDATORS[document.dialect].VALIDATORS.keys():
        yield from ((path[-1], f"{document.uri}#{quote(pointer_to(path))}") for path in definitions)
    else:
        yield schema_stem(PurePosixPath(file).name), document.uri


def _title(document: Document) -> str:
    return str(document.root.get("title", "")) if isinstance(document.root, dict) else ""
