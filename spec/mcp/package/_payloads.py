"""Reading params or a result, whichever way they are held."""

from __future__ import annotations

from typing import Any

from pydantic import BaseModel

from ._runtime.models.class_names import class_name
from ._runtime.paths import value_at


def value_in(payload: object, key: str, *keys: str) -> Any:
    """As `value_at`, but the payload may also be a user's own model, which an `Extension` gave to its method."""
    if not class_name(payload) and isinstance(payload, BaseModel):
        unknown = payload.model_extra or {}
        payload = unknown if key in unknown else payload.model_dump(by_alias=True)
    return value_at(payload, key, *keys)
