"""Reading YAML 1.2 as the JSON value that it stands for."""

import warnings
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from ..errors import RevgenError
from ..files import shorten

MAX_REPEATED = 1_000_000
"""Aliases may repeat this many values in all. A few lines of nested aliases can stand for more than memory holds."""

_TAG = "tag:yaml.org,2002:"
_NOT_TEXT = {_TAG + name for name in ("null", "bool", "int", "float")}
# The library also knows three types of YAML 1.1, which are strings in YAML 1.2.
_TEXT = {_TAG + name for name in ("str", "timestamp", "value", "merge")}


def parse_yaml(data: bytes, label: str) -> Any:
    reader = YAML(typ="safe", pure=True)
    try:
        with warnings.catch_warnings(action="ignore"):  # It warns of a reused anchor, which YAML 1.2 allows.
            node = reader.compose(data)
            return None if node is None else _Values(reader, label).of(node)
    except MarkedYAMLError as error:
        cause = ", ".join(filter(None, (error.context, error.problem)))
        line = (error.problem_mark or error.context_mark).line + 1
        raise RevgenError(label, "", f"is not valid YAML: line {line}: {shorten(cause)}", "correct it") from None
    except (YAMLError, ValueError, AssertionError) as error:
        raise RevgenError(label, "", f"is not valid YAML: {shorten(str(error))}", "correct it") from None


class _Values:
    """Builds plain values. Each use of an alias is a copy, because later stages tell subschemas apart by identity."""

    def __init__(self, reader: YAML, label: str) -> None:
        self._reader = reader
        self._label = label
        self._seen: set[int] = set()
        self._repeated = 0

    def of(self, node: Node) -> Any:
        self._repeated += id(node) in self._seen
        self._seen.add(id(node))
        if self._repeated > MAX_REPEATED:
            raise self._error(node, f"aliases repeat more than the limit of {MAX_REPEATED:,} values", "use $ref")
        if isinstance(node, MappingNode) and node.tag == f"{_TAG}map":
            return self._mapping(node)
        if isinstance(node, SequenceNode) and node.tag == f"{_TAG}seq":
            return [self.of(item) for item in node.value]
        if isinstance(node, ScalarNode) and node.tag in _TEXT | _NOT_TEXT:
            return self._scalar(node)
        raise self._error(node, f"the tag {shorten(str(node.tag))} has no meaning in JSON", "remove the tag")

    def _scalar(self, node: ScalarNode) -> Any:
        # `1_000` and `0b1` are numbers in YAML 1.1 only.
        if node.tag in _TEXT or "_" in node.value or "0b" in node.value[:3]:
            # JSON that was saved as YAML may write one character as two `\u` escapes.
            return node.value.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
        try:
            return self._reader.constructor.construct_object(node)
        except (LookupError, ValueError):
            raise self._error(node, f"{shorten(node.value)!r} is not a {node.tag}", "put it in quotes") from None

    def _mapping(self, node: MappingNode) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, ScalarNode):
                raise self._error(key, "this key is a list or a mapping", "make it a string")
            if key.tag == f"{_TAG}merge":
                for source in value.value if isinstance(value, SequenceNode) else [value]:
                    if not isinstance(source, MappingNode):
                        raise self._error(key, "only a mapping can be merged with <<", "name a mapping's anchor")
                    merged = self.of(source) | merged
            elif key.value in own:
                raise self._error(key, f"the key {shorten(key.value)!r} occurs twice in its mapping", "keep one")
            else:
                own[key.value] = self.of(value)  # A key is its text, as in JSON: `200` is "200".
        return merged | own

    def _error(self, node: Node, cause: str, fix: str) -> RevgenError:
        return RevgenError(self._label, "", f"line {node.start_mark.line + 1}: {cause}", fix)
