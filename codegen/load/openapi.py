"""OpenAPI documents: recognising one, and restating its schemas in draft 2020-12.

`nullable` and `discriminator` have no such restatement that leaves every pointer as it is, so lowering reads those.
"""

import re
from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import quote

from ..errors import RevgenError
from ..files import pointer_to, shorten

_KEPT_BESIDE_A_REFERENCE = {"$ref", "nullable", "title", "description", "default", "deprecated", "discriminator"}


def openapi_version(root: Any, label: str) -> str:
    """Return "2.0", "3.0", "3.1" and so on, or nothing if this is not an OpenAPI document."""
    for key in ("openapi", "swagger"):
        if isinstance(root, dict) and isinstance(root.get(key), str | int | float):
            if match := re.match(r"2\.0|3\.\d+", str(root[key])):
                return match[0]
            cause = f"OpenAPI {shorten(str(root[key]))} is not a version that revgen reads"
            raise RevgenError(label, f"/{key}", cause, "state a version such as 3.0.3 or 3.1.0")
    return ""


def restate(schema: Any, path: tuple[str, ...], version: str, children: Callable[[Any], Iterable[Any]]) -> None:
    """Change the schema at `path`, and all those inside it, in place."""
    # OpenAPI has no `$recursiveRef`. Where it is written all the same, it means the component that has the anchor.
    anchored = isinstance(schema, dict) and schema.get("$recursiveAnchor") is True
    todo = [schema]
    for each in todo:
        if not isinstance(each, dict):
            continue
        each.pop("$recursiveAnchor", None)
        if anchored and each.pop("$recursiveRef", None):
            each["$ref"] = f"#{quote(pointer_to(path))}"
        if version == "2.0":
            _restate_swagger(each)
        if version in ("2.0", "3.0") and "$ref" in each:
            for key in [key for key in each if key not in _KEPT_BESIDE_A_REFERENCE and not key.startswith("x-")]:
                del each[key]
        for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
            if isinstance(each.get(flag), bool) and each.pop(flag) and bound in each:
                each[flag] = each.pop(bound)
        try:
            todo += children(each)
        except (AttributeError, TypeError):
            continue  # A keyword has a value of the wrong type, which the check against the meta-schema reports.


def _restate_swagger(schema: dict[str, Any]) -> None:
    if schema.get("x-nullable") is True:
        schema["nullable"] = True
    if isinstance(schema.get("discriminator"), str):
        schema["discriminator"] = {"propertyName": schema["discriminator"]}
