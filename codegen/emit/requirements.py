"""What a generated package needs to have installed."""

from dataclasses import fields, is_dataclass

from ..config import Config
from ..model.merged import Model
from ..model.types import Cover, Object, String

_ALWAYS = ("pydantic>=2.12.3,<3", "jiter>=0.12", "msgspec>=0.20")
_FOR_PATTERNS = "jsonschema-rs>=0.68"


def requirements(model: Model, config: Config) -> list[str]:
    types = tuple(each.type for revision in model.revisions for each in revision.definitions.values())
    return list(dict.fromkeys([*_ALWAYS, *([_FOR_PATTERNS] if _has_pattern(types) else []), *config.dependencies]))


def _has_pattern(part: object) -> bool:
    """Search every part of a type, its rules included."""
    if isinstance(part, String | Object | Cover) and part.patterns:
        return True
    if is_dataclass(part):
        return any(_has_pattern(getattr(part, each.name)) for each in fields(part))
    return isinstance(part, tuple) and any(map(_has_pattern, part))
