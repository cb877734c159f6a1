"""Applying the config's `[[fields]]` entries."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace

from ..config import Config
from ..files import suggest
from ..model.algebra import Algebra
from ..model.merged import Policy
from ..model.types import NOTHING, Enum, Field, json_text

_FLAGS = tuple(each.name for each in fields(Policy))


@dataclass(frozen=True)
class Selector:
    """Finds the classes and fields that the config names as `Class.key`, `*.key` or `*Suffix.key`."""

    config: Config
    keys: Mapping[str, frozenset[str]]
    """The keys of each class, over all revisions."""
    spellings: Mapping[str, str]
    """The class for each name that it has had."""

    def class_named(self, name: str, *path: object) -> str:
        if name not in self.spellings:
            raise self.config.error(
                path, f"no revision has a record named {name}", suggest(name, sorted(self.spellings))
            )
        return self.spellings[name]

    def select(self, at: str, *path: object) -> list[tuple[str, str]]:
        owner, _, key = at.partition(".")
        owners = (
            [each for each in self.keys if each.endswith(owner[1:])]
            if owner.startswith("*")
            else [self.class_named(owner, *path)]
        )
        if found := [(each, key) for each in owners if key in self.keys[each]]:
            return found
        known = [f"{owner}.{other}" for each in owners for other in self.keys[each]]
        raise self.config.error(path, f"no revision has the field {at}", suggest(at, sorted(known)))


class Policies:
    def __init__(self, config: Config, selector: Selector) -> None:
        self._config = config
        self._entries: dict[tuple[str, str], list[int]] = defaultdict(list)
        for index, entry in enumerate(config.fields):
            for at in entry.at:
                for place in selector.select(at, "fields", index, "at"):
                    self._entries[place].append(index)

    def _settings(self, place: tuple[str, str], revision: str) -> dict[str, tuple[int, object]]:
        """Return each setting for a field, with the index of the last entry that sets it."""
        settings: dict[str, tuple[int, object]] = {}
        for index in self._entries.get(place, ()):
            entry = self._config.fields[index]
            if entry.covers(revision, self._config.order):
                settings |= {name: (index, getattr(entry, name)) for name in entry.model_fields_set}
        return settings

    def at(self, revision: str) -> dict[tuple[str, str], Policy]:
        policies = {}
        for place in self._entries:
            settings = {name: value for name, (_, value) in self._settings(place, revision).items() if name in _FLAGS}
            flags = {name: tuple(value) if isinstance(value, list) else value for name, value in settings.items()}
            policies[place] = Policy(**flags)  # type: ignore[arg-type]
        return policies

    def apply(self, class_name: str, field: Field, revision: str, algebra: Algebra) -> Field:
        """Return the field with the config's `only` and `default` applied."""
        for name, (index, value) in sorted(self._settings((class_name, field.key), revision).items(), reverse=True):
            if name == "only" and isinstance(value, list):
                field = replace(field, type=algebra.intersect(field.type, Enum(tuple(map(json_text, value)))))
                left = field.type
            elif name == "default":
                field = replace(field, default=json_text(revision if value == "{revision}" else value))
                left = algebra.intersect(field.type, Enum((field.default,))) if field.default else field.type
            else:
                continue
            if left == NOTHING:
                raise self._config.error(
                    ("fields", index, name),
                    f"{class_name}.{field.key} cannot hold {json_text(value)} at {revision}",
                    "correct the value, or limit the entry with since and until",
                )
        return field
